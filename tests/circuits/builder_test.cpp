// The builder, whole-circuit operations, and the library.
#include "tests/circuits/support.hpp"

#include <numbers>

namespace kronket::test {
namespace {

using doctest::Contains;
using std::numbers::pi;

TEST_CASE("each builder method places its own gate") {
    Circuit circuit(5);
    circuit.id(0).x(1).y(2).z(3).h(4).s(0).sdg(1).t(2).tdg(3).sx(4).sxdg(0).rx(.1, 1).ry(.2, 2).rz(.3, 3).p(.4, 4);
    circuit.u(.1, .2, .3, 0).cx(0, 1).cy(1, 2).cz(2, 3).ch(3, 4).csx(4, 0).crx(.1, 0, 2).cry(.2, 1, 3).crz(.3, 2, 4);
    circuit.cp(.4, 3, 0).cu(.1, .2, .3, .4, 4, 1).swap(0, 3).iswap(1, 4).ecr(2, 0).rxx(.1, 3, 1).ryy(.2, 4, 2);
    circuit.rzz(.3, 0, 4).rzx(.4, 1, 0).fsim(.5, .6, 2, 1).ccx(0, 2, 4).cswap(1, 3, 0).rccx(2, 4, 1).rc3x(3, 0, 2, 4);
    circuit.c3x(4, 1, 3, 0).c3sqrtx(0, 1, 2, 3).c4x(4, 3, 2, 1, 0).u1(.1, 0).u2(.2, .3, 1).u3(.4, .5, .6, 2);
    circuit.cu1(.7, 3, 4).cu3(.1, .2, .3, 4, 2).gphase(.8);
    const Circuit text = qasm2(R"(qreg a[1]; qreg b[1]; qreg c[1]; qreg d[1]; qreg e[1];
        id a; x b; y c; z d; h e; s a; sdg b; t c; tdg d; sx e; sxdg a; rx(.1) b; ry(.2) c; rz(.3) d; p(.4) e;
        u(.1,.2,.3) a; cx a,b; cy b,c; cz c,d; ch d,e; csx e,a; crx(.1) a,c; cry(.2) b,d; crz(.3) c,e;
        cp(.4) d,a; cu(.1,.2,.3,.4) e,b; swap a,d; iswap b,e; ecr c,a; rxx(.1) d,b; ryy(.2) e,c;
        rzz(.3) a,e; rzx(.4) b,a; fsim(.5,.6) c,b; ccx a,c,e; cswap b,d,a; rccx c,e,b; rc3x d,a,c,e;
        c3x e,b,d,a; c3sqrtx a,b,c,d; c4x e,d,c,b,a; u1(.1) a; u2(.2,.3) b; u3(.4,.5,.6) c;
        cu1(.7) d,e; cu3(.1,.2,.3) e,c; gphase(.8);)");
    CHECK(same(matrix_of(circuit), matrix_of(text)));
}

TEST_CASE("arbitrary gates act on their operands in order") {
    CHECK(same(matrix_of(Circuit(2).unitary(gates::cx(), {1, 0})), matrix_of(Circuit(2).cx(1, 0))));
    CHECK(same(matrix_of(Circuit(2).diagonal({1, -1, 1, -1}, {1, 0})), matrix_of(Circuit(2).z(1))));
    CHECK(same(matrix_of(Circuit(3).pauli_rotation("XIZ", 0.3, {2, 1, 0})), matrix_of(Circuit(3).rzx(0.3, 2, 0))));
}

TEST_CASE("gates take registers, lists of controls and vectors of parameters") {
    Circuit circuit(1);
    const Register r = circuit.add_qubits("r", 2);
    const auto theta = parameter_vector("theta", 2);
    circuit.add_parameters(theta).h(r).rz(0.5, {0, 2});
    for (const int qubit : r) {
        circuit.ry(theta[qubit % 2], qubit);
    }
    circuit.mcx(r, 0).mcy({0}, 1).mcz({}, 2).mcp(1, {2}, 0).mcrx(2, {0}, 1).mcry(3, {1}, 2).mcrz(4, {2}, 1);
    const Circuit text = qasm3(R"(input array[float, 2] theta; qubit[3] q; h q[1]; h q[2]; rz(0.5) q[0]; rz(0.5) q[2];
        ry(theta[1]) q[1]; ry(theta[0]) q[2]; ccx q[1], q[2], q[0]; cy q[0], q[1]; z q[2]; cp(1) q[2], q[0];
        crx(2) q[0], q[1]; cry(3) q[1], q[2]; crz(4) q[2], q[1];)");
    const Bindings values = {{"theta[0]", 0.3}, {"theta[1]", 0.9}};
    CHECK(circuit.parameters() == text.parameters());
    CHECK(same(matrix_of(circuit, values), matrix_of(text, values)));
    const Circuit before = circuit;
    CHECK_THROWS_AS(circuit.h({0, 3}), InputError);
    CHECK_THROWS_AS(circuit.mcx(r, 1), InputError);
    CHECK(circuit == before);
}

TEST_CASE("a circuit is a gate that can be controlled, inverted and raised") {
    const Parameter t("t");
    const Bindings values = {{"t", 0.4}};
    const Circuit inner = Circuit(1).rx(2 * t, 0).t(0);
    const Circuit part = Circuit(2).h(0).barrier().apply(inner.to_gate("inner").controlled(), {0, 1}).gphase(t);
    const Gate gate = part.to_gate("my part");
    const Gate dense = gates::unitary(matrix_of(part, values));
    for (const double exponent : {1.0, -1.0, 3.0, 0.5}) {
        const Gate raised = gate.power(exponent).negatively_controlled();
        const Operator expected = dense.power(exponent).negatively_controlled();
        const Circuit whole = Circuit(3).apply(raised, {0, 1, 2});
        CHECK(same(raised.matrix(values), expected));
        CHECK(same(matrix_of(whole, values), expected));
        CHECK(same(matrix_of(qasm::parse(qasm::dump(whole)), values), expected));
        CHECK(same(matrix_of(qasm::parse(qasm::dump(whole.bind(values), 2))), expected));
    }
    CHECK(gate == part.to_gate("my part"));
    CHECK(gate != part.to_gate("other"));
    CHECK_THROWS_AS(static_cast<void>(Circuit(1, 1).measure(0, 0).to_gate("m")), InputError);
    CHECK_THROWS_AS(static_cast<void>(part.to_gate("")), InputError);

    const Circuit estimation = library::phase_estimation(3, Circuit(1).t(0).s(0).to_gate("ts"), Circuit(1).x(0));
    CHECK(same(outcomes_of(estimation), {{"1011", 1}}));
}

TEST_CASE("a diagram has no dagger on a gate that is its own inverse") {
    const Circuit circuit = Circuit(3).h(0).cx(0, 1).ccx(0, 1, 2).swap(0, 2).mcz({0, 1}, 2).diagonal({1, -1}, {0});
    CHECK(draw_text(circuit.inverse()).find("†") == std::string::npos);
    CHECK(draw_text(Circuit(2).cx(0, 1).inverse()) == draw_text(Circuit(2).cx(0, 1)));
    CHECK(draw_text(qasm::parse("qubit q; inv @ gpi(0.3) q; inv @ inv @ s q;")).find("†") == std::string::npos);
    for (const Gate& gate : {gates::s(), gates::x().power(0.5), gates::rx(1)}) {
        CHECK(draw_text(Circuit(1).apply(gate.inverse(), {0})).find("†") != std::string::npos);
    }
}

TEST_CASE("a state is prepared with its phase, also past the widest diagonal gate") {
    const Simulator simulator({.backend = Backend::cpu});
    const auto random = simulator.simulate(library::random(12, 4, 1)).to_vector();
    for (const auto& amplitudes : {random, {0, Complex(0, -1)}, {-0.6, 0, 0, 0.8}}) {
        const auto found = simulator.simulate(library::prepare_state(amplitudes)).to_vector();
        CHECK(std::ranges::equal(found, amplitudes, [](Complex a, Complex b) { return std::abs(a - b) < 1e-12; }));
    }
    CHECK_THROWS_WITH_AS(static_cast<void>(library::prepare_state({1, 1})), Contains("norm"), InputError);
    CHECK_THROWS_AS(static_cast<void>(library::prepare_state({1, 0, 0})), InputError);
    CHECK_THROWS_AS(Circuit(11).diagonal({1, 1}, Register{.size = 11}), InputError);
}

TEST_CASE("the error of a product formula falls with the power of its order") {
    const PauliSum hamiltonian = PauliSum::parse("0.7 X0 Z1 + 0.4 Y0 - 0.5 X1") + 0.3;
    Operator exact = Operator::identity(2);
    Operator term = exact;
    for (int k = 1; k < 30; ++k) {
        term = Complex(0, -0.8 / k) * dot(hamiltonian.matrix(2), term);
        exact = exact + term;
    }
    for (const int order : {1, 2, 4}) {
        const auto error = [&](int steps) {
            const Circuit circuit = library::time_evolution(2, hamiltonian, Parameter("t"), steps, order);
            return distance(matrix_of(circuit, {{"t", 0.8}}), exact);
        };
        CHECK(error(4) / error(8) == doctest::Approx(1 << order).epsilon(0.02));
    }
    CHECK_THROWS_AS(static_cast<void>(library::time_evolution(2, hamiltonian, 1, 1, 3)), InputError);
    CHECK_THROWS_AS(static_cast<void>(library::time_evolution(1, hamiltonian, 1)), InputError);
}

TEST_CASE("a wrong call throws, and leaves the circuit as it was") {
    Circuit circuit(2, 1);
    circuit.h(0);
    const std::string before = qasm::dump(circuit);
    CHECK_THROWS_WITH_AS(circuit.h(2), Contains("qubit 2 is outside"), InputError);
    CHECK_THROWS_AS(circuit.h(-1), InputError);
    CHECK_THROWS_WITH_AS(circuit.cx(1, 1), Contains("q[1] twice"), InputError);
    CHECK_THROWS_AS(circuit.crx(Parameter("a"), 0, 5), InputError);
    CHECK_THROWS_WITH_AS(circuit.apply(gates::x().controlled(), {0}), Contains("2 qubits"), InputError);
    CHECK_THROWS_WITH_AS(circuit.measure(0, 1), Contains("bit 1 is outside"), InputError);
    CHECK_THROWS_AS(circuit.measure({0, 1}, {0}), InputError);
    CHECK_THROWS_AS(circuit.reset(2), InputError);
    CHECK_THROWS_WITH_AS(circuit.when({0}, 2, [](Circuit& c) { c.x(0); }), Contains("cannot spell"), InputError);
    CHECK_THROWS_AS(circuit.when({0}, 1, [](Circuit& c) { c.x(0).x(7); }), InputError);
    CHECK_THROWS_AS(circuit.append(Circuit(3)), InputError);
    CHECK_THROWS_AS(circuit.append(Circuit(2), {1, 1}), InputError);
    CHECK_THROWS_AS(circuit.add_bits("q", 1), InputError);
    CHECK_THROWS_WITH_AS(circuit.add_qubits("wide", 2'000'000'000), Contains("register_width"), ResourceError);
    CHECK(qasm::dump(circuit) == before);
    CHECK_THROWS_AS(Circuit(-1), InputError);
}

/// Whether any of the builder's calls takes a T for a qubit or a bit.
template <typename T>
constexpr bool is_index = requires(Circuit c, T j) { c.rx(1, j); } || requires(Circuit c, T j) { c.cx(j, 0); } ||
                          requires(Circuit c, T j) { c.reset(j); } || requires(Circuit c, T j) { c.measure(j, 0); } ||
                          requires(Circuit c, T j) { c.measure(0, j); } || requires(Register r, T j) { r[j]; };

TEST_CASE("a qubit is an integer of any type, and never a real number") {
    static_assert(is_index<int> && !is_index<double> && !is_index<float>);
    enum Role { target = 1 };
    Circuit circuit(2, 1);
    circuit.x(std::size_t{0}).cx(std::uint8_t{0}, target).reset(0L).measure({1}, {0});
    CHECK(same(outcomes_of(circuit), {{"1", 1}}));
}

TEST_CASE("copies are independent") {
    Circuit first(1);
    Circuit second = first.x(0);
    second.x(0);
    CHECK(same(outcomes_of(first), {{"1", 1}}));
    CHECK(same(outcomes_of(second), {{"0", 1}}));
}

TEST_CASE("registers lie in order, and measure_all adds one only if it must") {
    Circuit circuit;
    const Register low = circuit.add_qubits("low", 1);
    const Register high = circuit.add_qubits("high", 2);
    const Register flag = circuit.add_bits("flag", 1);
    circuit.x(high[1]).x(low[0]).measure(low, flag).measure_all();
    CHECK(same(outcomes_of(circuit), {{"101 1", 1}}));
    CHECK_THROWS_AS((void)high[2], InputError);
    CHECK(Circuit(2, 3).measure_all().bit_registers().size() == 1);
}

TEST_CASE("conditions read their bits lowest first, and nest") {
    Circuit circuit(4, 4);
    circuit.h(0).h(1).measure({0, 1}, {0, 1});
    const auto otherwise = [](Circuit& c) { c.when({0}, 1, [](Circuit& inner) { inner.x(3); }); };
    circuit.when({1, 0}, 1, [](Circuit& c) { c.x(2); }, otherwise).measure({2, 3}, {2, 3});
    CHECK(same(outcomes_of(circuit), {{"0000", .25}, {"1001", .25}, {"0110", .25}, {"1011", .25}}));
}

TEST_CASE("append moves qubits, bits, variables and subroutines") {
    const Circuit part = qasm3(R"(qubit[2] q; bit[1] c; array[int, 1] where = {1};
        def flip(qubit a) -> bit { x a; return measure a; }
        for int k in [0:0] { c[k] = flip(q[k]); }
        if (c == 1) { x q[where[0]]; })");
    Circuit circuit(4, 6);
    circuit.append(part, {3, 1}, {5}).append(part, {3, 0}, {4}).measure({0, 1, 2, 3}, {0, 1, 2, 3});
    CHECK(same(outcomes_of(circuit), {{"100010", 1}}));

    Circuit twice(1);
    twice.s(0).append(twice);
    CHECK(same(matrix_of(twice), gates::z()));
}

TEST_CASE("a circuit can be inverted and controlled, global phase included") {
    Circuit circuit = qasm3("qubit[3] q; gate g(w) a, b { ry(w) a; cx a, b; gphase(w); } "
                            "for int k in [0:1] { pow(0.5) @ g(k + 0.3) q[k], q[2]; inv @ g(1) q[2], q[k]; }");
    circuit.append(library::random(3, 2, 1)).barrier().rx(Parameter("a"), 1);
    const Bindings a = {{"a", 0.6}};
    const Operator matrix = matrix_of(circuit, a);
    CHECK(same(matrix_of(circuit.inverse(), a), matrix.adjoint()));
    CHECK(same(matrix_of(circuit.inverse().inverse(), a), matrix));
    CHECK(same(matrix_of(circuit.controlled(2), a), matrix.controlled(2)));
    CHECK_THROWS_AS((void)Circuit(1).reset(0).inverse(), InputError);
    CHECK_THROWS_AS((void)circuit.measure_all().controlled(), InputError);
}

TEST_CASE("parameters are shared by name, and bound in any order") {
    const Parameter theta("theta");
    Circuit circuit(1);
    circuit.rx(2 * theta, 0).rx(Parameter("phi") - Parameter("theta"), 0);
    CHECK(circuit.parameters() == std::vector<std::string>{"theta", "phi"});
    const Circuit half = circuit.bind({{"phi", 0.5}});
    CHECK(half.parameters() == std::vector<std::string>{"theta"});
    CHECK(same(matrix_of(half.bind({{"theta", 0.2}})), gates::rx(0.7)));
    CHECK(same(matrix_of(half, {{"theta", 0.2}}), gates::rx(0.7)));
    CHECK_THROWS_WITH_AS((void)circuit.bind({{"thetta", 1}}), Contains("did you mean 'theta'"), InputError);
    CHECK_THROWS_WITH_AS((void)matrix_of(half), Contains("'theta'"), InputError);
    CHECK_THROWS_AS((void)matrix_of(Circuit(1).rx(1 / theta, 0), {{"theta", 0}}), InputError);
}

TEST_CASE("the library's circuits do what they are named for") {
    CHECK(same(outcomes_of(library::ghz(3)), {{"000", .5}, {"111", .5}}));

    std::vector<Complex> fourier;
    for (int row = 0; row < 8; ++row) {
        for (int column = 0; column < 8; ++column) {
            fourier.push_back(std::polar(std::sqrt(0.125), 2 * pi * row * column / 8));
        }
    }
    CHECK(same(matrix_of(library::qft(3)), Operator::from_entries(fourier)));

    CHECK(same(outcomes_of(library::grover(3, {1, 6})), {{"001", .5}, {"110", .5}}));
    CHECK(outcomes_of(library::grover(6, {37})).at("100101") > 0.99);
    CHECK_THROWS_AS((void)library::grover(2, {4}), InputError);
    CHECK_THROWS_AS((void)library::grover(63, {4}), ResourceError);

    CHECK(same(outcomes_of(library::phase_estimation(4, gates::p(2 * pi * 11 / 16), Circuit(1).x(0))), {{"11011", 1}}));

    CHECK(qasm::dump(library::random(4, 3, 7)) == qasm::dump(library::random(4, 3, 7)));
    CHECK(qasm::dump(library::random(4, 3, 7)) != qasm::dump(library::random(4, 3, 8)));
}

} // namespace
} // namespace kronket::test
