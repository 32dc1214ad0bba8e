// Gradients and sweeps.
#include "tests/sim/support.hpp"

#include "gates/table.hpp"
#include "sim/engine/actions.hpp"

#include <cmath>
#include <numbers>
#include <random>

namespace kronket::test {
namespace {

const std::vector<Target>& reference_and_cpu() {
    static const std::vector<Target> list = {{"eigen", Backend::eigen, Precision::double_, {}, 1e-11},
                                             {"cpu", Backend::cpu, Precision::double_, {}, 1e-11}};
    return list;
}

void check_gradient(const Circuit& circuit, const Bindings& values,
                    const std::vector<Target>& where = reference_and_cpu()) {
    const std::vector<PauliSum> observables = {PauliSum::parse("0.7 X0 Y1 - Z2 + 0.4 Y0 Z1 X3 + 2"),
                                               PauliSum::parse("Y2 + X1")};
    const auto shifted = [&](const std::string& name, double step) {
        Bindings moved = values;
        moved[name] += step;
        return Simulator({.backend = Backend::eigen})
            .run(circuit, {.shots = 0, .observables = observables, .parameters = moved})
            .expectations;
    };
    std::vector<Bindings> expected(2);
    for (const auto& [name, value] : values) {
        const auto above = shifted(name, 1e-6);
        const auto below = shifted(name, -1e-6);
        for (std::size_t i = 0; i < 2; ++i) {
            expected[i][name] = (above[i] - below[i]) / 2e-6;
        }
    }
    for (const auto& target : where) {
        const auto gradients =
            simulator(target)
                .run(circuit, {.shots = 0, .observables = observables, .parameters = values, .gradient = true})
                .gradients;
        for (std::size_t i = 0; i < 2; ++i) {
            CHECK(gradients.at(i).size() == values.size());
            for (const auto& entry : expected[i]) {
                INFO(target.name, ", observable ", i, ", by ", entry.first);
                CHECK(std::abs(gradients[i].at(entry.first) - entry.second) < std::max(1e-7, target.tolerance));
            }
        }
    }
}

/// Between two fixed circuits, so that neither the state nor the observable is special.
Circuit surrounded(const Gate& gate) {
    Circuit circuit = random_circuit(5, 15, 1);
    return circuit.apply(gate, sim::first_qubits(gate.num_qubits())).append(random_circuit(5, 15, 2));
}

TEST_CASE("coefficients of any size keep their gradients in single precision, whatever the constant beside them") {
    const Simulator single({.backend = Backend::cpu, .precision = Precision::single});
    const Circuit circuit = Circuit(2).ry(Parameter("a"), 0).cx(0, 1);
    for (const double size : {1e-60, 1e-30, 1e25, 1e60}) {
        const RunOptions options{.shots = 0,
                                 .observables = {size * PauliSum::parse("Z1 + 1e30")},
                                 .parameters = {{"a", 1}},
                                 .gradient = true};
        CHECK(single.run(circuit, options).gradients.at(0).at("a") / size == doctest::Approx(-std::sin(1)));
    }
}

TEST_CASE("gradients agree with finite differences for every gate that has a parameter") {
    for (const auto& entry : gates::table()) {
        std::vector<Angle> angles;
        Bindings values;
        for (int index = 0; index < entry.num_parameters(); ++index) {
            angles.push_back(Parameter("p" + std::to_string(index)));
            values["p" + std::to_string(index)] = 0.37 + 0.61 * index;
        }
        if (!angles.empty()) {
            INFO(std::string(entry.name));
            const Gate gate(entry.name, angles);
            check_gradient(surrounded(gate), values);
            check_gradient(surrounded(gate.inverse().negatively_controlled().controlled()), values);
            check_gradient(surrounded(gate.power(0.3)), values);
        }
    }
}

TEST_CASE("gradients pass through powers, wide rotations and special angles") {
    const Parameter a("a");
    for (const Gate& gate : {gates::h().power(a), gates::iswap().power(a).controlled(), gates::ry(a).power(a),
                             gates::rx(a).power(40), gates::pauli_rotation("YIZXY", a),
                             gates::pauli_rotation("XZ", a).controlled(2), gates::u(a, 0, 0), gates::cp(a)}) {
        INFO(std::string(gate.name()));
        check_gradient(surrounded(gate), {{"a", 0.0}});
        check_gradient(surrounded(gate), {{"a", 0.8}});
    }
}

double slope_of(const std::string& statements, double a, const char* observable = "Z0") {
    const RunOptions options{
        .shots = 0, .observables = {PauliSum::parse(observable)}, .parameters = {{"a", a}}, .gradient = true};
    return Simulator().run(qasm::parse("input float a; qubit q; " + statements), options).gradients.at(0).at("a");
}

TEST_CASE("a gate that turns fast, or at a huge angle, has its exact derivative") {
    using std::numbers::pi;
    const auto near = [](double value) { return doctest::Approx(value).epsilon(1e-9); };
    for (const double turns : {512.0, 1024.0, 65536.0}) {
        const double expected = -turns * pi * std::sin(turns * pi * 1e-6);
        const std::string power = "pow(" + std::to_string(turns) + ") @ ";
        CHECK(slope_of(power + "pow(a) @ x q;", 1e-6) == near(expected));
        CHECK(slope_of(power + "rx(pi * a) q;", 1e-6) == near(expected));
        CHECK(slope_of("gate g(t) b { rx(2 * pi * t * " + std::to_string(turns) + ") b; } pow(0.5) @ g(a) q;", 1e-6) ==
              near(expected));
    }
    CHECK(slope_of("ry(a) q;", 1e12) == near(-std::sin(1e12)));
    CHECK(slope_of("pow(1e-13) @ ry(a) q;", 1, "X0") * 1e13 == near(1));
}

TEST_CASE("gradients pass through fractional powers of defined gates, however they nest") {
    const Circuit circuit = qasm::parse(R"(input float a; input float b; qubit[4] q;
        gate inner(s, t) c, d { ry(s * t) c; ctrl @ pow(t) @ h c, d; gphase(s); rzz(sin(s)) c, d; }
        gate outer(s) c, d { inv @ pow(0.4) @ inner(s, 0.3 + s) d, c; pow(2) @ inner(0.2, s) c, d; }
        h q; ctrl @ pow(b) @ outer(a) q[2], q[0], q[1]; inv @ outer(b) q[3], q[1];
        pow(-0.3) @ outer(a * b) q[2], q[3];)");
    check_gradient(circuit, {{"a", 0.35}, {"b", 0.6}});
}

TEST_CASE("a derivative that does not exist is refused") {
    CHECK_REFUSED(slope_of("ry(2 * arcsin(sqrt(a))) q;", 0), InputError, "by 'a' is not finite at 0");
    CHECK_REFUSED(slope_of("ry(arccos(a)) q;", 1), InputError, "not finite");
    CHECK_REFUSED(slope_of("gate g(t) b { ry(sqrt(t)) b; } pow(0.5) @ g(a) q;", 0), InputError, "not finite");
    CHECK_REFUSED(slope_of("pow(0.5) @ p(a) q;", std::numbers::pi), InputError, "jumps");
    // A reflection keeps its eigenvalue -1 while its axis turns, so its root is smooth: <Z> = cos(a)^2.
    CHECK(slope_of("gate g(t) b { ry(-t) b; z b; ry(t) b; } pow(0.5) @ g(a) q;", 0.4) ==
          doctest::Approx(-std::sin(0.8)).epsilon(1e-10));
}

TEST_CASE("a shared parameter gets the sum of its derivatives, on every back end") {
    const Parameter a("a");
    const Parameter b("b");
    Circuit circuit(9);
    for (int layer = 1; layer <= 2; ++layer) {
        for (int qubit = 0; qubit < 9; ++qubit) {
            circuit.ry(a * (qubit + layer), qubit).rz(sin(b) / layer, qubit).sx(qubit).rz(a * b, qubit);
        }
        for (int qubit = 0; qubit < 8; ++qubit) {
            circuit.rzz(b + qubit, qubit, qubit + 1).cz(qubit, 8);
        }
        circuit.cx(0, 3).swap(1, 5);
    }
    circuit.gphase(Parameter("idle")).measure_all();
    check_gradient(circuit, {{"a", 0.3}, {"b", -0.9}, {"idle", 1}}, plain_targets());
}

TEST_CASE("a wide gradient, whose readings move to the ends of fused blocks, equals a narrow one") {
    Circuit narrow(5);
    Bindings values;
    const auto next = [&] {
        const std::string name = "p" + std::to_string(values.size());
        values[name] = 0.3 + 0.7 * static_cast<double>(values.size());
        return Parameter(name);
    };
    for (int block = 0; block < 8; ++block) {
        const int a = block * 2 % 5;
        const int b = (a + 1 + block % 3) % 5;
        for (int step = 0; step < 1 + block % 4; ++step) {
            narrow.u(next(), next(), next(), a).rz(next(), b).sx(b).rz(next(), b).cx(a, b);
            narrow.apply(gates::ry(next()).negatively_controlled(), {b, a}).cp(next(), a, b);
        }
        narrow.rxx(next(), a, b).swap(a, b).ry(next(), a).gphase(next()).ccx(2, 0, block % 2 == 0 ? 1 : 4);
    }
    const RunOptions options{
        .shots = 0, .observables = {PauliSum::parse("0.7 X0 Y1 - Z2 + Y3 X4")}, .parameters = values, .gradient = true};
    const auto expected = Simulator({.backend = Backend::eigen}).run(narrow, options).gradients.at(0);
    Circuit wide(20);
    wide.append(narrow, sim::first_qubits(5));
    for (const auto& target : targets()) {
        const auto actual = simulator(target).run(wide, options).gradients.at(0);
        for (const auto& entry : expected) {
            INFO(target.name, ", by ", entry.first);
            CHECK(std::abs(actual.at(entry.first) - entry.second) < std::max(1e-10, target.tolerance));
        }
    }
}

TEST_CASE("a gradient of many terms, through more gates than are listed at once, equals the reference's") {
    constexpr int qubits = 8;
    std::mt19937_64 random(1);
    PauliSum observable;
    for (int term = 0; term < 60; ++term) {
        std::string paulis(qubits, 'I');
        for (int letter = 0; letter < 1 + term % qubits; ++letter) {
            paulis[random() % qubits] = "XYZ"[random() % 3];
        }
        observable.add(0.01 * term - 0.3, paulis, sim::first_qubits(qubits));
    }
    Circuit circuit = random_circuit(qubits, 30, 1);
    for (int gate = 0; gate < 4300; ++gate) { // The first stretch has no parameter, and the next two share them.
        circuit.ry(gate < 2100 ? Angle(0.1 * gate) : Parameter(gate % 2 == 0 ? "a" : "b"), gate % qubits);
        circuit.cz(gate % qubits, (gate + 1 + gate % 5) % qubits);
    }
    RunOptions options{
        .shots = 0, .observables = {observable}, .parameters = {{"a", 0.4}, {"b", 1.3}}, .gradient = true};
    const Simulator eigen({.backend = Backend::eigen});
    const Bindings expected = eigen.run(circuit, options).gradients.at(0);
    for (const auto& target : targets()) {
        INFO(target.name);
        const Bindings actual = simulator(target).run(circuit, options).gradients.at(0);
        CHECK(std::abs(actual.at("a") - expected.at("a")) < 10 * target.tolerance);
        CHECK(std::abs(actual.at("b") - expected.at("b")) < 10 * target.tolerance);
    }
    const auto energy_at = [&](double a) {
        options.parameters["a"] = a;
        options.gradient = false;
        return eigen.run(circuit, options).expectations.at(0);
    };
    CHECK(std::abs((energy_at(0.4 + 1e-6) - energy_at(0.4 - 1e-6)) / 2e-6 - expected.at("a")) < 1e-6);
}

TEST_CASE("a gradient that has no meaning is refused") {
    const Circuit circuit = Circuit(1, 1).rx(Parameter("a"), 0);
    RunOptions options{.observables = {PauliSum::parse("Z")}, .parameters = {{"a", 1}}, .gradient = true};
    CHECK_REFUSED(Simulator().run(Circuit(circuit).measure(0, 0).h(0), options), InputError, "measures qubit 0 midway");
    CHECK_REFUSED(Simulator().run(Circuit(circuit).channel(Channel::depolarizing(0.1), {0}), options), InputError,
                  "noise channel");
    options.noise.add_readout(0.1, 0.1);
    CHECK_REFUSED(Simulator().run(circuit, options), InputError, "noise");
    options.observables.clear();
    CHECK_REFUSED(Simulator().run(circuit, options), InputError, "needs an observable");
}

} // namespace
} // namespace kronket::test
