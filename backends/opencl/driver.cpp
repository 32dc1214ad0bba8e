#include "backends/opencl/driver.hpp"

#include <kronket/stopwatch.hpp>

#include <algorithm>
#include <utility>

namespace kronket::backends::opencl {
namespace {

/// Every kernel starts with the segments and their size.
constexpr cl_uint state_arguments = (1 << max_segment_qubits) + 1;

class OpenClDriver final : public gpu::Driver {
public:
    OpenClDriver(Runtime& runtime, const StatePrograms& programs, Precision precision, int capacity, int segment_qubits)
        : runtime_(runtime), recipes_(programs.recipes), primitive_threads_(programs.primitive_threads),
          segment_qubits_(segment_qubits), segment_bytes_(amplitude_bytes(precision) << segment_qubits),
          launch_bytes_(precision == Precision::single ? sizeof(gpu::Arguments<float>::PassLaunch)
                                                       : sizeof(gpu::Arguments<double>::PassLaunch)),
          primitive_bytes_(precision == Precision::single ? sizeof(gpu::Arguments<float>::PrimitiveLaunch)
                                                          : sizeof(gpu::Arguments<double>::PrimitiveLaunch)) {
        while (segments_.size() < bit(capacity - segment_qubits)) {
            segments_.push_back(runtime.allocate(segment_bytes_));
        }
        for (const char* name : primitive_names()) {
            primitives_.push_back(with_state(programs.primitives, name));
        }
    }

    void launch_pass(const void* launch, const gpu::PassGrid& grid) override {
        const cl::Buffer constants = hand_over({static_cast<const std::byte*>(launch), launch_bytes_});
        const cl::Buffer tables = grid.tables.empty() ? cl::Buffer() : hand_over(grid.tables);
        cl::Kernel& kernel = passes_[grid.kernel];
        if (kernel.get() == nullptr) {
            const Stopwatch building;
            kernel = with_state(runtime_.program(recipes_.at(grid.kernel)), "pass");
            build_seconds_ += building.seconds();
        }
        check(kernel.setArg(state_arguments, constants), "set a kernel's argument");
        check(kernel.setArg(state_arguments + 1, cl::Local(grid.shared_bytes)), "set a kernel's argument");
        check(kernel.setArg(state_arguments + 2, scratch_ ? *scratch_ : cl::Buffer()), "set a kernel's argument");
        check(kernel.setArg(state_arguments + 3, tables), "set a kernel's argument");
        runtime_.launch(kernel, grid.groups, grid.threads);
        check(runtime_.queue().flush(), "start a pass");
    }

    void launch_primitive(gpu::PrimitiveKernel name, const void* args, std::uint64_t groups, void* buffer) override {
        cl::Kernel& kernel = primitives_.at(static_cast<std::size_t>(name));
        check(kernel.setArg(state_arguments,
                            buffer != nullptr ? cl::Buffer(static_cast<cl_mem>(buffer), true) : *scratch_),
              "set a kernel's argument");
        check(kernel.setArg(state_arguments + 1, primitive_bytes_, args), "set a kernel's argument");
        runtime_.launch(kernel, groups, primitive_threads_);
    }

    void reserve_scratch(std::size_t bytes) override {
        if (bytes > scratch_bytes_) {
            scratch_ = runtime_.allocate(std::bit_ceil(bytes));
            scratch_bytes_ = std::bit_ceil(bytes);
        }
    }

    void write_scratch(std::size_t offset, std::span<const std::byte> bytes) override {
        runtime_.write(*scratch_, offset, bytes.size(), bytes.data());
    }

    void read_scratch(std::size_t offset, std::span<std::byte> bytes) override {
        runtime_.read(*scratch_, offset, bytes.size(), bytes.data());
    }

    void copy_from(const Driver& source, std::uint64_t bytes) override {
        const auto& other = dynamic_cast<const OpenClDriver&>(source);
        const std::uint64_t step = std::min({bytes, segment_bytes_, other.segment_bytes_});
        for (std::uint64_t done = 0; done < bytes; done += step) {
            check(runtime_.queue().enqueueCopyBuffer(*other.segments_[done / other.segment_bytes_],
                                                     *segments_[done / segment_bytes_], done % other.segment_bytes_,
                                                     done % segment_bytes_, step),
                  "copy a state");
        }
    }

    void finish() override { runtime_.finish(); }

    double take_build_seconds() override { return std::exchange(build_seconds_, 0); }

private:
    [[nodiscard]] cl::Kernel with_state(const cl::Program& program, const char* name) const {
        cl::Kernel kernel = Runtime::kernel(program, name);
        for (cl_uint index = 0; index + 1 < state_arguments; ++index) {
            check(kernel.setArg(index, *segments_[index % segments_.size()]), "set a kernel's argument");
        }
        check(kernel.setArg(state_arguments - 1, cl_uint(segment_qubits_)), "set a kernel's argument");
        return kernel;
    }

    /// A buffer of its own takes its copy at once, where a write would have to wait for the launch before.
    [[nodiscard]] cl::Buffer hand_over(std::span<const std::byte> bytes) const {
        cl_int status = CL_SUCCESS;
        cl::Buffer buffer(query<CL_QUEUE_CONTEXT>(runtime_.queue()), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                          bytes.size(), const_cast<std::byte*>(bytes.data()), &status);
        check(status, "hand a pass to the device");
        return buffer;
    }

    Runtime& runtime_;
    std::vector<Recipe> recipes_;
    std::size_t primitive_threads_;
    int segment_qubits_;
    std::uint64_t segment_bytes_;
    std::size_t launch_bytes_;
    std::size_t primitive_bytes_;
    std::vector<Buffer> segments_;
    Buffer scratch_;
    std::size_t scratch_bytes_ = 0;
    double build_seconds_ = 0;
    std::map<int, cl::Kernel> passes_; ///< By kind.
    std::vector<cl::Kernel> primitives_;
};

} // namespace

std::unique_ptr<gpu::Driver> make_driver(Runtime& runtime, const StatePrograms& programs, Precision precision,
                                         int capacity, int segment_qubits) {
    return std::make_unique<OpenClDriver>(runtime, programs, precision, capacity, segment_qubits);
}

} // namespace kronket::backends::opencl
