// How passes are sized for a GPU.
#include "backends/gpu/driver.hpp"

#include <algorithm>

namespace kronket::backends::gpu {

Shape shape_for(Precision precision, int width, int register_qubits, int thread_qubits, std::uint64_t shared_bytes,
                const DeviceOptions& options) {
    constexpr std::uint64_t run_bytes = 64;
    // A state of a few tiles would leave most of the GPU idle, so it is cut finer, down to two warps a tile.
    constexpr int spread_qubits = 7;
    constexpr int two_warps = 6;
    const int fitting = static_cast<int>(std::bit_width(shared_bytes / amplitude_bytes(precision))) - 1;
    const int largest = std::min(register_qubits + thread_qubits, fitting);
    const int tile = width <= largest ? largest : std::max(width - spread_qubits, register_qubits + two_warps);
    return with_overrides({.tile_qubits = tile,
                           .stage_qubits = register_qubits,
                           .streaming_qubits = lowest_bit(run_bytes / amplitude_bytes(precision)),
                           .min_width = register_qubits,
                           .spare_qubits = 2,
                           .dense_qubits = 7, // A wider one could keep a launch running for too long.
                           .lead_qubits = 4,
                           .pair_ops = true},
                          options, largest);
}

BatchShape batch_shape_for(Shape shape) {
    shape.lead_qubits = -4; // Many rows repay a longer search.
    shape.pair_ops = false;
    // With several streams, one piece's table and results travel while another runs.
    return {.shape = shape, .widest = widest_batch, .piece_bytes = bit(27), .streams = 4};
}

} // namespace kronket::backends::gpu
