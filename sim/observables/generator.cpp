// Differentiates a gate's own small matrix, so that every gate and modifier is covered by one rule.
#include "sim/observables/generator.hpp"

#include "backends/bits.hpp"
#include "gates/text.hpp"
#include "sim/observables/pauli_terms.hpp"

#include <kronket/error.hpp>

#include <cmath>
#include <fmt/format.h>
#include <optional>

namespace kronket::sim {
namespace {

/// The derivative of `at` at 0, by central differences of the fourth order. The step shrinks until two estimates
/// agree, which leaves an error near 1e-12. Nothing, if they never do.
template <typename Function>
std::optional<Operator> differentiate(Function at) {
    const auto slope = [&](double step) { return Complex(0.5 / step) * (at(step) - at(-step)); };
    double step = 0x1p-8;
    Operator coarse = slope(step);
    std::optional<Operator> previous;
    for (int halvings = 0; halvings < 20; ++halvings) {
        const Operator fine = slope(step /= 2);
        Operator estimate = Complex(4.0 / 3) * fine - Complex(1.0 / 3) * coarse;
        const double size = std::max(1.0, distance(estimate, Complex(0) * estimate));
        if (previous && distance(estimate, *previous) < 1e-9 * size) {
            return estimate;
        }
        previous = estimate;
        coarse = fine;
    }
    return std::nullopt;
}

/// Multiplies by the projector on each control's value, which is (I + Z) / 2 or (I - Z) / 2.
std::vector<PauliTerm> under_controls(std::vector<PauliTerm> terms, std::span<const Action::Control> controls) {
    constexpr std::size_t max_controls = 16;
    if (controls.size() > max_controls) {
        throw ResourceError(
            fmt::format("a gradient is limited to {} controls on a gate with a parameter, but one has {}", max_controls,
                        controls.size()));
    }
    for (const auto& control : controls) {
        for (std::size_t known = terms.size(), i = 0; i < known; ++i) {
            terms[i].coefficient /= 2;
            PauliTerm term = terms[i];
            term.coefficient *= control.value ? -1 : 1;
            term.paulis += 'Z';
            term.qubits.push_back(control.qubit);
            terms.push_back(std::move(term));
        }
    }
    return terms;
}

} // namespace

std::vector<PauliTerm> generator(const circuits::Execution& execution, std::vector<double> values, std::size_t index) {
    const Action& action = execution.action();
    const bool is_rotation = action.kind == Action::Kind::pauli_rotation;
    const double value = values[index];
    // A rotation may be too wide for a matrix, but it varies just as exp(-i angle / 2) does.
    const auto matrix_of = [&](const Action& gate) {
        return is_rotation ? Operator{{std::polar(1.0, -gate.angle / 2)}} : target_matrix(gate);
    };
    bool same_form = true;
    const auto derivative = differentiate([&](double step) {
        values[index] = value + step;
        const Action moved = execution.action_with(values);
        same_form = same_form && moved.targets == action.targets && (!is_rotation || moved.kind == action.kind);
        return matrix_of(same_form ? moved : action);
    });
    if (!derivative || !same_form) {
        throw InputError(fmt::format("the gate '{}' has no derivative where its parameter is {}: its power jumps there",
                                     text::printable(execution.call().name), value));
    }
    const Operator hermitian = Complex(0, 1) * dot(*derivative, matrix_of(action).adjoint());
    std::vector<PauliTerm> terms;
    if (is_rotation) {
        terms.push_back({hermitian(0, 0).real(), action.paulis, action.targets});
    } else {
        terms = to_terms(hermitian, action.targets);
    }
    // These are only the differences' rounding, and each control would double them.
    std::erase_if(terms, [](const PauliTerm& term) { return std::abs(term.coefficient) < 1e-12; });
    return under_controls(std::move(terms), action.controls);
}

Operator target_matrix(const Action& action) {
    const auto width = static_cast<int>(action.targets.size());
    if (action.kind == Action::Kind::pauli_rotation) {
        const std::array<PauliTerm, 1> product = {{{1, action.paulis, action.targets}}};
        return Complex(std::cos(action.angle / 2)) * Operator::identity(width) +
               Complex(0, -std::sin(action.angle / 2)) * to_matrix(product, action.targets);
    }
    if (action.kind == Action::Kind::matrix) {
        return Operator::from_entries(action.entries);
    }
    std::vector<Complex> entries(bit(2 * width));
    for (std::size_t i = 0; i < action.entries.size(); ++i) {
        entries[i * (bit(width) + 1)] = action.entries[i];
    }
    return Operator::from_entries(std::move(entries));
}

} // namespace kronket::sim
