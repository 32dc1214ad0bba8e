// The cursor that the simulator drives, and the analysis that comes before it.
#include "circuits/execution/analysis.hpp"
#include "circuits/execution/execution.hpp"
#include "gates/form.hpp"
#include "gates/pauli/terms.hpp"
#include "tests/circuits/support.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kronket::test {
namespace {

using namespace circuits;

/// Its steps in short, with every outcome 1.
std::string trace(const Circuit& circuit, bool report_calls = false) {
    Execution execution(circuit, {.report_calls = report_calls});
    std::string text;
    for (Step step = execution.next(); step != Step::end; step = execution.next()) {
        if (step == Step::measure || step == Step::reset) {
            text += step == Step::reset ? fmt::format("R{} ", execution.qubit())
                                        : fmt::format("M{}>{} ", execution.qubit(), execution.bit());
        } else {
            text += fmt::format("{}{}{} ",
                                step == Step::enter   ? "("
                                : step == Step::leave ? ")"
                                                      : "",
                                execution.call().name, fmt::join(execution.call().qubits, ""));
        }
        if (step == Step::measure) {
            execution.record(true);
        }
    }
    for (const Measurement& measurement : execution.final_measurements()) {
        text += fmt::format("F{}>{} ", measurement.qubit, measurement.bit);
    }
    return text;
}

TEST_CASE("a measurement waits until its qubit is touched or its bit is read") {
    const auto steps = [](const std::string& text) { return trace(qasm3("qubit[3] q; bit[3] c; " + text)); };
    CHECK(steps("c[1] = measure q[0]; h q[1]; barrier q; id q[0];") == "h1 id0 F0>1 ");
    CHECK(steps("c = measure q; cx q[2], q[0];") == "M2>2 M0>0 cx20 F1>1 ");
    CHECK(steps("c = measure q; if (c[1]) { reset q[0]; }") == "M1>1 M0>0 R0 F2>2 ");
    CHECK(steps("c[0] = measure q[0]; c[2] = measure q[0];") == "F0>0 F0>2 ");
    CHECK(steps("c[0] = measure q[0]; c[0] = measure q[1]; h q[0];") == "M0>-1 h0 F1>0 ");
    CHECK(steps("c[0] = measure q[0]; c[0] = 0; if (c[0]) { x q[1]; }").empty());
    CHECK(steps("measure q[0]; h q[0];") == "M0>-1 h0 ");
}

TEST_CASE("what is computed from a waiting bit counts only once it is known") {
    // With the bit taken as 0, these would divide by zero, index past the end, and add twice.
    CHECK(trace(qasm3("qubit[2] q; bit c = measure q[0]; x q[1 / int(c)];")) == "M0>0 x1 ");
    CHECK(trace(qasm3("qubit[2] q; bit c = measure q[0]; x q[2 - c];")) == "M0>0 x1 ");
    CHECK(trace(qasm3("qubit[3] q; bit c = measure q[0]; int n = 0; n += 1 + c; x q[n];")) == "M0>0 x2 ");
}

TEST_CASE("copies of a cursor go their own ways, and outlive the circuit") {
    Execution first(qasm3("qubit[2] q; bit c; for int k in [0:1] { c = measure q[k]; if (c) { x q[k]; } }"));
    REQUIRE(first.next() == Step::measure);
    Execution second = first;
    first.record(true);
    second.record(false);
    CHECK(first.next() == Step::gate);
    CHECK(first.bits()[0] == 1);
    CHECK(second.next() == Step::measure);
    CHECK(second.qubit() == 1);
}

TEST_CASE("the calls of defined gates can be observed") {
    const Circuit circuit = qasm3("qubit[3] q; gate in_ a { t a; } gate out a, b { in_ b; cx a, b; } "
                                  "ctrl @ inv @ out q[0], q[2], q[1];");
    CHECK(trace(circuit, true) == "(out021 cx21 (in_1 t1 )in_1 )out021 ");
    CHECK(trace(circuit) == "cx21 t1 ");
}

TEST_CASE("a gate's parameters can be followed back to the inputs") {
    const Circuit circuit = qasm3(R"(input float a; input angle b; qubit[2] q;
        gate g(w) t { rx(w * angle(w)) t; }
        def half(float v) -> float { return v / 2; }
        float scaled = half(3 * a) + float(2 * b);
        ctrl @ inv @ g(scaled) q[1], q[0];)");
    const Bindings point = {{"a", 0.2}, {"b", 0.1}};
    Execution execution(circuit, {.bindings = point, .keep_formulas = true});
    REQUIRE(execution.next() == Step::gate);
    REQUIRE(execution.parameters().size() == 1);
    CHECK(execution.parameters()[0].value(point) == doctest::Approx(0.25));
    const Bindings derivatives = execution.slopes(0);
    CHECK(derivatives.at("a") == doctest::Approx(1.5));
    CHECK(derivatives.at("b") == doctest::Approx(2));
    // The inverse of rx, where its control is 1.
    CHECK(same(gates::to_matrix(execution.generator(0), std::vector{0, 1}),
               kron(Operator{{0, 0}, {0, 1}}, Operator{{0, -0.5}, {-0.5, 0}})));
}

TEST_CASE("a formula does not hide a value that only the hardware knows") {
    for (const std::string use : {"rx(w) q;", "if (w > 0) { x q; }"}) {
        const Circuit circuit = qasm3("input float a; qubit q; stretch g; float w = a * (g / 1ns); " + use);
        Execution execution(circuit, {.bindings = {{"a", 1}}, .keep_formulas = true});
        CHECK_THROWS_AS(execution.next(), InputError);
    }
}

TEST_CASE("analysis is exact where no outcome steers the circuit") {
    const Analysis analysis = analyze(qasm3(R"(input float a; qubit[100] q; bit[2] c;
        h q[50]; for int k in [0:2] { cx q[k], q[k + 1]; rx(k * a) q[0]; } swap q[8], q[9]; c = measure q[{3, 50}];)"));
    CHECK(analysis.exact);
    CHECK(analysis.linked_qubits.size() == 6);
    CHECK(analysis.depth == 4);
    CHECK(analysis.gate_counts ==
          decltype(analysis.gate_counts){{"h", 1}, {"cx", 3}, {"rx", 3}, {"swap", 1}, {"measure", 2}});
    CHECK(analysis.measures);
    CHECK_FALSE(analysis.measures_midway);
    CHECK(analyze(Circuit(1, 1).measure(0, 0).h(0)).measures_midway);
}

TEST_CASE("analysis bounds every path where an outcome does") {
    const Analysis analysis =
        analyze(qasm3(R"(qubit[4] q; qubit[3] r; qubit[2] t_; qubit[50] idle; bit c = measure q[0];
        def link(qubit a, qubit b) { cx a, b; }
        if (c) { cx q[1], q[2]; } else { cx q[1], r[c]; link(t_[0], t_[1]); } h idle;)"));
    CHECK_FALSE(analysis.exact);
    CHECK(analysis.measures_midway);
    CHECK(analysis.linked_qubits.size() == 7);
}

} // namespace
} // namespace kronket::test
