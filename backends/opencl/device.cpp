// An OpenCL device as the engine sees it, and this module's entry point.
#include "backends/opencl/driver.hpp"
#include "backends/opencl/speed.hpp"

#include <algorithm>
#include <set>

namespace kronket::backends::opencl {
namespace {

class OpenClDevice final : public Device {
public:
    explicit OpenClDevice(const DeviceOptions& options) : options_(options), runtime_(Runtime::of(options.index)) {}

    [[nodiscard]] DeviceInfo info() const override { return runtime_.info(); }

    [[nodiscard]] std::uint64_t available_memory() const override {
        const std::uint64_t free = runtime_.available_memory();
        return std::min(free - std::min(free, gpu::reserved_bytes),
                        std::bit_floor(runtime_.limits().largest_buffer_bytes) << max_segment_qubits);
    }

    [[nodiscard]] std::optional<Speed> measured_speed(Precision precision) const override {
        return measure_speed(options_.index, precision);
    }

    [[nodiscard]] std::vector<std::function<void()>> kernel_builds(Precision precision, int width) const override {
        std::vector<std::function<void()>> builds;
        // A state starts in one buffer, and may grow into several.
        for (const bool segmented : std::set{is_segmented(precision, 0), is_segmented(precision, width)}) {
            for (const Recipe& recipe : state_recipes(info(), precision, segmented)) {
                builds.emplace_back([&runtime = runtime_, recipe] { std::ignore = runtime.program(recipe); });
            }
        }
        return builds;
    }

    void retry_failed_builds() const override { opencl::retry_failed_builds(runtime_); }

    [[nodiscard]] Shape shape(Precision precision, int width) const override {
        const int thread_qubits = programs(precision, width).thread_qubits;
        return gpu::shape_for(precision, width, register_qubits(info(), precision), thread_qubits,
                              runtime_.limits().local_bytes, options_);
    }

    [[nodiscard]] std::unique_ptr<Storage> allocate(Precision precision, int capacity, Poll poll) override {
        return gpu::make_storage(driver(precision, capacity), precision, geometry(precision, capacity),
                                 std::move(poll));
    }

    // A row's numbers are made in double precision, whatever that of its state.
    [[nodiscard]] std::optional<BatchShape> batch_shape(Precision precision) const override {
        return info().has_double ? std::optional(gpu::batch_shape_for(shape(precision, gpu::widest_batch)))
                                 : std::nullopt;
    }

    [[nodiscard]] std::unique_ptr<Batch> allocate_batch(Precision precision, const BatchSize& size) override {
        const int capacity = gpu::batch_capacity(size);
        return gpu::make_batch(driver(precision, capacity), precision, geometry(precision, capacity), size);
    }

    // OpenCL cannot ask for pinned memory, but drivers pin a buffer that they allocate on the host.
    [[nodiscard]] std::shared_ptr<std::byte> allocate_parcels(std::size_t bytes, bool /*allow_cuda*/) override {
        const cl::CommandQueue& queue = runtime_.queue();
        cl_int status = CL_SUCCESS;
        const cl::Buffer buffer(query<CL_QUEUE_CONTEXT>(queue), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
        check(status, "allocate pinned memory");
        void* mapped =
            queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr, nullptr, &status);
        check(status, "map pinned memory");
        return {static_cast<std::byte*>(mapped), [queue, buffer](std::byte* memory) {
                    queue.enqueueUnmapMemObject(buffer, memory);
                    queue.finish();
                }};
    }

private:
    [[nodiscard]] std::unique_ptr<gpu::Driver> driver(Precision precision, int capacity) const {
        return make_driver(runtime_, programs(precision, capacity), precision, capacity,
                           segment_qubits(precision, capacity));
    }

    [[nodiscard]] gpu::Geometry geometry(Precision precision, int capacity) const {
        return {register_qubits(info(), precision), shape(precision, capacity).streaming_qubits,
                programs(precision, capacity).primitive_threads, info().has_double};
    }

    /// A forced limit gives way where it would need more buffers than the kernels take.
    [[nodiscard]] int segment_qubits(Precision precision, int capacity) const {
        const std::uint64_t bytes =
            options_.buffer_bytes != 0 ? options_.buffer_bytes : runtime_.limits().largest_buffer_bytes;
        const int fitting = static_cast<int>(std::bit_width(bytes / amplitude_bytes(precision))) - 1;
        return std::clamp(fitting, std::max(0, capacity - max_segment_qubits), capacity);
    }

    [[nodiscard]] bool is_segmented(Precision precision, int width) const {
        return options_.buffer_bytes != 0 || segment_qubits(precision, width) < width;
    }

    [[nodiscard]] const StatePrograms& programs(Precision precision, int width) const {
        const bool segmented = is_segmented(precision, width);
        const std::scoped_lock lock(mutex_);
        auto& built = programs_.at(precision == Precision::single ? 0 : 1).at(segmented ? 1 : 0);
        if (!built) {
            built = build_programs(runtime_, precision, segmented);
        }
        return *built;
    }

    DeviceOptions options_;
    Runtime& runtime_;
    mutable std::mutex mutex_;
    mutable std::array<std::array<std::optional<StatePrograms>, 2>, 2> programs_;
};

std::shared_ptr<Device> open_opencl(const DeviceOptions& options) {
    return std::make_shared<OpenClDevice>(options);
}

} // namespace

extern "C" const Provider* kronket_provider() {
    static constexpr Provider provider{list_devices, open_opencl, guess_speed};
    return &provider;
}

} // namespace kronket::backends::opencl
