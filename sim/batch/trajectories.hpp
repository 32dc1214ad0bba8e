// Runs noisy trajectories side by side. An error is a row's own matrix.
#pragma once

#include "sim/batch/noisy_circuit.hpp"

namespace kronket::sim {

/// The runner of a plan with sites, in which each row has its own strikes. Threads may share it.
///
/// A Kraus channel strikes with the largest chance that any state has of leaving its first operator. Only then is the
/// state looked at: before the pass with that site, a copy of the row for each operator runs through the pass, with no
/// noise after the site, and its norm is that operator's weight.
class Trajectories {
public:
    Trajectories(BatchPlan plan, std::size_t sites);

    [[nodiscard]] const BatchPlan& plan() const { return plan_; }

    /// Takes the first rows of `batch` to their ends, where their norms are not 1. `spare` rows take the copies.
    /// `report` is told the share of the passes that have run.
    void run(backends::Batch& batch, std::span<std::vector<Strike>> rows, backends::Rows spare,
             const std::function<void(double)>& report) const;

private:
    /// A site's gate, by its matrix and its position among that matrix's gates. These are in the order of running.
    using Place = std::pair<std::size_t, std::size_t>;

    /// A strike of a row.
    struct Question {
        std::size_t row = 0;
        Strike* strike = nullptr;
    };

    [[nodiscard]] backends::RowPatch patch_for(std::size_t row, std::span<const Strike> strikes, std::size_t matrix,
                                               std::size_t end) const;
    void decide(backends::Batch& batch, const BatchPlan::Step& step, std::span<const Question> questions,
                std::span<const std::vector<Strike>> rows, std::size_t first_spare) const;

    BatchPlan plan_;
    std::vector<Place> places_; ///< Of each site.
};

} // namespace kronket::sim
