// Kronket's own compute kernels on CUDA.
#include "backends/compute/portable_kernels.hpp"
#include "backends/cuda/compute/elementwise.cuh"
#include "backends/cuda/compute/reductions.cuh"

#include <numeric>

namespace kronket::compute::cuda {

/// A complex number that, unlike std::complex, works in kernels and moves in one load.
template <class Part>
struct alignas(2 * sizeof(Part)) DeviceComplex {
    Part real_part;
    Part imaginary_part;

    DeviceComplex() = default;
    __host__ __device__ DeviceComplex(Part real, Part imaginary = 0) : real_part(real), imaginary_part(imaginary) {}

    __host__ __device__ Part real() const { return real_part; }
    __host__ __device__ Part imag() const { return imaginary_part; }
};

namespace {

using detail::address;
using detail::Array;

class Kernels final : public detail::PortableKernels<Launcher, DeviceComplex> {
public:
    explicit Kernels(Context& context) : PortableKernels({&context}), context_(context) {
        // So that a card which cannot run the kernels is refused as it is opened.
        const Context::Scope scope(context_);
        cudaFuncAttributes attributes{};
        check(cudaFuncGetAttributes(&attributes, sum_short_segments<float>), "load the compute kernels");
    }

    void evaluate(int formula, const std::array<detail::Argument, 3>& operands, const Array& out) override {
        const Context::Scope scope(context_);
        with_real(out.type, [&]<class T>(T) { evaluate_all<T>(formula, operands, out); });
    }

    void sum(const portable::Segments& segments, const Array& x, std::span<Total> totals) override {
        read_results(totals, [&](Total* results) {
            with_real(x.type, [&]<class T>(T) {
                if (segments.piece >= block_threads) {
                    sum_long_segments<<<blocks_for(segments.count, 1), block_threads>>>(segments, address<T>(x),
                                                                                        results);
                } else {
                    sum_short_segments<<<blocks_for(segments.count), block_threads>>>(segments, address<T>(x), results);
                }
            });
        });
    }

    Peak peak(const Array& x) override {
        constexpr unsigned most_blocks = 2048;
        const unsigned blocks = std::min(blocks_for(x.size()), most_blocks);
        std::vector<Peak> peaks(blocks);
        read_results(std::span(peaks), [&](Peak* results) {
            detail::with_number<DeviceComplex>(
                x.type, [&]<class T>(T) { find_peaks<<<blocks, block_threads>>>(x.size(), address<T>(x), results); });
        });
        return std::accumulate(peaks.begin(), peaks.end(), peaks.front(), [](Peak a, Peak b) { return higher(a, b); });
    }

private:
    /// Fills `results` with what `launch` writes to the device memory that it is given.
    template <class Result, class Launch>
    void read_results(std::span<Result> results, const Launch& launch) {
        const Context::Scope scope(context_);
        const auto scratch = context_.scratch(results.size_bytes());
        launch(static_cast<Result*>(scratch.get()));
        check(cudaGetLastError(), "launch a reduction");
        check(cudaMemcpy(results.data(), scratch.get(), results.size_bytes(), cudaMemcpyDeviceToHost),
              "finish a reduction");
    }

    Context& context_;
};

} // namespace

std::unique_ptr<detail::Kernels> make_kernels(Context& context) {
    return std::make_unique<Kernels>(context);
}

} // namespace kronket::compute::cuda
