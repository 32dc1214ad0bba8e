// A run of a circuit, from its options to its result.
#pragma once

#include "backends/support/atomic_file.hpp"
#include "sim/choice/method_chooser.hpp"
#include "sim/files/initial_state.hpp"
#include "sim/run/call.hpp"
#include "sim/run/noise_plan.hpp"
#include "sim/run/walk.hpp"

#include <kronket/results.hpp>

namespace kronket::sim {

/// What is shown each branch of a run, at its barriers and at its end. One thread then takes all the branches.
struct Watcher {
    bool exact = false;          ///< Whether to follow the branches that no shot takes too.
    std::function<void()> begin; ///< Called again if a method gives up.

    /// There are counts only at the end.
    std::function<void(PlacedEngine&, const Path&, const Share&, std::optional<Counts>)> visit;
};

/// The runner of one call's circuit: it looks at the circuit once, and then makes any number of runs, as the rows of a
/// sweep.
class Runner {
public:
    /// Every rank of the pool calls this. The references must outlive the runner.
    /// @throws InputError for options that do not go together.
    Runner(DevicePool& pool, const Circuit& circuit, const RunOptions& options, const PublicCall& call,
           std::span<const Bindings> rows = {}, const Watcher* watcher = nullptr);

    [[nodiscard]] const Workload& work() const { return chooser_.work(); }
    [[nodiscard]] const Choice& choice() { return chooser_.choice(); }
    [[nodiscard]] double seconds_choosing() const { return chooser_.seconds_choosing(); }

    /// `options` may differ from the runner's only in the seed and the parameters, or by asking for less.
    /// `placed` keeps an engine from run to run. Thread-safe, with a `placed` for each thread.
    [[nodiscard]] Result run(const RunOptions& options, NoisePlan& noise, PlacedEngine& placed);

    /// What is known of a result before anything has run.
    [[nodiscard]] Result blank_result(const RunOptions& options, std::uint64_t seed);

    /// Puts the state that a run has saved in place of the old file, unless a rank has failed. Every rank calls this.
    void commit_saved_state();

private:
    class Run;

    DevicePool& pool_;
    const Circuit& circuit_;
    const PublicCall& call_;
    const Watcher* watcher_;
    double seconds_analysing_ = 0; ///< Which count towards the first run.
    std::atomic<bool> has_run_ = false;
    MethodChooser chooser_;
    InitialState initial_;
    std::optional<backends::AtomicFile> saved_state_;
};

/// As Simulator::run(). Every rank of the pool calls this, and all get the same result or the same error.
[[nodiscard]] Result run(DevicePool& pool, const Circuit& circuit, const RunOptions& options,
                         const Watcher* watcher = nullptr);

} // namespace kronket::sim
