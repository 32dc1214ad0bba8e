// The form in which gates reach an engine, with its conversions to a matrix, an inverse and a power.
#pragma once

#include <kronket/operator.hpp>

#include <array>
#include <span>
#include <string>
#include <vector>

namespace kronket {

/// A gate reduced to numbers and qubits: all that an engine needs to know of it.
struct Action {
    enum class Kind {
        matrix,        ///< `entries` is 2^k by 2^k, row-major. It need not be unitary.
        diagonal,      ///< `entries` has 2^k values. With no targets it is a (controlled) global factor.
        pauli_rotation ///< exp(-i angle P / 2), where P has `paulis[j]` ('X', 'Y' or 'Z') on `targets[j]`.
    };

    struct Control {
        int qubit = 0;
        bool value = true;

        bool operator==(const Control&) const = default;
    };

    Kind kind = Kind::matrix;
    std::vector<int> targets; ///< The first is the least significant bit of an index into `entries`.
    std::vector<Control> controls;
    std::vector<Complex> entries;
    std::string paulis;
    double angle = 0;

    bool operator==(const Action&) const = default;
};

namespace gates {

using Matrix2 = std::array<Complex, 4>; ///< Row-major.

/// target_matrix() of an action with one target, without allocating.
[[nodiscard]] Matrix2 one_qubit_matrix(const Action& action);

/// The matrix of `action` on its targets alone, without its controls.
[[nodiscard]] Operator target_matrix(const Action& action);

/// The matrix of `action` on qubits 0 to `num_qubits` - 1.
[[nodiscard]] Operator to_operator(const Action& action, int num_qubits);

/// The matrix of `action` on `qubits`, which include all of its own. The first is the least significant.
[[nodiscard]] Operator to_operator(Action action, std::span<const int> qubits);

/// Replaces an action by its adjoint, which for a unitary is its inverse.
void invert(Action& action);

/// Replaces a unitary action by its principal power.
void raise(Action& action, double exponent);

/// The principal power of exp(i angle).
[[nodiscard]] Complex power_of_phase(double angle, double exponent);

/// A unitary as `vectors` diag(exp(i `angles`)) adjoint(`vectors`), with each angle in (-pi, pi].
struct Spectrum {
    Operator vectors;
    std::vector<double> angles;
};

/// @throws InputError if the eigenvalues cannot be found.
[[nodiscard]] Spectrum spectrum_of(const Operator& unitary);

} // namespace gates
} // namespace kronket
