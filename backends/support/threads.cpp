#include "backends/support/threads.hpp"

#include "backends/support/cgroup.hpp"
#include "backends/support/numbers.hpp"

#include <kronket/stopwatch.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <hwy/cache_control.h>
#include <limits>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <sched.h>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace kronket::backends {
namespace {

constexpr int any_count = std::numeric_limits<int>::max();
constexpr std::size_t cache_line = 64;

// Waking a thread takes longer than a small pass, so a thread that waits spins this long before it sleeps.
// After long work it spins in proportion, up to a limit, since the others are then about to finish theirs.
constexpr double longest_spin_seconds = 2e-2;
constexpr double idle_spin_seconds = 1e-3;
constexpr double caller_spin_seconds = 2e-4;
constexpr int pauses_between_yields = 16;

/// The first number of OMP_NUM_THREADS, which may be a list, or 0.
int count_in_environment() {
    const char* text = std::getenv("OMP_NUM_THREADS");
    std::string_view list = text != nullptr ? text : "";
    list.remove_prefix(std::min(list.find_first_not_of(" \t"), list.size()));
    return std::clamp(take_number<int>(list).value_or(0), 0, max_threads);
}

int allowed_cores() {
#ifdef __linux__
    if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0) {
        return CPU_COUNT(&cores);
    }
#endif
    return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

/// Idles for about a microsecond, leaving the core to a thread that shares it.
void pause_briefly() {
    for (int turn = 0; turn < 16; ++turn) {
        hwy::Pause();
    }
}

/// One thread of the pool. A caller claims it, offers it work, and releases it.
class alignas(cache_line) PoolThread {
public:
    /// The pool is a list that only grows, so walking it needs no lock.
    std::atomic<PoolThread*> next = nullptr;

    /// Starts a thread, already claimed, that lasts as long as the process. Null if the system refuses one.
    static PoolThread* start() {
        auto self = std::make_unique<PoolThread>();
        try {
            std::thread(&PoolThread::serve, self.get()).detach();
        } catch (const std::system_error&) {
            return nullptr;
        }
        return self.release();
    }

    bool claim() { return state_ == State::idle && change(State::idle, State::claimed); }

    void offer(const std::function<void(int)>& work, int number) {
        work_ = &work;
        number_ = number;
        announce(State::offered);
    }

    void withdraw() { change(State::offered, State::claimed); }

    /// Waits for work that has begun, and returns what it threw.
    std::exception_ptr release(void (*waiting)(), double spin_seconds) {
        // To yield here would hand a whole time slice to any busy process on this core.
        for (const Stopwatch waited; state_ != State::claimed; pause_briefly()) {
            if (waited.seconds() > spin_seconds) {
                sleep_unless(State::claimed, waiting != nullptr);
                if (waiting != nullptr) {
                    waiting();
                }
            }
        }
        auto error = std::exchange(error_, nullptr);
        state_ = State::idle;
        return error;
    }

private:
    enum class State { idle, claimed, offered, working };

    void serve() {
        double spin_seconds = idle_spin_seconds;
        // Yielding keeps a thread that shares its core from taking work just before it is descheduled.
        for (Stopwatch idle;; std::this_thread::yield()) {
            if (idle.seconds() > spin_seconds) {
                sleep_unless(State::offered);
                idle = {};
            }
            for (int turn = 0; turn < pauses_between_yields && state_ != State::offered; ++turn) {
                pause_briefly();
            }
            if (state_ == State::offered && change(State::offered, State::working)) {
                const Stopwatch working;
                try {
                    (*work_)(number_);
                } catch (...) {
                    error_ = std::current_exception();
                }
                announce(State::claimed);
                spin_seconds = std::clamp(working.seconds(), idle_spin_seconds, longest_spin_seconds);
                idle = {};
            }
        }
    }

    bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }

    void announce(State state) {
        state_ = state;
        if (sleepers_ > 0) {
            std::unique_lock<std::mutex>{mutex_}.unlock(); // Whoever has counted itself a sleeper is now asleep.
            changed_.notify_all();
        }
    }

    /// Any announcement ends the sleep, even an offer that has been withdrawn since.
    void sleep_unless(State state, bool briefly = false) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        if (state_ != state && briefly) {
            changed_.wait_for(lock, std::chrono::milliseconds(20));
        } else if (state_ != state) {
            changed_.wait(lock);
        }
        --sleepers_;
    }

    std::atomic<State> state_ = State::claimed;
    std::atomic<int> sleepers_ = 0;
    const std::function<void(int)>* work_ = nullptr;
    int number_ = 0;
    std::exception_ptr error_;
    std::mutex mutex_;
    std::condition_variable changed_;
};

std::atomic<PoolThread*> pool = nullptr;

// A child has none of its parent's threads, and their locks may be held, so it abandons them.
[[maybe_unused]] const int forgets_pool_on_fork = pthread_atfork(nullptr, nullptr, [] { pool = nullptr; });

/// Claims the first `count` idle threads, and starts any that are lacking.
std::vector<PoolThread*> claim_threads(std::size_t count) {
    std::vector<PoolThread*> claimed;
    claimed.reserve(count);
    for (auto* link = &pool; claimed.size() < count; link = &link->load()->next) {
        PoolThread* thread = *link;
        if (thread == nullptr) {
            thread = PoolThread::start();
            if (thread == nullptr) {
                break;
            }
            for (PoolThread* last = nullptr; !link->compare_exchange_strong(last, thread); last = nullptr) {
                link = &last->next;
            }
            claimed.push_back(thread);
        } else if (thread->claim()) {
            claimed.push_back(thread);
        }
    }
    return claimed;
}

} // namespace

int cpu_quota(const std::string& root) {
    double least = any_count;
    for (const auto& [version, folder] : cgroups("cpu", root)) {
        double quota = 0; // Where there is none, the files say "max" or -1.
        double period = 0;
        if (version == 2) {
            std::ifstream(folder + "/cpu.max") >> quota >> period;
        } else {
            std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
            std::ifstream(folder + "/cpu.cfs_period_us") >> period;
        }
        if (quota > 0 && period > 0) {
            least = std::min(least, std::ceil(quota / period));
        }
    }
    return static_cast<int>(least);
}

int thread_count(int requested) {
    if (const int count = requested > 0 ? requested : count_in_environment(); count > 0) {
        return count;
    }
    static std::atomic<int> quota = 0; // An initialiser would take a lock, which a fork could leave held.
    if (quota == 0) {
        quota = cpu_quota();
    }
    return std::min(allowed_cores(), quota.load());
}

bool thread_count_is_set() {
    return count_in_environment() > 0;
}

void run_workers(int count, const std::function<void(int)>& work, void (*waiting)()) {
    const auto threads = claim_threads(std::max(count, 1) - 1);
    for (int number = 0; PoolThread * thread : threads) {
        thread->offer(work, ++number);
    }
    std::exception_ptr first_error;
    const Stopwatch working;
    try {
        work(0);
    } catch (...) {
        first_error = std::current_exception();
    }
    for (PoolThread* thread : threads) {
        thread->withdraw();
    }
    const double spin_seconds = std::clamp(working.seconds() / 4, caller_spin_seconds, longest_spin_seconds);
    for (PoolThread* thread : threads) {
        if (const auto error = thread->release(waiting, spin_seconds); !first_error) {
            first_error = error;
        }
    }
    if (first_error) {
        std::rethrow_exception(first_error);
    }
}

void parallel_for(int threads, std::uint64_t count, std::uint64_t chunk,
                  const std::function<void(std::uint64_t, std::uint64_t)>& body) {
    // Chunks are dealt to the workers in turn, so that in a repeated loop each finds its data in its own cache.
    // A worker that has finished its own takes what is left of the others'.
    struct alignas(cache_line) Queue {
        std::atomic<std::uint64_t> taken = 0;
    };
    const std::uint64_t chunks = (count + chunk - 1) / chunk;
    std::vector<Queue> queues(std::min<std::uint64_t>(threads, chunks));
    const std::uint64_t workers = queues.size();
    run_workers(static_cast<int>(workers), [&](int worker) {
        for (std::uint64_t turn = 0; turn < workers; ++turn) {
            const std::uint64_t owner = (worker + turn) % workers;
            auto& taken = queues[owner].taken;
            // Looking before taking spares the other cores' copies of an empty queue.
            while (owner + taken * workers < chunks) {
                if (const std::uint64_t index = owner + taken++ * workers; index < chunks) {
                    body(index * chunk, std::min(count, (index + 1) * chunk));
                }
            }
        }
    });
}

} // namespace kronket::backends
