// The OpenCL devices, and the context, queue, memory and programs that all users of one device share.
#pragma once

#include "backends/opencl/program_cache.hpp"
#include "backends/opencl/recipe.hpp"
#include "backends/opencl/status.hpp"

#include <kronket/backend.hpp>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace kronket::backends::opencl {

/// The devices of every platform, GPUs first. With KRONKET_OPENCL_HIDE_FP64 set, none has double precision.
/// @throws ResourceError with the reason, if there are none.
[[nodiscard]] std::vector<DeviceInfo> list_devices();

/// One of list_devices(), which this does not start.
[[nodiscard]] const cl::Device& listed_device(int index);

struct Limits {
    std::uint64_t largest_buffer_bytes = 0;
    std::uint64_t local_bytes = 0;
    std::size_t group_size = 0; ///< Of a one-dimensional work-group. A kernel may allow less.
};

/// Device memory, which counts against Runtime::available_memory() while a copy of this pointer lives.
using Buffer = std::shared_ptr<const cl::Buffer>;

/// The context of one OpenCL device, with its programs and a queue that runs commands in order. It is thread-safe.
class Runtime {
public:
    /// The runtime of a device of list_devices(). It lasts until the process ends.
    /// @throws ResourceError if there is no such device.
    [[nodiscard]] static Runtime& of(int index);

    Runtime(cl::Device device, DeviceInfo info, ProgramCache cache);

    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    [[nodiscard]] const Limits& limits() const { return limits_; }
    [[nodiscard]] const cl::Device& device() const { return device_; }
    [[nodiscard]] const cl::CommandQueue& queue() const;

    /// OpenCL cannot see what other processes hold, so on a GPU this is an upper bound.
    [[nodiscard]] std::uint64_t available_memory() const;

    /// Uses the buffer once, so that a driver that allocates lazily fails here. The contents are unspecified.
    /// @throws ResourceError with the sizes, if it does not fit.
    [[nodiscard]] Buffer allocate(std::uint64_t bytes);

    /// Builds it once for each process, through the cache on disk.
    /// @throws DeviceError with the compiler's log.
    [[nodiscard]] cl::Program program(const Recipe& recipe);

    /// Whether the last build of it failed, as far as the cache on disk knows.
    [[nodiscard]] bool has_failed(const Recipe& recipe) const { return cache_.has_failed(recipe.key(device_, info_)); }

    /// A new kernel object. It holds its arguments, so one thread at a time may launch it.
    [[nodiscard]] static cl::Kernel kernel(const cl::Program& program, const char* name);

    /// The largest work-group that `kernel` can run in.
    [[nodiscard]] std::size_t group_size(const cl::Kernel& kernel) const;

    /// Queues `groups` work-groups of `size` work-items; `groups` is at least 1.
    template <class... Arguments>
    void launch(cl::Kernel& kernel, std::size_t groups, std::size_t size, const Arguments&... arguments) const {
        cl_uint index = 0;
        (check(kernel.setArg(index++, arguments), "set a kernel's argument"), ...);
        check(queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(groups * size), cl::NDRange(size)),
              "launch a kernel");
    }

    /// Both wait for the queue. Offsets are in bytes.
    void write(const cl::Buffer& buffer, std::uint64_t offset, std::uint64_t bytes, const void* source) const;
    void read(const cl::Buffer& buffer, std::uint64_t offset, std::uint64_t bytes, void* destination) const;

    void finish() const;

private:
    /// A program, which one thread builds while others that need it wait.
    struct Build {
        std::mutex mutex;
        std::optional<cl::Program> program;
    };

    [[nodiscard]] std::optional<cl::Program> load(const std::string& key, const std::string& options) const;
    [[nodiscard]] cl::Program compile(const std::string& key, const Recipe& recipe) const;

    cl::Device device_;
    DeviceInfo info_;
    Limits limits_;
    ProgramCache cache_;
    bool shares_host_memory_;
    cl::Context context_;
    cl::CommandQueue queue_;
    std::atomic<std::uint64_t> allocated_bytes_ = 0;
    std::mutex programs_mutex_;
    std::map<std::string, Build> programs_;
};

} // namespace kronket::backends::opencl
