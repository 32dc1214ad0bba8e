// The memory, programs and queue of one OpenCL device.
#include "backends/opencl/runtime.hpp"

#include "backends/support/memory.hpp"
#include "backends/support/module.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace kronket::backends::opencl {
namespace {

Limits read_limits(const cl::Device& device) {
    return {.largest_buffer_bytes = query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device),
            .local_bytes = query<CL_DEVICE_LOCAL_MEM_SIZE>(device),
            .group_size = std::min(query<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device),
                                   query<CL_DEVICE_MAX_WORK_ITEM_SIZES>(device).at(0))};
}

} // namespace

Runtime::Runtime(cl::Device device, DeviceInfo info, ProgramCache cache)
    : device_(std::move(device)), info_(std::move(info)), limits_(read_limits(device_)), cache_(std::move(cache)),
      shares_host_memory_(query<CL_DEVICE_HOST_UNIFIED_MEMORY>(device_) != 0) {
    cl_int status = CL_SUCCESS;
    context_ = cl::Context(device_, nullptr, nullptr, nullptr, &status);
    check(status, fmt::format("start {}", info_.name));
    queue_ = cl::CommandQueue(context_, device_, 0, &status);
    check(status, fmt::format("open a queue on {}", info_.name));
}

const cl::CommandQueue& Runtime::queue() const {
    enter_gpu_driver();
    return queue_;
}

std::uint64_t Runtime::available_memory() const {
    const std::uint64_t unused = info_.memory_bytes - std::min(info_.memory_bytes, allocated_bytes_.load());
    return shares_host_memory_ ? std::min(unused, available_host_memory()) : unused;
}

Buffer Runtime::allocate(std::uint64_t bytes) {
    enter_gpu_driver();
    const auto size = format_bytes(static_cast<double>(bytes));
    if (bytes > limits_.largest_buffer_bytes) {
        throw ResourceError(fmt::format("a buffer of {} is needed, but the largest on opencl device {} is {}", size,
                                        info_.index, format_bytes(static_cast<double>(limits_.largest_buffer_bytes))));
    }
    // Asking the host costs more than a small buffer does.
    constexpr std::uint64_t unchecked_bytes = 16 << 20;
    if (const auto available = bytes > unchecked_bytes ? available_memory() : bytes; bytes > available) {
        throw ResourceError(fmt::format("a buffer of {} is needed, but opencl device {} has {} free", size, info_.index,
                                        format_bytes(static_cast<double>(available))));
    }

    const auto action = fmt::format("allocate {} on device {}", size, info_.index);
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(context_, CL_MEM_READ_WRITE, std::max<std::uint64_t>(bytes, sizeof(cl_uint)), nullptr, &status);
    cl::Event first_use;
    if (status == CL_SUCCESS) {
        status = queue_.enqueueFillBuffer(buffer, cl_uint{0}, 0, sizeof(cl_uint), nullptr, &first_use);
    }
    check(status == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : status, action);
    if (bytes > unchecked_bytes && first_use.wait() != CL_SUCCESS) {
        check(query<CL_EVENT_COMMAND_EXECUTION_STATUS>(first_use), action);
    }

    allocated_bytes_ += bytes;
    return {new cl::Buffer(std::move(buffer)), [this, bytes](const cl::Buffer* released) {
                allocated_bytes_ -= bytes;
                delete released;
            }};
}

cl::Program Runtime::program(const Recipe& recipe) {
    enter_gpu_driver();
    const auto key = recipe.key(device_, info_);

    std::unique_lock finding(programs_mutex_);
    auto& [mutex, program] = programs_[key];
    finding.unlock();

    const std::scoped_lock building(mutex);
    if (!program) {
        program = load(key, recipe.all_options());
    }
    if (!program) {
        program = compile(key, recipe);
        std::vector<ProgramCache::Binary> binaries;
        if (program->getInfo(CL_PROGRAM_BINARIES, &binaries) == CL_SUCCESS && binaries.size() == 1) {
            cache_.store(key, binaries.front());
        }
    }
    return *program;
}

std::optional<cl::Program> Runtime::load(const std::string& key, const std::string& options) const {
    const auto binary = cache_.load(key);
    if (!binary) {
        return std::nullopt;
    }
    cl_int status = CL_SUCCESS;
    cl::Program program(context_, {device_}, {*binary}, nullptr, &status);
    if (status != CL_SUCCESS || program.build(device_, options.c_str()) != CL_SUCCESS) {
        return std::nullopt;
    }
    return program;
}

cl::Program Runtime::compile(const std::string& key, const Recipe& recipe) const {
    const auto options = recipe.all_options();
    cl_int status = CL_SUCCESS;
    cl::Program program(context_, recipe.whole_source(info_), false, &status);
    check(status, "create a program");
    status = program.build(device_, options.c_str());
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS) {
        cache_.mark_failed(key);
        throw DeviceError(fmt::format("OpenCL could not build a program for {} with \"{}\":\n{}", info_.name, options,
                                      program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
    }
    check(status, "build a program");
    return program;
}

cl::Kernel Runtime::kernel(const cl::Program& program, const char* name) {
    cl_int status = CL_SUCCESS;
    cl::Kernel kernel(program, name, &status);
    check(status, fmt::format("create the kernel {}", name));
    return kernel;
}

std::size_t Runtime::group_size(const cl::Kernel& kernel) const {
    cl_int status = CL_SUCCESS;
    const auto size = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_, &status);
    check(status, "read a kernel's largest work-group");
    return std::min(size, limits_.group_size);
}

void Runtime::write(const cl::Buffer& buffer, std::uint64_t offset, std::uint64_t bytes, const void* source) const {
    if (bytes != 0) {
        check(queue().enqueueWriteBuffer(buffer, CL_TRUE, offset, bytes, source), "write to the device");
    }
}

void Runtime::read(const cl::Buffer& buffer, std::uint64_t offset, std::uint64_t bytes, void* destination) const {
    if (bytes != 0) {
        check(queue().enqueueReadBuffer(buffer, CL_TRUE, offset, bytes, destination), "read from the device");
    }
}

void Runtime::finish() const {
    check(queue().finish(), "finish its work");
}

} // namespace kronket::backends::opencl
