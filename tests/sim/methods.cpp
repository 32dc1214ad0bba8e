#include "tests/sim/methods.hpp"

#include "gates/noise/rules.hpp"
#include "sim/engine/actions.hpp"
#include "sim/validation/distances.hpp"

#include <algorithm>
#include <numbers>
#include <random>

namespace kronket::test {
namespace {

std::vector<int> some_qubits(int count, int qubits, std::mt19937_64& random) {
    auto all = sim::first_qubits(qubits);
    std::ranges::shuffle(all, random);
    all.resize(count);
    return all;
}

std::string some_paulis(int count, std::mt19937_64& random) {
    std::string paulis(count, 'I');
    std::ranges::generate(paulis, [&] { return "XYZ"[random() % 3]; });
    return paulis;
}

Expected as_expected(const Probabilities& probabilities) {
    Expected expected = probabilities;
    std::erase_if(expected, [](const auto& entry) { return entry.second < 1e-15; });
    return expected;
}

void check_close(const Probabilities& actual, const Probabilities& expected) {
    double difference = 0;
    for (const Probabilities* side : {&actual, &expected}) {
        for (const auto& [key, probability] : *side) {
            difference = sim::worse(difference, std::abs(actual[key] - expected[key]));
        }
    }
    CHECK(difference < 1e-10);
}

} // namespace

Circuit random_clifford(int qubits, int gates, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto angle = [&] { return static_cast<double>(random() % 8) * std::numbers::pi / 2; };
    Circuit circuit(qubits);
    for (int count = 0; count < gates;) {
        const std::array names = {"h",  "h",  "s",  "sdg", "sx",   "x",     "y",  "z",
                                  "cx", "cx", "cy", "cz",  "swap", "iswap", "ecr"};
        Gate gate(names[random() % names.size()], {});
        if (const auto kind = random() % 12; kind == 0) {
            gate = Gate("u", {angle(), angle(), angle()});
        } else if (kind == 1) {
            const std::string paulis = some_paulis(1 + static_cast<int>(random() % qubits), random);
            gate = gates::pauli_rotation(paulis, angle());
        } else if (kind == 2) {
            gate = gates::rz(std::numbers::pi).negatively_controlled(1);
        }
        if (gate.num_qubits() <= qubits) {
            circuit.apply(gate, some_qubits(gate.num_qubits(), qubits, random));
            ++count;
        }
    }
    return circuit;
}

Circuit with_measurements(int qubits, const std::function<Circuit(std::uint64_t)>& layer, std::uint64_t seed,
                          bool feedback) {
    constexpr int rounds = 3;
    std::mt19937_64 random(seed);
    Circuit circuit(qubits, qubits + rounds);
    for (int round = 0; round < rounds; ++round) {
        circuit.append(layer(random()));
        circuit.measure(some_qubits(1, qubits, random), {qubits + round});
        circuit.reset(static_cast<int>(random() % qubits));
        if (feedback) {
            circuit.when({qubits + round}, 1, [&](Circuit& body) { body.append(layer(random())); });
        }
    }
    circuit.append(layer(random()));
    return circuit.measure(sim::first_qubits(qubits), sim::first_qubits(qubits));
}

void check_state(Method method, const Circuit& circuit, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    const int qubits = circuit.num_qubits();
    const State exact = Simulator({.backend = Backend::eigen}).simulate(circuit);
    const State state = Simulator().simulate(circuit, {.method = method});
    CHECK(state.method() == method);
    if (method != Method::stabilizer) {
        CHECK(distance(state.to_vector(), exact.to_vector()) < 1e-10);
    }
    for (int turn = 0; turn < 12; ++turn) {
        const auto chosen = some_qubits(1 + static_cast<int>(random() % qubits), qubits, random);
        const PauliSum product = PauliSum().add(1, some_paulis(static_cast<int>(chosen.size()), random), chosen);
        CHECK(std::abs(state.expectation(product) - exact.expectation(product)) < 1e-10);
        if (turn < 3) {
            check_close(state.probabilities(chosen), exact.probabilities(chosen));
        }
    }
    if (qubits <= 5) {
        constexpr int shots = 4000;
        check_counts(state.sample(shots, seed), as_expected(exact.probabilities()), shots);
    }
}

void check_outcomes(Method method, const Circuit& circuit, const NoiseModel& noise) {
    constexpr int shots = 3000;
    const Probabilities exact =
        Simulator({.backend = Backend::eigen})
            .run(circuit, {.shots = 0, .probabilities = true, .noise = noise, .method = Method::density})
            .probabilities;
    const Result result = Simulator().run(circuit, {.shots = shots, .seed = 1, .noise = noise, .method = method});
    CHECK(result.method == method);
    check_counts(result.counts, as_expected(exact), shots);
    if (gates::NoiseRules::of(noise).channels.empty()) {
        check_close(Simulator().run(circuit, {.shots = 0, .probabilities = true, .method = method}).probabilities,
                    exact);
    }
}

void check_random_states(Method method) {
    for (std::uint64_t seed = 0; seed < 48; ++seed) {
        INFO("seed ", seed);
        const int qubits = 1 + static_cast<int>(seed % 8);
        check_state(method, random_circuit(qubits, seed % 3 == 0 ? 6 : 40, seed), seed);
        // From |0...0>, where many controls are settled and many amplitudes cancel.
        check_state(method, random_clifford(qubits, 12, seed).append(random_circuit(1, 9, seed)), seed);
    }
}

void check_random_outcomes(Method method) {
    NoiseModel noise;
    noise.add(Channel::amplitude_damping(0.2), {"ry"}).add(Channel::depolarizing(0.1), {"reset"});
    noise.add_readout(0.02, 0.1);
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        INFO("seed ", seed);
        const auto layer = [](std::uint64_t own) { return random_circuit(3, 4, own); };
        const Circuit circuit = with_measurements(3, layer, seed, seed % 2 == 0);
        check_outcomes(method, circuit);
        check_outcomes(method, circuit, noise);
    }
}

double expect(const State& state, std::string_view observable) {
    return state.expectation(PauliSum::parse(observable));
}

} // namespace kronket::test
