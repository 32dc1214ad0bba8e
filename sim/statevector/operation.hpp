// The few kinds of operation that gates are lowered to. They act on slots: the qubits that the state vector holds.
#pragma once

#include "backends/pass.hpp"
#include "sim/statevector/givens.hpp"

#include <kronket/operator.hpp>

#include <algorithm>
#include <optional>

namespace kronket::sim {

using backends::Condition;

/// Slots are bits of a Mask, and an index into 2^slots amplitudes must fit one too.
inline constexpr int max_slots = 63;

/// In multiply-adds per amplitude, of a matrix without structure on this many slots.
[[nodiscard]] constexpr int dense_cost(int slots) {
    return 1 + (3 << slots);
}

/// Likewise, of the two kinds of matrix on a pair that have an op of their own, outside batches and gradients.
inline constexpr int givens_cost = 11;
inline constexpr int hop_cost = 4;

/// A step on slots, which the planner puts into a pass.
struct Operation {
    enum class Kind {
        removed,
        phase,       ///< `factor` where `control` holds.
        parity,      ///< `factor` where the bits under `control.mask` have odd parity.
        flip,        ///< X on the target where `control` holds.
        matrix1,     ///< `matrix` on the target where `control` holds.
        dense,       ///< `matrix` on two or more targets where `control` holds.
        diagonal,    ///< The entry of `table` that the bits of `inputs` pick, where `control` holds.
        expectation, ///< Changes nothing: `factor` times the sum that flips the targets, signed by `control.mask`.
        addition,    ///< As the op of that name, with `factor`.
        row_matrix,  ///< In a batch: as the op of that name, with each row's matrix number `result`.
        row_parity,  ///< Likewise.
        join         ///< Nothing, but its targets must be in memory afterwards.
    };

    Kind kind = Kind::removed;
    Mask targets = 0; ///< As with `inputs`, the lowest slot is the low bit of an index.
    Mask inputs = 0;
    Condition control = {};
    Complex factor = 1;
    std::optional<Operator> matrix = {};
    std::vector<Complex> table = {};
    std::size_t result = 0; ///< Where an expectation's value goes.

    /// The slots that it looks at, and those together with its targets.
    [[nodiscard]] Mask reads() const { return inputs | control.mask; }
    [[nodiscard]] Mask support() const { return targets | reads(); }

    [[nodiscard]] bool is_plain_dense() const { return kind == Kind::dense && control.mask == 0; }

    /// Whether it is a matrix on two slots that keeps their number of ones, and so mixes only 01 with 10.
    [[nodiscard]] bool is_hop() const {
        if (!is_plain_dense() || count_bits(targets) != 2) {
            return false;
        }
        const auto entries = matrix->entries();
        return std::ranges::all_of(std::array{1, 2, 3, 4, 7, 8, 11, 12, 13, 14},
                                   [&](int at) { return entries[at] == 0.0; }) &&
               std::abs(std::norm(entries[0]) - 1) < 1e-9;
    }

    /// Roughly, in multiply-adds per amplitude.
    [[nodiscard]] int cost() const {
        switch (kind) {
        case Kind::flip:
        case Kind::expectation:
        case Kind::addition:
            return 2;
        case Kind::matrix1:
        case Kind::row_matrix:
            return 4;
        case Kind::dense:
            if (is_plain_dense() && count_bits(targets) == 2 && suits_givens(matrix->entries())) {
                return givens_cost;
            }
            return is_hop() ? hop_cost : dense_cost(count_bits(targets));
        case Kind::removed:
        case Kind::phase:
        case Kind::parity:
        case Kind::diagonal:
        case Kind::row_parity:
        case Kind::join:
            break;
        }
        return 1;
    }
};

} // namespace kronket::sim
