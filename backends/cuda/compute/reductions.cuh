// The compensated sum and the largest magnitude on CUDA. Each block leaves one result for the host to combine.
#pragma once

#include "backends/cuda/compute/launch.cuh"

#include <cub/block/block_reduce.cuh>

namespace kronket::compute::cuda {

using portable::Peak;
using portable::Total;

/// One block for each segment.
template <class T>
__global__ void __launch_bounds__(block_threads)
    sum_long_segments(portable::Segments segments, const T* x, Total* totals) {
    const Index end = segment_end(segments, blockIdx.x);
    Index index = segment_begin(segments, blockIdx.x) + threadIdx.x;
    Total total{};

    // Loading a batch before adding any of it keeps the memory busy.
    constexpr int batch = 64 / sizeof(T);
    for (; index + (batch - 1) * block_threads < end; index += batch * block_threads) {
        T values[batch];
#pragma unroll
        for (int step = 0; step < batch; ++step) {
            values[step] = x[index + step * block_threads];
        }
#pragma unroll
        for (const T value : values) {
            total = add_value(total, value);
        }
    }
    for (; index < end; index += block_threads) {
        total = add_value(total, x[index]);
    }

    using Reduction = cub::BlockReduce<Total, block_threads>;
    __shared__ typename Reduction::TempStorage storage;
    total = Reduction(storage).Reduce(total, [](Total a, Total b) { return add_total(a, b); });
    if (threadIdx.x == 0) {
        totals[blockIdx.x] = total;
    }
}

template <class T>
__global__ void __launch_bounds__(block_threads)
    sum_short_segments(portable::Segments segments, const T* x, Total* totals) {
    for (Index segment = thread_index(); segment < segments.count; segment += grid_threads()) {
        const Index end = segment_end(segments, segment);
        Total total{};
        for (Index index = segment_begin(segments, segment); index < end; ++index) {
            total = add_value(total, x[index]);
        }
        totals[segment] = total;
    }
}

template <class T>
__global__ void __launch_bounds__(block_threads) find_peaks(Index count, const T* x, Peak* peaks) {
    Peak peak{0, -1};
    for (Index index = thread_index(); index < count; index += grid_threads()) {
        const T value = x[index];
        if constexpr (std::is_floating_point_v<T>) {
            peak = higher(peak, {index, fabs(value)});
        } else {
            peak = higher(peak, {index, hypot(value.real(), value.imag())});
        }
    }
    using Reduction = cub::BlockReduce<Peak, block_threads>;
    __shared__ typename Reduction::TempStorage storage;
    peak = Reduction(storage).Reduce(peak, [](Peak a, Peak b) { return higher(a, b); });
    if (threadIdx.x == 0) {
        peaks[blockIdx.x] = peak;
    }
}

} // namespace kronket::compute::cuda
