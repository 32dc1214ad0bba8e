// A block has the lowest qubits of both states, so that both are read in long runs. The ket's block is first copied
// into the order of the bra's, and stays in the cache meanwhile.
#include "backends/cpu/overlap.hpp"

#include "backends/support/doubling.hpp"

#include <algorithm>
#include <numeric>

namespace kronket::backends::cpu {
namespace {

constexpr int overlap_block_bytes = 17; ///< As a power of two.

/// Where each value of `qubits` lies, in reals. None of them is a lane.
std::vector<std::uint64_t> offsets_of(std::span<const int> qubits, std::span<const int> positions) {
    std::vector<std::uint64_t> offsets = {0};
    for (const int qubit : qubits) {
        double_table(offsets, [step = 2 * bit(positions[qubit])](std::uint64_t offset) { return offset + step; });
    }
    return offsets;
}

std::vector<int> sorted_by(std::span<const int> qubits, std::span<const int> positions) {
    std::vector<int> sorted(qubits.begin(), qubits.end());
    std::ranges::sort(sorted, {}, [&](int qubit) { return positions[qubit]; });
    return sorted;
}

/// From a block that lies at `positions` to a copy in the order `wanted`.
Rearrangement plan_rearrangement(std::span<const int> wanted, std::span<const int> positions, int lane_qubits) {
    std::vector<int> places(positions.size());
    for (int place = 0; const int qubit : wanted) {
        places[qubit] = place++;
    }
    std::vector<int> before = sorted_by(wanted, positions);
    std::stable_partition(before.begin() + lane_qubits, before.end(),
                          [&](int qubit) { return places[qubit] < lane_qubits; });
    std::vector<int> after = before;
    std::vector<int> lane_of_place(lane_qubits);
    Rearrangement plan;
    for (int lane = 0; lane < lane_qubits; ++lane) {
        if (places[after[lane]] >= lane_qubits) {
            std::swap(after[lane], after[lane_qubits + count_bits(plan.swapped_lanes)]);
            plan.swapped_lanes |= bit(lane);
        }
        lane_of_place[places[after[lane]]] = lane;
    }
    for (Mask lane = 0; lane < bit(lane_qubits); ++lane) {
        plan.source_lanes.push_back(static_cast<int>(move_bits(lane, lane_of_place)));
    }
    plan.from = offsets_of(std::span(before).subspan(lane_qubits), positions);
    plan.to = offsets_of(std::span(after).subspan(lane_qubits), places);
    return plan;
}

} // namespace

template <typename Real>
std::optional<Complex> overlap(OrderedState<Real> bra, OrderedState<Real> ket, const Kernels<Real>& kernels,
                               const Workers& workers) {
    const auto width = static_cast<int>(bra.positions.size());
    const int lanes = kernels.lane_qubits;
    if ((low_bits(lanes) & ~(move_bits(low_bits(width), bra.positions) & move_bits(low_bits(width), ket.positions))) !=
        0) {
        return std::nullopt;
    }
    std::vector<int> qubits(width);
    std::iota(qubits.begin(), qubits.end(), 0);
    std::ranges::stable_sort(qubits, {},
                             [&](int qubit) { return std::min(bra.positions[qubit], ket.positions[qubit]); });
    const int block_qubits = std::min(width, overlap_block_bytes - lowest_bit(2 * sizeof(Real)));
    const auto inner = sorted_by(std::span(qubits).first(block_qubits), bra.positions);
    const auto outer = std::span(qubits).subspan(block_qubits);

    const bool agree =
        std::ranges::all_of(inner, [&](int qubit) { return bra.positions[qubit] == ket.positions[qubit]; });
    const Rearrangement plan = agree ? Rearrangement() : plan_rearrangement(inner, ket.positions, lanes);
    const auto bra_offsets = offsets_of(std::span(inner).subspan(lanes), bra.positions);
    std::vector<std::uint64_t> copy_offsets = plan.to;
    std::ranges::sort(copy_offsets);

    std::vector<Complex> sums(bit(width - block_qubits));
    workers.run(sums.size(), 8 * bit(block_qubits), [&](std::uint64_t block) {
        const Mask others = move_bits(block, outer);
        const Real* const bras = bra.amplitudes + 2 * move_bits(others, bra.positions);
        const Real* const kets = ket.amplitudes + 2 * move_bits(others, ket.positions);
        if (agree) {
            sums[block] = kernels.inner_product(bras, bra_offsets, kets, bra_offsets);
        } else {
            auto* const copy = static_cast<Real*>(Workers::scratch(bit(overlap_block_bytes)));
            kernels.rearrange(plan, kets, copy);
            sums[block] = kernels.inner_product(bras, bra_offsets, copy, copy_offsets);
        }
    });
    return std::accumulate(sums.begin(), sums.end(), Complex());
}

template std::optional<Complex> overlap(OrderedState<float>, OrderedState<float>, const Kernels<float>&,
                                        const Workers&);
template std::optional<Complex> overlap(OrderedState<double>, OrderedState<double>, const Kernels<double>&,
                                        const Workers&);

} // namespace kronket::backends::cpu
