// Takes the rows of a sweep as a batch, and makes a Result of each.
#pragma once

#include "sim/batch/table_cache.hpp"
#include "sim/run/path.hpp"
#include "sim/run/run.hpp"

namespace kronket::sim {

/// The runner of a sweep whose rows are the same gates at other angles. Its references must outlive it.
class BatchedSweep {
public:
    BatchedSweep(DevicePool& pool, TableCache& tables, const Circuit& circuit, const RunOptions& options,
                 Runner& runner, const PublicCall& call);

    /// How many rows run() may take at once.
    [[nodiscard]] std::size_t most_rows() const;

    /// Simulates these rows. False if they must run one by one instead, as they must to report a fault in one.
    [[nodiscard]] bool run(std::span<const Bindings> rows);

    /// The result of one of those rows. Thread-safe, with a `placed` for each thread, where its shots are drawn.
    [[nodiscard]] Result result_of(std::size_t row, std::uint64_t seed, PlacedEngine& placed);

private:
    [[nodiscard]] std::optional<std::vector<double>> table_of(std::span<const Bindings> rows) const;

    DevicePool& pool_;
    TableCache& tables_;
    const Circuit& circuit_;
    const RunOptions& options_;
    Runner& runner_;
    const PublicCall& call_;
    std::vector<std::string> names_;
    NoisePlan noise_;           ///< Only of the readout.
    RunOptions from_the_state_; ///< What is read from each row's state.
    bool needs_states_;
    bool is_possible_;
    std::optional<Path> end_; ///< Of the circuit, which all rows reach alike.
    Evaluation found_;
    double seconds_each_ = 0;
    double seconds_starting_ = 0; ///< Which count towards the first of the rows.
};

} // namespace kronket::sim
