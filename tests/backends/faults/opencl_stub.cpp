// Preloaded over PoCL, this makes each of its devices a GPU whose kernels do nothing.
// STUB_GPUS names them, with spaces between. With STUB_MENDED set, every build succeeds.
// Each context that is created is reported on standard error.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>
#include <thread>
#include <vector>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

struct Gpu {
    const char* fails_with = nullptr; ///< A part of the options of each build that fails.
    cl_uint compute_units = 100;
    bool is_slow = false;
    cl_ulong largest_buffer = 1 << 30;
    std::string name = {};
    std::size_t index = 0;
};

Gpu gpu_of(cl_device_id device) {
    const std::map<std::string, Gpu> models = {
        {"good", {}},
        {"small", {.compute_units = 10}},
        {"slow", {.compute_units = 200, .is_slow = true}},
        {"builds-nothing", {.fails_with = ""}},
        {"lacks-a-kernel", {.fails_with = "PASS_KIND=3"}},
        {"lacks-segments", {.fails_with = "SEGMENTED=1", .largest_buffer = 16 << 20}}};
    const char* listed = std::getenv("STUB_GPUS");
    std::istringstream words(listed != nullptr ? listed : "");
    const std::vector<std::string> names(std::istream_iterator<std::string>(words), {});
    cl_platform_id platform = nullptr;
    REAL(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform), nullptr);
    std::vector<cl_device_id> devices(names.size());
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, static_cast<cl_uint>(devices.size()), devices.data(), nullptr);
    const auto index = static_cast<std::size_t>(std::ranges::find(devices, device) - devices.begin());
    Gpu gpu = models.at(names.at(index));
    gpu.name = names[index];
    gpu.index = index;
    return gpu;
}

cl_int reply(const void* bytes, std::size_t count, void* value, std::size_t* needed) {
    if (value != nullptr) {
        std::memcpy(value, bytes, count);
    }
    if (needed != nullptr) {
        *needed = count;
    }
    return CL_SUCCESS;
}

} // namespace

// NOLINTBEGIN(readability-*): the names are Khronos's.
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* needed) {
    const auto answer = [&](const void* bytes, std::size_t count) { return reply(bytes, count, value, needed); };
    const Gpu gpu = gpu_of(device);
    const cl_device_type type = CL_DEVICE_TYPE_GPU;
    switch (name) {
    case CL_DEVICE_TYPE:
        return answer(&type, sizeof type);
    case CL_DEVICE_NAME:
        return answer(gpu.name.c_str(), gpu.name.size() + 1);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return answer(&gpu.compute_units, sizeof gpu.compute_units);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return answer(&gpu.largest_buffer, sizeof gpu.largest_buffer);
    default:
        return REAL(clGetDeviceInfo)(device, name, size, value, needed);
    }
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* status) {
    std::cerr << "context on " << gpu_of(*devices).index << '\n';
    return REAL(clCreateContext)(properties, count, devices, notify, data, status);
}

cl_int clBuildProgram(cl_program, cl_uint, const cl_device_id* devices, const char* options,
                      void (*)(cl_program, void*), void*) {
    const char* fails_with = std::getenv("STUB_MENDED") == nullptr ? gpu_of(*devices).fails_with : nullptr;
    return fails_with != nullptr && std::strstr(options, fails_with) != nullptr ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

// Each program's binary is one byte, of any value.
cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void* value, size_t* needed) {
    constexpr std::size_t one = 1;
    if (name == CL_PROGRAM_BINARY_SIZES) {
        return reply(&one, sizeof one, value, needed);
    }
    return name == CL_PROGRAM_BINARIES ? CL_SUCCESS : REAL(clGetProgramInfo)(program, name, size, value, needed);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint, const cl_device_id*, const size_t*,
                                     const unsigned char**, cl_int*, cl_int* status) {
    const char* source = " ";
    return clCreateProgramWithSource(context, 1, &source, nullptr, status);
}

cl_kernel clCreateKernel(cl_program program, const char*, cl_int* status) {
    *status = CL_SUCCESS;
    return reinterpret_cast<cl_kernel>(program);
}

cl_int clRetainKernel(cl_kernel) {
    return CL_SUCCESS;
}

cl_int clReleaseKernel(cl_kernel) {
    return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel, cl_uint, size_t, const void*) {
    return CL_SUCCESS;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel, cl_device_id, cl_kernel_work_group_info, size_t, void* value, size_t*) {
    *static_cast<size_t*>(value) = 256;
    return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*, const size_t*,
                              cl_uint, const cl_event*, cl_event*) {
    return CL_SUCCESS;
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem, cl_mem, size_t, size_t, size_t, cl_uint, const cl_event*,
                           cl_event*) {
    cl_device_id device = nullptr;
    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), static_cast<void*>(&device), nullptr);
    if (gpu_of(device).is_slow) {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue) {
    return CL_SUCCESS;
}

cl_int clEnqueueReadBuffer(cl_command_queue, cl_mem, cl_bool, size_t, size_t size, void* to, cl_uint, const cl_event*,
                           cl_event*) {
    std::memset(to, 0, size);
    return CL_SUCCESS;
}
// NOLINTEND(readability-*)
