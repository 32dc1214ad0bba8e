// Gathers what a run asks for from each of its branches.
#pragma once

#include "backends/support/atomic_file.hpp"
#include "sim/engine/observable_set.hpp"
#include "sim/engine/tally.hpp"
#include "sim/run/readout.hpp"
#include "sim/run/walk.hpp"

#include <kronket/options.hpp>
#include <kronket/results.hpp>

#include <mutex>

namespace kronket::sim {

/// The gatherer of what a run asks for, from the end of each branch.
class Collector {
public:
    /// `measures` is whether the circuit does. The references must outlive the collector.
    /// A state to save goes to `saved_state`, which the caller commits once no replay can need the old file.
    /// @throws InputError for an index or an observable that does not fit the circuit.
    Collector(const Circuit& circuit, bool measures, bool trajectories, const RunOptions& options,
              const NoisePlan& noise, Precision precision, std::optional<backends::AtomicFile>* saved_state = nullptr);

    /// What the walk must share out between the branches.
    [[nodiscard]] Share share() const;

    /// Thread-safe. Only exact probabilities and the density matrix depend on the order of the calls.
    /// `own`, if there is one, gets the counts of this leaf alone.
    void visit(Engine& engine, Leaf& leaf, Counts* own = nullptr);

    /// The part of visit() that takes shots and probabilities, for a branch that `execution` has ended.
    void read_outcomes(Engine& engine, const circuits::Execution& execution, const Share& share, RandomStream& random,
                       Counts* own = nullptr);

    /// Thread-safe. For shots that have all taken the path of `execution`.
    void add_counts(const circuits::Execution& execution, Tally<std::int64_t> counts);

    /// Likewise, for shots that fell on these indices; see Readout::count().
    void add_shots(const circuits::Execution& execution, std::span<const std::uint64_t> indices,
                   std::span<const Mask> index_bits, std::span<const std::uint64_t> seeds);

    /// Thread-safe. The expectation of each of products() in a trajectory that so many shots took. The means are taken
    /// in the `order` of the trajectories.
    void add_trajectory(std::pair<std::uint64_t, std::size_t> order, double shots,
                        std::span<const double> expectations);
    [[nodiscard]] std::span<const PauliProduct> products() const { return observables_.products(); }

    /// Whether keys are of the circuit's bits, and not of its qubits.
    [[nodiscard]] bool measures() const { return measures_; }

    /// Fills in `result`, whose seed is set.
    void finish(Result& result);

private:
    /// The observables at the end of one branch.
    struct BranchValues {
        std::pair<std::uint64_t, std::size_t> order;
        double weight;
        std::vector<double> values;
    };

    [[nodiscard]] Readout readout_of(const circuits::Execution& execution) const;
    void average_expectations(Result& result);
    void count_outputs(const circuits::Execution& execution, Tally<std::int64_t> counts);
    void read_amplitudes(Engine& engine, const Path& path);

    const RunOptions& options_;
    const NoisePlan& noise_;
    std::optional<backends::AtomicFile>* saved_state_;
    Precision precision_;
    int num_qubits_;
    bool measures_; ///< False too if there is no bit to record a measurement in, which would leave only an empty key.
    int num_bits_;
    bool has_outputs_;
    bool averages_shots_; ///< Expectations are means over the shots, not exact.
    std::vector<int> register_sizes_;
    BitRows indices_;
    ObservableSet observables_;

    std::mutex mutex_;
    Tally<std::int64_t> counts_;
    OutputTally outputs_;
    Tally<double> probabilities_;
    std::vector<BranchValues> branch_values_;
    std::vector<Complex> amplitudes_;
    std::optional<Operator> density_matrix_;
    bool followed_by_chance_ = false;
    double fidelity_ = 1;
};

} // namespace kronket::sim
