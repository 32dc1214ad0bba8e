// The OpenCL dialect of the shared GPU kernels. The host defines KRONKET_DOUBLE, REGISTER_QUBITS and SEGMENTED.

#if KRONKET_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double wide;
typedef double2 wide2;
#else
typedef float wide;
typedef float2 wide2;
#endif

#if KRONKET_DOUBLE
typedef double real;
typedef double2 amplitude;
#else
typedef float real;
typedef float2 amplitude;
#endif

typedef ushort u16;
typedef uint u32;
typedef ulong u64;

#define INLINE static inline __attribute__((always_inline))
#define KERNEL __kernel void
#define GLOBAL __global
#define CONSTANT __constant
#define LOCAL __local
#define LOCAL_ARRAY __local
#define LOCAL_ID ((u32)get_local_id(0))
#define GROUP_ID ((u32)get_group_id(0))
#define GROUP_SIZE ((u32)get_local_size(0))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define GLOBAL_BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define COUNT_BITS(bits) popcount(bits)
#define UNREACHABLE break
#define PRIMITIVE_PARAMETER const PrimitiveLaunch args
#define ALIGNED(table) (table)
#define ANY_IN_WARP(holds) (holds)
#define HAS_TENSOR_CORES false
#define TENSOR_MULTIPLY_ADD(sum, other_sum, input, other_input, entry)

// A state too large for one buffer is cut by its top bits into up to eight of 2^segment_qubits amplitudes.
#define STATE_PARAMETERS                                                                                               \
    GLOBAL amplitude *s0, GLOBAL amplitude *s1, GLOBAL amplitude *s2, GLOBAL amplitude *s3, GLOBAL amplitude *s4,      \
        GLOBAL amplitude *s5, GLOBAL amplitude *s6, GLOBAL amplitude *s7, u32 segment_qubits
#define STATE s0, s1, s2, s3, s4, s5, s6, s7, segment_qubits

#if SEGMENTED
INLINE GLOBAL amplitude* find_amplitude(STATE_PARAMETERS, u64 index) {
    const u32 segment = (u32)(index >> segment_qubits);
    const bool odd = (segment & 1) != 0;
    GLOBAL amplitude* const low = (segment & 2) != 0 ? (odd ? s3 : s2) : (odd ? s1 : s0);
    GLOBAL amplitude* const high = (segment & 2) != 0 ? (odd ? s7 : s6) : (odd ? s5 : s4);
    return ((segment & 4) != 0 ? high : low) + (index & (((u64)1 << segment_qubits) - 1));
}
#define AT(index) (*find_amplitude(STATE, index))
#define PAST(index, bytes) AT((index) + (bytes) / sizeof(amplitude))
#else
#define AT(index) s0[index]
#define PAST(index, bytes) (*(GLOBAL amplitude*)((GLOBAL char*)(s0 + (index)) + (bytes)))
#endif
