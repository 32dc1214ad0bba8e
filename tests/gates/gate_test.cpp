// The gate table, modifiers, symbolic angles, and the page that lists the gates.
#include "backends/support/text.hpp"
#include "circuits/qasm/writing/gate_writer.hpp"
#include "gates/angles/formula.hpp"
#include "gates/form.hpp"

#include <kronket/kronket.hpp>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <numbers>

namespace kronket {
namespace {

using doctest::Contains;
using std::numbers::pi;

constexpr Complex i{0, 1};

bool same(const Operator& a, const Operator& b) {
    return distance(a, b) < 1e-12;
}

/// exp(-i angle P / 2) for a P whose square is the identity.
Operator rotation(const Operator& pauli, double angle) {
    return std::cos(angle / 2) * Operator::identity(pauli.num_qubits()) - i * std::sin(angle / 2) * pauli;
}

Action action_of(const Gate& gate) {
    const auto& [form, angles, composite] = gates::Description::of(gate);
    std::vector<double> values;
    values.reserve(angles.size());
    for (const Angle& angle : angles) {
        values.push_back(angle.value());
    }
    Action action;
    form.make_action(values, std::vector<int>(Register{.size = gate.num_qubits()}), action);
    return action;
}

TEST_CASE("one-qubit gates have their textbook matrices") {
    const Operator x{{0, 1}, {1, 0}};
    const Operator y{{0, -i}, {i, 0}};
    const Operator z{{1, 0}, {0, -1}};
    CHECK(gates::x().matrix() == x);
    CHECK(gates::y().matrix() == y);
    CHECK(dot(gates::s(), gates::s()) == z);
    CHECK(dot(gates::sx(), gates::sx()) == x);
    CHECK(dot(gates::s(), gates::sdg()) == gates::id().matrix());
    CHECK(same(dot(gates::t(), gates::t()), gates::s()));
    CHECK(same(gates::tdg(), gates::t().matrix().adjoint()));
    CHECK(same(gates::h(), std::sqrt(0.5) * (x + z)));
    CHECK(same(gates::rx(0.3), rotation(x, 0.3)));
    CHECK(same(gates::ry(0.3), rotation(y, 0.3)));
    CHECK(same(gates::rz(0.3), rotation(z, 0.3)));
    CHECK(same(gates::u1(0.3), std::exp(0.15 * i) * rotation(z, 0.3)));
    CHECK(gates::rz(2 * pi).matrix() == -1.0 * Operator::identity(1));
}

TEST_CASE("the first operand is the least significant") {
    const Operator cx{{1, 0, 0, 0}, {0, 0, 0, 1}, {0, 0, 1, 0}, {0, 1, 0, 0}};
    CHECK(gates::cx().matrix() == cx);
    CHECK(same(gates::rzx(0.4), rotation(kron(gates::x(), gates::z()), 0.4)));
    CHECK(same(gates::pauli_rotation("YIZ", 0.4), rotation(kron(gates::y(), kron(gates::id(), gates::z())), 0.4)));
    CHECK(same(gates::pauli_rotation("II", 0.4), std::exp(-0.2 * i) * Operator::identity(2)));
    const auto bell = dot(gates::cx(), kron(gates::id(), gates::h())).apply({1, 0, 0, 0});
    CHECK(std::abs(bell[0] - std::sqrt(0.5)) + std::abs(bell[3] - std::sqrt(0.5)) < 1e-15);
    for (const Gate& gate : {gates::cy(), gates::cz(), gates::ch(), gates::crz(0.4)}) {
        const Gate target = gate.name() == "crz" ? gates::rz(0.4) : Gate(gate.name().substr(1));
        CHECK(same(gate, target.matrix().controlled()));
    }
    CHECK(gates::ccx().matrix() == gates::x().matrix().controlled(2));
    CHECK(same(gates::cp(0.4), gates::u1(0.4).matrix().controlled()));
    CHECK(same(gates::cu(0.1, 0.2, 0.3, 0.4), (std::exp(0.4 * i) * gates::u(0.1, 0.2, 0.3).matrix()).controlled()));
}

TEST_CASE("every entry of the table is unitary and equals its definition") {
    const std::vector<double> numbers = {0.7, -1.9, 2.6, 0.4};
    const Simulator reference({.backend = Backend::eigen});
    for (const gates::Entry& entry : gates::table()) {
        INFO(entry.name);
        const std::span values(numbers.data(), entry.num_parameters());
        const Gate gate = gates::Description{gates::Form::of(entry), {values.begin(), values.end()}}.to_gate();
        CHECK(gate.matrix().is_unitary(1e-14));
        if (!entry.definition.empty()) {
            circuits::Program program;
            const std::vector<int> qubits = program.add_register(program.qubit_registers, "q", entry.num_qubits());
            std::vector<int> operands;
            for (const double value : values) {
                operands.push_back(program.main.add(value));
            }
            const gates::Form form{
                .name = "g", .own_qubits = entry.num_qubits(), .own_parameters = entry.num_parameters()};
            program.main.add_gate(program.main.intern({form, qasm::definition_of(entry)}), operands, qubits, 0);
            CHECK(same(reference.unitary_of(std::move(program).to_circuit()), gate));
        }
    }
}

TEST_CASE("gates reach the engine in their cheapest form") {
    const Action cx = action_of(gates::cx());
    CHECK(cx.controls.size() == 1);
    CHECK(cx.entries == std::vector<Complex>{0, 1, 1, 0});
    for (const Gate& gate : {gates::rz(1), gates::rzz(1), gates::cp(1), gates::cz(), gates::t().power(0.3)}) {
        CHECK(action_of(gate).kind == Action::Kind::diagonal);
    }
    CHECK(action_of(gates::rxx(1).inverse().controlled()).kind == Action::Kind::pauli_rotation);
    CHECK(action_of(gates::c4x()).targets.size() == 1);
}

TEST_CASE("controls come first, and may ask for 0") {
    const Operator flip = kron(gates::id(), gates::x());
    CHECK(same(gates::h().negatively_controlled(), dot(flip, dot(gates::ch(), flip))));
    const Operator outer_flip = kron(Operator::identity(2), gates::x());
    CHECK(same(gates::cx().negatively_controlled(), dot(outer_flip, dot(gates::ccx(), outer_flip))));
    CHECK(same(gates::gphase(0.3).controlled(), gates::p(0.3)));
}

TEST_CASE("powers are principal") {
    CHECK(same(gates::x().power(0.5), gates::sx()));
    CHECK(same(gates::z().power(0.5), gates::s()));
    CHECK(same(gates::z().inverse().power(0.5), gates::s()));
    CHECK(same(gates::z().power(0.5).inverse(), gates::sdg()));
    CHECK(same(gates::p(4).power(0.5), gates::p(2 - pi)));
    CHECK(same(gates::rxx(7).power(0.5), gates::rxx(3.5 - 2 * pi)));
    CHECK(same(gates::rxx(2 * pi).power(0.5), i * Operator::identity(2)));
    CHECK(same(gates::rx(2 * pi).power(0.5), i * Operator::identity(1)));
    CHECK(same(gates::h().power(0x1p60), gates::id()));
    CHECK(same(gates::h().power(63).power(63).power(63).power(63).power(63), gates::h()));
    CHECK(same(gates::ry(0.001).power(1000), gates::ry(1)));
    for (const Gate& gate : {gates::ecr(), gates::swap(), gates::rc3x(), gates::cu(1, 2, 3, 4), gates::fsim(1, 2)}) {
        INFO(gate.name());
        CHECK(same(dot(gate.power(0.25), gate.power(0.75)), gate));
        CHECK(same(gate.power(-2), dot(gate, gate).adjoint()));
        CHECK(same(gate.power(0), Operator::identity(gate.num_qubits())));
    }
}

TEST_CASE("a bad gate is refused where it is made") {
    CHECK_THROWS_WITH_AS(Gate("swpa"), Contains("did you mean 'swap'"), InputError);
    CHECK_THROWS_WITH_AS(Gate("rx"), Contains("takes 1 parameter"), InputError);
    CHECK_THROWS_WITH_AS((void)gates::rx(std::nan("")), Contains("not a number"), InputError);
    CHECK_THROWS_WITH_AS((void)gates::x().power(HUGE_VAL), Contains("infinite"), InputError);
    CHECK_THROWS_WITH_AS((void)gates::unitary({{1, 1}, {0, 1}}), Contains("not unitary"), InputError);
    CHECK_THROWS_AS((void)gates::unitary({{std::nan(""), 0}, {0, 1}}), InputError);
    CHECK_THROWS_WITH_AS((void)gates::diagonal({1, 2}), Contains("entry 1"), InputError);
    CHECK_THROWS_AS((void)gates::diagonal({1, 1, 1}), InputError);
    CHECK_THROWS_WITH_AS((void)gates::diagonal(std::vector<Complex>(2048, 1)), Contains("at most 10"), InputError);
    CHECK_THROWS_AS((void)gates::pauli_rotation("XQ", 1), InputError);
    CHECK_THROWS_AS((void)gates::x().controlled(-1), InputError);
    CHECK_THROWS_WITH_AS((void)gates::rx(Parameter("a")).matrix(), Contains("'a' has no value"), InputError);
}

TEST_CASE("a formula's derivatives agree with differences") {
    const Parameter a("a");
    const Parameter b("b");
    const Angle formula = sin(a * b) / (2 + cos(a)) - pow(b, a) * tan(-a) + asin(a) * acos(a * a) + atan(b) * exp(a) +
                          log(b) * sqrt(a + b);
    const Bindings point = {{"a", 0.4}, {"b", 1.3}};
    const Bindings derivatives = gates::Formula::derivatives(formula, point);
    for (const std::string name : {"a", "b"}) {
        Bindings up = point;
        Bindings down = point;
        up[name] += 1e-6;
        down[name] -= 1e-6;
        CHECK(std::abs(derivatives.at(name) - (formula.value(up) - formula.value(down)) / 2e-6) < 1e-8);
    }
    CHECK(gates::Formula::substitute(formula, {{"a", 0.4}}).value({{"b", 1.3}}) == formula.value(point));
}

std::string table_of(unsigned libraries) {
    std::string text = "| gate | meaning | equals |\n|---|---|---|\n";
    for (const gates::Entry& entry : gates::table()) {
        const unsigned group = entry.libraries & (gates::braket | gates::quantinuum | gates::only_version3 |
                                                  gates::only_hqslib | gates::qiskit_only);
        if (group == libraries) {
            const std::string list = entry.parameters.empty() ? "" : fmt::format("({})", entry.parameters);
            const auto qubits = std::string_view(" a, b, c, d, e").substr(0, std::max(3 * entry.num_qubits() - 1, 0));
            const std::string body = entry.definition.empty() ? "" : fmt::format("`{}` ", entry.definition);
            text += fmt::format("| `{}{}{}` | {} | {}|\n", entry.name, list, qubits, entry.meaning, body);
        }
    }
    return text;
}

TEST_CASE("docs/gates.md lists the table as it is") {
    const std::string page = text::read_file("docs/gates.md", 1 << 20);
    const std::string_view mark = "<!-- What follows is generated";
    REQUIRE(page.find(mark) != std::string::npos);
    const std::string current = fmt::format(
        "{}\n## Standard gates\n\n{}\n## In OpenQASM 3 files\n\n{}\n## Qiskit's other standard gates\n\n{}\n"
        "## Amazon Braket\n\n{}\n## Quantinuum\n\n{}\n## After an include of hqslib1.inc\n\n{}",
        page.substr(0, page.find('\n', page.find(mark)) + 1), table_of(0), table_of(gates::only_version3),
        table_of(gates::qiskit_only), table_of(gates::braket), table_of(gates::quantinuum),
        table_of(gates::quantinuum | gates::only_hqslib));
    if (std::getenv("KRONKET_UPDATE_DOCS") != nullptr) {
        std::ofstream("docs/gates.md") << current;
    }
    CHECK_MESSAGE((page == current), "the page is stale; run this test once with KRONKET_UPDATE_DOCS=1");
}

} // namespace
} // namespace kronket
