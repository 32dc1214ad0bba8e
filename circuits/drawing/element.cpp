// The label and the symbols of a gate.
#include "circuits/drawing/element.hpp"

#include "circuits/drawing/labels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kronket::drawing {
namespace {

using gates::Entry;
using gates::Form;
using Symbol = Mark::Symbol;

/// The gate that `entry` is a controlled form of, if the table has it; else `entry` itself.
const Entry& without_controls(const Entry& entry) {
    const auto table = gates::table();
    const auto bare = std::ranges::find_if(
        table, [&](const Entry& other) { return other.num_controls == 0 && other.shape == entry.shape; });
    return entry.num_controls == 0 || bare == table.end() ? entry : *bare;
}

/// With a capital, as is the custom, unless that names another gate.
std::string customary_name(const Entry& entry) {
    std::string name(entry.name);
    if (entry.num_qubits() > 0 && name[0] >= 'a' && name[0] <= 'z') {
        name[0] = static_cast<char>(name[0] - 'a' + 'A');
    }
    const Entry* namesake = gates::find_entry(name, true);
    return namesake == nullptr || namesake->shape == entry.shape ? name : std::string(entry.name);
}

/// Without the inverses that change nothing, as that of h does.
std::span<const std::string> shown_exponents(const Form& form, std::span<const std::string> values) {
    auto exponents = values.subspan(form.own_parameters);
    while (!exponents.empty() && abbreviate(exponents.front()) == "-1" && form.is_own_inverse()) {
        exponents = exponents.subspan(1);
    }
    return exponents;
}

std::string with_values(std::string name, const Form& form, std::span<const std::string> values) {
    if (form.own_parameters > 0) {
        name += abbreviate(fmt::format("({})", fmt::join(values.first(form.own_parameters), ", ")));
    }
    constexpr std::string_view dagger = "†";
    bool is_raised = false;
    for (const std::string& value : shown_exponents(form, values)) {
        const std::string exponent = abbreviate(value);
        if (exponent == "-1") {
            name = name.ends_with(dagger) ? name.substr(0, name.size() - dagger.size()) : name.append(dagger);
            continue;
        }
        if (is_raised) { // X^2^3 would read as X^8.
            name = fmt::format("({})", name);
        }
        const bool is_compound = value.find_first_of(" */") != std::string::npos;
        name += is_compound ? fmt::format("^({})", exponent) : "^" + exponent;
        is_raised = true;
    }
    return name;
}

std::string_view modifier_for(bool control) {
    return control ? "ctrl @ " : "negctrl @ ";
}

/// The usual sign for the target, or a port where there is none.
Symbol symbol_for(const Entry& bare, bool is_controlled) {
    if (bare.shape == &gates::shapes::swap) {
        return Symbol::cross;
    }
    if (is_controlled && bare.shape == &gates::shapes::x) {
        return Symbol::plus;
    }
    return is_controlled && bare.shape == &gates::shapes::z ? Symbol::control : Symbol::port;
}

std::string port_name(const Form& form, int operand, int num_operands) {
    if (form.custom != nullptr && form.custom->kind == Action::Kind::pauli_rotation) {
        const auto& targets = form.custom->targets;
        const auto found = std::ranges::find(targets, operand);
        return found == targets.end() ? "I" : form.custom->paulis.substr(found - targets.begin(), 1);
    }
    return num_operands > 1 ? std::to_string(operand) : "";
}

} // namespace

Element gate_element(const Form& form, std::span<const std::string> values, std::span<const int> qubits,
                     std::string_view condition) {
    const Entry* bare = form.entry == nullptr ? nullptr : &without_controls(*form.entry);
    std::vector<bool> controls = form.controls;
    controls.insert(controls.end(), bare == form.entry ? 0 : form.entry->num_controls, true);

    Element element{.label = with_values(bare == nullptr ? form.name : customary_name(*bare), form, values)};
    if (form.own_qubits == 0 && !controls.empty()) { // A phase has no target, so its last control holds the label.
        element.label.insert(0, modifier_for(controls.back()));
        controls.pop_back();
    }
    if (!condition.empty()) {
        element.label += fmt::format(" if {}", condition);
    }
    const bool is_plain = bare != nullptr && shown_exponents(form, values).empty() && condition.empty();
    const Symbol target = is_plain ? symbol_for(*bare, !controls.empty()) : Symbol::port;
    const int num_controls = static_cast<int>(controls.size());
    const int num_targets = static_cast<int>(qubits.size()) - num_controls;
    for (int j = 0; j < num_controls; ++j) {
        element.marks.push_back({qubits[j], controls[j] ? Symbol::control : Symbol::open_control});
    }
    for (int j = 0; j < num_targets; ++j) {
        element.marks.push_back(
            {qubits[num_controls + j], target, target == Symbol::port ? port_name(form, j, num_targets) : ""});
    }
    return element;
}

std::string gate_text(const Form& form, std::span<const std::string> values) {
    std::string text;
    for (const bool control : form.controls) {
        text += modifier_for(control);
    }
    return text + with_values(form.name, form, values);
}

} // namespace kronket::drawing
