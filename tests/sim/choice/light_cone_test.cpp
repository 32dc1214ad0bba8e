// Expectations and outcomes from the gates that can reach them.
#include "tests/sim/methods.hpp"

#include "sim/choice/light_cone.hpp"
#include "sim/reference/reference_engine.hpp"
#include "tests/sim/engine/actions.hpp"

#include <algorithm>
#include <cmath>

namespace kronket::test {
namespace {

std::vector<sim::LightCone> cones_of(std::span<const Action> gates, int qubits,
                                     const std::vector<sim::PauliProduct>& products) {
    return *sim::light_cones(gates, qubits, products, [](const sim::LightCone&) { return 0.0; }, 1);
}

TEST_CASE("light cones give the expectations of the whole circuit") {
    constexpr int qubits = 8;
    const std::vector<sim::PauliProduct> products = {
        {{0}, "Z"}, {{0}, "X"}, {{3}, "Y"}, {{2, 7}, "ZZ"}, {{5, 1}, "XY"}};
    std::size_t left_out = 0;
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        INFO("seed ", seed);
        std::vector<Action> gates;
        gates.reserve(qubits);
        for (int qubit = 0; qubit < qubits; ++qubit) {
            gates.push_back(pauli_rotation({qubit}, qubit % 2 == 0 ? "X" : "Y", 0.5 + qubit));
        }
        std::ranges::copy(random_actions(qubits, 14, seed), std::back_inserter(gates));
        const auto whole = sim::make_reference_engine(qubits, Precision::double_);
        apply_all(*whole, gates);
        const auto expected = whole->expectations(products);
        for (const sim::LightCone& cone : cones_of(gates, qubits, products)) {
            const auto part = sim::make_reference_engine(qubits, Precision::double_);
            for (const int number : cone.gates) {
                part->apply(gates[number]);
            }
            for (const std::size_t number : cone.products) {
                CHECK(std::abs(part->expectations(products)[number] - expected[number]) < 1e-12);
            }
            left_out += gates.size() - cone.gates.size();
        }
    }
    CHECK(left_out > 100);
}

TEST_CASE("light cones widen once for commuting gates, however those are spelt") {
    std::vector<Action> gates;
    for (int qubit = 1; qubit < 20; ++qubit) {
        for (const Action& gate :
             {controlled_x(qubit - 1, qubit), pauli_rotation({qubit}, "Z", 0.3), controlled_x(qubit - 1, qubit)}) {
            sim::append_gate(gates, gate);
        }
    }
    CHECK(cones_of(gates, 20, {{{10}, "X"}}).front().qubits == std::vector{9, 10, 11});
}

TEST_CASE("light cones reach a grid that no method can hold") {
    constexpr int side = 12;
    constexpr double angle = 0.4;
    Circuit grid(side * side, 3);
    for (int qubit = 0; qubit < side * side; ++qubit) {
        grid.h(qubit);
    }
    for (int qubit = 0; qubit < side * side; ++qubit) {
        for (const int other : {qubit / side * side + (qubit + 1) % side, (qubit + side) % (side * side)}) {
            grid.cx(qubit, other).rz(angle, other).cx(qubit, other);
        }
    }
    const Result result = Simulator().run(
        grid, {.shots = 0, .observables = {PauliSum::parse("X5 + 2 X77 + 1"), PauliSum::parse("X5 X77")}});
    CHECK(result.expectations[0] == doctest::Approx(3 * std::pow(std::cos(angle), 4) + 1));
    CHECK(result.expectations[1] == doctest::Approx(std::pow(std::cos(angle), 8)));

    // Each of two distant qubits is measured along X. The first is misread now and then.
    grid.h(5).h(77).measure(5, 0).measure(77, 1);
    const Result outcomes = Simulator().run(grid, {.shots = 5000,
                                                   .seed = 1,
                                                   .probabilities = true,
                                                   .observables = {PauliSum::parse("Z5"), PauliSum::parse("X30")},
                                                   .noise = NoiseModel().add_readout(0, 0.5, {5})});
    const double one = (1 - std::pow(std::cos(angle), 4)) / 2;
    const Expected expected = {{"000", (1 - one) * (1 - one / 2)},
                               {"001", (1 - one) * one / 2},
                               {"010", one * (1 - one / 2)},
                               {"011", one * one / 2}};
    check_probabilities(outcomes.probabilities, expected);
    check_counts(outcomes.counts, expected, 5000);
    CHECK(outcomes.expectations[0] == doctest::Approx(1 - 2 * one));
    CHECK(outcomes.expectations[1] == doctest::Approx(1 - 2 * one));
}

} // namespace
} // namespace kronket::test
