// The work that a device is given. A qubit here is a bit position of an amplitude's index.
#pragma once

#include "backends/support/bits.hpp"

#include <kronket/backend.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace kronket::backends {

/// The sizes that a device wants its passes planned with.
struct Shape {
    static constexpr int ample_width = 20; ///< From this width on, every device has its largest tile.

    int tile_qubits = 0;      ///< How many qubits a pass can target.
    int stage_qubits = 0;     ///< How many of those a stage can target; at least 2.
    int streaming_qubits = 0; ///< How many of the lowest positions every tile must hold for memory to stream.
    int lane_qubits = 0;      ///< How many qubits of its tile a stage must leave untargeted.
    int min_width = 0;        ///< Narrower states are padded with idle qubits. The same for every width.
    int spare_qubits = 0;     ///< How many qubits of its tile a dense op on three or more must leave untargeted.
    int dense_qubits = 10;    ///< How many a dense op may target in any case.
    int fused_qubits = 2;     ///< Up to this width, one dense op costs less than two that overlap.
    int lead_qubits = 0;      ///< A pass takes about as long as one of this many qubits fewer does on a CPU.
    bool adds = false;        ///< Whether it runs additions.
    bool pair_ops = false;    ///< Whether it runs the ops `hop` and `givens`, in passes that take no expectation.

    /// The most targets that a dense op may have, in the passes over a state that grows to `width`.
    [[nodiscard]] int widest_op(int width) const {
        return std::max(
            2, std::min({dense_qubits, tile_qubits - streaming_qubits, std::min(tile_qubits, width) - spare_qubits}));
    }

    bool operator==(const Shape&) const = default;
};

/// A test of an index: that its bits under `mask` equal `value`.
struct Condition {
    Mask mask = 0;
    Mask value = 0;

    [[nodiscard]] constexpr bool holds(Mask index) const { return (index & mask) == value; }
    [[nodiscard]] constexpr Condition within(Mask bits) const { return {mask & bits, value & bits}; }

    template <typename Places>
    [[nodiscard]] constexpr Condition moved(const Places& places) const {
        return {move_bits(mask, places), move_bits(value, places)};
    }

    bool operator==(const Condition&) const = default;
};

/// Both at once; their masks are disjoint.
[[nodiscard]] constexpr Condition operator&(Condition a, Condition b) {
    return {a.mask | b.mask, a.value | b.value};
}

/// A factor on the amplitudes that meet a condition.
struct Term {
    Condition where;
    Complex factor = 1;
};

/// A fast Givens rotation of two of the four amplitudes on a pair of qubits. It has two coefficients, `twist` and
/// p + iq. With w = twist * second, it makes (first + p w, w + q first). Unless it `scales`, twist has the real part 1.
struct GivensStep {
    std::size_t first;
    std::size_t second;
    bool scales;
};

/// With a last coefficient on amplitude 3, these make any unitary up to a phase on each qubit: in 11 multiply-adds for
/// each amplitude, in place, where its matrix takes 13.
inline constexpr std::array<GivensStep, 6> givens_steps = {
    {{0, 1, true}, {2, 3, false}, {1, 3, false}, {0, 2, true}, {1, 2, false}, {0, 1, false}}};
inline constexpr std::size_t givens_coefficients = 2 * givens_steps.size() + 1;

/// One arithmetic step of a pass. Its terms and coefficients lie in the pass.
struct Op {
    enum class Kind {
        phase,    ///< Applies the terms where `control` holds.
        parity,   ///< Multiplies by coefficient 0 where an odd number of the bits of `control` fail it.
        rotate,   ///< Applies the terms where the target is 1, then [[1, -t], [t, 1]]; t is coefficient 0. No control.
        flip,     ///< X on the target, where `control` holds.
        dense,    ///< A matrix on the targets, row-major, where `control` holds.
        hop,      ///< A 2x2 matrix on the amplitudes in which just one of two targets is 1. No control.
        givens,   ///< The givens_steps on two targets. No control.
        diagonal, ///< Multiplies by the coefficient that the bits of `inputs` pick, where `control` holds.
        expectation, ///< Only sums, as Storage::expectations does, flipping the targets; `control.mask` has the signs.

        /// Adds coefficient 0 times each amplitude in which the one target in `inputs` is 0, with the signs
        /// `control.mask`, to the amplitude that differs from it in all the targets.
        addition,

        // Only a Batch runs these. Both act where `control` holds, with each row's matrix number `first_coefficient`.
        row_matrix, ///< That matrix on the target.
        row_parity  ///< Multiplies by its first entry, or by its last where the bits of `inputs` have odd parity.
    };

    Kind kind = Kind::phase;
    Mask targets = 0; ///< As with `inputs`, the lowest is the low bit of an index into the coefficients.
    Mask inputs = 0;
    Condition control;
    std::uint32_t first_term = 0;
    std::uint32_t term_count = 0; ///< No term's mask holds a target or a control of its op.
    std::uint32_t first_coefficient = 0;
};

/// A run of ops whose targets all lie in `qubits`. Those are at most Shape::stage_qubits, or else the targets of one
/// dense op, beside which no op has any.
struct Stage {
    Mask qubits = 0;
    std::uint32_t first_op = 0;
    std::uint32_t op_count = 0;
};

/// One trip through memory. Controls, inputs and terms may name any qubit; all masks use the positions before the pass.
struct Pass {
    int width = 0;
    int filled_width = 0; ///< Amplitudes from 2^filled_width on count as 0 and are not read. The tile has those qubits.
    Mask tile = 0;        ///< min(width, Shape::tile_qubits) qubits, by the shape of any width.
    std::array<int, 64> destination{}; ///< Where the write-back puts each qubit of the tile, within the tile.
    std::vector<Stage> stages;         ///< At least one.
    std::vector<Op> ops;
    std::vector<Term> terms;
    std::vector<Complex> coefficients;

    [[nodiscard]] std::span<const Op> ops_of(const Stage& stage) const {
        return std::span(ops).subspan(stage.first_op, stage.op_count);
    }
    [[nodiscard]] std::span<const Term> terms_of(const Op& op) const {
        return std::span(terms).subspan(op.first_term, op.term_count);
    }

    /// Roughly, in multiply-adds per amplitude.
    [[nodiscard]] std::uint64_t cost() const {
        std::uint64_t sum = 0;
        for (const Op& op : ops) {
            const bool is_matrix = op.kind == Op::Kind::dense || op.kind == Op::Kind::givens;
            sum += is_matrix ? 4 * bit(count_bits(op.targets)) : 4;
        }
        return sum;
    }

    /// Whether memory need not be written back.
    [[nodiscard]] bool only_reads() const {
        for (const int qubit : Bits(tile)) {
            if (destination[qubit] != qubit) {
                return false;
            }
        }
        return filled_width == width &&
               std::ranges::all_of(ops, [](const Op& op) { return op.kind == Op::Kind::expectation; });
    }
};

/// How to reorder the coefficients on `qubits` when each qubit q moves to `places[q]`: the old index of each new one.
/// The old indices may be over `more` qubits too, which are then 0.
template <typename Places>
[[nodiscard]] std::vector<Mask> old_indices(Mask qubits, const Places& places, Mask more = 0) {
    std::array<Mask, 64> old_bit{};
    for (const int qubit : Bits(qubits)) {
        old_bit[places[qubit]] = bit(count_bits((qubits | more) & low_bits(qubit)));
    }
    std::vector<Mask> indices(bit(count_bits(qubits)));
    std::size_t filled = 1;
    for (const int place : Bits(move_bits(qubits, places))) {
        std::transform(indices.data(), &indices[filled], &indices[filled],
                       [&](Mask index) { return index | old_bit[place]; });
        filled *= 2;
    }
    return indices;
}

/// The three real factors with which a product by `entry` takes three multiplications, not four:
/// entry * (x + iy) = (f0 (x + y) + f1 y) + i (f0 (x + y) + f2 x).
[[nodiscard]] constexpr std::array<double, 3> gauss_factors(Complex entry) {
    return {entry.real(), -entry.real() - entry.imag(), entry.imag() - entry.real()};
}

/// Moves a number that a float cannot hold by up to half a float's step, so that for a `uniform` number in (0, 1) it
/// rounds to the right value on average. A gate that is repeated would otherwise repeat its rounding error.
[[nodiscard]] inline double dithered(double number, double uniform) {
    constexpr std::uint64_t exponent_bits = 0x7ffULL << 52;
    const double step = std::bit_cast<double>(std::bit_cast<std::uint64_t>(number) & exponent_bits) * 0x1p-23;
    const bool is_held = std::abs(number - static_cast<float>(number)) <= step * 0x1p-24;
    return is_held ? number : number + (uniform - 0.5) * step;
}

/// A matrix that is too wide for a pass, and takes a trip through memory of its own.
struct WideGate {
    static constexpr int max_targets = 10;

    std::vector<int> targets; ///< The first is the low bit of an index into `entries`.
    Condition control;
    std::span<const Complex> entries;
};

/// A shot that has been narrowed down to one block of amplitudes.
struct Draw {
    std::uint64_t block = 0;
    double weight = 0; ///< From the start of the block.
};

} // namespace kronket::backends
