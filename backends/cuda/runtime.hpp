// What both CUDA modules need of the runtime: its devices, the current one, and owners for its handles.
#pragma once

#include "backends/cuda/status.hpp"
#include "backends/support/module.hpp"

#include <kronket/backend.hpp>

#include <dlfcn.h>
#include <memory>

namespace kronket::backends::cuda {

/// @throws ResourceError with the reason, if there are none.
[[nodiscard]] inline int count_devices() {
    int count = 0;
    int driver_version = 0;
    check(cudaDriverGetVersion(&driver_version), "ask for the driver's version");
    if (driver_version == 0) {
        throw ResourceError("no NVIDIA driver is installed");
    }
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
        const char* remedy = remedy_for(status);
        throw ResourceError(std::string(cudaGetErrorString(status)) + (remedy != nullptr ? remedy : ""));
    }
    return count;
}

[[nodiscard]] inline cudaDeviceProp properties_of(int index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "describe a device");
    return properties;
}

[[nodiscard]] inline DeviceInfo describe(int index, const cudaDeviceProp& properties) {
    return {Backend::cuda, index, properties.name, properties.totalGlobalMem, true, true};
}

/// A guard that gives the thread back the CUDA context that it had, or none. That takes the driver's own calls: the
/// runtime cannot name "none", and to select its default device instead would take that card's memory for a context.
class ContextGuard {
public:
    ContextGuard() = default;
    ~ContextGuard() { make_current(previous_); }
    ContextGuard(const ContextGuard&) = delete;
    ContextGuard& operator=(const ContextGuard&) = delete;

    [[nodiscard]] static void* current() {
        static const auto get = from_driver<int(void**)>("cuCtxGetCurrent");
        void* context = nullptr;
        get(&context);
        return context;
    }

    static void make_current(void* context) {
        static const auto set = from_driver<int(void*)>("cuCtxSetCurrent");
        set(context);
    }

private:
    /// count_devices() has shown that the driver is there.
    template <class Function>
    static Function* from_driver(const char* name) {
        return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name));
    }

    void* previous_ = current();
};

/// A guard that makes `index` the thread's device. Without one, a call to the runtime would start device 0.
class CurrentDevice {
public:
    explicit CurrentDevice(int index) {
        enter_gpu_driver();
        check(cudaSetDevice(index), "start the device");
    }

private:
    ContextGuard guard_;
};

/// A deleter that calls `destroy` on the device that was current when it was made.
/// A failure there would be an earlier launch's, and the next call reports that.
template <auto destroy>
class Destroyer {
public:
    void operator()(auto* handle) const {
        const ContextGuard guard;
        ContextGuard::make_current(context_);
        static_cast<void>(destroy(handle));
    }

private:
    void* context_ = ContextGuard::current();
};

template <class Handle, auto destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

} // namespace kronket::backends::cuda
