// Compiles portable/*.inc as C++ and as CUDA. Those files are written in what these share with OpenCL C, for which
// backends/opencl/compute/prelude.cl defines the same few names.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define KRONKET_INLINE __host__ __device__ __forceinline__
#else
#define KRONKET_INLINE inline
#endif

#define KRONKET_GENERIC                                                                                                \
    template <class T>                                                                                                 \
    KRONKET_INLINE
#define KRONKET_GLOBAL
#define KRONKET_ONE T(1)

namespace kronket::compute::portable {

using Index = std::uint64_t;
using Word = std::uint32_t;
using Wide = double; ///< The widest real type of the device.

using std::exp;
using std::fabs;
using std::log;
using std::pow;
using std::sqrt;

KRONKET_INLINE Index least(Index a, Index b) {
    return a < b ? a : b;
}

/// Written out, because the product of the complex classes calls the runtime to recover infinities.
KRONKET_GENERIC T multiply(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        return a * b;
    } else {
        return T(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
    }
}

KRONKET_INLINE void add_atomically(Word* sum, Word value) {
#ifdef __CUDA_ARCH__
    atomicAdd(sum, value);
#else
    __atomic_fetch_add(sum, value, __ATOMIC_RELAXED);
#endif
}

#include "backends/compute/portable/formulas.inc"
#include "backends/compute/portable/integers.inc"
#include "backends/compute/portable/operators.inc"
#include "backends/compute/portable/reals.inc"
#include "backends/compute/portable/reductions.inc"

} // namespace kronket::compute::portable
