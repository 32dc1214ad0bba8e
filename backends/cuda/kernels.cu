// The CUDA dialect of the shared GPU kernels. Compiled once for each precision, as KRONKET_DOUBLE says.
#include "backends/cuda/kernels.hpp"
#include "backends/gpu/arguments.hpp"
#include "backends/gpu/primitive_kernels.hpp"

#define INLINE static __device__ __forceinline__
#define KERNEL static __global__ void
#define GLOBAL
#define CONSTANT
#define LOCAL
#define LOCAL_ARRAY __shared__
#define LOCAL_ID threadIdx.x
#define GROUP_ID blockIdx.x
#define GROUP_SIZE blockDim.x
#define BARRIER __syncthreads()
#define GLOBAL_BARRIER __syncthreads()
#define COUNT_BITS(bits) __popcll(bits)
#define UNREACHABLE __builtin_unreachable()
#define STATE_PARAMETERS amplitude* state
#define PRIMITIVE_PARAMETER const __grid_constant__ PrimitiveLaunch args
#define AT(index) state[index]
#define PAST(index, bytes) (*reinterpret_cast<amplitude*>(reinterpret_cast<char*>(state + (index)) + (bytes)))
#define ALIGNED(table) (tensor ? (table) : static_cast<const amplitude*>(__builtin_assume_aligned(table, 16)))
#define ANY_IN_WARP(holds) (HAS_TENSOR_CORES && GROUP_SIZE >= 32 ? __any_sync(~0U, holds) != 0 : (holds))

#if KRONKET_DOUBLE && __CUDA_ARCH__ >= 900
#define HAS_TENSOR_CORES true
#define TENSOR_MULTIPLY_ADD(sum, other_sum, input, other_input, entry)                                                 \
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"       \
        : "+d"(sum.x), "+d"(sum.y), "+d"(other_sum.x), "+d"(other_sum.y)                                               \
        : "d"(input.x), "d"(other_input.x), "d"(input.y), "d"(other_input.y), "d"(entry.x), "d"(entry.y))
#else
#define HAS_TENSOR_CORES false
#define TENSOR_MULTIPLY_ADD(...)
#endif

#if KRONKET_DOUBLE
namespace kronket::backends::cuda::double_ {
using real = double;
using amplitude = double2;
#define REGISTER_QUBITS 4
#else
namespace kronket::backends::cuda::single {
using real = float;
using amplitude = float2;
#define REGISTER_QUBITS 5
#endif

constexpr int thread_qubits = 8;

using gpu::u16;
using gpu::u32;
using gpu::u64;
using wide = double;
using wide2 = double2;

// clang-format off
#include "backends/gpu/arguments.cl"
#include "backends/gpu/common.cl"
#include "backends/gpu/register_ops.cl"
#include "backends/gpu/pass_kernel.cl"
#include "backends/gpu/primitive_kernels.cl"
#include "backends/gpu/batch_kernels.cl"
// clang-format on

// Two blocks share a multiprocessor, so that one computes while the other waits for memory.
template <int kind>
static __global__ void __launch_bounds__(1 << thread_qubits, 2)
    pass(amplitude* state, const __grid_constant__ PassLaunch launch, wide2* sums,
         const amplitude* __restrict__ tables) {
    extern __shared__ __align__(16) char shared[];
    run_pass(state, &launch, shared, sums, tables, kind);
}

Kernels kernels() {
#define ADDRESS(...) reinterpret_cast<const void*>(__VA_ARGS__),
    return {REGISTER_QUBITS,
            thread_qubits,
            {ADDRESS(pass<PLAIN_KERNEL>) ADDRESS(pass<DENSE_KERNEL>) ADDRESS(pass<WIDE_KERNEL>)
                 ADDRESS(pass<EXPECTATION_KERNEL>) ADDRESS(pass<PRODUCT_KERNEL>)},
            {KRONKET_PRIMITIVE_KERNELS(ADDRESS)}};
}

} // namespace kronket::backends::cuda
