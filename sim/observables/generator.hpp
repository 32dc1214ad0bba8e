// How a gate changes with one of its numbers.
#pragma once

#include "circuits/execution.hpp"

#include <kronket/pauli_sum.hpp>

namespace kronket::sim {

/// The Hermitian H for which dU/dx = -i H U, where U is the execution's gate and x is `values[index]`, of the values
/// of its parameters().
/// @throws InputError where U jumps, as a fractional power does at its branch cut.
[[nodiscard]] std::vector<PauliTerm> generator(const circuits::Execution& execution, std::vector<double> values,
                                               std::size_t index);

/// The gate on its targets alone.
[[nodiscard]] Operator target_matrix(const Action& action);

} // namespace kronket::sim
