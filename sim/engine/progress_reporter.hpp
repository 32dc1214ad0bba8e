// Lets the caller of the public interface follow and cancel a call.
#pragma once

#include "sim/engine/progress_estimator.hpp"

#include <kronket/progress.hpp>
#include <kronket/stopwatch.hpp>

#include <atomic>
#include <exception>

namespace kronket::sim {

/// The reporter of one call's progress, and the checker of its cancellation. While it lives, poll() on its thread
/// answers to it. It belongs to the thread and not to an engine, because a State keeps its engine between calls.
class ProgressReporter {
public:
    static inline std::atomic<double> seconds_between_reports = 0.1; ///< Only tests change it.

    /// @throws Cancelled if the token already is.
    ProgressReporter(const CancellationToken& cancellation, ProgressCallback callback);
    ProgressReporter(const ProgressReporter&) = delete;
    ProgressReporter& operator=(const ProgressReporter&) = delete;
    ~ProgressReporter();

    /// Reports progress when that is due.
    /// @throws Cancelled, or what a callback has thrown.
    static void poll();

    /// As backends::run_workers(). This thread goes on reporting while it waits, and whatever its poll() would throw,
    /// that of each worker throws too.
    static void run_workers(int count, const std::function<void(int)>& work);

    /// So much is done, and the reporter that opens next inside this one follows `next_share` more.
    void set_finished(double share, double next_share = 0);

    /// The last report.
    void finish();

private:
    static void report_when_due();

    [[nodiscard]] double estimate(double inner) const;
    void report(double finished);

    /// Throws if this reporter, or any that it lies within, says to stop. Thread-safe.
    void check() const;

    CancellationToken cancellation_;
    ProgressCallback callback_;
    ProgressReporter* outer_ = nullptr;
    const ProgressReporter* caller_ = nullptr; ///< That of the thread which this one works for.
    std::exception_ptr failure_;               ///< Of the callback.
    std::atomic<bool> has_failed_ = false;
    Stopwatch stopwatch_;
    ProgressEstimator estimator_;
    double finished_ = 0;
    double next_share_ = 0;
    Progress progress_;
};

/// Calls `work(worker, job)` for each of `count` jobs, on up to `workers` threads, and reports their share as progress.
/// Within a job, the estimator is that job's own.
/// Jobs begin in order and all that began finish, so the error is that of the first to fail, on any number of threads.
void for_each_in_order(int workers, std::size_t count, const std::function<void(int, std::size_t)>& work);

} // namespace kronket::sim
