#include "sim/choice/workload.hpp"

#include "circuits/execution/execution.hpp"
#include "circuits/program/program.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/statevector/lowering.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

namespace kronket::sim {
namespace {

/// Up to this width, a state is too small for its room to need forecasting, and grows cheaply.
constexpr int small_width = 20;

/// Past this width, bringing a row's state to the host costs more than a batch saves.
constexpr int widest_sampled_row = 12;

/// Calls `apply(action)` for each gate until that returns false, and `measure(qubit, coin)` for each outcome.
template <typename Apply, typename Measure>
void follow_one_path(const Circuit& circuit, Bindings parameters, Apply apply, Measure measure) {
    // Any value will do for a parameter without one, if no gate simplifies at it.
    for (const auto& name : circuit.parameters()) {
        parameters.try_emplace(name, 1.0);
    }
    circuits::Execution execution(circuit, {.bindings = std::move(parameters)});
    RandomStream coin(0, 0);
    for (auto step = execution.next(); step != circuits::Step::end; step = execution.next()) {
        if (step == circuits::Step::gate && !apply(execution.action())) {
            return;
        }
        if (step == circuits::Step::measure) {
            execution.record(measure(execution.qubit(), std::optional(coin() % 2 == 1)));
        } else if (step == circuits::Step::reset) {
            measure(execution.qubit(), std::optional<bool>());
        }
    }
}

/// The widths that lowering reaches, which knows that swaps and settled controls entangle nothing.
struct Forecast {
    int likely = 0; ///< Along one possible path.
    int needed = 0; ///< Before chance first has a say.
    bool certain = true;
};

Forecast forecast(const Circuit& circuit, const Bindings& parameters, int bound) {
    Lowering lowering(circuit.num_qubits());
    Forecast forecast;
    Mask in_memory = 0;
    const auto count = [&](bool takes) {
        Mask slots = in_memory;
        for (const Operation& operation : lowering.queue().operations()) {
            slots |= operation.kind == Operation::Kind::removed ? 0 : operation.targets;
        }
        if (takes) {
            in_memory = slots;
            std::ignore = lowering.queue().take();
        }
        forecast.likely = count_bits(slots);
        forecast.needed = forecast.certain ? forecast.likely : forecast.needed;
    };
    std::size_t gates = 0;
    const auto apply = [&](const Action& action) {
        lowering.apply(action);
        if (const bool full = lowering.queue().is_full(); full || std::has_single_bit(++gates)) {
            ProgressReporter::poll();
            count(full);
        }
        return forecast.likely < bound;
    };
    const auto measure = [&](int qubit, std::optional<bool> coin) {
        count(true);
        const auto [slot, vector] = lowering.map().qubits[qubit];
        const bool settled = slot == Qubit::outside && (vector[0] == 0.0 || vector[1] == 0.0);
        const bool outcome = coin && (settled ? vector[0] == 0.0 : *coin);
        forecast.certain = forecast.certain && settled;
        lowering.collapse(qubit, outcome, 1);
        return outcome;
    };
    try {
        follow_one_path(circuit, parameters, apply, measure);
        count(true);
    } catch (const Cancelled&) {
        throw;
    } catch (const Error&) {
        count(true); // The run reports the fault, if it takes this path.
        forecast = {bound, forecast.needed == max_slots ? bound : forecast.needed, false};
    }
    return forecast;
}

/// Over the rows of a sweep, up to the first that is not small.
Forecast forecast(const Circuit& circuit, const Bindings& parameters, std::span<const Bindings> rows, int bound) {
    Forecast all{.needed = bound};
    for (Bindings row : rows) {
        ProgressReporter::poll();
        row.insert(parameters.begin(), parameters.end());
        const Forecast one = forecast(circuit, row, bound);
        all = {std::max(all.likely, one.likely), std::min(all.needed, one.needed), all.certain && one.certain};
        if (all.likely > small_width) {
            all.certain = all.certain && rows.size() == 1;
            break;
        }
    }
    return rows.empty() ? forecast(circuit, parameters, bound) : all;
}

/// Narrows the widths of a pure state from the analysis's bound to what its runs will reach.
void narrow(Workload& work, const Forecast& forecast, bool noisy) {
    const int bound = std::exchange(work.widths.front(), forecast.likely);
    if (forecast.certain && !noisy) {
        return;
    }
    if (forecast.likely <= small_width) {
        work.bound = bound;
    } else {
        work.widths = {bound, forecast.likely, forecast.needed};
    }
}

/// The analysis counts a loop's body once if outcomes steer the circuit anywhere. This counts one path, up to a point.
double gates_on_one_path(const Circuit& circuit, const Bindings& parameters) {
    constexpr double enough = 2e5;
    double count = 0;
    try {
        follow_one_path(
            circuit, parameters, [&](const Action&) { return ++count < enough; },
            [](int, std::optional<bool> coin) { return coin == true; });
    } catch (const Error&) {
        return count; // The run reports the fault, if it takes this path.
    }
    return count;
}

GateSource gates_of(const Circuit& circuit, const Bindings& parameters) {
    return [&circuit, parameters](const std::function<void(const Action&)>& visit) {
        const auto apply = [&](const Action& action) {
            ProgressReporter::poll();
            visit(action);
            return true;
        };
        try {
            follow_one_path(circuit, parameters, apply, [](int, std::optional<bool> coin) { return coin == true; });
        } catch (const Cancelled&) {
            throw;
        } catch (const Error&) {
            return; // The run reports the fault, if it takes this path.
        }
    };
}

} // namespace

Workload workload_of(const SimulatorOptions& simulator, const Circuit& circuit, const circuits::Analysis& analysis,
                     const RunOptions& options, std::span<const Bindings> rows) {
    const bool noisy = !gates::NoiseRules::of(options.noise).channels.empty() ||
                       circuits::Program::of(circuit)->has(circuits::Opcode::channel);
    const bool density = takes_density(options);
    const bool loads = !options.initial_state.empty();
    Workload work{.methods = methods_for(simulator, circuit, options),
                  .num_qubits = circuit.num_qubits(),
                  .widths = {loads ? circuit.num_qubits() : static_cast<int>(analysis.linked_qubits.size())},
                  .rows = std::max<std::size_t>(rows.size(), 1),
                  .shots = options.shots,
                  .branches = analysis.measures_midway || (noisy && !density),
                  .trajectories = noisy && !density,
                  .in_order = options.probabilities || options.density_matrix || loads,
                  .has_observables = !options.observables.empty(),
                  .for_each_gate = gates_of(circuit, options.parameters),
                  .expanded_gates = analysis.expanded_gates,
                  .max_bond = options.max_bond,
                  .limits = options.limits};
    work.samples_as_row = !work.branches && !loads && work.methods.back() == Method::statevector &&
                          circuit.num_qubits() <= widest_sampled_row && !circuits::Program::of(circuit)->inputs.empty();
    if (work.samples_as_row) {
        work.methods = {Method::statevector};
    }
    for (const auto& [name, count] : analysis.gate_counts) {
        work.gates += name == "measure" ? 0 : static_cast<double>(count);
    }
    if (!analysis.exact && work.methods.size() > 1 && analysis.linked_qubits.size() > small_width / 2) {
        work.expanded_gates = std::max(work.expanded_gates, gates_on_one_path(circuit, options.parameters));
    }
    if (!loads && is_dense(work.methods.back()) && work.widths.front() * (density ? 2 : 1) > small_width) {
        narrow(work, forecast(circuit, options.parameters, rows, work.widths.front()), noisy);
    }
    if (const auto measured = analysis.gate_counts.find("measure"); measured != analysis.gate_counts.end()) {
        work.measures_few = circuit.num_bits() > 0 && std::cmp_less(measured->second, work.likely_width());
    }
    const auto allow_for = [&](std::size_t width) {
        if (std::cmp_greater(width, work.widths.front())) {
            work.widths.insert(work.widths.begin(), static_cast<int>(width));
        }
    };
    if (density) {
        // Noise entangles a qubit's row with its column, whatever the gates do.
        allow_for(noisy ? analysis.used_qubits.size() : 0);
        std::ranges::for_each(work.widths, [](int& width) { width *= 2; });
        work.bound *= 2;
        work.gates *= 2;
    } else if (options.gradient) {
        // The observables' qubits join the state, and one more tells it from its image under an observable.
        std::set<int> qubits(analysis.linked_qubits.begin(), analysis.linked_qubits.end());
        for (const auto& observable : options.observables) {
            for (const auto& term : observable.terms()) {
                qubits.insert(term.qubits.begin(), term.qubits.end());
            }
        }
        allow_for(qubits.size());
        std::ranges::for_each(work.widths, [](int& width) { ++width; });
        ++work.num_qubits;
        work.gates *= 2;
    }
    return work;
}

Workload workload_of(const SimulatorOptions& simulator, const Circuit& circuit, const circuits::Analysis& analysis,
                     const SimulateOptions& options) {
    if (options.method == Method::density) {
        throw InputError("the density method holds no pure state, so only a run can use it");
    }
    Workload work = workload_of(simulator, circuit, analysis,
                                RunOptions{.shots = 0,
                                           .parameters = options.parameters,
                                           .method = options.method,
                                           .max_bond = options.max_bond,
                                           .limits = options.limits});
    work.keeps_state = true;
    return work;
}

Workload full_workload(int num_qubits, double gates) {
    return {.num_qubits = num_qubits, .widths = {num_qubits}, .gates = gates};
}

void plan_one_path(Engine& engine, const Circuit& circuit, const Bindings& parameters) {
    const auto apply = [&](const Action& action) {
        engine.apply(action);
        return true;
    };
    follow_one_path(circuit, parameters, apply, [&](int qubit, std::optional<bool> coin) {
        engine.finish();
        engine.collapse(qubit, coin.value_or(false), 0.5);
        return coin.value_or(false);
    });
    engine.finish();
}

} // namespace kronket::sim
