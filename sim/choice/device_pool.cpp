// Checks a simulator's options, and opens and examines each device once.
#include "sim/choice/device_pool.hpp"

#include "backends/registry.hpp"
#include "backends/support/threads.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/ranks/group.hpp"
#include "sim/statevector/plan_cache.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace kronket::sim {
namespace {

/// No job begins once the call is cancelled.
void run_side_by_side(const std::vector<std::function<void()>>& jobs, int threads) {
    std::atomic<std::size_t> next = 0;
    ProgressReporter::run_workers(std::clamp(static_cast<int>(jobs.size()), 1, threads), [&](int /*worker*/) {
        for (std::size_t job = next++; job < jobs.size(); job = next++) {
            ProgressReporter::poll();
            jobs[job]();
        }
    });
}

} // namespace

DevicePool::DevicePool(const SimulatorOptions& options, Tuning tuning)
    : options_(options), tuning_(std::move(tuning)), plans_(std::make_shared<PlanCache>()) {
    if (options.threads < 0 || options.threads > backends::max_threads) {
        throw InputError(fmt::format("the number of threads must be from 1 to {}, or 0 for all, but it is {}",
                                     backends::max_threads, options.threads));
    }
    if (options.device < 0) {
        throw InputError(fmt::format("devices count from 0, so there is no device {}", options.device));
    }
    if (options.device != 0 && options.backend == Backend::automatic) {
        throw InputError(fmt::format("device {} of which back end? Name one, such as cuda or opencl", options.device));
    }
    require_rank_count(options.ranks.size());
}

std::shared_ptr<backends::Device> DevicePool::open(Backend backend, const backends::DeviceOptions& options) {
    const std::scoped_lock lock(mutex_);
    auto& device = devices_[{backend, options.index, options.threads, options.instruction_set}];
    if (!device) {
        device = backends::open_device(backend, options);
    }
    return device;
}

bool DevicePool::examine(Backend backend, int index, const std::function<void(Record&)>& trial) {
    const std::scoped_lock lock(records_mutex_);
    Record& record = records_[{backend, index}];
    try {
        if (!record.broken) {
            trial(record);
        }
    } catch (const ResourceError&) {
        return false; // A card that is busy or full may be free by the next call.
    } catch (const DeviceError&) {
        record.broken = true;
    }
    return !record.broken;
}

std::optional<backends::Speed> DevicePool::speed_of(Backend backend, int index) {
    std::optional<backends::Speed> speed;
    examine(backend, index, [&](Record& record) {
        if (!record.speed) {
            record.speed = backends::speed_of(backend, index, options_.precision);
        }
        speed = record.speed;
        if (record.widest_tried >= 0) {
            speed->unbuilt_kernels = 0;
        }
    });
    return speed;
}

std::optional<backends::Speed> DevicePool::timed_speed_of(Backend backend, const backends::DeviceOptions& options) {
    const bool starts = examine(backend, options.index, [&](Record& record) {
        if (!record.is_timed) {
            if (const auto measured = open(backend, options)->measured_speed(options_.precision)) {
                record.speed = measured;
            }
            record.is_timed = true;
        }
    });
    return starts ? speed_of(backend, options.index) : std::nullopt;
}

double DevicePool::add_saving(Backend backend, int index, double seconds) {
    const std::scoped_lock lock(records_mutex_);
    return records_[{backend, index}].saving += seconds;
}

bool DevicePool::works(Backend backend, const backends::DeviceOptions& options, int width) {
    return examine(backend, options.index, [&](Record& record) {
        if (width > record.widest_tried) {
            const auto device = open(backend, options);
            run_side_by_side(device->kernel_builds(options_.precision, width), options.threads);
            device->allocate(options_.precision, device->shape(options_.precision, width).min_width, {})->finish();
            record.widest_tried = width;
        }
    });
}

} // namespace kronket::sim
