// Keeps the circuits that a Simulator has lately run on tables, lowered and planned.
#pragma once

#include "circuits/program/program.hpp"
#include "sim/batch/table_run.hpp"

#include <list>
#include <mutex>

namespace kronket::sim {

/// A cache of a few TableRunners, of which only the newest two keep their memory on the device. Thread-safe.
class TableCache {
public:
    /// As Simulator::evaluate(), for arguments of the right sizes. Nothing if the circuit or the device has no batches.
    /// The device suits all the rows of the `choice`, of which these may be some. The time that it takes to find and
    /// start is added to any `seconds_starting`.
    [[nodiscard]] std::optional<Evaluation> evaluate(DevicePool& pool, const Choice& choice, const Circuit& circuit,
                                                     std::span<const double> values,
                                                     const std::vector<PauliSum>& observables,
                                                     const EvaluateOptions& options,
                                                     double* seconds_starting = nullptr);

private:
    struct Entry {
        std::shared_ptr<const circuits::Program> program; ///< While it is shared, a circuit changes only a copy.
        TableRequest request;
        std::optional<TracedCircuit> traced;
        std::optional<TableRunner> runner = {};
    };

    /// A list of one entry, which no other thread has meanwhile.
    [[nodiscard]] std::list<Entry> take(const Circuit& circuit, TableRequest request);
    void put_back(std::list<Entry> taken);

    std::mutex mutex_;
    std::list<Entry> entries_; ///< The newest first.
};

/// An evaluation whose lists have their sizes, and hold zeros. `options` has its `rows`.
/// @throws ResourceError if they do not fit in memory.
[[nodiscard]] Evaluation blank_evaluation(int num_qubits, std::size_t parameters, std::size_t observables,
                                          const EvaluateOptions& options);

} // namespace kronket::sim
