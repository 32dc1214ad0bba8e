// The names of the kernels in primitive_kernels.cl and batch_kernels.cl, in the one order that every table of them
// uses.
#pragma once

// clang-format off
#define KRONKET_PRIMITIVE_KERNELS(X) \
    X(gather) X(put) X(pack) X(unpack) X(reorder) X(weigh) X(expectation) X(fold) X(locate) X(wide_matrix) \
    X(start_rows) X(patch_rows) X(fork_rows) X(keep_sums) X(combine_sums)
// clang-format on

namespace kronket::backends::gpu {

enum class PrimitiveKernel {
#define KRONKET_ENUMERATOR(name) name,
    KRONKET_PRIMITIVE_KERNELS(KRONKET_ENUMERATOR)
#undef KRONKET_ENUMERATOR
};

} // namespace kronket::backends::gpu
