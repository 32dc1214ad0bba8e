// Counts the memory traffic and the arithmetic of a circuit's plan, from which its least possible time follows.
// It stops at the first measurement midway. It also times lowering, planning and binding alone.
#include "backends/registry.hpp"
#include "bench/circuit_file.hpp"
#include "circuits/execution/execution.hpp"
#include "sim/statevector/binder.hpp"
#include "sim/statevector/fusion.hpp"
#include "sim/statevector/lowering.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace {

using namespace kronket;

/// Multiplications, additions and fused multiply-adds for each amplitude of the state.
double arithmetic_of(const backends::Pass& pass, const backends::Op& op) {
    using Kind = backends::Op::Kind;
    constexpr double complex_product = 4;
    const double share = std::ldexp(1.0, -count_bits(op.control.mask));
    double phased = 0;
    for (const backends::Term& term : pass.terms_of(op)) {
        phased = std::max(phased, std::ldexp(1.0, -count_bits(term.where.mask)));
    }
    switch (op.kind) {
    case Kind::phase:
        return complex_product * share * phased;
    case Kind::parity:
    case Kind::addition:
        return complex_product / 2;
    case Kind::rotate:
        return 2 + complex_product / 2 * phased;
    case Kind::dense:
        return share * (count_bits(op.targets) == 1 ? 2 * complex_product : 1 + (3 << count_bits(op.targets)));
    case Kind::hop:
        return complex_product;
    case Kind::givens:
        return 11;
    case Kind::diagonal:
    case Kind::row_parity:
        return complex_product * share;
    case Kind::row_matrix:
        return 2 * complex_product * share;
    case Kind::flip:
    case Kind::expectation:
        break;
    }
    return 0;
}

void report(const Circuit& circuit, const backends::Device& device, Precision precision) {
    const Stopwatch whole;
    sim::Lowering lowering(circuit.num_qubits());
    for (circuits::Execution execution(circuit); execution.next() == circuits::Step::gate;) {
        lowering.apply(execution.action());
    }
    auto [operations, scale] = lowering.queue().take();
    const auto layout = sim::Layout::in_order(std::min(circuit.num_qubits(), device.shape(precision, 0).min_width));
    const int width = count_bits(sim::slots_after(operations, layout));
    const backends::Shape shape = device.shape(precision, width);
    sim::fuse(operations, width);
    if (std::ranges::any_of(operations,
                            [&](const auto& one) { return count_bits(one.targets) > shape.widest_op(width); })) {
        throw InputError("a gate of this circuit is too wide for a pass");
    }
    const double lowered = whole.seconds();
    sim::Planner planner(sim::tasks_of(operations), layout, shape);
    double planning = whole.seconds() - lowered;
    sim::Binder binder(operations, shape, scale);
    double trips = 0;
    double arithmetic = 0;
    while (!planner.done()) {
        const Stopwatch searching;
        const sim::PlannedPass planned = planner.next();
        planning += searching.seconds();
        const backends::Pass& pass = binder.bind(planned, planner.done());
        const double size = std::ldexp(1.0, pass.width - planner.final_width());
        trips += (size + std::ldexp(1.0, pass.filled_width - planner.final_width())) / 2;
        for (const backends::Op& op : pass.ops) {
            arithmetic += size * arithmetic_of(pass, op);
        }
    }
    fmt::print("{:.1f} reads and writes of the whole state, {:.0f} operations for each amplitude\n", trips, arithmetic);
    fmt::print("milliseconds: {:.2f} to lower, {:.2f} to plan, {:.2f} to bind\n", 1e3 * lowered, 1e3 * planning,
               1e3 * (whole.seconds() - lowered - planning));
}

} // namespace

int main(int count, char** arguments) try {
    if (count != 4) {
        fmt::print(stderr, "usage: bench-floors FILE cpu|cuda|opencl single|double\n");
        return 2;
    }
    const SimulatorOptions options = bench::device_named(arguments[2], arguments[3]);
    report(bench::load_circuit(arguments[1]), *backends::open_device(options.backend, {}), options.precision);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
