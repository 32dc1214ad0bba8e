#include "sim/engine/work_meter.hpp"

#include "backends/support/memory.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <algorithm>
#include <utility>

namespace kronket::sim {
namespace {

thread_local WorkMeter* newest_meter = nullptr;

} // namespace

void require_room(double bytes, std::string_view what) {
    try {
        backends::require_host_memory(bytes, what);
    } catch (const ResourceError& error) {
        throw MethodLimit(error.what());
    }
}

WorkMeter::WorkMeter(const Allowance& allowance) : outer_(std::exchange(newest_meter, this)), allowance_(allowance) {}

WorkMeter::~WorkMeter() {
    newest_meter = outer_;
}

WorkMeter& WorkMeter::current() {
    if (newest_meter == nullptr) {
        thread_local WorkMeter unlimited;
        return unlimited;
    }
    return *newest_meter;
}

void WorkMeter::look_ahead(double work) {
    if (has_reached_an_end_) {
        return;
    }
    const double total = spent_ + work;
    double& next_look = allowance_.first_look;
    if (spent_ <= next_look / 2) {
        gates_halfway_ = gates_;
    }
    if (total > next_look) {
        const double rest = next_look / 2 / (gates_ - gates_halfway_ + 1) * (allowance_.gates - gates_);
        if (rest > allowance_.foreseen) {
            throw MethodLimit("the state has grown so large that the other gates would take very long; name "
                              "this method to try all the same");
        }
        next_look = 2 * total;
    }
}

void WorkMeter::spend(double work) {
    constexpr double reward_for_all_gates = 30;
    constexpr double work_between_polls = 1e6;
    const double earned = allowance_.at_first * (1 + reward_for_all_gates * std::min(gates_ / allowance_.gates, 1.0));
    const double limit = has_reached_an_end_ ? allowance_.in_all : std::min(earned, allowance_.at_most);
    if (spent_ + work > limit) {
        throw OverBudget();
    }
    look_ahead(work);
    spent_ += work;
    since_poll_ += work;
    if (since_poll_ > work_between_polls) {
        since_poll_ = 0;
        if (limit == unlimited_work) { // A try that may yet be given up is no progress.
            ProgressEstimator::current().run_queued();
        }
        ProgressReporter::poll();
    }
}

} // namespace kronket::sim
