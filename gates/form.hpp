// The inside of a Gate, and how numbers and qubits turn it into an Action.
#pragma once

#include "gates/action.hpp"
#include "gates/table.hpp"

#include <kronket/gate.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace kronket::gates {

/// A gate without its numbers and qubits: which one it is, and its modifiers.
/// Its operands are the controls of its modifiers, then the gate's own.
/// Its values are the gate's own parameters, then one exponent for each power, innermost first. An inverse is -1.
struct Form {
    std::string name = {};
    const Entry* entry = nullptr;              ///< For a named gate.
    std::shared_ptr<const Action> custom = {}; ///< For an arbitrary one; its targets count among the gate's operands.
    int own_qubits = 0;
    int own_parameters = 0;
    std::vector<bool> controls = {}; ///< The value that each control asks for.
    int num_powers = 0;

    [[nodiscard]] static Form of(const Entry& entry);

    [[nodiscard]] int num_qubits() const { return static_cast<int>(controls.size()) + own_qubits; }
    [[nodiscard]] int num_values() const { return own_parameters + num_powers; }
    [[nodiscard]] bool is_modified() const { return !controls.empty() || num_powers > 0; }

    /// Whether it only waits, as id and delay do.
    [[nodiscard]] bool is_identity() const { return entry != nullptr && entry->shape == &shapes::id; }

    /// Whether the gate without its modifiers is known to undo itself, as h and cx do.
    [[nodiscard]] bool is_own_inverse() const;

    bool operator==(const Form& other) const;

    /// Overwrites `action`, reusing its memory.
    void make_action(std::span<const double> values, std::span<const int> qubits, Action& action) const;

    /// Adds the modifiers to an action that holds the bare gate.
    void modify(std::span<const double> values, std::span<const int> qubits, Action& action) const;

    /// @throws InputError, in words that name the gate, if the count is not its own.
    void require_parameters(std::size_t count) const;
    void require_qubits(std::size_t count) const;
};

/// The inside of a gate that is made of other gates. The layer of circuits supplies it.
class Composite {
public:
    virtual ~Composite() = default;

    /// Of `gate`, which has this inside and no symbolic value.
    [[nodiscard]] virtual Operator matrix(const Gate& gate) const = 0;

    [[nodiscard]] virtual bool equals(const Composite& other) const = 0;
};

/// What a Gate holds: its form, and its values as angles.
struct Description {
    Form form;
    std::vector<Angle> values = {};
    std::shared_ptr<const Composite> composite = {}; ///< If the form has neither an entry nor a custom action.

    [[nodiscard]] static const Description& of(const Gate& gate) { return *gate.description_; }
    [[nodiscard]] Gate to_gate() && { return Gate(std::move(*this)); }
};

/// @throws InputError if `value` is infinite or not a number.
void require_finite(double value, std::string_view gate);

} // namespace kronket::gates
