// Classical expressions, made as the trees that programs hold.
#include <kronket/classical.hpp>

#include "backends/support/text.hpp"
#include "circuits/program/budget.hpp"
#include "circuits/program/program.hpp"
#include "circuits/qasm/writing/spelling.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <ostream>

namespace kronket {
namespace {

using namespace circuits;

Classical converted(const Expression& value, const Type& type) {
    require_castable(value->type, type);
    return Node::to_classical(
        value->type == type ? value : make_node({.form = Node::Form::cast, .type = type, .operands = {value}}));
}

void require_bit_numbers(const std::vector<int>& indices) {
    if (indices.empty() || std::ranges::min(indices) < 0) {
        throw InputError(
            fmt::format("a value needs one or more bits, counted from 0, not [{}]", fmt::join(indices, ", ")));
    }
    require_distinct_bits(indices);
}

/// Gives `program` a name for everything that `node` reads.
void name_places(const Node& node, Program& program) {
    const Selection* selection = node.form == Node::Form::fixed ? node.value.selection.get() : nullptr;
    const bool is_array = selection != nullptr && selection->space == Selection::Space::elements;
    if (node.form == Node::Form::variable || is_array) {
        const std::size_t slot = is_array ? selection->variable : node.slot;
        program.variables.resize(std::max(program.variables.size(), slot + 1));
        program.variables[slot].name = node.name;
    }
    for (const std::string_view name : gates::Formula::names(node.value.formula)) {
        program.add_input(name, node.type);
    }
    for (const Expression& operand : node.operands) {
        if (operand != nullptr) {
            name_places(*operand, program);
        }
    }
}

} // namespace

Classical::Classical(std::shared_ptr<const Node> node) : node_(std::move(node)) {
    // Expressions are evaluated and destroyed by recursion.
    Budget({.nesting = deepest_nesting}).require_nesting(node_->depth);
}

Classical Classical::constant(bool value) {
    return Classical(make_constant(Value::boolean(value)));
}

Classical Classical::constant(std::int64_t value) {
    return Classical(make_constant(Value::integer(value)));
}

Classical Classical::constant(std::uint64_t value) {
    return Classical(make_constant(Value::wrapped({Kind::unsigned_integer}, value)));
}

Classical Classical::constant(double value) {
    if (!std::isfinite(value)) {
        throw InputError(fmt::format("a classical value cannot be {}", value));
    }
    return Classical(make_constant(Value::real(value)));
}

Classical Classical::bit(int index) {
    require_bit_numbers({index});
    return Classical(make_fixed({.space = Selection::Space::bits, .items = {index}}));
}

Classical Classical::bits(const std::vector<int>& indices) {
    require_bit_numbers(indices);
    return Classical(
        make_fixed({.space = Selection::Space::bits, .items = indices, .shape = {static_cast<int>(indices.size())}}));
}

Classical Classical::from_digits(std::string_view digits) {
    if (digits.empty() || digits.find_first_not_of("01") != std::string_view::npos) {
        throw InputError(fmt::format("{} is not a string of binary digits", text::quote(digits)));
    }
    const Type type = {Kind::bits, static_cast<int>(digits.size())};
    const Value value = Value::from_bits(type, [&](int j) { return digits.rbegin()[j] == '1'; });
    return Classical(make_constant(value)).as_uint(type.width);
}

Classical Classical::as_bool() const {
    return converted(node_, {Kind::boolean});
}

Classical Classical::as_uint(int width) const {
    if (width < 1) {
        throw InputError(fmt::format("a number cannot have {} bits", width));
    }
    Budget({}).require_width(width, "bits in a number");
    return converted(node_, {Kind::unsigned_integer, width});
}

Classical Classical::as_real() const {
    return converted(node_, {Kind::real, 64});
}

Classical Classical::is_in(const std::vector<Classical>& choices) const {
    Node member{.form = Node::Form::member, .type = {Kind::boolean}, .operands = {node_}};
    for (const Classical& choice : choices) {
        static_cast<void>(result_type(Operation::equal, node_->type, choice.node_->type));
        member.operands.push_back(choice.node_);
    }
    return choices.empty() ? Classical(false) : Classical(make_node(std::move(member)));
}

Classical Classical::operator[](const Classical& index) const {
    if (!node_->type.has_bits() || !index.node_->type.is_integral()) {
        throw InputError(
            fmt::format("{} cannot be indexed by {}", to_string(node_->type), to_string(index.node_->type)));
    }
    return Classical(make_node({.form = Node::Form::index,
                                .is_place = node_->is_place,
                                .is_writable = node_->is_writable,
                                .type = {Kind::bits},
                                .operands = {node_, index.node_},
                                .name = node_->name}));
}

Classical Classical::operator~() const {
    return converted(combine("~", {*this}).node_, node_->type);
}

Classical Classical::combine(std::string_view spelling, const std::vector<Classical>& operands) {
    const auto about = std::ranges::find_if(operations(), [&](const OperationInfo& known) {
        return known.spelling == spelling && known.arity == std::ssize(operands);
    });
    return Classical(
        make_operation(about->operation, operands[0].node_, about->arity == 2 ? operands[1].node_ : nullptr));
}

bool Classical::is_same(const Classical& other) const {
    return circuits::is_same(node_, other.node_);
}

std::ostream& Classical::print(std::ostream& stream) const {
    Program names;
    names.bit_registers = {{"bits", 0, INT_MAX}};
    name_places(*node_, names);
    return stream << qasm::Speller(names, 3, qasm::Speller::Names::as_given).text(*node_);
}

} // namespace kronket
