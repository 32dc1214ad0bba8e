// Runs circuits.
#pragma once

#include <kronket/checkpoint.hpp>
#include <kronket/evaluation.hpp>
#include <kronket/results.hpp>
#include <kronket/state.hpp>

namespace kronket {

namespace sim {
class DevicePool;
class TableCache;
} // namespace sim

/// Receives the number of a sweep's row, from 0, and its result.
using RowCallback = std::function<void(std::size_t row, Result result)>;

/// The runner of circuits. It starts its device at the first use and keeps it; copies share it. Threads may share a
/// Simulator. One seed gives one result for a given version, back end, device and precision, whatever the thread count.
/// A state that cannot fit is a ResourceError before anything is allocated.
class Simulator {
public:
    Simulator() : Simulator(SimulatorOptions()) {}

    /// @throws InputError for a negative number, or a device without a named back end.
    explicit Simulator(const SimulatorOptions& options);

    // There are no move operations, so that no simulator is ever left without its devices.
    Simulator(const Simulator&) = default;
    Simulator& operator=(const Simulator&) = default;
    ~Simulator() = default;

    [[nodiscard]] const SimulatorOptions& options() const;

    /// Simulates each distinct branch of the circuit once, and reads from it all that `options` asks for.
    Result run(const Circuit& circuit, const RunOptions& options = {}) const; // NOLINT(*-nodiscard): may only save.

    /// A run that shows each branch to `trace.visit`, on this thread, at every barrier outside a subroutine and at its
    /// end. A barrier makes the waiting measurements of its qubits happen first.
    /// @throws InputError on several ranks.
    Result trace(const Circuit& circuit, const TraceOptions& trace,
                 const RunOptions& options = {}) const; // NOLINT(*-nodiscard)

    /// One run for each row of values, which add to `options.parameters`. Row i has the seed plus i.
    [[nodiscard]] std::vector<Result> sweep(const Circuit& circuit, const std::vector<Bindings>& rows,
                                            const RunOptions& options = {}) const;

    /// The same, but hands each result to `deliver` soon after it is ready, in order and on this thread, and keeps
    /// none. If a row fails, those before it have been delivered.
    void sweep(const Circuit& circuit, const std::vector<Bindings>& rows, const RunOptions& options,
               const RowCallback& deliver) const;

    /// Runs the circuit for each row of `values`, a table with a column for each of its parameters(). Small states run
    /// side by side, and the circuit stays planned for the next call.
    /// @throws InputError for a table of the wrong size, or one that names the row with a value that is not finite.
    [[nodiscard]] Evaluation evaluate(const Circuit& circuit, std::span<const double> values,
                                      const std::vector<PauliSum>& observables = {},
                                      const EvaluateOptions& options = {}) const;

    /// The state just before the final measurements. Since anything may be asked of it, `automatic` takes a state
    /// vector wherever one fits, and otherwise prefers a method that has amplitudes.
    [[nodiscard]] State simulate(const Circuit& circuit, const SimulateOptions& options = {}) const;

    /// A state with these 2^n amplitudes. A norm within 0.001 of 1 is corrected; any other is an InputError.
    [[nodiscard]] State prepare(const std::vector<Complex>& amplitudes) const;

    /// As prepare(), streamed from a NumPy vector.
    [[nodiscard]] State load_state(const std::filesystem::path& path) const;

    /// The circuit's matrix, without its final measurements. It takes the memory of twice as many qubits.
    /// @throws InputError if the circuit measures midway or resets.
    [[nodiscard]] Operator unitary_of(const Circuit& circuit, const SimulateOptions& options = {}) const;

    /// Simulates the circuit here and on the Eigen reference, with the same outcomes midway, and compares the states,
    /// and whatever else `checks` asks for.
    [[nodiscard]] Validation validate(const Circuit& circuit, const SimulateOptions& options = {},
                                      const ValidateOptions& checks = {}) const;

    /// Counts and plans, but simulates nothing and allocates no state. `parameters` may be incomplete.
    /// The plan is for a state split between `ranks` ranks, by default this simulator's own. It needs no MPI.
    [[nodiscard]] CircuitInfo inspect(const Circuit& circuit, const Bindings& parameters = {},
                                      std::optional<int> ranks = {}) const;

private:
    friend struct sim::Access;

    std::shared_ptr<sim::DevicePool> devices_;
    std::shared_ptr<sim::TableCache> tables_;
};

/// As list_backends(), but it runs a small circuit on each GPU. One that fails is left out, with a line in `problem`.
[[nodiscard]] std::vector<BackendInfo> try_backends();

/// The rows of a CSV file whose header names parameters, for Simulator::sweep().
/// @throws InputError with the place of the fault.
[[nodiscard]] std::vector<Bindings> load_sweep(const std::filesystem::path& path);

/// Writes a NumPy matrix of complex128. If that fails, any old file stays whole.
void save_matrix(const Operator& matrix, const std::filesystem::path& path);

} // namespace kronket
