// Launches kernels over a range of indices of any length.
#pragma once

#include "backends/cuda/compute/context.hpp"

#include <algorithm>

namespace kronket::compute::cuda {

inline constexpr int block_threads = 256;

/// Enough blocks for `count` items, up to the largest grid; a kernel that may need more strides over its grid.
inline unsigned blocks_for(Index count, Index per_block = block_threads) {
    return static_cast<unsigned>(std::min<Index>(detail::divide_up(count, per_block), 0x7fffffff));
}

__device__ inline Index thread_index() {
    return Index{blockIdx.x} * block_threads + threadIdx.x;
}

__device__ inline Index grid_threads() {
    return Index{gridDim.x} * block_threads;
}

template <auto kernel, class... Arguments>
__global__ void __launch_bounds__(block_threads) for_each_index(Index count, Arguments... arguments) {
    for (Index index = thread_index(); index < count; index += grid_threads()) {
        kernel(index, arguments...);
    }
}

struct Launcher {
    Context* context;

    template <auto kernel, class... Arguments>
    void run(Index count, Arguments... arguments) const {
        const Context::Scope scope(*context);
        for_each_index<kernel><<<blocks_for(count), block_threads>>>(count, arguments...);
        check(cudaGetLastError(), "launch a compute kernel");
    }
};

} // namespace kronket::compute::cuda
