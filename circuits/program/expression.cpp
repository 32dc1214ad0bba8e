// Making the nodes of expressions.
#include "circuits/program/expression.hpp"

#include <tuple>

namespace kronket::circuits {

bool is_same(const Expression& a, const Expression& b) {
    if (a == b || a == nullptr || b == nullptr) {
        return a == b;
    }
    const auto fields = [](const Node& node) {
        const Value& value = node.value;
        return std::tie(node.form, node.operation, node.type, node.slot, value.word, value.high, value.number,
                        value.formula);
    };
    const auto place = [](const Node& node) {
        const Selection& selection = *node.value.selection;
        return std::tie(selection.space, selection.variable, selection.items, selection.shape);
    };
    return fields(*a) == fields(*b) && (a->form != Node::Form::fixed || place(*a) == place(*b)) &&
           std::ranges::equal(a->operands, b->operands, is_same);
}

Expression make_node(Node node) {
    for (const Expression& operand : node.operands) {
        node.depth = std::max(node.depth, operand == nullptr ? 0 : operand->depth + 1);
    }
    return std::make_shared<const Node>(std::move(node));
}

Expression make_constant(Value value, Location location) {
    const Type type = value.type;
    return make_node({.type = type, .location = location, .value = std::move(value)});
}

Expression make_fixed(Selection selection, std::string name, Location location) {
    selection.find_run();
    const Type type = {selection.space == Selection::Space::qubits ? Kind::qubits : Kind::bits,
                       selection.shape.empty() ? 0 : selection.shape.front()};
    return make_node({.form = Node::Form::fixed,
                      .is_place = true,
                      .is_writable = true,
                      .type = type,
                      .location = location,
                      .value = {.selection = std::make_shared<const Selection>(std::move(selection))},
                      .name = std::move(name)});
}

Expression make_input(const Angle& angle, const Type& type, Location location) {
    return make_node({.form = Node::Form::input, .type = type, .location = location, .value = {.formula = angle}});
}

Expression make_operation(Operation operation, Expression a, Expression b, Location location) {
    Node node{.form = Node::Form::operation,
              .operation = operation,
              .type = result_type(operation, a->type, b == nullptr ? Type{} : b->type),
              .location = location};
    node.operands.reserve(2);
    node.operands.push_back(std::move(a));
    if (b != nullptr) {
        node.operands.push_back(std::move(b));
    }
    return make_node(std::move(node));
}

} // namespace kronket::circuits
