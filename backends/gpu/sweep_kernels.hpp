// The names of the kernels in sweep_kernels.cl, in the one order that every table of them uses.
#pragma once

#define KRONKET_SWEEP_KERNELS(X)                                                                                       \
    X(gather)                                                                                                          \
    X(put) X(pack) X(unpack) X(reorder) X(weigh) X(correlate) X(fold) X(locate) X(wide_diagonal) X(wide_matrix)

namespace kronket::backends::gpu {

enum class SweepKernel {
#define KRONKET_ENUMERATOR(name) name,
    KRONKET_SWEEP_KERNELS(KRONKET_ENUMERATOR)
#undef KRONKET_ENUMERATOR
};

} // namespace kronket::backends::gpu
