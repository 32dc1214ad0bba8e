// A pass as the CPU runs it.
//
// Memory is a row of vectors, each the real parts of 2^lane_qubits amplitudes followed by their imaginary parts.
// A tile is gathered into a buffer that fits L2. A stage then works through it in pieces that fit L1, running all of
// its instructions on one piece before the next. No instruction targets a lane: its qubit is swapped out first.
#pragma once

#include "backends/cpu/aligned_vector.hpp"
#include "backends/pass.hpp"

namespace kronket::backends::cpu {

inline constexpr int max_lane_qubits = 4;

/// A phase instruction has a factor for each value of at most this many bits of the piece.
inline constexpr int max_selector_bits = 3;

/// The pairs that several expectations share fall into classes by at most this many bits of the piece.
inline constexpr int max_class_bits = 3;

/// The rows in a block of a dense matrix. It takes six vector registers for each, and some more.
[[nodiscard]] constexpr std::size_t block_rows(std::size_t vector_bytes) {
    return vector_bytes >= 64 ? 4 : 2;
}

/// One op, encoded for the vectors of a piece.
/// Offsets and strides count reals. `free` and other piece masks index a stage's offset table.
struct Instruction {
    /// A rotate_two takes in the next instruction, a rotation that is then marked as done; their `table`s bound its
    /// quartets.
    enum class Kind : std::uint8_t {
        phase,
        parity,
        rotate,
        rotate_two,
        done,
        flip,
        permute, ///< Several flips as one walk through the piece.
        matrix1,
        matrix2,
        givens,
        dense,
        diagonal,
        swap_lanes,
        expectation,
        expectations, ///< Several with the same flips, from one reading of the piece.
        addition
    };

    Kind kind = Kind::phase;
    std::uint8_t lanes = 0;        ///< The lane qubits that swap_lanes exchanges, each along its own stride.
    bool uses_lanes = false;       ///< Whether a flip or dense has a control on a lane, and so a mask as its constant.
    bool imaginary = false;        ///< Which part an expectation sums.
    std::uint8_t unit_factors = 0; ///< Bit i: factor i is 1 unless a term changes it.
    std::uint32_t free = 0;        ///< The piece bits to loop over.
    std::uint32_t selector = 0;    ///< The piece bits that pick a factor or a row, or whose parity counts.
    std::uint32_t base = 0;        ///< The offset at which the controls in the piece hold.
    std::array<std::uint32_t, max_lane_qubits> strides{};
    std::uint32_t constants = 0;
    std::uint32_t table = 0; ///< Where it starts in the program's `matrices`, `quartets` or `walks`.
    std::uint32_t first_term = 0;
    std::uint32_t term_count = 0;
    std::uint32_t flips = 0; ///< The piece bits in which the vectors that it mixes or compares differ.
    std::uint32_t ones = 0;  ///< The piece bits that its controls require to be 1.
    std::uint32_t sum = 0;   ///< Which of the program's sums it adds to.
    Condition outer;         ///< On the qubits that are constant over a piece.
    Mask inputs = 0;         ///< Those of such qubits that pick a part of a diagonal's table, or a walk.
};

/// A factor that only some pieces get.
struct PieceTerm {
    Condition outer;
    std::uint32_t constants = 0;
    std::uint8_t factors = 0; ///< Bit i: it multiplies factor i.
};

/// One of the sums of an `expectations`, whose `selector` splits the pairs of a piece into classes.
struct SharedSum {
    std::uint32_t sum = 0;
    std::uint32_t constants = 0; ///< The factor of each lane.
    std::uint32_t signs = 0;     ///< The bits of a class's number that count.
    bool imaginary = false;
    Mask outer_signs = 0;
};

/// Four vectors that two rotations mix: the offset of the first, and which factor each rotation has there.
struct Quartet {
    std::uint32_t offset = 0;
    std::array<std::uint16_t, 2> picks{}; ///< In reals.
};

/// The part of a tile's buffer that a stage works on at a time.
struct Piece {
    std::uint32_t offset = 0;
    Mask index = 0; ///< The values of the tile's qubits that are constant over it.
};

/// Instructions that all run on one piece before the next piece.
struct ProgramStage {
    std::vector<Piece> pieces;
    std::vector<std::uint32_t> offsets; ///< Of the vectors within a piece.
    std::vector<Instruction> instructions;
};

/// How to copy a tile: the place in memory and in the buffer of each of its vectors.
struct CopyPlan {
    /// Consecutive vectors in memory.
    struct Run {
        std::uint64_t memory = 0;
        std::uint32_t buffer = 0;
    };

    std::vector<Run> runs;
    std::vector<std::uint32_t> offsets; ///< In the buffer, of the vectors of a run.
};

/// An encoded pass, which runs on each tile.
template <typename Real>
struct Program {
    Mask outside = 0;              ///< The qubits that tell tiles apart.
    std::uint64_t filled_size = 0; ///< Memory from this offset on counts as zero.
    std::size_t buffer_size = 0;
    std::size_t scratch_size = 0; ///< For the dense instructions, after the two buffers.
    bool bypass_cache = false;    ///< The state is so large that caching what is written would only evict the buffers.
    std::uint32_t sum_count = 0;
    CopyPlan gather;
    CopyPlan scatter; ///< Empty if the pass only reads.
    std::vector<ProgramStage> stages;
    std::vector<PieceTerm> terms;
    std::vector<SharedSum> shared_sums; ///< The terms of each `expectations`.
    AlignedVector<Real> constants;      ///< Whole SIMD vectors, so that a control on a lane costs nothing.
    std::vector<Real> matrices;    ///< Givens coefficients; gauss_factors() by block of rows, column, factor and row.
    std::vector<Quartet> quartets; ///< For each rotate_two, all those of a piece.

    /// For each permute, where each of its walks starts and the last ends, and then the walks. A walk is a list of
    /// offsets, at each of which it puts down the vector that it carries and picks up the one that lay there.
    std::vector<std::uint32_t> walks;
};

/// Overwrites `program`, keeping its allocations.
template <typename Real>
void encode(const Pass& pass, int lane_qubits, int piece_qubits, Program<Real>& program);

} // namespace kronket::backends::cpu
