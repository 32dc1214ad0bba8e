// From a gate's form and numbers to its Action.
#include "gates/form.hpp"

#include "backends/support/text.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <utility>

namespace kronket::gates {

Form Form::of(const Entry& entry) {
    return {.name = std::string(entry.name),
            .entry = &entry,
            .own_qubits = entry.num_qubits(),
            .own_parameters = entry.num_parameters()};
}

bool Form::is_own_inverse() const {
    if (entry == nullptr && (custom == nullptr || own_parameters > 0)) {
        return false;
    }
    Action action = custom == nullptr ? Action() : *custom;
    if (entry != nullptr) {
        std::vector<int> qubits(own_qubits);
        std::iota(qubits.begin(), qubits.end(), 0);
        std::vector<double> values(own_parameters);
        std::iota(values.begin(), values.end(), 0.7); // What holds for such angles holds for all.
        of(*entry).make_action(values, qubits, action);
    }
    Action inverse = action;
    invert(inverse);
    return std::ranges::equal(action.entries, inverse.entries,
                              [](Complex a, Complex b) { return std::abs(a - b) < 1e-15; });
}

bool Form::operator==(const Form& other) const {
    return name == other.name && entry == other.entry && own_qubits == other.own_qubits &&
           own_parameters == other.own_parameters && controls == other.controls && num_powers == other.num_powers &&
           (custom == other.custom || (custom != nullptr && other.custom != nullptr && *custom == *other.custom));
}

void Form::make_action(std::span<const double> values, std::span<const int> qubits, Action& action) const {
    const auto own = qubits.subspan(controls.size());
    if (entry != nullptr) {
        action.paulis.clear();
        action.angle = 0;
        entry->shape->fill(values, action);
        action.controls.clear();
        for (const int qubit : own.first(entry->num_controls)) {
            action.controls.push_back({.qubit = qubit});
        }
        action.targets.assign(own.begin() + entry->num_controls, own.end());
    } else {
        action = *custom;
        for (int& target : action.targets) {
            target = own[target];
        }
        if (action.kind == Action::Kind::pauli_rotation) {
            action.angle = values[0];
        }
        if (action.kind == Action::Kind::pauli_rotation && action.targets.empty()) {
            action = {Action::Kind::diagonal, {}, {}, {unit(-values[0] / 2)}, {}, 0};
        }
    }
    modify(values, qubits, action);
}

void Form::modify(std::span<const double> values, std::span<const int> qubits, Action& action) const {
    for (std::size_t j = 0; j < controls.size(); ++j) {
        action.controls.push_back({.qubit = qubits[j], .value = controls[j]});
    }
    // Whole powers are merged, so that one does not magnify the rounding of another.
    double pending = 1;
    for (const double exponent : values.subspan(own_parameters)) {
        if (exponent == std::round(exponent) && pending == std::round(pending) &&
            std::abs(pending * exponent) < 0x1p53) {
            pending *= exponent;
        } else {
            raise(action, std::exchange(pending, exponent));
        }
    }
    raise(action, pending);
}

void Form::require_parameters(std::size_t count) const {
    if (count != static_cast<std::size_t>(own_parameters)) {
        const std::string names = entry != nullptr && own_parameters > 0 ? fmt::format(" ({})", entry->parameters) : "";
        throw InputError(fmt::format("gate {} takes {}{}, but has {}", text::quote(name),
                                     text::count(own_parameters, "parameter"), names, count));
    }
}

void Form::require_qubits(std::size_t count) const {
    if (count != static_cast<std::size_t>(num_qubits())) {
        const std::string with = controls.empty() ? "" : " with " + text::count(controls.size(), "control");
        throw InputError(fmt::format("gate {}{} acts on {}, but has {}", text::quote(name), with,
                                     text::count(num_qubits(), "qubit"), count));
    }
}

void require_finite(double value, std::string_view gate) {
    if (!std::isfinite(value)) {
        throw InputError(fmt::format("a parameter of gate {} is {}", text::quote(gate),
                                     std::isnan(value) ? "not a number (NaN)" : "infinite"));
    }
}

} // namespace kronket::gates
