// Gathers what a run asks for from each of its branches.
#pragma once

#include "sim/branching/walk.hpp"
#include "sim/files/atomic_file.hpp"
#include "sim/observables/pauli_terms.hpp"
#include "sim/tally.hpp"

#include <kronket/options.hpp>
#include <kronket/results.hpp>

namespace kronket::sim {

class Collector {
public:
    /// `measures` is whether the circuit does. The references must outlive the collector.
    /// @throws InputError for an index or an observable that does not fit the circuit.
    Collector(const Circuit& circuit, bool measures, const RunOptions& options, const NoisePlan& noise,
              Precision precision);

    /// What the walk must share out between the branches.
    [[nodiscard]] Share share() const;

    void visit(Engine& engine, const Path& path, const Share& share, RandomStream& random);

    /// Fills in `result`, whose seed is set, and puts the saved state in place.
    void finish(Result& result);

private:
    /// The mean and the sum of squared deviations, by Welford's update.
    struct Moments {
        double mean = 0;
        double squares = 0;
    };

    void read_observables(Engine& engine, double weight);
    void read_amplitudes(Engine& engine, const Path& path);

    const RunOptions& options_;
    const NoisePlan& noise_;
    Precision precision_;
    int num_qubits_;
    int num_bits_;
    bool measures_;
    bool averages_shots_; ///< Expectations are means over the shots, not exact.
    std::vector<int> register_sizes_;
    BitRows indices_;
    ObservableSet observables_;

    Tally<std::int64_t> counts_;
    Tally<double> probabilities_;
    std::vector<Moments> moments_;
    double total_weight_ = 0;
    std::vector<Complex> amplitudes_;
    std::optional<AtomicFile> saved_state_;
    bool followed_by_chance_ = false;
};

} // namespace kronket::sim
