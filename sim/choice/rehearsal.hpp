// Foresees that a method will fail late in a long circuit, by running only the circuit's end.
#pragma once

#include "sim/choice/workload.hpp"

namespace kronket::sim {

/// Runs ever longer endings of the circuit, each on a copy of `fresh`, which is in |0...0>, for a second or two.
/// Gates that pass a limit even from there are all but sure to pass it after the others.
/// @throws MethodLimit if some do, or if they promise more than their share of the work `foreseen`.
void rehearse_endings(const Workload& work, Engine& fresh, double foreseen = unlimited_work);

} // namespace kronket::sim
