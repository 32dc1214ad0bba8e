// Finds the devices of every OpenCL platform, and keeps one runtime for each.
#include "backends/opencl/runtime.hpp"

#include "backends/device.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <fmt/format.h>

namespace kronket::backends::opencl {
namespace {

/// A device, and its runtime once that has been started.
struct Entry {
    cl::Device device;
    DeviceInfo info;
    std::unique_ptr<Runtime> runtime;
};

DeviceInfo describe(const cl::Device& device) {
    const bool has_double = query<CL_DEVICE_EXTENSIONS>(device).find("cl_khr_fp64") != std::string::npos;
    return {.backend = Backend::opencl,
            .name = query<CL_DEVICE_NAME>(device),
            .memory_bytes = query<CL_DEVICE_GLOBAL_MEM_SIZE>(device),
            .has_double = has_double && std::getenv("KRONKET_OPENCL_HIDE_FP64") == nullptr,
            .is_gpu = (query<CL_DEVICE_TYPE>(device) & CL_DEVICE_TYPE_GPU) != 0};
}

std::vector<Entry> discover() {
    std::vector<cl::Platform> platforms;
    if (cl::Platform::get(&platforms) != CL_SUCCESS || platforms.empty()) {
        throw ResourceError("no OpenCL platform is installed; install the OpenCL driver of your GPU, or PoCL");
    }
    std::vector<Entry> entries;
    for (const auto& platform : platforms) {
        std::vector<cl::Device> devices;
        // One broken driver must not hide the devices of the others.
        if (platform.getDevices(CL_DEVICE_TYPE_ALL, &devices) != CL_SUCCESS) {
            continue;
        }
        for (const auto& device : devices) {
            if (query<CL_DEVICE_AVAILABLE>(device) != 0 && query<CL_DEVICE_COMPILER_AVAILABLE>(device) != 0) {
                const DeviceInfo info = describe(device);
                const auto gpus_end =
                    std::ranges::find_if(entries, [](const Entry& entry) { return !entry.info.is_gpu; });
                entries.insert(info.is_gpu ? gpus_end : entries.end(), {device, info, nullptr});
            }
        }
    }
    if (entries.empty()) {
        throw ResourceError(
            fmt::format("the installed OpenCL platforms ({}) offer no device that can be used", platforms.size()));
    }
    for (int index = 0; auto& entry : entries) {
        entry.info.index = index++;
    }
    return entries;
}

std::vector<Entry>& entries() {
    // Never destroyed: at exit the drivers may be gone first, and a user's static objects may still hold buffers.
    static auto* const found = new std::vector<Entry>(discover());
    return *found;
}

} // namespace

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> devices;
    for (const auto& entry : entries()) {
        devices.push_back(entry.info);
    }
    return devices;
}

const cl::Device& listed_device(int index) {
    return entries().at(index).device;
}

Runtime& Runtime::of(int index) {
    require_device_index(Backend::opencl, index, entries().size());
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    Entry& entry = entries()[index];
    if (!entry.runtime) {
        entry.runtime =
            std::make_unique<Runtime>(entry.device, entry.info, ProgramCache(ProgramCache::default_folder()));
    }
    return *entry.runtime;
}

} // namespace kronket::backends::opencl
