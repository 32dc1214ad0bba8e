#include "backends/device.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace kronket::backends {

Shape with_overrides(Shape shape, const DeviceOptions& options, int largest_tile) {
    const auto pick = [](int forced, int own, int least, int most) {
        return std::clamp(forced > 0 ? forced : own, least, most);
    };
    // Beside the streaming qubits, a tile must have room for the two targets of one op.
    const int least_streaming = std::max(1, shape.lane_qubits);
    const int smallest_tile = std::max(shape.min_width, least_streaming + 2);
    shape.tile_qubits = pick(options.tile_qubits, shape.tile_qubits, smallest_tile, largest_tile);
    shape.stage_qubits = pick(options.stage_qubits, shape.stage_qubits, 2, shape.stage_qubits);
    shape.streaming_qubits =
        pick(options.streaming_qubits, shape.streaming_qubits, least_streaming, shape.tile_qubits - 2);
    return shape;
}

void require_device_index(Backend backend, int index, std::size_t count) {
    if (index < 0 || static_cast<std::size_t>(index) >= count) {
        throw ResourceError(
            fmt::format("there is no {0} device {1}: this machine has {2} (`kronket devices` lists them)",
                        to_string(backend), index, count));
    }
}

} // namespace kronket::backends
