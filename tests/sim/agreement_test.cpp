// Every back end against the Eigen reference, and the reference against plain matrices.
#include "tests/sim/support.hpp"

#include <numbers>

namespace kronket::test {
namespace {

void check_everywhere(const Circuit& circuit, const std::vector<Target>& where) {
    const auto expected = reference(circuit);
    for (const auto& target : where) {
        INFO(target.name);
        // Global phase counts, so compare amplitudes, not fidelity.
        CHECK(distance(simulator(target).simulate(circuit).to_vector(), expected) < target.tolerance);
    }
}

TEST_CASE("the reference agrees with products of the gates' matrices") {
    const std::vector<std::pair<Gate, std::vector<int>>> steps = {
        {gates::u(0.3, 0.5, 0.7), {0}},
        {gates::h(), {2}},
        {gates::rx(1.1), {3}},
        {gates::ecr(), {3, 1}},
        {gates::pauli_rotation("YZX", 0.9), {2, 0, 3}},
        {gates::pauli_rotation("YY", 0.4).controlled(), {1, 3, 0}},
        {gates::y().negatively_controlled().controlled(), {3, 0, 1}},
        {gates::unitary(dot(gates::rccx(), kron(gates::sx(), gates::iswap()))), {1, 3, 0}},
        {gates::diagonal({1, Complex(0, 1), -1, std::polar(1.0, 0.2)}), {2, 1}},
        {gates::gphase(0.6).controlled(), {2}}};
    Circuit circuit(4);
    Operator product = Operator::identity(4);
    std::vector<Complex> start(16);
    start[0] = 1;
    for (const auto& [gate, qubits] : steps) {
        circuit.apply(gate, qubits);
        product = dot(gate.matrix().embedded(qubits, 4), product);
    }
    CHECK(distance(reference(circuit), product.apply(start)) < 1e-14);
    for (const auto& target : plain_targets()) {
        INFO(target.name);
        CHECK(kronket::distance(simulator(target).unitary_of(circuit), product) < target.tolerance);
    }
}

TEST_CASE("random circuits agree with the reference from 1 to 20 qubits") {
    for (int qubits = 1; qubits <= 20; ++qubits) {
        for (int round = 0; round < (qubits <= 10 ? 3 : 1); ++round) {
            const int seed = 100 * qubits + round;
            INFO("qubits = ", qubits, ", seed = ", seed);
            check_everywhere(random_circuit(qubits, qubits <= 14 ? 200 : 40, seed), targets());
        }
    }
}

TEST_CASE("a circuit 20,000 gates deep agrees with the reference") {
    check_everywhere(random_circuit(9, 20'000, 7), targets());
}

TEST_CASE("the signs of complex products are right") {
    const double half = std::numbers::sqrt2 / 2;
    for (const auto& target : targets()) {
        INFO(target.name);
        const Simulator sim = simulator(target);
        CHECK(distance(sim.simulate(Circuit(1).h(0).s(0).s(0)).to_vector(), {half, -half}) < target.tolerance);
        CHECK(distance(sim.simulate(Circuit(2).y(0).y(1)).to_vector(), {0, 0, 0, -1}) < target.tolerance);
        const auto both = Circuit(2).h(0).cx(0, 1).s(0).unitary(kron(gates::y(), gates::y()), {0, 1});
        CHECK(distance(sim.simulate(both).to_vector(), {Complex(0, -half), 0, 0, -half}) < target.tolerance);
    }
}

TEST_CASE("validate holds both sides to the same outcomes") {
    Circuit circuit(6, 6);
    for (int round = 0; round < 6; ++round) {
        circuit.append(random_circuit(6, 15, round)).measure(round, round).reset(5 - round);
        circuit.when({round}, 1, [](Circuit& body) { body.h(0).t(1); });
    }
    for (const auto& target : plain_targets()) {
        for (const int seed : {1, 2, 3}) {
            INFO(target.name, ", seed ", seed);
            const Validation validation = simulator(target).validate(circuit, {.seed = seed});
            CHECK(validation.passed());
            CHECK(validation.device.backend == target.backend);
            CHECK((validation.distance > 1e-9) == (target.precision == Precision::single));
        }
    }
}

TEST_CASE("validate needs no memory for idle qubits") {
    Circuit circuit(127, 1);
    circuit.append(random_circuit(6, 40, 1), {126, 3, 64, 70, 0, 99}).barrier().ry(1, 50).measure(64, 0);
    circuit.when({0}, 1, [](Circuit& body) { body.h(64).swap(3, 110); });
    for (const auto& target : plain_targets()) {
        INFO(target.name);
        const Validation validation = simulator(target).validate(circuit, {.seed = 1});
        CHECK(validation.passed());
        CHECK((validation.distance > 1e-9) == (target.precision == Precision::single));
    }
    CHECK(Simulator().validate(Circuit(100).gphase(1)).passed());
    CHECK(Simulator()
              .validate(qasm::parse("qubit[90] q; for int i in [1:3] { h q[20 * i]; cx q[20 * i], q[i]; } end;"))
              .passed());
}

TEST_CASE("the reference in single precision rounds as single precision does") {
    const double error = Simulator({Backend::eigen, Precision::single}).validate(random_circuit(5, 50, 1)).distance;
    CHECK(error > 1e-9);
    CHECK(error < 1e-5);
}

// CTest runs these two alone, to show an absent GPU as a skip.
void check_backend(Backend backend) {
    for (const auto& target : available(backend) ? plain_targets() : std::vector<Target>()) {
        if (target.backend == backend) {
            CHECK(simulator(target).run(library::ghz(12)).device.backend == backend);
        }
    }
}

TEST_CASE("cuda is tested") {
    check_backend(Backend::cuda);
}

TEST_CASE("opencl is tested") {
    check_backend(Backend::opencl);
}

} // namespace
} // namespace kronket::test
