// Feeds arbitrary bytes to the OpenQASM reader. What it accepts must run to sound actions, and read back once written.
#include "circuits/execution/analysis.hpp"
#include "circuits/execution/execution.hpp"

#include <kronket/error.hpp>
#include <kronket/qasm.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

namespace {

using namespace kronket;
using circuits::Step;

constexpr Limits limits = {.file_bytes = 100'000,
                           .register_width = 300,
                           .expanded_gates = 2000,
                           .loop_turns = 300,
                           .classical_steps = 50'000,
                           .midway_measurements = 300};

void require(bool condition) {
    if (!condition) {
        std::abort();
    }
}

void check(const Action& action, int num_qubits) {
    std::set<int> qubits(action.targets.begin(), action.targets.end());
    for (const Action::Control& control : action.controls) {
        qubits.insert(control.qubit);
    }
    require(qubits.size() == action.targets.size() + action.controls.size());
    require(qubits.empty() || (*qubits.begin() >= 0 && *qubits.rbegin() < num_qubits));
    require(std::isfinite(action.angle));
    require(std::ranges::all_of(action.entries, [](Complex entry) { return std::abs(entry) < 1.001; }));
}

void run(const Circuit& circuit, std::size_t outcomes) {
    Bindings bindings;
    for (const std::string& name : circuit.parameters()) {
        bindings[name] = 1;
    }
    circuits::Execution execution(circuit, {.bindings = bindings, .keep_formulas = outcomes % 2 == 0});
    for (Step step = execution.next(); step != Step::end; step = execution.next()) {
        if (step == Step::gate) {
            check(execution.action(), circuit.num_qubits());
        } else if (step == Step::measure) {
            execution.record((outcomes = outcomes * 5 % 11 + 1) % 2 == 0);
        }
    }
    static_cast<void>(circuits::analyze(circuit.bind(bindings)));
}

} // namespace

// The real one needs a device, and the fuzzers have none. Only Gate::matrix() calls it, which no reader does.
Operator kronket::Circuit::to_operator(const Bindings& /*bindings*/) const {
    std::abort();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const qasm::Options options = {.strict = size % 7 == 0, .allow_includes = false, .limits = limits};
    std::string written;
    try {
        const Circuit circuit = qasm::parse({reinterpret_cast<const char*>(data), size}, options);
        static_cast<void>(circuits::analyze(circuit));
        run(circuit, size);
        written = qasm::dump(circuit, size % 3 == 0 ? 2 : 3);
    } catch (const Error&) {
        return 0;
    }
    try {
        static_cast<void>(qasm::parse(written));
    } catch (const ResourceError&) {
        return 0;
    }
    return 0;
}
