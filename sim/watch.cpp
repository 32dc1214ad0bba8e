// Cancellation and the pacing of progress reports.
#include "sim/watch.hpp"

#include <utility>

namespace kronket::sim {
namespace {

thread_local Watch* current = nullptr;

} // namespace

Watch::Watch(const CancellationToken& cancellation, ProgressCallback callback)
    : cancellation_(cancellation), callback_(std::move(callback)) {
    report();
    if (cancellation_.cancelled()) {
        throw Cancelled();
    }
    outer_ = std::exchange(current, this);
}

Watch::~Watch() {
    current = outer_;
}

void Watch::poll() {
    constexpr double seconds_between_reports = 0.1;
    for (Watch* watch = current; watch != nullptr; watch = watch->outer_) {
        if (watch->callback_ && watch->stopwatch_.seconds() > watch->progress_.seconds + seconds_between_reports) {
            watch->report();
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

void Watch::finish() {
    progress_.finished = 1;
    report();
}

void Watch::report() {
    if (callback_) {
        progress_.seconds = stopwatch_.seconds();
        progress_.passes = engine_ != nullptr ? engine_->statistics().passes - earlier_passes_ : 0;
        callback_(progress_);
    }
}

} // namespace kronket::sim
