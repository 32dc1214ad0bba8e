// What the host hands to the GPU kernels. Like them, this is written in what OpenCL C and C++ have in common.
// It needs the types u16, u32, u64 and real, and is included once for each precision.

// The sizes keep a PassLaunch within the 32 KiB that CUDA allows a kernel's parameters.
enum {
    MAX_REGISTER_QUBITS = 5,
    MAX_AMPLITUDES = 128 / sizeof(real), // That a thread holds.
    MAX_THREAD_QUBITS = 8,
    MAX_STAGES = 32,
    MAX_INSTRUCTIONS = sizeof(real) == 4 ? 256 : 192,
    MAX_TERMS = 256,
    MAX_COEFFICIENTS = 8192 / sizeof(real),
    MAX_WIDE_TARGETS = 10,
    WIDE_AMPLITUDES = 16384 / sizeof(real), // That a work-group holds for a wide gate.
    MAX_SIGNS = 8
};

// The variants of the pass kernel. Each does all that those before it do, but less quickly; the last does only
// products. That for expectations also runs batches, since each variant takes long to compile.
enum { PLAIN_KERNEL, DENSE_KERNEL, WIDE_KERNEL, EXPECTATION_KERNEL, PRODUCT_KERNEL };

// The first with a matrix on two qubits. In double precision that takes so many registers that all else is slowed.
enum { MATRIX2_KERNEL = sizeof(real) == 4 ? DENSE_KERNEL : WIDE_KERNEL };

// An instruction's code is one of these, plus its register qubit, or plus 5 * first + second for two.
enum {
    ROTATE = 0,
    TWIST_AND_ROTATE = 5,
    PHASE_ON_ONE = 10,
    FLIP = 15,
    MATRIX1 = 20,
    PHASE_ON_TWO = 25,
    CONTROLLED_FLIP = 50,
    PHASE = 75,
    PARITY = 76,
    TWIST_TWO_WAYS = 77, // As TWIST_AND_ROTATE, with an extra twist where the second qubit is 1.
    ROTATE_TWO = 102,    // Likewise, and takes in the next instruction: the twist and rotation of the second qubit.
    MATRIX2 = 122,
    GIVENS = 142,
    HOP = 162,
    PRODUCT = 182,        // Only as the first of a stage, since it is a part of the exchange.
    TENSOR_PRODUCT = 183, // Likewise, plus the number of targets in registers.
    DIAGONAL = 186,       // Plus the mask of the register qubits that pick an entry.
    EXPECTATION = 218,    // Plus twice the flipped register qubits' mask, plus 1 for the imaginary part.
    ROW_MATRIX = 282,
    ROW_PARITY = 287 // Plus the mask of the register qubits that count.
};

// A thread's number in the whole launch holds every qubit that is not in its registers, so conditions test that.
typedef struct {
    u32 code;
    u32 registers; // Bit i: it acts on the thread's amplitude i.
    u32 mask;
    u32 value;
    u32 first; // Of its terms, coefficients or table; which of its stage's sums it gives; or which of a row's matrices.
    u32 end;   // Of its terms; its inputs in the thread's number; or a product's targets at the top of that.
    real factor_real;
    real factor_imag;
    real extra_real;
    real extra_imag;
    real tangent;
} __attribute__((aligned(8))) Instruction;

typedef struct {
    u32 mask;
    u32 value;
    real factor_real;
    real factor_imag;
} ThreadTerm;

// One side of an exchange. An amplitude's place in shared memory, in bytes, is the XOR of its register's entry, of a
// vector for each bit of its thread's number in the group, and of `flipped` if the thread meets the condition.
typedef struct {
    u16 registers[MAX_AMPLITUDES];
    u32 mask;
    u32 value;
    u32 flipped;
} __attribute__((aligned(8))) Places;

typedef struct {
    u32 thread_vectors[MAX_THREAD_QUBITS]; // For the write that ends this stage; in the high half, the read after it.
    Places write;
    Places read;
    u32 end; // Of its instructions.
    u32 sum_count;
    u32 multiplies; // Whether the exchange that ends it is a product.
} LaunchStage;

// The bit of an index that each qubit of a thread's number is, and how many bytes its amplitudes lie past its first.
typedef struct {
    u64 threads[MAX_THREAD_QUBITS];
    u64 registers[MAX_AMPLITUDES];
} IndexBits;

// The rows of a batch that a launch works on. Its memory holds their states, then their matrices, then their sums.
// A lone state is one row.
typedef struct {
    u64 first;
    u64 count;
    u64 matrices; // Where they start, counted in amplitudes, as the next is.
    u64 sums;
    u32 matrices_per_row;
    u32 qubits; // That each row has room for.
} LaunchRows;

typedef struct {
    LaunchRows rows;
    u64 outside; // The index bits that tell tiles apart.
    u64 filled;  // Amplitudes from this index on count as zero.
    IndexBits load;
    IndexBits store;
    u32 thread_qubits;
    u32 stage_count;
    u32 only_reads;
    u32 filled_registers; // Bit i: amplitude i is filled if the thread's first is.
    LaunchStage stages[MAX_STAGES];
    Instruction instructions[MAX_INSTRUCTIONS];
    ThreadTerm terms[MAX_TERMS];
    real coefficients[MAX_COEFFICIENTS];
} PassLaunch;

// For all other kernels; each says which fields it reads.
typedef struct {
    u64 items; // Threads from this number on are idle.
    u64 first;
    u64 kept;
    u64 free;
    u64 signs[MAX_SIGNS];
    u64 input; // Byte offsets into the scratch buffer.
    u64 output;
    u32 count;
    u32 qubits;
    u32 positions[64];
    LaunchRows rows;
    u64 lists[2]; // More byte offsets into the scratch buffer.
    real factor_real;
    real factor_imag;
} PrimitiveLaunch;
