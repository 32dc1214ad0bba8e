// Opens compute devices, and shares one driver among all the handles on each.
#include <kronket/compute/device.hpp>

#include "backends/compute/driver.hpp"
#include "backends/cpu/compute/driver.hpp"
#include "backends/registry.hpp"
#include "backends/support/module.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>
#include <map>
#include <mutex>

namespace kronket::compute {
namespace {

std::shared_ptr<detail::Driver> open(Backend backend, int index) {
    if (backend == Backend::cpu) {
        backends::require_device_index(backend, index, 1);
        return cpu::make_driver();
    }
    backends::enter_gpu_driver();
    void* symbol = nullptr;
    try {
        symbol = backends::module_symbol(fmt::format("{}-compute", to_string(backend)), "kronket_open_compute");
    } catch (const ResourceError& error) {
        if (backend != Backend::cuda) {
            throw;
        }
        throw ResourceError(fmt::format("{}\nnote: it needs cuBLAS, cuSPARSE and cuRAND; for a wheel, "
                                        "`pip install 'kronket[cuda]'` adds them",
                                        error.what()));
    }
    return std::shared_ptr<detail::Driver>(reinterpret_cast<detail::Driver* (*)(int)>(symbol)(index));
}

std::shared_ptr<detail::Driver> shared_driver(Backend backend, int index) {
    static std::mutex mutex;
    static std::map<std::pair<Backend, int>, std::weak_ptr<detail::Driver>> drivers;

    const std::scoped_lock lock(mutex);
    auto driver = drivers[{backend, index}].lock();
    if (!driver) {
        driver = open(backend, index);
        drivers[{backend, index}] = driver;
    }
    return driver;
}

/// Of the first GPU that has double precision and can be started, or else of the CPU.
std::shared_ptr<detail::Driver> automatic_driver() {
    for (const Backend backend : {Backend::cuda, Backend::opencl}) {
        for (const auto& device : backends::describe_backend(backend).devices) {
            try {
                if (device.is_gpu && device.has_double) {
                    return shared_driver(backend, device.index);
                }
            } catch (const Error&) {
                continue; // Naming the device shows the reason.
            }
        }
    }
    return shared_driver(Backend::cpu, 0);
}

} // namespace

Device::Device(Backend backend, int index) {
    if (backend == Backend::automatic && index != 0) {
        throw InputError(fmt::format("device {} needs a named back end, not the automatic one", index));
    }
    driver_ = backend == Backend::automatic ? automatic_driver()
                                            : shared_driver(backend == Backend::eigen ? Backend::cpu : backend, index);
}

Device::Device(std::shared_ptr<detail::Driver> driver) : driver_(std::move(driver)) {}

DeviceInfo Device::info() const {
    return driver_->info();
}

void Device::finish() const {
    driver_->finish();
}

} // namespace kronket::compute
