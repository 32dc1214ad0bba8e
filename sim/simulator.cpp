// The members of Simulator that make a state, a matrix or a description.
#include <kronket/simulator.hpp>

#include "backends/support/memory.hpp"
#include "sim/access.hpp"
#include "sim/batch/table_cache.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/amplitudes.hpp"
#include "sim/files/state_file.hpp"
#include "sim/run/run.hpp"
#include "sim/run/walk.hpp"

#include <fmt/format.h>

namespace kronket {
namespace {

using sim::Access;

/// How much work will follow on a loaded state is unknown, so the device is chosen as for a few layers of gates.
sim::PlacedEngine start_for_loading(sim::DevicePool& pool, int num_qubits) {
    constexpr double layers = 10;
    return start(pool, choose(pool, sim::full_workload(num_qubits, layers * num_qubits)));
}

} // namespace

Simulator::Simulator(const SimulatorOptions& options)
    : devices_(std::make_shared<sim::DevicePool>(options, sim::Tuning())),
      tables_(std::make_shared<sim::TableCache>()) {}

Simulator Access::tuned_simulator(const SimulatorOptions& options, const Tuning& tuning) {
    Simulator simulator;
    simulator.devices_ = std::make_shared<DevicePool>(options, tuning);
    return simulator;
}

const SimulatorOptions& Simulator::options() const {
    return devices_->options();
}

Result Simulator::run(const Circuit& circuit, const RunOptions& options) const {
    return sim::run(*devices_, circuit, options);
}

State Simulator::simulate(const Circuit& circuit, const SimulateOptions& options) const {
    return sim::make_call(devices_->options().ranks, circuit, options, [&](const sim::PublicCall& call) {
        const SimulatorOptions& asked = devices_->options();
        sim::MethodChooser chooser(*devices_, sim::workload_of(asked, circuit, call.analysis, options));
        const sim::Path on_vector(circuit, options.parameters, asked.precision, chooser.work().widths.front());
        sim::PlacedEngine placed;
        chooser.run(placed, [&](sim::PlacedEngine& tried) {
            sim::Path path =
                sim::is_dense(tried.method) ? on_vector : sim::Path(circuit, options.parameters, asked.precision, 0);
            sim::ProgressEstimator::current().begin_stage({call.analysis.expanded_gates});
            sim::follow(*tried.engine, path, call.seed);
        });
        return Access::make_state(std::move(placed));
    });
}

State Simulator::prepare(const std::vector<Complex>& amplitudes) const {
    return sim::together(devices_->options().ranks, [&] {
        constexpr std::string_view source = "the vector of amplitudes";
        const int num_qubits = sim::qubits_for_length(amplitudes.size(), source);
        sim::PlacedEngine placed = start_for_loading(*devices_, num_qubits);
        sim::load_normalised(*placed.engine, amplitudes, placed.precision, source);
        return Access::make_state(std::move(placed));
    });
}

State Simulator::load_state(const std::filesystem::path& path) const {
    return sim::together(devices_->options().ranks, [&] {
        sim::StateFile file(path, devices_->options().ranks);
        sim::PlacedEngine placed = start_for_loading(*devices_, file.num_qubits());
        file.load_into(*placed.engine, placed.precision);
        return Access::make_state(std::move(placed));
    });
}

Operator Simulator::unitary_of(const Circuit& circuit, const SimulateOptions& options) const {
    return sim::make_call(devices_->options().ranks, circuit, options, [&](const sim::PublicCall& call) {
        if (options.method != Method::automatic && options.method != Method::statevector) {
            throw InputError(fmt::format("the {} method cannot compute a matrix", to_string(options.method)));
        }
        const int width = circuit.num_qubits();
        circuits::Execution execution(circuit, {.bindings = options.parameters});
        sim::ProgressEstimator::current().begin_stage({call.analysis.expanded_gates});
        backends::require_host_memory(backends::state_bytes(2 * width, Precision::double_),
                                      fmt::format("the matrix of {} qubits", width));
        const auto placed =
            start(*devices_, choose(*devices_, sim::full_workload(2 * width, call.analysis.expanded_gates)));
        sim::Engine& engine = *placed.engine;

        // The identity, row-major: the low qubits are its column and the high ones its row, on which the gates act.
        for (int qubit = 0; qubit < width; ++qubit) {
            engine.apply(sim::matrix_action({1, -1, 1, 1}, {qubit}));
            engine.apply(sim::pauli_action('X', qubit + width, {{qubit}}));
        }
        for (auto step = execution.next(); step != circuits::Step::end; step = execution.next()) {
            if (step != circuits::Step::gate) {
                throw InputError("the circuit has no unitary, because it " + describe(execution, step));
            }
            sim::ProgressEstimator::current().queue_gate();
            engine.apply(sim::shifted(execution.action(), width));
        }
        return Operator::from_entries(sim::read_all(engine));
    });
}

CircuitInfo Simulator::inspect(const Circuit& circuit, const Bindings& parameters, std::optional<int> ranks) const {
    auto analysis = circuits::analyze(circuit, parameters);
    const int parts = ranks.value_or(devices_->options().ranks.size());
    sim::Workload work = sim::workload_of(devices_->options(), circuit, analysis, RunOptions{.parameters = parameters});
    auto methods = parts > 1 ? std::vector{Method::statevector} : likely_methods(work, devices_->options().precision);
    work.planned_ranks = parts;
    sim::require_rank_count(parts);
    const int width = work.widths.front();
    const sim::PlacedEngine placed = start(*devices_, choose(*devices_, std::move(work)));
    constexpr int widest_plan = 63;
    const bool has_plan = width <= widest_plan;
    if (has_plan) {
        sim::plan_one_path(*placed.engine, circuit, parameters);
    }
    const auto plan = placed.engine->statistics();
    const double bytes = backends::state_bytes(width, placed.precision);
    return {.num_qubits = circuit.num_qubits(),
            .num_bits = circuit.num_bits(),
            .entangled_qubits = width,
            .depth = analysis.depth,
            .gate_counts = std::move(analysis.gate_counts),
            .measures_midway = analysis.measures_midway,
            .exact = analysis.exact,
            .memory_bytes = bytes,
            .passes = has_plan ? std::optional(plan.passes) : std::nullopt,
            .device = placed.device,
            .ranks = parts,
            .memory_bytes_per_rank = std::max(bytes / parts, backends::state_bytes(0, placed.precision)),
            .exchanges = plan.exchanges,
            .bytes_sent_per_rank = plan.bytes_sent,
            .methods = std::move(methods)};
}

} // namespace kronket
