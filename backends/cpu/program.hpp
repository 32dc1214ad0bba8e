// A pass as the CPU runs it.
//
// Memory is a row of vectors, each the real parts of 2^lane_qubits amplitudes followed by their imaginary parts.
// A tile is gathered into a buffer that fits L2. A stage then works through it in pieces that fit L1, running all of
// its instructions on one piece before the next. No instruction targets a lane: its qubit is swapped out first.
#pragma once

#include "backends/cpu/aligned_vector.hpp"
#include "backends/pass.hpp"

namespace kronket::backends::cpu {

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
    /// A rotate_two takes in the next instruction, a rotation that is then marked as done.
    enum class Kind : std::uint8_t {
        phase,
        parity,
        rotate,
        rotate_two,
        done,
        flip,
        matrix1,
        matrix2,
        dense,
        diagonal,
        swap_lane,
        expectation,
        expectations, ///< Several with the same flips, from one reading of the piece.
        addition
    };

    Kind kind = Kind::phase;
    std::uint8_t lane = 0;         ///< For swap_lane.
    bool uses_lanes = false;       ///< Whether a flip or dense has a control on a lane, and so a mask as its constant.
    bool imaginary = false;        ///< Which part an expectation sums.
    std::uint8_t unit_factors = 0; ///< Bit i: factor i is 1 unless a term changes it.
    std::uint32_t free = 0;        ///< The piece bits to loop over.
    std::uint32_t selector = 0;    ///< The piece bits that pick a factor or a row, or whose parity counts.
    std::uint32_t base = 0;        ///< The offset at which the controls in the piece hold.
    std::array<std::uint32_t, 2> strides{};
    std::uint32_t constants = 0;
    std::uint32_t table = 0; ///< Where it starts in the program's `matrices` or `picks`.
    std::uint32_t first_term = 0;
    std::uint32_t term_count = 0;
    std::uint32_t flips = 0; ///< The piece bits in which the pairs of a rotation or an expectation differ.
    std::uint32_t sum = 0;   ///< Which of the program's sums it adds to.
    Condition outer;         ///< On the qubits that are constant over a piece.
    Mask inputs = 0;         ///< Those of such qubits that pick a part of a diagonal's table.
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
    std::vector<Real> matrices;         ///< gauss_factors() by block of rows, then column, then factor, then row.
    std::vector<std::uint8_t> picks;    ///< For rotations that go two at a time: the factor of each vector of a piece.
};

/// Overwrites `program`, keeping its allocations.
template <typename Real>
void encode(const Pass& pass, int lane_qubits, int piece_qubits, Program<Real>& program);

} // namespace kronket::backends::cpu
