// The CUDA devices, and this module's entry point.
#include "backends/cuda/driver.hpp"
#include "backends/cuda/runtime.hpp"

#include <algorithm>

namespace kronket::backends::cuda {
namespace {

Kernels kernels_for(Precision precision) {
    return precision == Precision::single ? single::kernels() : double_::kernels();
}

class CudaDevice final : public Device {
public:
    explicit CudaDevice(const DeviceOptions& options) : options_(options) {
        require_device_index(Backend::cuda, options.index, count_devices());
        const cudaDeviceProp properties = properties_of(options.index);
        info_ = describe(options.index, properties);
        // Small enough for two blocks to share a multiprocessor.
        shared_bytes_ = std::min(properties.sharedMemPerBlockOptin,
                                 properties.sharedMemPerMultiprocessor / 2 - properties.reservedSharedMemPerBlock);
        // Other cards' tensor cores are no quicker in double precision than their vector units.
        if (properties.major == 9) {
            const CurrentDevice current(options.index);
            cudaFuncAttributes compiled{};
            check(cudaFuncGetAttributes(&compiled, double_::kernels().passes.front()), "load the pass kernel");
            tensor_cores_ = compiled.ptxVersion >= 90;
        }
    }

    [[nodiscard]] DeviceInfo info() const override { return info_; }

    [[nodiscard]] std::uint64_t available_memory() const override {
        const CurrentDevice current(info_.index);
        std::size_t free = 0;
        std::size_t total = 0;
        check(cudaMemGetInfo(&free, &total), "measure the free memory");
        return free - std::min<std::uint64_t>(free, gpu::reserved_bytes);
    }

    [[nodiscard]] Shape shape(Precision precision, int width) const override {
        const Kernels kernels = kernels_for(precision);
        Shape shape =
            gpu::shape_for(precision, width, kernels.register_qubits, kernels.thread_qubits, shared_bytes_, options_);
        shape.fused_qubits = has_tensor_cores(precision) ? 3 : 2;
        return shape;
    }

    [[nodiscard]] std::unique_ptr<Storage> allocate(Precision precision, int capacity, Poll poll) override {
        return gpu::make_storage(driver(precision, capacity), precision, geometry(precision), std::move(poll));
    }

    [[nodiscard]] std::optional<BatchShape> batch_shape(Precision precision) const override {
        return gpu::batch_shape_for(shape(precision, gpu::widest_batch));
    }

    [[nodiscard]] std::unique_ptr<Batch> allocate_batch(Precision precision, const BatchSize& size) override {
        return gpu::make_batch(driver(precision, gpu::batch_capacity(size)), precision, geometry(precision), size);
    }

    [[nodiscard]] std::shared_ptr<std::byte> allocate_parcels(std::size_t bytes, bool allow_cuda) override {
        return cuda::allocate_parcels(info_.index, bytes, allow_cuda);
    }

    void while_current(const std::function<void()>& work) const override {
        // Other ranks wait for this work, so a failed device must not stop it. Its next call reports the fault.
        const ContextGuard guard;
        static_cast<void>(cudaSetDevice(info_.index));
        work();
    }

private:
    [[nodiscard]] std::unique_ptr<gpu::Driver> driver(Precision precision, int capacity) const {
        const CurrentDevice current(info_.index);
        Kernels kernels = kernels_for(precision);
        for (const void* pass : kernels.passes) {
            check(cudaFuncSetAttribute(pass, cudaFuncAttributeMaxDynamicSharedMemorySize, int(shared_bytes_)),
                  "load the pass kernel");
        }
        return make_driver(info_.index, std::move(kernels), amplitude_bytes(precision) << capacity);
    }

    [[nodiscard]] gpu::Geometry geometry(Precision precision) const {
        const Shape any = shape(precision, 0);
        return {kernels_for(precision).register_qubits, any.streaming_qubits, primitive_threads, true,
                has_tensor_cores(precision)};
    }

    [[nodiscard]] bool has_tensor_cores(Precision precision) const {
        return tensor_cores_ && precision == Precision::double_;
    }

    bool tensor_cores_ = false;
    DeviceOptions options_;
    DeviceInfo info_;
    std::size_t shared_bytes_ = 0;
};

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> devices(count_devices());
    for (int index = 0; index < std::ssize(devices); ++index) {
        devices[index] = describe(index, properties_of(index));
    }
    return devices;
}

std::shared_ptr<Device> open_cuda(const DeviceOptions& options) {
    return std::make_shared<CudaDevice>(options);
}

/// From the card's own figures, which take no context to read.
Speed rated_speed(int index, Precision precision) {
    const auto figure = [&](cudaDeviceAttr which) {
        int value = 0;
        check(cudaDeviceGetAttribute(&value, which, index), "describe a device");
        return static_cast<double>(value);
    };
    constexpr double kilohertz = 1e3;
    // The lanes of a multiprocessor have doubled since compute capability 8.0.
    const bool is_wide =
        10 * figure(cudaDevAttrComputeCapabilityMajor) + figure(cudaDevAttrComputeCapabilityMinor) > 80;
    const double lanes = figure(cudaDevAttrMultiProcessorCount) * (is_wide ? 128 : 64);
    const double cycles_each = precision == Precision::single ? 1 : figure(cudaDevAttrSingleToDoublePrecisionPerfRatio);
    // Memory moves a word on both edges of its clock.
    return {.bytes = 2 * figure(cudaDevAttrMemoryClockRate) * kilohertz * figure(cudaDevAttrGlobalMemoryBusWidth) / 8,
            .multiply_adds = lanes * figure(cudaDevAttrClockRate) * kilohertz / cycles_each};
}

} // namespace

extern "C" const Provider* kronket_provider() {
    static constexpr Provider provider{list_devices, open_cuda, rated_speed};
    return &provider;
}

} // namespace kronket::backends::cuda
