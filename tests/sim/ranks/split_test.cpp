// A split state against the Eigen reference.
#include "sim/engine/actions.hpp"
#include "sim/reference/reference_engine.hpp"
#include "tests/sim/engine/actions.hpp"
#include "tests/sim/ranks/threads.hpp"
#include "tests/sim/support.hpp"
#include "tests/support/scratch.hpp"

#include <fmt/format.h>
#include <random>

namespace kronket::test {
namespace {

const Simulator& eigen() {
    static const Simulator simulator({.backend = Backend::eigen});
    return simulator;
}

void check_near(const std::vector<double>& actual, const std::vector<double>& expected, double tolerance) {
    REQUIRE(actual.size() == expected.size());
    for (std::size_t index = 0; index < actual.size(); ++index) {
        CHECK(std::abs(actual[index] - expected[index]) < tolerance);
    }
}

/// Each flips about half of the qubits, but the last two flip all.
std::vector<PauliSum> random_products(int qubits, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<PauliSum> products;
    for (int count = 0; count < 12; ++count) {
        std::string letters;
        for (int qubit = 0; qubit < qubits; ++qubit) {
            letters += "XYZI"[random() % (count < 10 ? 4 : 2)];
        }
        products.push_back(PauliSum::parse(letters));
    }
    for (int qubit = 0; qubit < qubits; ++qubit) {
        products.push_back(PauliSum::parse(fmt::format("X{0} + 2 Y{0} + 4 Z{0}", qubit)));
    }
    return products;
}

Circuit measuring_midway(int qubits) {
    Circuit circuit(qubits, qubits);
    circuit.append(random_circuit(qubits, 60, 1)).measure(0, 0).reset(qubits - 1).measure(2, 2);
    circuit.when({0}, 1, [](Circuit& then) { then.h(3).cx(3, 2); });
    return circuit.append(random_circuit(qubits, 40, 2)).measure({1, 3}, {1, 3});
}

TEST_CASE("random actions on a split state give the reference's state") {
    for (const Target& target : targets()) {
        for (const auto& size : {std::pair{2, 2}, {8, 7}, {4, 9}, {8, 11}, {2, 13}}) {
            const int qubits = size.second;
            auto actions = random_actions(qubits, 100, qubits + target.name.size(), qubits % 2 == 0);
            std::ranges::move(wide_actions(qubits, 3 + qubits % 4, target.name.size()), std::back_inserter(actions));
            const auto reference = sim::make_reference_engine(qubits);
            apply_all(*reference, actions);
            const auto expected = read_all(*reference);
            on_ranks(size.first, [&](const Ranks& ranks) {
                INFO(target.name, ", ", qubits, " qubits on ", ranks.size(), " ranks");
                const State state = split_simulator(target, ranks).simulate(Circuit(qubits));
                const auto engine = sim::Access::lock(state);
                apply_all(*engine, std::span(actions).first(20));
                engine->finish();
                apply_all(*engine, std::span(actions).subspan(20));
                CHECK(relative_distance(read_all(*engine), expected) < target.tolerance);
            });
        }
    }
}

TEST_CASE("random circuits on 2, 4 and 8 ranks agree with Eigen, in every reader") {
    for (const Target& target : plain_targets()) {
        for (const auto& size : {std::pair{4, 1}, {8, 6}, {2, 8}, {4, 9}, {8, 10}}) {
            const int qubits = size.second;
            const Circuit circuit = random_circuit(qubits, 120, qubits);
            const auto observables = random_products(qubits, qubits);
            const auto expected = eigen().run(circuit, {.shots = 0, .observables = observables}).expectations;
            const State whole = eigen().simulate(circuit);
            const auto some = sim::first_qubits(std::min(qubits, 3));
            on_ranks(size.first, [&](const Ranks& ranks) {
                INFO(target.name, ", ", qubits, " qubits on ", ranks.size(), " ranks");
                const Simulator simulator = split_simulator(target, ranks);
                const Result result = simulator.run(circuit, {.shots = 0, .observables = observables});
                CHECK(result.split == Split::state);
                CHECK((qubits < 8 || result.exchanges > 0));
                check_near(result.expectations, expected, 10 * target.tolerance);

                const State state = simulator.simulate(circuit).clone();
                CHECK(distance(state.to_vector(), whole.to_vector()) < target.tolerance);
                CHECK(std::abs(state.amplitude(1) - whole.amplitude(1)) < target.tolerance);
                check_probabilities(state.probabilities(some), whole.probabilities(some), target.tolerance);
            });
        }
    }
}

TEST_CASE("a split state takes a run of resets, and a state that is prepared on those qubits") {
    const Circuit prepared = library::prepare_state(reference(random_circuit(11, 100, 5)));
    const std::vector qubits = {12, 3, 0, 7, 9, 1, 11, 5, 10, 2, 6};
    for (const int gates : {0, 150}) {
        const Circuit circuit = random_circuit(13, gates, 6).h(4).cx(4, 8).reset(qubits).append(prepared, qubits);
        const auto expected = eigen().simulate(circuit, {.seed = 2}).to_vector();
        for (const Target& target : plain_targets()) {
            on_ranks(4, [&](const Ranks& ranks) {
                INFO(target.name, ", after ", gates, " gates");
                const State state = split_simulator(target, ranks).simulate(circuit, {.seed = 2});
                CHECK(distance(state.to_vector(), expected) < target.tolerance);
            });
        }
    }
}

TEST_CASE("a split state is sampled right, and alike on every rank") {
    const Circuit circuit = random_circuit(9, 150, 3);
    const Expected expected = eigen().simulate(circuit).probabilities();
    for (const Target& target : plain_targets()) {
        std::array<Counts, 8> counts;
        on_ranks(8, [&](const Ranks& ranks) {
            counts.at(ranks.rank()) = split_simulator(target, ranks).run(circuit, {.shots = 300000, .seed = 5}).counts;
        });
        check_counts(counts[0], expected, 300000);
        CHECK(std::ranges::count(counts, counts[0]) == 8);
    }
    std::array<Counts, 2> unseeded;
    on_ranks(2, [&](const Ranks& ranks) {
        unseeded.at(ranks.rank()) = split_simulator(plain_cpu(), ranks).simulate(circuit).sample(1000);
    });
    CHECK(unseeded[0] == unseeded[1]);
}

TEST_CASE("a split state branches, with copies or without") {
    const Circuit circuit = measuring_midway(9);
    const Expected expected = eigen().run(circuit, {.probabilities = true}).probabilities;
    on_ranks(4, [&](const Ranks& ranks) {
        const RunOptions options{.shots = 5000, .seed = 3, .probabilities = true};
        const Result result = split_simulator(plain_cpu(), ranks).run(circuit, options);
        check_probabilities(result.probabilities, expected);
        check_counts(result.counts, expected, 5000);
        CHECK(split_simulator(plain_cpu(), ranks, Split::state, 0).run(circuit, options).counts == result.counts);
        CHECK(split_simulator(plain_cpu(), ranks).validate(circuit).passed());
    });
}

TEST_CASE("noise acts on a split state, by either method") {
    Circuit circuit(6, 2);
    for (int qubit = 0; qubit < 12; ++qubit) {
        circuit.ry(0.3 * qubit + 0.2, qubit % 6).cx(qubit % 6, (qubit + 1) % 6);
    }
    circuit.measure({0, 5}, {0, 1});
    RunOptions options{.shots = 300, .seed = 1, .observables = {PauliSum::parse("X0 X5 + Z2")}};
    options.noise.add(Channel::amplitude_damping(0.05), {"ry"}).add(Channel::depolarizing(0.02), {"cx"});
    RunOptions exact = options;
    exact.method = Method::density;
    exact.probabilities = true;
    const Result expected = eigen().run(circuit, exact);
    on_ranks(4, [&](const Ranks& ranks) {
        const Result result = split_simulator(plain_cpu(), ranks).run(circuit, exact);
        check_probabilities(result.probabilities, expected.probabilities);
        check_near(result.expectations, expected.expectations, 1e-12);
    });
    on_ranks(2, [&](const Ranks& ranks) {
        const Result result = split_simulator(plain_cpu(), ranks).run(circuit, options);
        check_counts(result.counts, expected.probabilities, 300);
        check_near(result.expectations, expected.expectations, 5 * result.standard_errors.at(0));
    });
}

TEST_CASE("a split state gives the reference's gradient") {
    Circuit circuit = random_circuit(9, 30, 4);
    RunOptions options{.shots = 0, .observables = {PauliSum::parse("X0 Y8 - Z3 + 0.5 Y1 X4 Z7")}, .gradient = true};
    for (int step = 0; step < 18; ++step) {
        const std::string name = "t" + std::to_string(step);
        options.parameters[name] = 0.3 * step - 2;
        circuit.ry(Parameter(name), step % 9).rzx(Parameter(name), step % 9, (step + 4) % 9);
    }
    const Bindings expected = eigen().run(circuit, options).gradients.at(0);
    for (const Target& target : plain_targets()) {
        on_ranks(8, [&](const Ranks& ranks) {
            const Bindings gradient = split_simulator(target, ranks).run(circuit, options).gradients.at(0);
            for (const auto& [name, value] : expected) {
                CHECK(std::abs(gradient.at(name) - value) < 10 * target.tolerance);
            }
        });
    }
}

TEST_CASE("a split state is loaded and saved through rank 0") {
    for (const int qubits : {2, 6, 11}) {
        const Scratch folder;
        Circuit circuit = random_circuit(qubits, 50, 8);
        const Circuit more = random_circuit(qubits, 50, 9);
        eigen().simulate(circuit).save(folder.path("in.npy"));
        on_ranks(8, [&](const Ranks& ranks) {
            const auto path = [&](const std::string& name) { return folder.path(ranks.rank() == 0 ? name : "no/x"); };
            const Simulator simulator = split_simulator(plain_cpu(), ranks);
            simulator.run(more, {.initial_state = path("in.npy"), .save_state = path("out.npy")});
            simulator.load_state(path("out.npy")).save(path("again.npy"));
        });
        CHECK(distance(eigen().load_state(folder.path("out.npy")).to_vector(), reference(circuit.append(more))) <
              1e-12);
        CHECK(folder.read("again.npy") == folder.read("out.npy"));
    }
}

TEST_CASE("a split state has the reference's reduced density matrix") {
    const Circuit circuit = random_circuit(8, 60, 1);
    const std::vector qubits = {7, 0, 3, 6, 2};
    const Operator expected = eigen().simulate(circuit).reduced_density_matrix(qubits);
    on_ranks(2, [&](const Ranks& ranks) {
        const State state = split_simulator(plain_cpu(), ranks).simulate(circuit);
        CHECK(kronket::distance(state.reduced_density_matrix(qubits), expected) < 1e-12);
    });
}

TEST_CASE("a fidelity does not depend on where each rank keeps its states") {
    const Circuit first = random_circuit(8, 60, 1);
    const Circuit second = random_circuit(8, 60, 2);
    const double expected = eigen().simulate(first).fidelity(eigen().simulate(second));
    on_ranks(2, [&](const Ranks& ranks) {
        const Simulator simulator = split_simulator(plain_cpu(), ranks);
        std::array<State, 2> states = {simulator.simulate(first), simulator.simulate(second)};
        if (ranks.rank() == 1) {
            std::swap(states[0], states[1]);
        }
        CHECK(std::abs(states.at(ranks.rank()).fidelity(states.at(1 - ranks.rank())) - expected) < 1e-12);
    });
}

} // namespace
} // namespace kronket::test
