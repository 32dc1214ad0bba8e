// The memory of a CUDA GPU as a compute device, and the module's entry point.
#include "backends/cuda/compute/context.hpp"
#include "backends/device.hpp"
#include "backends/support/memory.hpp"

#include <fmt/format.h>

namespace kronket::compute::cuda {

std::shared_ptr<void> Context::allocate(std::size_t bytes) {
    const Scope scope(*this);
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
        static_cast<void>(cudaGetLastError());
        std::size_t free = 0;
        std::size_t total = 0;
        check(cudaMemGetInfo(&free, &total), "read the free memory");
        throw ResourceError(fmt::format("a buffer of {} is needed, but cuda device {} has {} free",
                                        backends::format_bytes(static_cast<double>(bytes)), index_,
                                        backends::format_bytes(static_cast<double>(free))));
    }
    check(status, "allocate a buffer");
    // cudaFree waits for the kernels that use the memory.
    return {memory, backends::cuda::Destroyer<cudaFree>()};
}

std::shared_ptr<void> Context::scratch(std::size_t bytes) {
    constexpr std::size_t small_bytes = 4 << 20;
    if (bytes > small_bytes) {
        return allocate(bytes);
    }
    if (!small_scratch_) {
        small_scratch_ = allocate(small_bytes);
    }
    return small_scratch_;
}

namespace {

using detail::address;
using detail::Array;

DeviceInfo describe(int index) {
    backends::require_device_index(Backend::cuda, index, backends::cuda::count_devices());
    return backends::cuda::describe(index, backends::cuda::properties_of(index));
}

class Driver final : public detail::Driver {
public:
    explicit Driver(int index) : info_(describe(index)), context_(index) {}

    [[nodiscard]] DeviceInfo info() const override { return info_; }
    [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) override { return context_.allocate(bytes); }

    void write(const void* source, const Array& destination) override {
        transfer(source, address<void>(destination), destination.bytes(), cudaMemcpyHostToDevice);
    }

    void read(const Array& source, void* destination) override {
        transfer(address<void>(source), destination, source.bytes(), cudaMemcpyDeviceToHost);
    }

    void copy(const Array& source, const Array& destination) override {
        transfer(address<void>(source), address<void>(destination), source.bytes(), cudaMemcpyDeviceToDevice);
    }

    void clear(const Array& array) override {
        const Context::Scope scope(context_);
        check(cudaMemset(address<void>(array), 0, array.bytes()), "clear a buffer");
    }

    void finish() override {
        const Context::Scope scope(context_);
        check(cudaStreamSynchronize(nullptr), "finish its work");
    }

    [[nodiscard]] detail::Routines& routines() override { return *routines_; }
    [[nodiscard]] detail::Kernels& kernels() override { return *kernels_; }

private:
    void transfer(const void* source, void* destination, std::size_t bytes, cudaMemcpyKind direction) {
        const Context::Scope scope(context_);
        check(cudaMemcpy(destination, source, bytes, direction), "copy memory");
    }

    DeviceInfo info_;
    Context context_;
    std::unique_ptr<detail::Routines> routines_ = make_routines(context_);
    std::unique_ptr<detail::Kernels> kernels_ = make_kernels(context_);
};

} // namespace
} // namespace kronket::compute::cuda

extern "C" kronket::compute::detail::Driver* kronket_open_compute(int index) {
    return new kronket::compute::cuda::Driver(index);
}
