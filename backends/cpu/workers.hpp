// Shares numbered jobs between threads.
#pragma once

#include "backends/device.hpp"

#include <functional>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace kronket::backends::cpu {

/// A guard that flushes subnormal results to zero, since some processors are a hundred times slower on them.
class FlushToZero {
#ifdef __SSE2__
public:
    FlushToZero() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
    ~FlushToZero() { _mm_setcsr(saved_); }
    FlushToZero(const FlushToZero&) = delete;
    FlushToZero& operator=(const FlushToZero&) = delete;

private:
    unsigned saved_ = _mm_getcsr();
#endif
};

/// The threads that share one state's jobs.
class Workers {
public:
    Workers(int threads, Poll poll) : threads_(threads), poll_(std::move(poll)) {}

    /// Calls `job(i)` for each i below `count`, in any order. `job_size` is roughly the multiply-adds in one.
    /// Polls between batches, and passes on the first exception. Tiny numbers are flushed to zero meanwhile.
    void run(std::uint64_t count, std::uint64_t job_size, const std::function<void(std::uint64_t)>& job) const;

    /// The calling thread's own memory, of at least this size, valid until it next asks.
    [[nodiscard]] static void* scratch(std::size_t bytes);

private:
    int threads_;
    Poll poll_;
};

} // namespace kronket::backends::cpu
