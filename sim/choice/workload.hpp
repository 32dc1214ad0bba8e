// What a call asks of the machine, as far as that is known before it runs.
#pragma once

#include "circuits/execution/analysis.hpp"
#include "sim/engine/engine.hpp"

#include <kronket/options.hpp>

namespace kronket::sim {

/// Calls its argument with each gate, along one possible path.
using GateSource = std::function<void(const std::function<void(const Action&)>&)>;

/// The request to choose().
struct Workload {
    /// Those that may be taken, in the order of trying. If one has a state vector beneath it, that one is last.
    std::vector<Method> methods = {Method::statevector};
    int num_qubits = 0;

    /// How many qubits the state vector may come to hold, from the most that is worth making room for down to what
    /// it is sure to need. A run starts with the first that fits, and grows if it must.
    std::vector<int> widths;
    int bound = 0;        ///< If not 0, a run may grow to this width, though that is too unlikely to make room for.
    double gates = 0;     ///< Along one branch.
    std::size_t rows = 1; ///< Of a sweep.
    std::int64_t shots = 0;
    bool branches = false;     ///< Shots may take paths of their own.
    bool trajectories = false; ///< Each shot samples its own noise.
    bool in_order = false;     ///< One thread must take all the branches of a run.
    bool divisible = false;    ///< Ranks may share out the rows or shots, and each hold a whole state.
    int planned_ranks = 0;     ///< If not 0, nothing runs: the engine only plans, for this many ranks.

    /// The circuit may be a row of a batch, which must draw the same shots as it does alone. So they are drawn from a
    /// state vector with its qubits in order, and no other method is tried.
    bool samples_as_row = false;

    bool keeps_state = false; ///< The caller gets the state, and may ask anything of it.
    bool has_observables = false;
    bool measures_few = false; ///< Some of the entangled qubits, but not all.
    GateSource for_each_gate = {};
    double expanded_gates = 0;
    std::optional<std::int64_t> max_bond = {};
    MethodLimits limits = {};

    /// The width that the state vector should reach.
    [[nodiscard]] int likely_width() const { return widths[widths.size() == 3 ? 1 : 0]; }
};

/// Whether the method holds a state vector on a device, as `statevector` and `density` do.
[[nodiscard]] constexpr bool is_dense(Method method) {
    return method == Method::statevector || method == Method::density;
}

/// Whether a run holds a density matrix, by name or because only that gives what it asks for.
[[nodiscard]] inline bool takes_density(const RunOptions& options) {
    return options.method == Method::density || (options.method == Method::automatic && options.density_matrix);
}

/// The methods that can give what `options` asks of the circuit, on such a simulator.
/// @throws InputError if the one that they name cannot.
[[nodiscard]] std::vector<Method> methods_for(const SimulatorOptions& simulator, const Circuit& circuit,
                                              const RunOptions& options);

/// For a run with these options, or one for each of the `rows` of a sweep. The circuit must outlive it.
[[nodiscard]] Workload workload_of(const SimulatorOptions& simulator, const Circuit& circuit,
                                   const circuits::Analysis& analysis, const RunOptions& options,
                                   std::span<const Bindings> rows = {});

/// For a call that follows one branch.
[[nodiscard]] Workload workload_of(const SimulatorOptions& simulator, const Circuit& circuit,
                                   const circuits::Analysis& analysis, const SimulateOptions& options);

/// For a state in which all the qubits are entangled.
[[nodiscard]] Workload full_workload(int num_qubits, double gates);

/// Takes an engine that only plans along one possible path, on which no noise strikes.
void plan_one_path(Engine& engine, const Circuit& circuit, const Bindings& parameters);

} // namespace kronket::sim
