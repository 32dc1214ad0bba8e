// Matrices that only move amplitudes and change their phases, as those of arithmetic and oracles do.
#pragma once

#include "backends/support/bits.hpp"

#include <kronket/backend.hpp>

#include <optional>
#include <span>
#include <vector>

namespace kronket::sim {

/// A matrix that multiplies amplitude j by `factors[j]`, and moves it to the index `images[j]`.
struct Permutation {
    std::vector<Mask> images;
    std::vector<Complex> factors;
};

/// X on one bit of an index, where the bits under `controls` are 1.
struct Flip {
    int target = 0;
    Mask controls = 0;
};

/// Nothing unless the row-major matrix has exactly one entry that is not zero in each row and each column.
[[nodiscard]] std::optional<Permutation> as_permutation(std::span<const Complex> entries, int num_qubits);

/// Flips that take each index to its image, the first to act first. Nothing if it would take more than `most`.
[[nodiscard]] std::optional<std::vector<Flip>> flips_for(std::vector<Mask> images, std::size_t most);

} // namespace kronket::sim
