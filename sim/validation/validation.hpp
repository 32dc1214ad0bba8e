// Holds a simulation against the Eigen reference.
#pragma once

#include "sim/choice/device_pool.hpp"

#include <kronket/circuit.hpp>
#include <kronket/results.hpp>

namespace kronket::sim {

/// What one side of a validation simulates.
struct Side {
    const Circuit& circuit;
    RunOptions options;
};

/// As Simulator::validate(), which gives both sides the same work. Tests give them different work, to plant a fault.
[[nodiscard]] Validation validate(DevicePool& pool, const Side& tested, const Side& reference,
                                  std::optional<std::int64_t> shots = {}, std::optional<double> tolerance = {});

} // namespace kronket::sim
