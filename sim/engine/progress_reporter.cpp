// Cancellation and the pacing of progress reports.
#include "sim/engine/progress_reporter.hpp"

#include "backends/support/threads.hpp"
#include "sim/engine/work_meter.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

namespace kronket::sim {
namespace {

thread_local ProgressReporter* current = nullptr;

} // namespace

ProgressReporter::ProgressReporter(const CancellationToken& cancellation, ProgressCallback callback)
    : cancellation_(cancellation), callback_(std::move(callback)) {
    report(0);
    check();
    outer_ = std::exchange(current, this);
}

ProgressReporter::~ProgressReporter() {
    current = outer_;
}

void ProgressReporter::poll() {
    report_when_due();
    if (current != nullptr) {
        current->check();
    }
}

void ProgressReporter::run_workers(int count, const std::function<void(int)>& work) {
    const ProgressReporter* const caller = current;
    const auto work_for_caller = [&](int worker) {
        std::optional<ProgressReporter> own;
        if (worker > 0) {
            own.emplace(CancellationToken(), nullptr).caller_ = caller;
        }
        work(worker);
    };
    backends::run_workers(count, work_for_caller, report_when_due);
}

void ProgressReporter::check() const {
    if (has_failed_) {
        std::rethrow_exception(failure_);
    }
    if (cancellation_.cancelled()) {
        throw Cancelled();
    }
    if (const ProgressReporter* around = caller_ != nullptr ? caller_ : outer_) {
        around->check();
    }
}

void ProgressReporter::report_when_due() {
    double finished = 0;
    for (ProgressReporter* reporter = current; reporter != nullptr; reporter = reporter->outer_) {
        finished = reporter->estimate(finished);
        if (reporter->callback_ &&
            reporter->stopwatch_.seconds() > reporter->progress_.seconds + seconds_between_reports) {
            reporter->report(finished);
        }
    }
}

void ProgressReporter::set_finished(double share, double next_share) {
    finished_ = share;
    next_share_ = next_share;
}

void ProgressReporter::finish() {
    report(1);
    if (has_failed_) {
        std::rethrow_exception(failure_);
    }
}

double ProgressReporter::estimate(double inner) const {
    constexpr double nearly_done = 0.999;
    return std::min(std::max(finished_ + next_share_ * inner, estimator_.finished()), nearly_done);
}

void ProgressReporter::report(double finished) {
    if (callback_ && !has_failed_) {
        progress_.finished = std::max(progress_.finished, finished);
        progress_.seconds = stopwatch_.seconds();
        progress_.passes = estimator_.passes();
        try {
            const WorkMeter own_work; // What the callback reads from a State is no part of a try.
            callback_(progress_);
        } catch (...) {
            failure_ = std::current_exception();
            has_failed_ = true;
        }
    }
}

void for_each_in_order(int workers, std::size_t count, const std::function<void(int, std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> failed = count;
    std::exception_ptr error;
    std::mutex mutex;
    ProgressReporter::run_workers(workers, [&](int worker) {
        for (std::size_t job = 0; failed == count && (job = next++) < count;) {
            try {
                if (const double each = 1 / static_cast<double>(count); current != nullptr) {
                    current->set_finished(each * static_cast<double>(job), each);
                }
                const ProgressReporter within_job({}, {});
                ProgressEstimator::current().begin_stage({});
                ProgressReporter::poll();
                work(worker, job);
            } catch (...) {
                const std::scoped_lock lock(mutex);
                error = job < failed ? std::current_exception() : error;
                failed = std::min(failed.load(), job);
            }
        }
    });
    if (error) {
        std::rethrow_exception(error);
    }
}

} // namespace kronket::sim
