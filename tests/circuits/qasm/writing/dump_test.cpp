// Writing OpenQASM: whatever is written reads back, in strict mode, as the same circuit.
#include "tests/circuits/support_gates.hpp"

#include <numbers>
#include <sstream>

namespace kronket::test {
namespace {

using doctest::Contains;

Circuit written(const Circuit& circuit, int version) {
    return qasm::parse(qasm::dump(circuit, version), {.strict = true});
}

/// As another tool reads it, which takes no notice of comments.
Circuit written_for_others(const Circuit& circuit, int version) {
    std::istringstream lines(qasm::dump(circuit, version));
    std::string text;
    for (std::string line; std::getline(lines, line);) {
        text += line.starts_with("//") ? "" : line + '\n';
    }
    return qasm::parse(text, {.strict = true});
}

TEST_CASE("random circuits keep their matrix through parse, dump, parse") {
    for (unsigned seed = 0; seed < 60; ++seed) {
        RandomGates random(seed);
        const int width = seed % 6 == 0 ? 5 : 3;
        Circuit circuit(width);
        for (int count = 0; count < 5; ++count) {
            const Gate gate = random.next(width);
            circuit.apply(gate, random.qubits(gate.num_qubits(), width));
        }
        const Operator matrix = matrix_of(circuit);
        for (const int version : {2, 3}) {
            INFO("seed = ", seed, ", version = ", version);
            const Circuit once = written(circuit, version);
            CHECK(same(matrix_of(once), matrix));
            CHECK(same(matrix_of(written_for_others(circuit, version)), matrix));
            CHECK(same(matrix_of(written(once, 5 - version)), matrix));
        }
    }
}

TEST_CASE("a plain circuit is written plainly") {
    const Circuit circuit = Circuit(2).h(0).rzz(std::numbers::pi / 2, 0, 1).rx(1e-7, 1).measure_all();
    CHECK(qasm::dump(circuit, 2) == R"(OPENQASM 2.0;
include "qelib1.inc";
// @kronket stands_for "rzz"
gate rzz(p0) q0, q1 {
  cx q0, q1;
  rz(p0) q1;
  cx q0, q1;
}
qreg q[2];
creg meas[2];
h q[0];
rzz(pi/2) q[0], q[1];
rx(1.0e-07) q[1];
measure q[0] -> meas[0];
measure q[1] -> meas[1];
)");
    CHECK(qasm::dump(Circuit(2, 1).measure(0, 0).when({0}, 1, [](Circuit& c) { c.p(Parameter("θ") / 2, 1); })) ==
          R"(OPENQASM 3.0;
include "stdgates.inc";
input float[64] θ;
qubit[2] q;
bit[1] c;
c[0] = measure q[0];
if (c[0]) {
  p(θ / 2.0) q[1];
}
)");
}

TEST_CASE("definitions, loops and the specification's phases survive in both versions") {
    const Circuit circuit = qasm3(R"(qubit[3] q;
        gate plain(w) a { U(-w ** 2, (1 - w) / (2 * w), w - (w - 1)) a; u2(log(w), 1 / w) a; gphase(w); }
        gate fancy(w) a, b { ctrl @ plain(arctan(w)) a, b; pow(w) @ x b; }
        for int k in [0:1] { plain(k + 0.5) q[k]; fancy(0.3) q[k], q[2]; } gphase(0.2);)");
    for (const int version : {2, 3}) {
        CHECK(same(matrix_of(written(circuit, version)), matrix_of(circuit)));
        CHECK(same(matrix_of(written_for_others(circuit, version)), matrix_of(circuit)));
    }
}

TEST_CASE("a global phase keeps its condition in version 2") {
    Circuit circuit(2, 1);
    circuit.x(1).measure(1, 0);
    circuit.when({0}, 1, [](Circuit& c) { c.gphase(0.3); }, [](Circuit& c) { c.gphase(0.5); });
    const Simulator reference({.backend = Backend::eigen});
    for (const Circuit& copy : {written(circuit, 2), written_for_others(circuit, 2)}) {
        CHECK(std::abs(reference.simulate(copy).amplitude(2) - std::polar(1.0, 0.3)) < 1e-12);
    }
}

TEST_CASE("parameters keep their names") {
    Circuit circuit(1);
    Bindings values;
    for (const char* name : {"w[0]", "w_0_", "q", "pi", "two\nlines", "\"100%\"", "θ'", "9"}) {
        circuit.rx(Parameter(name), 0).t(0);
        values[name] = 0.1 * static_cast<double>(values.size() + 1);
    }
    CHECK(written(circuit, 3).parameters() == circuit.parameters());
    CHECK(same(matrix_of(written(circuit, 3), values), matrix_of(circuit, values)));
    const Circuit bits = qasm3("input bit[2] b; qubit q; bit c; if (b[1]) x q; c = measure q;");
    CHECK(same(outcomes(bits, {{"b", 2}}), {{"1 10", 1}}));
}

TEST_CASE("a comment of Kronket's that does not fit its gate is refused") {
    CHECK_THROWS_WITH_AS((void)qasm3("// @kronket equals ctrl @ x\ngate g a { }"), Contains("does not fit"),
                         InputError);
    CHECK_THROWS_WITH_AS((void)qasm3("// @kronket named \"%4\"\ninput float w;"), Contains("hexadecimal"), InputError);
    CHECK_THROWS_WITH_AS((void)qasm3("// @kronket nmed \"w\""), Contains("expected 'named'"), InputError);
}

TEST_CASE("formulas keep their order of operations") {
    const Parameter a("a");
    const Angle formula = a - (1 - a) / (2 / a) * -(a + 1) + pow(pow(-1 * a, 2), -a) + 0.5 / (a * std::numbers::pi / 4);
    const Circuit circuit = Circuit(1).rx(formula, 0).apply(gates::h().power(a), {0});
    CHECK(same(matrix_of(written(circuit, 3), {{"a", 0.7}}), matrix_of(circuit, {{"a", 0.7}})));
}

TEST_CASE("conditions survive in both versions") {
    Circuit circuit(4, 2);
    const Register out = circuit.add_bits("out", 2);
    circuit.ry(1, 0).ry(2, 1).measure({0, 1}, {0, 1}).when({0, 1}, 2, [](Circuit& c) { c.h(2).barrier().reset(1); });
    circuit.when(
        {1}, 0, [](Circuit& c) { c.apply(gates::ry(1).controlled(2), {0, 2, 3}); }, [](Circuit& c) { c.sx(3); });
    circuit.measure({2, 3}, out);
    const Circuit measures_into_condition = qasm2("qreg q[2]; creg c[2]; x q; if (c == 0) measure q -> c;");
    for (const int version : {2, 3}) {
        CHECK(same(outcomes_of(written(circuit, version)), outcomes_of(circuit)));
        CHECK(same(outcomes_of(written(measures_into_condition, version)), {{"11", 1}}));
    }
    circuit.when({1, 2}, 1, [](Circuit& c) { c.x(0); }).measure(0, 0);
    CHECK(same(outcomes_of(written(circuit, 3)), outcomes_of(circuit)));
    CHECK_THROWS_WITH_AS((void)qasm::dump(circuit, 2), Contains("several registers"), InputError);
}

TEST_CASE("a number beside bits keeps its width") {
    for (const int width : {1, 2, 63, 64, 70}) {
        Circuit circuit(1, width);
        const Classical result = Classical::bits(circuit.add_bits("result", 72));
        const Classical bits = Classical::bits(Register{.size = width});
        const Classical bit = Classical::bit(0);
        circuit.h(0).measure(0, 0);
        for (const Classical& value : {~(bits & 1), 1 ^ bits, ~(1 | bit), (bit == 1) ^ 1, (bits | 1) << 2}) {
            INFO(width, ": ", value);
            const Circuit whole = Circuit(circuit).assign(result, value.as_uint(72));
            CHECK(same(outcomes_of(qasm::parse(qasm::dump(whole, 3))), outcomes_of(whole)));
        }
    }
    const Circuit mixed = qasm2("qreg q[1]; creg a[2]; creg b[1]; h q; measure q -> b; a = 1 ^ b[0];");
    CHECK(same(outcomes_of(written(mixed, 3)), {{"0 01", 0.5}, {"1 00", 0.5}}));
}

TEST_CASE("any name is written as a valid one") {
    Circuit circuit;
    for (const char* name : {"x", "Big", "two words;", "é", "è", "9", "input", "pi", "q0"}) {
        circuit.add_qubits(name, 1);
    }
    circuit.x(1).iswap(1, 8);
    for (const int version : {2, 3}) {
        CHECK(same(outcomes_of(written(circuit, version)), {{"100000000", 1}}));
    }
}

TEST_CASE("what version 2 cannot say is named") {
    CHECK_THROWS_WITH_AS((void)qasm::dump(Circuit(1).rx(Parameter("a"), 0), 2), Contains("bind 'a'"), InputError);
    const std::map<std::string, std::string> programs = {
        {"while (c[0]) { c = measure q; }", "loops"},
        {"x q[c[0]];", "index"},
        {"rx(c[0]) q;", "parameter"},
        {"measure q;", "not stored"},
        {"if (c == 0) { c[0] = measure q[0]; x q; }", "its own condition"}};
    for (const auto& [text, words] : programs) {
        const Circuit circuit = qasm3("qubit[2] q; bit[2] c = measure q; " + text);
        CHECK_THROWS_WITH_AS((void)qasm::dump(circuit, 2), Contains(words.c_str()), InputError);
    }
    CHECK_THROWS_AS((void)qasm::dump(Circuit(1), 4), InputError);
}

} // namespace
} // namespace kronket::test
