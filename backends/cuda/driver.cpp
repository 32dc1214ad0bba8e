#include "backends/cuda/driver.hpp"

#include "backends/cuda/runtime.hpp"
#include "backends/support/memory.hpp"

namespace kronket::backends::cuda {
namespace {

using Memory = Owner<std::byte*, cudaFree>;
using Stream = Owner<cudaStream_t, cudaStreamDestroy>;

Memory allocate(std::uint64_t bytes) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocate " + format_bytes(static_cast<double>(bytes)));
    return Memory(static_cast<std::byte*>(memory));
}

class CudaDriver final : public gpu::Driver {
public:
    CudaDriver(int device, Kernels kernels, std::uint64_t bytes) : device_(device), kernels_(std::move(kernels)) {
        const CurrentDevice current(device_);
        cudaStream_t stream = nullptr;
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
        stream_ = Stream(stream);
        state_ = allocate(bytes);
    }

    void launch_pass(const void* launch, const gpu::PassGrid& grid) override {
        std::byte* state = state_.get();
        std::byte* scratch = scratch_.get();
        if (!grid.tables.empty()) {
            grow(tables_, tables_bytes_, std::max(grid.tables.size(), least_tables_bytes));
            copy(tables_.get(), grid.tables.data(), grid.tables.size());
        }
        std::byte* tables = tables_.get();
        std::array<const void*, 4> arguments = {static_cast<void*>(&state), launch, static_cast<void*>(&scratch),
                                                static_cast<void*>(&tables)};
        run(kernels_.passes.at(static_cast<std::size_t>(grid.kernel)), grid, arguments.data());
    }

    void launch_primitive(gpu::PrimitiveKernel kernel, const void* args, std::uint64_t groups, void* buffer) override {
        std::byte* state = state_.get();
        void* scratch = buffer != nullptr ? buffer : scratch_.get();
        std::array<const void*, 3> arguments = {static_cast<void*>(&state), static_cast<void*>(&scratch), args};
        run(kernels_.primitives.at(static_cast<std::size_t>(kernel)), {groups, primitive_threads}, arguments.data());
    }

    void reserve_scratch(std::size_t bytes) override { grow(scratch_, scratch_bytes_, bytes); }

    void write_scratch(std::size_t offset, std::span<const std::byte> bytes) override {
        copy(scratch_.get() + offset, bytes.data(), bytes.size());
    }

    void read_scratch(std::size_t offset, std::span<std::byte> bytes) override {
        copy(bytes.data(), scratch_.get() + offset, bytes.size());
    }

    void copy_from(const Driver& source, std::uint64_t bytes) override {
        const auto& other = dynamic_cast<const CudaDriver&>(source);
        other.wait();
        copy(state_.get(), other.state_.get(), bytes);
    }

    void finish() override { wait(); }

    [[nodiscard]] const void* address() const override { return state_.get(); }

    void wait_for_others() override {
        const CurrentDevice current(device_);
        check(cudaDeviceSynchronize(), "finish its work");
    }

private:
    static constexpr std::size_t least_tables_bytes = 1 << 18;

    /// The contents are lost.
    void grow(Memory& memory, std::size_t& size, std::size_t bytes) {
        if (bytes > size) {
            const CurrentDevice current(device_);
            wait();
            memory = allocate(std::bit_ceil(bytes));
            size = std::bit_ceil(bytes);
        }
    }

    void wait() const {
        const CurrentDevice current(device_);
        check(cudaStreamSynchronize(stream_.get()), "finish its work");
    }

    void copy(void* to, const void* from, std::size_t bytes) const {
        const CurrentDevice current(device_);
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()), "copy memory");
        wait();
    }

    void run(const void* kernel, const gpu::PassGrid& grid, const void** arguments) const {
        const CurrentDevice current(device_);
        check(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(grid.groups)), dim3(grid.threads),
                               const_cast<void**>(arguments), grid.shared_bytes, stream_.get()),
              "launch a kernel");
    }

    int device_;
    Kernels kernels_;
    Stream stream_;
    Memory state_;
    Memory scratch_;
    std::size_t scratch_bytes_ = 0;
    Memory tables_;
    std::size_t tables_bytes_ = 0;
};

} // namespace

std::shared_ptr<std::byte> allocate_parcels(int device, std::size_t bytes, bool on_device) {
    const CurrentDevice current(device);
    if (on_device) {
        return allocate(bytes);
    }
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pin " + format_bytes(static_cast<double>(bytes)));
    return {static_cast<std::byte*>(memory), Destroyer<cudaFreeHost>()};
}

std::unique_ptr<gpu::Driver> make_driver(int device, Kernels kernels, std::uint64_t bytes) {
    return std::make_unique<CudaDriver>(device, std::move(kernels), bytes);
}

} // namespace kronket::backends::cuda
