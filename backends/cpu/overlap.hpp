// The overlap of two states in the host's memory, which may store their qubits in different orders.
#pragma once

#include "backends/cpu/kernels.hpp"
#include "backends/cpu/workers.hpp"

#include <optional>
#include <vector>

namespace kronket::backends::cpu {

/// The way to copy a block of one state so that it has the order of another.
struct Rearrangement {
    /// Bits of a lane's number. The jth lowest trades places with bit j of an index into `from` and `to`.
    Mask swapped_lanes = 0;
    std::vector<int> source_lanes;   ///< After that, where each lane takes its value from.
    std::vector<std::uint64_t> from; ///< Where each vector lies in the block, in reals.
    std::vector<std::uint64_t> to;   ///< And in the copy.
};

/// Stored amplitudes, whose qubit j is the bit `positions[j]` of an index.
template <typename Real>
struct OrderedState {
    const Real* amplitudes;
    std::span<const int> positions;
};

/// <bra|ket>, or nothing if either has an idle lane. Sums are in double and in a fixed order.
template <typename Real>
[[nodiscard]] std::optional<Complex> overlap(OrderedState<Real> bra, OrderedState<Real> ket,
                                             const Kernels<Real>& kernels, const Workers& workers);

} // namespace kronket::backends::cpu
