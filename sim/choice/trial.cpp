// Tries each GPU, to tell those that work from those that are only listed.
#include "backends/registry.hpp"

#include <kronket/error.hpp>
#include <kronket/simulator.hpp>

#include <fmt/format.h>
#include <utility>

namespace kronket {
namespace {

void try_gpu(const DeviceInfo& gpu) {
    backends::open_device(gpu.backend, {.index = gpu.index})->retry_failed_builds();
    Circuit bell(2);
    bell.h(0).cx(0, 1);
    for (const Precision precision : {Precision::single, Precision::double_}) {
        if (precision == Precision::single || gpu.has_double) {
            const Simulator simulator({.backend = gpu.backend, .precision = precision, .device = gpu.index});
            std::ignore = simulator.simulate(bell).amplitude(0);
        }
    }
}

} // namespace

std::vector<BackendInfo> try_backends() {
    std::vector<BackendInfo> backends = list_backends();
    for (BackendInfo& backend : backends) {
        for (const DeviceInfo& device : std::exchange(backend.devices, {})) {
            try {
                if (device.is_gpu) {
                    try_gpu(device);
                }
                backend.devices.push_back(device);
            } catch (const Error& error) {
                backend.problem += fmt::format("{}device {} ({}): {}", backend.problem.empty() ? "" : "\n",
                                               device.index, device.name, error.what());
            }
        }
    }
    return backends;
}

} // namespace kronket
