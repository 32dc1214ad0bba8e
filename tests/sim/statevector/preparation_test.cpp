// States that are prepared on some qubits or midway, and the runs of resets before them, against the reference engine.
#include "sim/engine/actions.hpp"
#include "sim/reference/reference_engine.hpp"
#include "sim/statevector/statevector_engine.hpp"
#include "tests/sim/engine/actions.hpp"
#include "tests/sim/support.hpp"

#include <algorithm>
#include <random>

namespace kronket::test {
namespace {

/// Prepares a random state, in which only the qubits of `support` may be 1.
Circuit random_preparation(int qubits, Mask support = ~Mask{0}) {
    std::mt19937_64 random(qubits);
    std::normal_distribution<double> normal;
    std::vector<Complex> amplitudes(bit(qubits));
    double norm = 0;
    for (Mask index = 0; index < amplitudes.size(); ++index) {
        amplitudes[index] = (index & ~support) == 0 ? Complex{normal(random), normal(random)} : 0;
        norm += std::norm(amplitudes[index]);
    }
    std::ranges::transform(amplitudes, amplitudes.begin(), [&](Complex value) { return value / std::sqrt(norm); });
    return library::prepare_state(amplitudes);
}

TEST_CASE("a prepared state is right on fresh, reset, turned and entangled qubits") {
    constexpr int width = 14;
    const std::vector order = {5, 0, 12, 3, 9, 1, 13, 7, 2, 10, 6, 4, 11, 8};
    for (const int count : {2, 3, 7, 12}) {
        const std::vector some(order.begin(), order.begin() + count);
        const std::vector rest(order.begin() + count, order.end());
        const Circuit dense = random_preparation(count);
        const Circuit beside = random_circuit(width - count, 30, 1);
        const Circuit all = random_circuit(width, 80, 2);
        const std::vector<Circuit> circuits = {
            Circuit(width).append(dense, some).append(random_preparation(width - count), rest).append(all),
            Circuit(width).append(beside, rest).append(random_preparation(count, 0x556), some),
            Circuit(width).append(all).reset(some).append(dense, some).append(beside, rest),
            Circuit(width).ry(0.4, some[0]).x(some[1]).append(dense, some).h(some[1]).reset(some[0]),
            Circuit(width).h(rest[0]).cx(rest[0], some[0]).append(dense, some)};
        for (std::size_t number = 0; number < circuits.size(); ++number) {
            const auto state_on = [&](const Simulator& simulator) {
                return simulator.simulate(circuits[number], {.seed = 1, .method = Method::statevector}).to_vector();
            };
            const auto expected = state_on(Simulator({.backend = Backend::eigen}));
            for (const Target& target : targets()) {
                INFO(target.name, ", ", count, " prepared, circuit ", number);
                CHECK(distance(state_on(simulator(target)), expected) < target.tolerance);
            }
        }
    }
}

TEST_CASE("a wide state is prepared in one pass, and resets before it take none of their own") {
    constexpr int width = 19;
    const std::vector<int> some = Register{.first = 1, .size = width - 1};
    const Circuit prepared = random_preparation(width - 1);
    const Simulator cpu({.backend = Backend::cpu});
    const auto passes = [&](const Circuit& circuit) {
        return cpu.run(circuit, {.shots = 1, .seed = 1, .method = Method::statevector}).passes;
    };
    Circuit chain(width);
    for (int qubit = 0; qubit < width; ++qubit) {
        chain.ry(1, qubit).cx(qubit, (qubit + 1) % width);
    }
    // More qubits than a tile has take a second pass.
    CHECK(passes(Circuit(width).append(prepared, some)) <= 2);
    CHECK(passes(Circuit(chain).reset(some).append(prepared, some)) <= passes(chain) + 2);
}

TEST_CASE("weights are right while collapses wait") {
    constexpr int qubits = 12;
    const auto play = [](sim::Engine& engine) {
        apply_all(engine, random_actions(qubits - 1, 150, 4, false));
        engine.apply(pauli_rotation({qubits - 1}, "Y", 1));
        std::vector<Complex> seen;
        for (const int qubit : {6, 0, 11, 9, 6, 1, 10, 3, 2, 8, 4}) {
            const auto weights = engine.weights(qubit);
            const bool outcome = weights[1] > 0.2 * weights[0];
            engine.collapse(qubit, outcome, weights[outcome ? 1 : 0]);
            engine.apply(matrix_on({qubit}, {0.5, 1, 2, 0.25}));
            if (qubit == 10) {
                engine.apply(controlled_x(0, 3));
            }
            const double total = weights[0] + weights[1];
            seen.insert(seen.end(), {weights[0] / total, weights[1] / total});
        }
        std::ranges::copy(read_all(engine), std::back_inserter(seen));
        return seen;
    };
    const auto expected = play(*sim::make_reference_engine(qubits));
    for (const Target& target : targets()) {
        INFO(target.name);
        const auto engine = sim::make_statevector_engine(
            qubits, {backends::open_device(target.backend, target.options), target.precision});
        CHECK(relative_distance(play(*engine), expected) < target.tolerance);
    }
}

TEST_CASE("expectations between the tables of a preparation see a unit state") {
    const std::vector actions = {hadamard(0), hadamard(1), sim::diagonal_action({1, -1, Complex(0, 1), 1}, {0, 1}),
                                 pauli_rotation({0}, "Y", 0.3), pauli_rotation({2, 3}, "XX", 0.7)};
    const std::vector<sim::ExpectationPoint> points = {{3, {{0}, "X"}}, {4, {{0, 1}, "ZX"}}, {5, {{2}, "Z"}}};
    const auto expected = sim::make_reference_engine(4)->expectations_along(actions, points);
    const auto engine = sim::make_statevector_engine(4, {backends::open_device(Backend::cpu, {}), Precision::double_});
    const auto found = engine->expectations_along(actions, points);
    CHECK(std::ranges::equal(found, expected, [](double a, double b) { return std::abs(a - b) < 1e-12; }));
}

} // namespace
} // namespace kronket::test
