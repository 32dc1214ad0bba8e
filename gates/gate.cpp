// Making gates, and checking what they are made from.
#include <kronket/gate.hpp>

#include "backends/pass.hpp"
#include "backends/support/text.hpp"
#include "gates/form.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>

namespace kronket {
namespace {

using gates::Description;

constexpr int max_custom_qubits = backends::WideGate::max_targets;
constexpr int max_controls = 1'000'000;
constexpr double unitary_tolerance = 1e-10;

std::vector<int> first_qubits(int count) {
    std::vector<int> qubits(count);
    std::iota(qubits.begin(), qubits.end(), 0);
    return qubits;
}

void require_finite(const Angle& angle, std::string_view gate) {
    if (!angle.is_symbolic()) {
        gates::require_finite(angle.value(), gate);
    }
}

Description describe(std::string_view name, std::vector<Angle> parameters) {
    const gates::Entry* entry = gates::find_entry(name);
    if (entry == nullptr) {
        std::vector<std::string_view> names;
        for (const gates::Entry& known : gates::table()) {
            names.push_back(known.name);
        }
        throw InputError(fmt::format("there is no gate {}{}", text::quote(name), text::suggestion(name, names)));
    }
    Description description{gates::Form::of(*entry), std::move(parameters)};
    description.form.require_parameters(description.values.size());
    for (const Angle& value : description.values) {
        require_finite(value, name);
    }
    return description;
}

Gate with_controls(Description description, int count, bool value) {
    if (count < 0 || count > max_controls) {
        throw InputError(fmt::format("a gate cannot have {} controls", count));
    }
    description.form.controls.insert(description.form.controls.begin(), count, value);
    return std::move(description).to_gate();
}

Gate from_entries(std::string name, Action::Kind kind, int num_qubits, std::vector<Complex> entries) {
    Action action{kind, first_qubits(num_qubits), {}, std::move(entries), {}, 0};
    if (num_qubits == 0) {
        action.kind = Action::Kind::diagonal;
    }
    auto custom = std::make_shared<const Action>(std::move(action));
    return Description{{.name = std::move(name), .custom = std::move(custom), .own_qubits = num_qubits}}.to_gate();
}

void require_narrow(int num_qubits, std::string_view what) {
    if (num_qubits > max_custom_qubits) {
        throw InputError(fmt::format("a {} gate may act on at most {} qubits, but this one acts on {}", what,
                                     max_custom_qubits, num_qubits));
    }
}

} // namespace

Gate::Gate(std::string_view name, std::vector<Angle> parameters) : Gate(describe(name, std::move(parameters))) {}

Gate::Gate(Description description) : description_(std::make_shared<const Description>(std::move(description))) {}

std::string_view Gate::name() const {
    return description_->form.name;
}

int Gate::num_qubits() const {
    return description_->form.num_qubits();
}

std::vector<Angle> Gate::parameters() const {
    const std::vector<Angle>& values = description_->values;
    return {values.begin(), values.begin() + description_->form.own_parameters};
}

const std::vector<bool>& Gate::controls() const {
    return description_->form.controls;
}

std::vector<Angle> Gate::exponents() const {
    const std::vector<Angle>& values = description_->values;
    return {values.begin() + description_->form.own_parameters, values.end()};
}

Gate Gate::controlled(int count) const {
    return with_controls(*description_, count, true);
}

Gate Gate::negatively_controlled(int count) const {
    return with_controls(*description_, count, false);
}

Gate Gate::inverse() const {
    return power(-1);
}

Gate Gate::power(const Angle& exponent) const {
    require_finite(exponent, name());
    Description description = *description_;
    description.values.push_back(exponent);
    ++description.form.num_powers;
    return std::move(description).to_gate();
}

Operator Gate::matrix(const Bindings& bindings) const {
    std::vector<double> values;
    for (const Angle& angle : description_->values) {
        values.push_back(angle.value(bindings));
        gates::require_finite(values.back(), name());
    }
    if (const auto& composite = description_->composite) {
        return composite->matrix(Description{description_->form, {values.begin(), values.end()}, composite}.to_gate());
    }
    Action action;
    description_->form.make_action(values, first_qubits(num_qubits()), action);
    return gates::to_operator(action, num_qubits());
}

bool Gate::operator==(const Gate& other) const {
    const Description& a = *description_;
    const Description& b = *other.description_;
    return a.form == b.form && a.values == b.values &&
           (a.composite == b.composite || a.composite->equals(*b.composite));
}

namespace gates {

Gate unitary(const Operator& matrix) {
    require_narrow(matrix.num_qubits(), "unitary");
    if (!matrix.is_unitary(unitary_tolerance)) {
        throw InputError(fmt::format("the matrix is not unitary: its product with its adjoint is {:.3g} from the "
                                     "identity, and no entry may be off by more than {}",
                                     distance(dot(matrix, matrix.adjoint()), Operator::identity(matrix.num_qubits())),
                                     unitary_tolerance));
    }
    return from_entries("unitary", Action::Kind::matrix, matrix.num_qubits(),
                        {matrix.entries().begin(), matrix.entries().end()});
}

Gate diagonal(std::vector<Complex> entries) {
    if (!std::has_single_bit(entries.size())) {
        throw InputError(fmt::format("a diagonal gate needs 2^n entries, but has {}", entries.size()));
    }
    const int num_qubits = std::countr_zero(entries.size());
    require_narrow(num_qubits, "diagonal");
    for (std::size_t j = 0; j < entries.size(); ++j) {
        if (!(std::abs(std::norm(entries[j]) - 1) <= unitary_tolerance)) {
            throw InputError(
                fmt::format("the diagonal is not unitary: entry {} has modulus {}", j, std::abs(entries[j])));
        }
    }
    return from_entries("diagonal", Action::Kind::diagonal, num_qubits, std::move(entries));
}

Gate pauli_rotation(std::string_view paulis, const Angle& theta) {
    if (paulis.empty() || paulis.find_first_not_of("IXYZ") != std::string_view::npos) {
        throw InputError(fmt::format("{} is not a string of the letters I, X, Y and Z", text::quote(paulis)));
    }
    kronket::require_finite(theta, "pauli_rotation");
    Action action;
    action.kind = Action::Kind::pauli_rotation;
    const int num_qubits = static_cast<int>(paulis.size());
    for (int operand = 0; operand < num_qubits; ++operand) {
        if (const char letter = paulis[num_qubits - 1 - operand]; letter != 'I') {
            action.targets.push_back(operand);
            action.paulis += letter;
        }
    }
    Form form{.name = "pauli_rotation",
              .custom = std::make_shared<const Action>(std::move(action)),
              .own_qubits = num_qubits,
              .own_parameters = 1};
    return Description{std::move(form), {theta}}.to_gate();
}

} // namespace gates
} // namespace kronket
