// Classical expressions, and expressions that name qubits, as immutable trees that programs share.
#pragma once

#include "circuits/program/arithmetic.hpp"
#include "circuits/program/sources.hpp"
#include "circuits/program/value.hpp"

#include <kronket/classical.hpp>

#include <memory>
#include <string>
#include <vector>

namespace kronket::circuits {

struct Node;
using Expression = std::shared_ptr<const Node>;

struct Node {
    enum class Form : std::uint8_t {
        constant,      ///< `value`.
        fixed,         ///< `value.selection`: qubits, bits of the circuit, or a whole array.
        variable,      ///< Variable `slot`, or what it is another name for.
        parameter,     ///< Parameter `slot` of the gate being defined.
        input,         ///< `value.formula`, in the circuit's parameters.
        cast,          ///< Its operand as a `type`.
        operation,     ///< `operation` on its operands.
        member,        ///< Whether the first operand equals one of the others.
        index,         ///< The first operand, subscripted by the others.
        range,         ///< Start, step and stop, each of which may be null.
        set,           ///< Its operands, between braces.
        concatenation, ///< Its operands, joined.
        size_of        ///< The extent of the first operand in the dimension that the second gives.
    };

    Form form = Form::constant;
    Operation operation = Operation::add;
    bool is_place = false; ///< Whether it names storage or qubits, so that it can be selected.
    bool is_writable = false;
    bool truncates_on_purpose = false; ///< For a division: a remainder that it drops may reach an angle.
    Type type = {};
    Location location = 0;
    int depth = 1;
    int slot = 0;
    int complement_width = 0; ///< For a bitwise operation on narrow `uint`s: their width before they were widened.
    Value value = {};
    std::vector<Expression> operands = {};
    std::string name = {}; ///< What messages call it.

    [[nodiscard]] static const Expression& of(const Classical& value) { return value.node_; }
    [[nodiscard]] static Classical to_classical(Expression expression) { return Classical(std::move(expression)); }

    /// Whether its value depends on a bit or a variable.
    [[nodiscard]] bool is_changeable() const {
        return form == Form::fixed || form == Form::variable ||
               std::ranges::any_of(operands, [](const Expression& part) { return part && part->is_changeable(); });
    }

    /// As a subscript, whether it picks one item and not a range or a set of them.
    [[nodiscard]] bool is_single() const { return form != Form::range && form != Form::set; }
};

/// Whether they compute alike, term by term. Either may be null.
[[nodiscard]] bool is_same(const Expression& a, const Expression& b);

/// Sets its depth.
[[nodiscard]] Expression make_node(Node node);

[[nodiscard]] Expression make_constant(Value value, Location location = 0);

/// Of qubits or bits of the circuit.
[[nodiscard]] Expression make_fixed(Selection selection, std::string name = {}, Location location = 0);

/// `angle` is symbolic.
[[nodiscard]] Expression make_input(const Angle& angle, const Type& type = {Kind::real}, Location location = 0);

/// @throws InputError if the operation does not apply to these types.
[[nodiscard]] Expression make_operation(Operation operation, Expression a, Expression b = {}, Location location = 0);

} // namespace kronket::circuits
