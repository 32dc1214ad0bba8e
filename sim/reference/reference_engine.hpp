// The slow engines that the fast ones are checked against.
#pragma once

#include "backends/eigen/state_vector.hpp"
#include "sim/engine/engine.hpp"

namespace kronket::sim {

/// Applies each gate at once, in double precision, to all 2^num_qubits amplitudes; each gate counts as a pass.
/// In single precision it rounds them after each gate.
/// @throws ResourceError before allocating, if the state does not fit.
[[nodiscard]] std::unique_ptr<Engine> make_reference_engine(int num_qubits, Precision precision = Precision::double_);

/// The same for a density matrix, in double precision. It shares no code with the density method.
[[nodiscard]] std::unique_ptr<Engine> make_reference_density(int num_qubits);

/// How both apply a gate.
void apply_plainly(const Action& action, backends::eigen::StateVector& state);

} // namespace kronket::sim
