// Cancellation and the pacing of progress reports.
#include "sim/watch.hpp"

#include <utility>

namespace kronket::sim {
namespace {

thread_local Watch* current = nullptr;

} // namespace

Watch::Watch(const CancellationToken& cancellation, ProgressCallback callback)
    : cancellation_(cancellation), callback_(std::move(callback)) {
    report(0);
    if (cancellation_.cancelled()) {
        throw Cancelled();
    }
    outer_ = std::exchange(current, this);
}

Watch::~Watch() {
    current = outer_;
}

void Watch::poll() {
    double finished = 0;
    for (Watch* watch = current; watch != nullptr; watch = watch->outer_) {
        finished = watch->estimate(finished);
        if (watch->callback_ && watch->stopwatch_.seconds() > watch->progress_.seconds + seconds_between_reports) {
            watch->report(finished);
        }
        if (watch->cancellation_.cancelled()) {
            throw Cancelled();
        }
    }
}

void Watch::follow(const Engine& engine) {
    engine_ = &engine;
    earlier_passes_ = engine.statistics().passes;
}

void Watch::set_finished(double share, double next_share) {
    finished_ = share;
    next_share_ = next_share;
}

void Watch::finish() {
    report(1);
}

double Watch::estimate(double inner) const {
    constexpr double nearly_done = 0.999;
    return std::min(std::max(finished_ + next_share_ * inner, meter_.finished()), nearly_done);
}

void Watch::report(double finished) {
    if (callback_) {
        progress_.finished = std::max(progress_.finished, finished);
        progress_.seconds = stopwatch_.seconds();
        progress_.passes = engine_ != nullptr ? engine_->statistics().passes - earlier_passes_ : 0;
        callback_(progress_);
    }
}

} // namespace kronket::sim
