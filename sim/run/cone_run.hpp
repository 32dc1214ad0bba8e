// Takes expectations, and the outcomes of a few qubits, from light cones, each simulated as a small circuit of its own.
#pragma once

#include "sim/choice/method_chooser.hpp"

#include <kronket/results.hpp>

namespace kronket::sim {

/// Whether a run asks for nothing but those after unitary gates, and leaves the method open.
[[nodiscard]] bool may_use_light_cones(const Workload& work, const RunOptions& options);

/// A way to fill in `result`, if cones would take less work than the whole state vector. Its method and device are
/// then those of the widest cone. The references must outlive the shortcut.
[[nodiscard]] std::optional<Shortcut> through_light_cones(DevicePool& pool, const Circuit& circuit,
                                                          const Workload& work, const RunOptions& options,
                                                          Result& result);

} // namespace kronket::sim
