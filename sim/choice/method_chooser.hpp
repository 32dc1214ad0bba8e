// Picks a call's method by trying the cheap ones.
#pragma once

#include "sim/choice/choice.hpp"

#include <atomic>

namespace kronket::sim {

/// Another way to a job's result, which takes the place of the state vector.
struct Shortcut {
    double work = 0;                 ///< At most.
    double worth_trying = 0;         ///< The work that other methods may spend first.
    std::function<bool()> take = {}; ///< False if no method can hold what it needs either.
};

/// The chooser of the method for each job of one workload. No static bound tells how sparse or how entangled a state
/// will be, so those methods are tried in turns, each under an allowance of counted work that grows from turn to turn.
/// Where a state vector fits, they get a small share of what it would cost. Neither a clock nor the number of threads
/// has a say, so a seed gives one result.
class MethodChooser {
public:
    /// Simulates on a fresh engine. If the method gives up, that throws, and it is called again with another.
    using Job = std::function<void(PlacedEngine&)>;
    using FindShortcut = std::function<std::optional<Shortcut>()>;

    /// Every rank of the pool calls this.
    MethodChooser(DevicePool& pool, Workload work);

    [[nodiscard]] const Workload& work() const { return work_; }

    /// For the state vector. It is made at the first call, since looking for a GPU can take longer than a job.
    [[nodiscard]] const Choice& choice();

    /// The seconds that this has taken, or 0.
    [[nodiscard]] double seconds_choosing() const { return seconds_choosing_; }

    /// Leaves the engine that did the job in `placed`, whose state vector a later job may reuse. Thread-safe.
    /// @throws ResourceError, which says what each method lacked, if none can do it.
    void run(PlacedEngine& placed, const Job& job, const FindShortcut& find_shortcut = {});

private:
    class Tries;

    [[nodiscard]] PlacedEngine start_on_host(Method method, bool truncates);
    void run_on_vector(PlacedEngine& placed, const Job& job);
    [[nodiscard]] bool vector_fits(int width);

    /// Whether a method or a shortcut has done the job within a small share of a state vector's work.
    [[nodiscard]] bool do_without_vector(Tries& tries, const FindShortcut& find_shortcut);

    DevicePool& pool_;
    Workload work_;
    std::mutex mutex_;
    std::optional<Choice> choice_;
    std::atomic<double> seconds_choosing_ = 0;
    std::vector<int> sites_; ///< For `mps`, once it has been tried.
};

/// The methods that are worth a try for this work, without those that its gates rule out.
[[nodiscard]] std::vector<Method> likely_methods(const Workload& work, Precision precision);

} // namespace kronket::sim
