#include "backends/cpu/workers.hpp"

#include "backends/cpu/pages.hpp"
#include "backends/support/threads.hpp"

#include <algorithm>

namespace kronket::backends::cpu {
namespace {

// Amounts of work, in multiply-adds.
constexpr std::uint64_t serial_size = 1 << 16; ///< Up to this, the calling thread does it all.
constexpr std::uint64_t share_size = 1 << 18;  ///< What a thread takes at a time.
constexpr std::uint64_t batch_size = 1U << 31; ///< What a thread does between polls.

} // namespace

void Workers::run(std::uint64_t count, std::uint64_t job_size, const std::function<void(std::uint64_t)>& job) const {
    const auto run_jobs = [&](std::uint64_t first, std::uint64_t end) {
        [[maybe_unused]] const FlushToZero flush;
        for (std::uint64_t index = first; index < end; ++index) {
            job(index);
        }
    };
    if (count <= 1 || count * job_size <= serial_size) {
        run_jobs(0, count);
        return;
    }
    const std::uint64_t threads = threads_;
    const std::uint64_t batch = threads * std::max<std::uint64_t>(1, batch_size / job_size);
    const std::uint64_t share = std::max<std::uint64_t>(1, std::min(share_size / job_size, count / (4 * threads)));
    for (std::uint64_t first = 0; first < count; first += batch) {
        poll_();
        parallel_for(threads_, std::min(batch, count - first), share,
                     [&](std::uint64_t begin, std::uint64_t end) { run_jobs(first + begin, first + end); });
    }
}

void* Workers::scratch(std::size_t bytes) {
    thread_local Pages pages;
    if (pages.size() < bytes) {
        // Within a huge page, a tile's lines fall evenly over L2's sets.
        pages = Pages(bytes > Pages::huge_page_bytes / 4 ? std::max(bytes, Pages::huge_page_bytes) : bytes);
    }
    return pages.data();
}

} // namespace kronket::backends::cpu
