#include "sim/choice/gpu_choice.hpp"

#include "backends/registry.hpp"
#include "sim/ranks/collectives.hpp"

#include <algorithm>
#include <map>

namespace kronket::sim {
namespace {

/// What a process spends on loading a GPU's driver and starting the card.
constexpr double seconds_to_start = 0.38;

/// Less than a kernel takes to build, since that is paid only once, and later runs gain by it.
constexpr double seconds_per_build = 2;

/// A GPU is bound either by its trips through memory or by its arithmetic.
double seconds_on_gpu(const backends::Speed& speed, int width, double gates, Precision precision) {
    constexpr double least_trips = 2;
    constexpr double gates_per_trip = 100;
    constexpr double multiply_adds_per_gate = 3; // For each amplitude, once gates are fused.
    const double moved = 2 * backends::state_bytes(width, precision) * (least_trips + gates / gates_per_trip);
    const double computed = std::ldexp(multiply_adds_per_gate * gates, width);
    // A GPU may give no figure for its memory.
    return seconds_to_start + std::max(speed.bytes > 0 ? moved / speed.bytes : 0, computed / speed.multiply_adds);
}

} // namespace

std::vector<DeviceInfo> suitable_gpus(const BackendInfo& backend, int width, Precision precision) {
    auto devices = backend.devices;
    std::erase_if(devices, [&](const DeviceInfo& device) {
        return !device.is_gpu || (precision == Precision::double_ && !device.has_double) ||
               static_cast<double>(device.memory_bytes) < backends::state_bytes(width, precision);
    });
    return devices;
}

std::vector<DeviceName> gpus_for(DevicePool& pool, const Neighbourhood& neighbourhood, int width, double gates,
                                 bool batch) {
    constexpr double work_in_batch = 0.02; // For each byte of a state and each gate.
    const int least_width = batch ? 0 : 18;
    constexpr double seconds_per_work = 1e-9;
    const Ranks& ranks = pool.options().ranks;
    const Precision precision = pool.options().precision;
    const double work =
        batch ? work_in_batch * gates * backends::state_bytes(width, precision) : vector_work(width, gates, precision);
    const double on_cpu = seconds_per_work * work / neighbourhood.device.threads;
    if (!on_all_ranks(ranks, width >= least_width && width <= widest_on_one_device && on_cpu > seconds_to_start)) {
        return {};
    }
    const auto proves_quicker = [&](Backend backend, const backends::DeviceOptions& options) {
        const auto speed = pool.timed_speed_of(backend, options);
        return speed && seconds_on_gpu(*speed, width, gates, precision) < on_cpu && pool.works(backend, options, width);
    };
    for (const Backend backend : {Backend::cuda, Backend::opencl}) {
        auto gpus = suitable_gpus(backends::describe_backend(backend), width, precision);
        if (ranks.size() > 1) {
            const int own = neighbourhood.device_in_turn(gpus, 0);
            std::erase_if(gpus, [&](const DeviceInfo& gpu) { return gpu.index != own; });
        }
        // A guess is generous, so a GPU that is known to be quick comes before one that may be quicker.
        std::multimap<std::pair<bool, double>, DeviceName> promising;
        bool any_too_slow = false;
        for (const DeviceInfo& gpu : gpus) {
            if (const auto speed = pool.speed_of(backend, gpu.index)) {
                const double seconds = seconds_on_gpu(*speed, width, gates, precision);
                const double building = seconds_per_build * speed->unbuilt_kernels;
                // Many short jobs pay for the builds as well as one long one does.
                if (seconds < on_cpu && pool.add_saving(backend, gpu.index, on_cpu - seconds) > building) {
                    promising.insert({{speed->is_guess, seconds + building}, {backend, gpu.index}});
                } else {
                    any_too_slow = true;
                }
            }
        }
        std::vector<DeviceName> quicker;
        for (const auto& [rank, gpu] : promising) {
            backends::DeviceOptions options = neighbourhood.device;
            options.index = gpu.index;
            // The rest are started only if they are needed, since that takes some of their memory.
            if (!quicker.empty() || proves_quicker(backend, options)) {
                quicker.push_back(gpu);
            }
        }
        if (on_all_ranks(ranks, !quicker.empty())) {
            return quicker;
        }
        // OpenCL may drive a card that CUDA cannot, but would be no quicker on it.
        if (!on_all_ranks(ranks, !any_too_slow)) {
            break;
        }
    }
    return {};
}

} // namespace kronket::sim
