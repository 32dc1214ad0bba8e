// A gate with parameters as a product of Pauli rotations, a form that is the same at every value of them.
#pragma once

#include "gates/form.hpp"

#include <optional>

namespace kronket::gates {

/// exp(-i angle P / 2) under some controls. Without targets, P is the identity.
struct Rotation {
    Action axis; ///< Of the kind `pauli_rotation`. Its own angle is not used.
    Angle angle;
};

/// The rotations, the first to act first, whose product is exactly the gate, global phase included.
/// Nothing for a power that is not a small whole number, and for a gate that has no parameters of its own.
[[nodiscard]] std::optional<std::vector<Rotation>> rotations_of(const Form& form, std::span<const Angle> values,
                                                                std::span<const int> qubits);

void invert(std::vector<Rotation>& rotations);

} // namespace kronket::gates
