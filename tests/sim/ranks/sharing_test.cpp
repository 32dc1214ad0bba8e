// Shots and sweep rows that are shared out between ranks.
#include "tests/sim/ranks/threads.hpp"
#include "tests/sim/support.hpp"
#include "tests/support/scratch.hpp"

namespace kronket::test {
namespace {

Circuit chain(int qubits, const Angle& angle = 1.0) {
    Circuit circuit(qubits);
    circuit.ry(angle, 0);
    for (int qubit = 1; qubit < qubits; ++qubit) {
        circuit.cx(qubit - 1, qubit);
    }
    return circuit;
}

TEST_CASE("shared shots add up, are independent, and repeat with the seed") {
    const Circuit circuit = random_circuit(4, 40, 2);
    const Result alone = Simulator().run(circuit, {.amplitudes = {3}, .probabilities = true});
    std::array<Result, 4> results;
    on_ranks(4, [&](const Ranks& ranks) {
        const Simulator simulator = split_simulator(plain_cpu(), ranks, Split::shots);
        const RunOptions options{.shots = 40003, .seed = 9, .memory = true, .amplitudes = {3}, .probabilities = true};
        const Result& result = results.at(ranks.rank()) = simulator.run(circuit, options);
        CHECK(simulator.run(circuit, options).counts == result.counts);
        CHECK(simulator.run(circuit, {.shots = 1}).counts.size() == 1);
        CHECK(simulator.run(circuit, {.shots = 0}).counts.empty());
        // Ranks that drew the same numbers would make every count a multiple of four.
        const Counts counts = simulator.run(circuit, {.shots = 4000, .seed = 1}).counts;
        CHECK(std::any_of(counts.begin(), counts.end(), [](const auto& entry) { return entry.second % 2 == 1; }));
    });
    check_counts(results[0].counts, alone.probabilities, 40003);
    for (const Result& result : results) {
        CHECK(result.split == Split::shots);
        CHECK(result.seed == 9);
        CHECK(result.memory.size() == 40003);
        CHECK(result.memory == results[0].memory);
        CHECK(result.amplitudes == alone.amplitudes);
        CHECK(result.probabilities == alone.probabilities);
    }
}

TEST_CASE("a mean over shared trajectories has the error of all of them") {
    RunOptions options{.seed = 4, .observables = {PauliSum::parse("Z0")}};
    options.noise.add(Channel::pauli({{"X", 0.4}}), {"x"});
    on_ranks(8, [&](const Ranks& ranks) {
        for (const int shots : {5, 11, 1000}) {
            RunOptions own = options;
            own.shots = shots;
            const Result result = split_simulator(plain_cpu(), ranks, Split::automatic).run(Circuit(1).x(0), own);
            const double mean = static_cast<double>(result.counts["0"] - result.counts["1"]) / shots;
            CHECK(result.expectations.at(0) == doctest::Approx(mean));
            CHECK(result.standard_errors.at(0) == doctest::Approx(std::sqrt((1 - mean * mean) / (shots - 1))));
        }
    });
}

TEST_CASE("shared rows are those of one process") {
    const Circuit circuit = chain(3, Parameter("t"));
    std::vector<Bindings> rows = {{{"t", 0.1}}, {{"t", 0.5}}, {{"t", 0.9}}, {{"t", 1.3}}, {{"t", 1.7}}};
    const RunOptions options{.seed = 2, .observables = {PauliSum::parse("Z2")}, .gradient = true};
    const auto expected = Simulator().sweep(circuit, rows, options);
    for (const int count : {2, 8}) {
        on_ranks(count, [&](const Ranks& ranks) {
            const auto results = split_simulator(plain_cpu(), ranks, Split::automatic).sweep(circuit, rows, options);
            REQUIRE(results.size() == rows.size());
            for (std::size_t row = 0; row < rows.size(); ++row) {
                CHECK(results[row].split == Split::shots);
                CHECK(results[row].counts == expected[row].counts);
                CHECK(results[row].expectations == expected[row].expectations);
                CHECK(results[row].gradients == expected[row].gradients);
            }
        });
    }
    rows[3] = {{"s", 1.0}};
    on_ranks(2, [&](const Ranks& ranks) {
        for (const Split split : {Split::shots, Split::state}) {
            CHECK_REFUSED(split_simulator(plain_cpu(), ranks, split).sweep(circuit, rows), InputError, "row 4");
        }
    });
}

TEST_CASE("the automatic split follows the work") {
    const Scratch folder;
    Simulator().simulate(chain(3)).save(folder.path("state.npy"));
    on_ranks(2, [&](const Ranks& ranks) {
        const Simulator simulator = split_simulator(plain_cpu(), ranks, Split::automatic);
        CHECK(simulator.run(chain(3)).split == Split::shots);
        CHECK(simulator.run(chain(16)).split == Split::state);
        CHECK(simulator.run(chain(16), {.shots = 100000}).split == Split::shots);
        CHECK(simulator.run(chain(16).reset(0).h(0)).split == Split::shots);

        const auto path = folder.path("state.npy");
        CHECK(simulator.run(chain(3), {.initial_state = path}).split == Split::shots);
        CHECK(simulator.run(chain(3), {.initial_state = ranks.rank() == 0 ? path : "absent"}).split == Split::state);
        CHECK(simulator.run(chain(3), {.initial_state = path, .save_state = path}).split == Split::state);
    });
}

} // namespace
} // namespace kronket::test
