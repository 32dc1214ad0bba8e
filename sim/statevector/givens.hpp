// Factors a unitary on two qubits into the fast Givens rotations of backends::Op::Kind::givens.
#pragma once

#include "backends/pass.hpp"

#include <optional>

namespace kronket::sim {

/// A 4x4 matrix as `scale` times a phase on each qubit's 1, after the op with these coefficients.
struct GivensForm {
    std::array<Complex, backends::givens_coefficients> coefficients;
    Complex scale;
    std::array<Complex, 2> phases;
};

/// A quick test that rules out most matrices without such a form: those that shrink a state, and those with a tiny
/// entry or a zero, which rotations would give by cancellation, and so less exactly.
[[nodiscard]] bool suits_givens(std::span<const Complex> entries);

/// Nothing if the matrix does not suit, is not unitary to within rounding, or has a tangent that would make the
/// amplitudes grow too fast.
[[nodiscard]] std::optional<GivensForm> as_givens(std::span<const Complex> entries);

} // namespace kronket::sim
