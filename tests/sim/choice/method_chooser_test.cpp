// Which method `automatic` takes, and what it says when none will do.
#include "tests/sim/methods.hpp"

#include <numbers>

namespace kronket::test {
namespace {

/// Every qubit in superposition, and each bond of the line at most 4.
Circuit shallow_line(int qubits) {
    Circuit circuit(qubits);
    for (int layer = 0; layer < 2; ++layer) {
        for (int qubit = 0; qubit < qubits; ++qubit) {
            circuit.rx(0.7, qubit);
        }
        for (int qubit = 1; qubit < qubits; ++qubit) {
            circuit.rzz(0.4, qubit - 1, qubit);
        }
    }
    return circuit;
}

/// Layers of gates between pairs that no line keeps close.
Circuit scrambler(int qubits) {
    Circuit circuit(qubits);
    for (const int stride : {1, 7, 3, 11, 5, 13}) {
        for (int qubit = 0; qubit < qubits; ++qubit) {
            circuit.ry(1 + qubit, qubit).cx(qubit, (qubit + stride) % qubits);
        }
    }
    return circuit;
}

TEST_CASE("automatic runs take the method that suits the circuit") {
    const Simulator simulator({.backend = Backend::cpu});
    CHECK(simulator.run(library::ghz(10)).method == Method::statevector);
    CHECK(simulator.run(scrambler(20)).method == Method::statevector);
    for (const int qubits : {26, 100}) { // The first would fit as a state vector.
        CHECK(simulator.run(library::ghz(qubits)).method == Method::stabilizer);
        CHECK(simulator.run(library::ghz(qubits).t(0)).method == Method::sparse);
        CHECK(simulator.run(shallow_line(qubits)).method == Method::mps);
    }
    CHECK(simulator.inspect(library::ghz(10)).methods == std::vector{Method::statevector});
    CHECK(simulator.inspect(library::ghz(100)).methods == std::vector{Method::stabilizer});
    CHECK(simulator.inspect(shallow_line(30)).methods == std::vector{Method::sparse, Method::mps, Method::statevector});
}

TEST_CASE("automatic runs give what the named method gives, whatever was tried first") {
    RunOptions options{.shots = 200, .seed = 1, .observables = {PauliSum::parse("Z20")}};
    const Result chosen = Simulator({.threads = 1}).run(shallow_line(60), options);
    options.method = chosen.method;
    const Result named = Simulator({.threads = 2}).run(shallow_line(60), options);
    CHECK(chosen.counts == named.counts);
    CHECK(chosen.expectations == named.expectations);
}

TEST_CASE("automatic runs pass over a method that cannot give what is asked") {
    const Simulator simulator;
    const Result result = simulator.run(library::ghz(100), {.amplitudes = {0}});
    CHECK(result.method == Method::sparse);
    CHECK(result.amplitudes.front().real() == doctest::Approx(std::sqrt(0.5)));
    const NoiseModel damping = NoiseModel().add(Channel::amplitude_damping(0.01), {"cx"});
    CHECK(simulator.run(library::ghz(60), {.shots = 20, .noise = damping}).method == Method::sparse);

    CHECK(simulator.simulate(library::ghz(23)).method() == Method::statevector);
    CHECK(simulator.simulate(library::ghz(100)).method() == Method::sparse);
    CHECK(simulator.simulate(random_clifford(70, 1500, 1), {.limits = {1000, 8}}).method() == Method::stabilizer);

    const Simulator reference({.backend = Backend::eigen});
    CHECK_REFUSED(reference.run(library::ghz(50)), ResourceError, "available");
    CHECK_REFUSED(reference.run(library::ghz(2), {.method = Method::mps}), InputError, "cannot run on the eigen");
    CHECK_REFUSED(simulator.run(Circuit(1), {.method = Method::sparse, .initial_state = "a.npy"}), InputError,
                  "the sparse method cannot start from a given state");
}

TEST_CASE("automatic runs that no method can hold say what each lacked, and approximate only when asked") {
    RunOptions options{.shots = 10, .limits = {.entries = 1000, .bond = 8}};
    for (const char* words : {"stabilizer: ", "more than 1000 entries", "larger than 8", "statevector: ", "max_bond"}) {
        CHECK_REFUSED(Simulator().run(scrambler(50), options), ResourceError, words);
    }
    options.max_bond = 2;
    const Result rough = Simulator().run(scrambler(50), options);
    CHECK(rough.method == Method::mps);
    CHECK(rough.fidelity < 0.5);
    CHECK(Simulator().run(scrambler(14), options).fidelity == 1.0);
}

TEST_CASE("automatic runs weigh the loops of a circuit that outcomes steer") {
    const Circuit circuit = qasm::parse(R"(OPENQASM 3; include "stdgates.inc"; qubit[400] q; bit[400] c;
        for int i in [1:399] { h q[i - 1]; cx q[i - 1], q[i]; c[i] = measure q[i - 1]; if (c[i]) x q[i]; })");
    CHECK(Simulator().run(circuit).method == Method::stabilizer);
}

TEST_CASE("automatic runs keep a dense circuit on the state vector under weak noise") {
    const Circuit circuit = qasm::parse(R"(OPENQASM 3; include "stdgates.inc"; qubit[12] q; for int l in [1:5] {
        for int i in [0:11] { u3(l + i, 1, 2) q[i]; } for int i in [0:11] { cx q[i], q[(i + l) % 12]; } })");
    const auto noise =
        NoiseModel::parse(R"({"version": 1, "channels": [{"type": "depolarizing", "p": 1e-6, "after": ["cx"]}]})");
    CHECK(Simulator().run(circuit, {.shots = 100000, .seed = 1, .noise = noise}).method == Method::statevector);
}

TEST_CASE("a list of probabilities that is too long gets no advice to approximate") {
    for (const Circuit& circuit : {shallow_line(60), random_clifford(60, 300, 1)}) {
        CHECK_THROWS_WITH_AS(Simulator().run(circuit, {.probabilities = true, .limits = {.entries = 100}}),
                             "the list of probabilities has more than 100 outcomes (limit entries); measure fewer "
                             "qubits, or sample with shots",
                             ResourceError);
    }
}

TEST_CASE("a Kraus channel in the circuit rules out the stabilizer method") {
    const Circuit circuit = library::ghz(100).channel(Channel::amplitude_damping(0.1), {3});
    CHECK(Simulator().inspect(circuit).methods == std::vector{Method::sparse, Method::mps});
    CHECK_REFUSED(Simulator().run(circuit, {.method = Method::stabilizer}), InputError, "only Pauli noise");
}

TEST_CASE("fidelities agree between all the methods that have amplitudes, at any width") {
    const Simulator simulator({.backend = Backend::cpu});
    const Circuit first = random_circuit(6, 12, 1).ry(1, 0).ry(2, 1).ry(1, 2).ry(2, 3).ry(1, 4).ry(2, 5);
    const Circuit second = Circuit(6).h(0).cx(0, 4).ry(1, 2).cx(2, 5).t(5).x(1);
    const double expected = simulator.simulate(first).fidelity(simulator.simulate(second));
    REQUIRE(expected > 1e-4);
    for (const int width : {8, 70}) {
        const auto spread = [&](const Circuit& part, Method method) {
            return simulator.simulate(Circuit(width).x(3).append(part, {width - 1, 0, 5, 2, 6, 1}), {.method = method});
        };
        for (const Method left : {Method::statevector, Method::sparse, Method::mps}) {
            for (const Method right : {Method::statevector, Method::sparse, Method::mps}) {
                INFO(width, " qubits: ", to_string(left), " and ", to_string(right));
                CHECK(std::abs(spread(first, left).fidelity(spread(second, right)) - expected) < 1e-12);
            }
        }
    }
}

TEST_CASE("fidelities of wide states need no list of their amplitudes") {
    const Simulator simulator;
    const State line = simulator.simulate(shallow_line(80));
    const double x = line.expectation(PauliSum::parse("X7"));
    const double turned = line.fidelity(simulator.simulate(shallow_line(80).rx(std::numbers::pi / 2, 7)));
    CHECK(turned == doctest::Approx((1 + x * x) / 2));
    Circuit uniform(80);
    for (int qubit = 0; qubit < 80; ++qubit) {
        uniform.h(qubit);
    }
    const State product = simulator.simulate(uniform, {.method = Method::sparse, .limits = {.entries = 1000}});
    CHECK(std::log2(product.fidelity(simulator.simulate(library::ghz(80)))) == doctest::Approx(-79));
    Circuit pairs(80);
    for (int qubit = 0; qubit < 40; ++qubit) {
        pairs.h(qubit).cx(qubit, qubit + 40);
    }
    const State zeros = simulator.simulate(Circuit(80), {.method = Method::mps});
    CHECK(std::log2(zeros.fidelity(simulator.simulate(pairs, {.method = Method::mps}))) == doctest::Approx(-40));
    CHECK(product.fidelity(product) == doctest::Approx(1));
    CHECK_REFUSED(product.fidelity(simulator.simulate(uniform, {.method = Method::mps, .limits = {.entries = 1000}})),
                  ResourceError, "make both with");
    CHECK_REFUSED(line.fidelity(simulator.simulate(uniform, {.method = Method::stabilizer})), InputError,
                  "stabilizer method cannot give a fidelity");
}

TEST_CASE("automatic sweeps choose for each row") {
    Circuit circuit = library::ghz(70);
    circuit.rz(Parameter("a"), 0).h(0);
    const auto results = Simulator().sweep(circuit, {{{"a", 0}}, {{"a", 0.3}}}, {.shots = 10});
    CHECK(results[0].method == Method::stabilizer);
    CHECK(results[1].method == Method::sparse);
}

} // namespace
} // namespace kronket::test
