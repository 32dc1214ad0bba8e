// What the tests of the simulator share.
#pragma once

#include "tests/support/targets.hpp"

#include <kronket/kronket.hpp>

#include <doctest/doctest.h>
#include <limits>

/// The message of the `Type` that the expression throws must contain `words`.
#define CHECK_REFUSED(expression, Type, words) CHECK_THROWS_WITH_AS((void)(expression), doctest::Contains(words), Type)

namespace kronket::test {

/// With at most `max_copies` of the state while branching.
[[nodiscard]] Simulator simulator(const Target& target,
                                  std::size_t max_copies = std::numeric_limits<std::size_t>::max());

/// Every kind of gate, with and without modifiers, on operands in any order.
[[nodiscard]] Circuit random_circuit(int qubits, int gates, std::uint64_t seed);

[[nodiscard]] std::vector<Complex> reference(const Circuit& circuit);
[[nodiscard]] double distance(const std::vector<Complex>& a, const std::vector<Complex>& b);

/// A sum of Paulis as a matrix, built from the gates' matrices.
[[nodiscard]] Operator matrix_of(const PauliSum& sum, int num_qubits);

using Expected = std::map<std::string, double>;

/// The same keys, and values within `tolerance`.
void check_probabilities(const Probabilities& actual, const Expected& expected, double tolerance = 1e-12);

/// No impossible outcome, and each count within five standard deviations.
void check_counts(const Counts& counts, const Expected& expected, std::int64_t shots);

} // namespace kronket::test
