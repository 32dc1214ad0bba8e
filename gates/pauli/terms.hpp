// Between small matrices and sums of Pauli products.
#pragma once

#include <kronket/operator.hpp>
#include <kronket/pauli_sum.hpp>

#include <span>
#include <tuple>

namespace kronket::gates {

/// All that a PauliSum holds.
struct PauliSumFields {
    static auto of(auto& sum) { return std::tie(sum.terms_, sum.highest_qubit_, sum.dense_width_); }
};

/// The Hermitian part of `matrix`, whose operands are `qubits`, without the terms that are zero.
[[nodiscard]] std::vector<PauliTerm> to_terms(const Operator& matrix, std::span<const int> qubits);

/// The sum of `terms` as a matrix on `qubits`, which include all of theirs.
[[nodiscard]] Operator to_matrix(std::span<const PauliTerm> terms, std::span<const int> qubits);

/// Every product of Paulis on `qubits`, with the coefficient 1.
[[nodiscard]] std::vector<PauliTerm> all_terms(std::span<const int> qubits);

/// Without the terms that are so much smaller than the largest that they can only be rounding.
[[nodiscard]] std::vector<PauliTerm> without_rounding(std::vector<PauliTerm> terms);

} // namespace kronket::gates
