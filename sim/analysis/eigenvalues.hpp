// The eigenvalues of a density matrix. Eigen's own reduction to a tridiagonal matrix has one thread and the oldest
// instruction set.
#pragma once

#include <kronket/operator.hpp>

#include <vector>

namespace kronket::sim {

/// In rising order, for a Hermitian matrix whose norm is about 1. They round alike on any number of threads.
[[nodiscard]] std::vector<double> eigenvalues_of(const Operator& matrix, int threads);

} // namespace kronket::sim
