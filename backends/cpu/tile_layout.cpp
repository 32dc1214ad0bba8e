#include "backends/cpu/tile_layout.hpp"

#include "backends/support/doubling.hpp"

#include <utility>

namespace kronket::backends::cpu {
namespace {

/// In vectors. With powers of two, most pieces would crowd into a few sets of L1. These come from a search for
/// strides of which any 7 or 8 spread evenly over 32 or 64 sets.
constexpr std::array<std::uint32_t, 16> padded_strides = {1,   2,   4,    8,    16,   32,   69,    141,
                                                          295, 598, 1204, 2438, 4887, 9781, 19579, 39181};

} // namespace

TileLayout::TileLayout(Mask tile, int lane_qubits) : lane_qubits_(lane_qubits) {
    for (const int qubit : Bits(tile)) {
        place_of_[qubit] = size_;
        qubit_at_[size_++] = qubit;
    }
}

std::uint32_t TileLayout::stride(int place) const {
    return padded_strides.at(place - lane_qubits_) << (lane_qubits_ + 1);
}

std::size_t TileLayout::buffer_size() const {
    return 2 * std::size_t{stride(size_ - 1)};
}

void TileLayout::swap(int first_place, int second_place) {
    std::swap(place_of_[qubit_at_[first_place]], place_of_[qubit_at_[second_place]]);
    std::swap(qubit_at_[first_place], qubit_at_[second_place]);
}

void TileLayout::divide(Mask places, ProgramStage& stage) const {
    stage.offsets.assign(1, 0);
    stage.pieces.assign(1, {});
    for (const int place : Bits(vector_places())) {
        const std::uint32_t step = stride(place);
        if (has_bit(places, place)) {
            double_table(stage.offsets, [&](std::uint32_t offset) { return offset + step; });
        } else {
            double_table(stage.pieces,
                         [&](Piece piece) { return Piece{piece.offset + step, piece.index | bit(qubit_at_[place])}; });
        }
    }
}

void TileLayout::plan_copy(const std::array<int, 64>& positions, int run_qubits, CopyPlan& plan) const {
    std::array<std::uint32_t, 64> stride_at{};
    Mask used = 0;
    for (const int place : Bits(vector_places())) {
        stride_at[positions[qubit_at_[place]]] = stride(place);
        used |= bit(positions[qubit_at_[place]]);
    }
    plan.offsets.assign(1, 0);
    plan.runs.assign(1, {});
    for (const int position : Bits(used)) {
        const std::uint32_t step = stride_at[position];
        if (position < run_qubits && bit(position - lane_qubits_) == plan.offsets.size()) {
            double_table(plan.offsets, [&](std::uint32_t offset) { return offset + step; });
        } else {
            double_table(plan.runs, [&](CopyPlan::Run run) {
                return CopyPlan::Run{run.memory + 2 * bit(position), run.buffer + step};
            });
        }
    }
}

} // namespace kronket::backends::cpu
