// Reading circuits back, comparing them, printing them, and passing them on as bytes.
#include "tests/circuits/support.hpp"

#include <sstream>

namespace kronket::test {
namespace {

template <typename Value>
std::string printed(const Value& value) {
    std::ostringstream stream;
    stream << value;
    return stream.str();
}

std::string listing(const Circuit& circuit) {
    std::string text;
    for (const Circuit::Instruction& instruction : circuit.instructions()) {
        text += printed(instruction) + '\n';
    }
    return text;
}

Circuit one_of_everything(double angle = 0.5) {
    Circuit circuit(2, 2);
    circuit.h(0).apply(gates::rx(2 * Parameter("t")).inverse().negatively_controlled(), {1, 0});
    circuit.apply(Circuit(1).ry(angle, 0).to_gate("turn"), {1}).unitary(gates::sx(), {0});
    circuit.pauli_rotation("XI", 0.25, {0, 1}).channel(Channel::amplitude_damping(0.125), {1}).barrier().measure(0, 1);
    circuit.when(Classical::bit(1), [](Circuit& c) { c.reset(0); }, [](Circuit& c) { c.x({0, 1}); });
    const Classical n = circuit.add_variable("n", 1);
    return circuit.repeat(2, [&](Circuit& c) { c.assign(n, n + Classical::bits({0, 1})).break_loop(); });
}

TEST_CASE("a circuit's instructions are read back") {
    CHECK(listing(one_of_everything()) == R"(h 0
negctrl @ inv @ rx(2.0 * t) 1, 0
turn 1
unitary 0
pauli_rotation(XI, 0.25) 0, 1
amplitude_damping(0.125) 1
barrier 0, 1
measure 0 -> 1
when (bits[1]) { reset 0 } else { x 0; x 1 }
add_variable (n, 1)
for_each (turn, 1:2) { assign (n, n + bits[0:1]); break_loop }
)");
    CHECK(listing(qasm3("qubit[2] q; for int i in [0:1] rx(i) q[i]; h q;")) == "rx(0.0) 0\nrx(1.0) 1\nh 0\nh 1\n");
    CHECK(listing(qasm3("qubit q; bit c = measure q; rx(c) q;")) == "measure 0 -> 0\ncomputed\n");
}

TEST_CASE("the gates that are read back rebuild the circuit") {
    const Circuit read = qasm3("gate g(t) a, b { rx(t / 2) a; cx a, b; } input float x; qubit[3] q; h q;"
                               "ctrl @ pow(0.5) @ g(sin(x)) q[2], q[0], q[1];");
    Circuit rebuilt(3);
    for (const auto& instruction : read.instructions()) {
        rebuilt.apply(instruction.gate.value_or(gates::id()), instruction.qubits);
    }
    CHECK(rebuilt == read);
    CHECK(same(matrix_of(rebuilt, {{"x", 0.3}}), matrix_of(read, {{"x", 0.3}})));
}

TEST_CASE("circuits are equal if they were made alike") {
    CHECK(one_of_everything() == one_of_everything());
    CHECK(one_of_everything() != one_of_everything(0.75));
    CHECK(one_of_everything() != one_of_everything().x(0));
    CHECK(Circuit(1) != Circuit(1, 1));
    CHECK(Circuit(1).unitary(gates::x(), {0}) != Circuit(1).unitary(gates::y(), {0}));
    CHECK(Circuit(1, 2).when({0}, 1, {}) != Circuit(1, 2).when({1}, 1, {}));
    CHECK(qasm3("qubit q; bit c = measure q; rx(c) q;") == qasm3("qubit q;  bit c = measure q; rx(c) q;"));
    CHECK(qasm3("qubit q; bit c = measure q; rx(c) q;") != qasm3("qubit q; bit c = measure q; ry(c) q;"));
}

TEST_CASE("values come back whole from their bytes") {
    const auto again = []<typename Value>(const Value& value) { return from_bytes<Value>(to_bytes(value)); };
    const Circuit file = qasm3("def f(qubit a) -> bit { U(1, 2, 3) a; return measure a; } input float t; qubit[2] q;"
                               "output int n; bit c = f(q[0]); n = 2 * c; rx(t + n) q[1]; c = measure q[1];");
    for (const Circuit& circuit : {one_of_everything(), file}) {
        CHECK(again(circuit) == circuit);
        CHECK(qasm::dump(again(circuit)) == qasm::dump(circuit));
    }
    CHECK(outcomes_of(again(file), {{"t", 0.2}}) == outcomes_of(file, {{"t", 0.2}}));
    const Gate gate = library::qft(2).to_gate("qft").power(Parameter("p"));
    CHECK(again(gate).matrix({{"p", 0.3}}) == gate.matrix({{"p", 0.3}}));
    const NoiseModel model = NoiseModel().add(Channel::phase_damping(0.1), {"h"}, {1}).add_readout(0.25, 0.5);
    CHECK(again(model) == model);
    CHECK(again(model) != NoiseModel());
    CHECK_THROWS_AS(again(PauliSum::parse("IZ")).require_width(3), InputError);

    std::string bytes = to_bytes(file);
    CHECK_THROWS_AS(static_cast<void>(from_bytes<Gate>(bytes)), InputError);
    bytes.back() ^= 1;
    CHECK_THROWS_WITH_AS(static_cast<void>(from_bytes<Circuit>(bytes)), doctest::Contains("damaged"), InputError);
}

TEST_CASE("values print themselves") {
    CHECK(printed(library::ghz(2)) == draw_text(library::ghz(2)));
    CHECK(printed(Operator{{1, Complex(0, -0.5)}, {Complex(1, 2), -0.0}}) == "    1 -0.5i\n 1+2i     0\n");
    CHECK(printed(NoiseModel().add(Channel::pauli({{"XZ", 0.5}}), {"cx"}, {0, 1}).add_readout(0.25, 0.5)) ==
          "pauli(XZ: 0.5) after cx on [0, 1]; readout(0.25, 0.5)");
}

TEST_CASE("outcomes print, and are read by register and as integers") {
    Circuit circuit(3, 1);
    const Register pair = circuit.add_bits("pair", 2);
    circuit.h(0).x(2).measure_all();
    const Result result = Simulator({.backend = Backend::cpu}).run(circuit, {.shots = 100, .probabilities = true});
    CHECK(printed(result.probabilities) == "{10 0: 0.5, 10 1: 0.5}");
    CHECK(printed(result.probabilities.marginal({2, 0})) == "{01: 0.5, 11: 0.5}");
    CHECK(result.counts.marginal(pair).at("10") == 100);
    CHECK(result.counts.marginal(pair).to_integers() == std::map<std::uint64_t, std::int64_t>{{2, 100}});
    CHECK(result.counts.to_integers().at(5) == result.counts.at("10 1"));
    CHECK_THROWS_AS(static_cast<void>(result.counts.marginal({3})), InputError);

    const Counts wide = Simulator({.backend = Backend::cpu}).run(Circuit(70).h(0).x(69), {.seed = 1}).counts;
    CHECK(wide.marginal(Register{.size = 70}) == wide);
    CHECK_THROWS_AS(static_cast<void>(wide.to_integers()), InputError);
}

} // namespace
} // namespace kronket::test
