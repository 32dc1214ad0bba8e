// Takes the shots of a noisy run as the rows of batches.
#pragma once

#include "sim/choice/choice.hpp"
#include "sim/run/collector.hpp"

namespace kronket::sim {

/// Gives `collector` all the shots, and sets the device and the passes of `result`. Returns false, having done nothing,
/// if the run needs a walk or would be quicker by one. `path` is at the circuit's start.
[[nodiscard]] bool run_in_batches(DevicePool& pool, const Choice& choice, Path path, const RunOptions& options,
                                  Collector& collector, Result& result);

} // namespace kronket::sim
