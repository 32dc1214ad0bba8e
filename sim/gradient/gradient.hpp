// Gradients by the adjoint method.
#pragma once

#include "circuits/execution/execution.hpp"
#include "sim/gradient/backward_pass.hpp"

#include <kronket/circuit.hpp>
#include <kronket/pauli_sum.hpp>

namespace kronket::sim {

/// A way to go through a circuit's gates backwards, from which its gradient is taken. It keeps only a bookmark for each
/// stretch of a few thousand gates, and lists one stretch at a time.
/// The method needs the state psi and the vector H psi side by side. They are the two halves of one state, told
/// apart by one more qubit above the circuit's, so both run back through the gates in the same passes, and every
/// product between them is an expectation, read within those passes.
class GradientTape {
public:
    /// @throws InputError if the circuit measures midway or resets.
    GradientTape(const Circuit& circuit, const Bindings& parameters);

    /// Applies the circuit.
    void play(Engine& engine) const;

    /// The derivative of <psi|observable|psi> by every parameter. `engine` holds psi, which this uses up.
    /// @throws InputError if a derivative does not exist.
    [[nodiscard]] Bindings differentiate(Engine& engine, const PauliSum& observable) const;

private:
    /// The undoing of one stretch of the gates.
    struct Stretch {
        BackwardPass pass;
        std::vector<Bindings> slopes; ///< How the number of each of its generators depends on the parameters.
    };

    [[nodiscard]] Stretch list(std::size_t stretch) const;

    int selector_; ///< 0 picks psi, and 1 picks H psi.
    std::vector<std::string> parameters_;
    std::vector<circuits::Execution> stretches_; ///< The start of each.
    std::optional<std::size_t> first_varied_;    ///< The number of the first gate that depends on a parameter.
    Stretch last_;                               ///< Kept for all observables, since most circuits have no other.
};

/// The exponent of the largest of some numbers. H psi is kept divided by that power of two, within a float's range.
[[nodiscard]] int exponent_of(std::span<const double> numbers);

} // namespace kronket::sim
