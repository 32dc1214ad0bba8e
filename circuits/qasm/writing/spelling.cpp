// Names that cannot clash, and expressions that read back as the same values of the same types.
#include "circuits/qasm/writing/spelling.hpp"

#include "backends/support/text.hpp"
#include "circuits/qasm/lexer.hpp"
#include "circuits/qasm/names.hpp"
#include "circuits/qasm/override.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace kronket::qasm {
namespace {

using namespace circuits;
using gates::real_to_text;

constexpr int lowest = 0;
constexpr int atom = OperationInfo::call_precedence;

std::string sanitized(std::string_view wanted, int version) {
    std::string name;
    for (const auto& [character, code] : text::characters(wanted)) {
        const bool is_allowed = (version == 3 || character.size() == 1) && is_name(fmt::format("a{}", character));
        name += is_allowed ? character : "_";
    }
    if (version == 2) {
        name[0] = text::lower(name[0]);
    }
    const bool starts_well = version == 2 ? name[0] >= 'a' && name[0] <= 'z' : is_name(name);
    return starts_well ? name : fmt::format("n{}", name);
}

bool is_reserved(std::string_view name, int version) {
    const gates::Entry* entry = gates::find_entry(name, version == 3);
    const unsigned included = version == 2 ? gates::qelib1 | gates::qiskit : gates::stdgates | gates::language3;
    return is_keyword(name, version) || builtin_constant(name) || builtin_function(name, version, true) ||
           name == "sizeof" || name == "nop" || (entry != nullptr && (entry->libraries & included) != 0);
}

std::string bit_string(const Value& value) {
    std::string text = "\"";
    for (int j = value.type.num_bits(); j-- > 0;) {
        text += value.bit(j) ? '1' : '0';
    }
    return text + '"';
}

bool is_comparison(Operation operation) {
    return operation >= Operation::equal && operation <= Operation::greater_equal;
}

/// A power of integers may turn out to be a float.
bool has_power(const Node& node) {
    return (node.form == Node::Form::operation && node.operation == Operation::power) ||
           std::ranges::any_of(node.operands,
                               [](const Expression& part) { return part != nullptr && has_power(*part); });
}

} // namespace

std::string quoted_name(std::string_view name) {
    std::string text = "\"";
    for (const char letter : name) {
        const bool is_safe = letter >= ' ' && letter <= '~' && letter != '"' && letter != '%';
        text += is_safe ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
    return text + '"';
}

std::string name_note(std::string_view given, std::string_view written) {
    return given == written ? "" : fmt::format("{}named {}\n", note_mark, quoted_name(given));
}

std::string to_decimal(const Value& value) {
    if (value.is_negative()) {
        return fmt::format("{}", value.to_integer());
    }
    constexpr std::uint32_t base = 1'000'000'000;
    std::vector<std::uint32_t> groups = {0}; // The lowest first.
    for (int j = value.type.num_bits(); j-- > 0;) {
        std::uint32_t carry = value.bit(j) ? 1 : 0;
        for (std::uint32_t& group : groups) {
            group = 2 * group + carry;
            carry = group / base;
            group %= base;
        }
        if (carry != 0) {
            groups.push_back(carry);
        }
    }
    return fmt::format("{}{:09}", groups.back(), fmt::join(groups.rbegin() + 1, groups.rend(), ""));
}

std::pair<const Selection*, const Value*> as_equality(const Node& node) {
    if (node.form != Node::Form::operation || node.operation != Operation::equal) {
        return {};
    }
    const Node& a = *node.operands[0];
    const Node& b = *node.operands[1];
    if (a.form != Node::Form::fixed || b.form != Node::Form::constant || !b.type.is_integral() ||
        b.value.is_negative()) {
        return {};
    }
    return {a.value.selection.get(), &b.value};
}

Speller::Speller(const Program& program, int version, Names names)
    : version_(version), names_(names), joins_in_place_(names == Names::as_given),
      qubit_registers_(program.qubit_registers), bit_registers_(program.bit_registers) {
    for (const std::string& name : program.inputs) {
        inputs_[name] = claim(name);
    }
    for (std::vector<Register>* registers : {&qubit_registers_, &bit_registers_}) {
        for (Register& each : *registers) {
            each.name = claim(each.name);
        }
    }
    for (const Variable& variable : program.variables) {
        variables_.push_back(claim(variable.name));
    }
}

std::string Speller::claim(std::string_view wanted) {
    if (names_ == Names::as_given) {
        return std::string(wanted);
    }
    const std::string stem = sanitized(wanted, version_);
    std::string name = stem;
    while (is_reserved(name, version_) || !taken_.insert(name).second) {
        name = fmt::format("{}_{}", stem, ++suffixes_[stem]);
    }
    return name;
}

const std::string& Speller::local(const std::string& wanted) {
    std::string& name = locals_[wanted];
    if (name.empty()) {
        name = claim(wanted);
    }
    return name;
}

std::string Speller::Text::within(int context) const {
    return precedence < context ? fmt::format("({})", text) : text;
}

std::string Speller::text(const Node& node, std::span<const std::string> parameters) {
    parameters_ = parameters;
    return write(node).text;
}

std::string Speller::standalone_text(const Node& node) {
    const Override language(version_, 3);
    const Override joins(joins_in_place_, true);
    return text(node);
}

std::string Speller::condition(const Node& node) {
    // Qiskit does not compare a single bit with a number.
    const auto [bits, value] = as_equality(node);
    if (bits != nullptr && bits->items.size() == 1 && (value->to_real() == 0 || value->to_real() == 1)) {
        return fmt::format("{}{}", value->word == 0 ? "!" : "", label_of(bit_registers_, bits->items[0]));
    }
    return text(node);
}

bool Speller::is_plain(const Node& node) {
    if (node.form != Node::Form::operation) {
        return node.form == Node::Form::parameter ||
               (node.form == Node::Form::constant && (node.type.kind == Kind::real || node.type.is_integral()) &&
                std::isfinite(node.value.to_real()));
    }
    const bool is_inverse = node.operation >= Operation::arcsin && node.operation <= Operation::arctan;
    return info(node.operation).smooth && !is_inverse &&
           std::ranges::all_of(node.operands, [](const Expression& operand) { return is_plain(*operand); });
}

Speller::Text Speller::write(const Node& node) {
    const auto operands = std::span(node.operands);
    switch (node.form) {
    case Node::Form::constant:
        return write_constant(version_ == 2 ? Value::real(node.value.to_real()) : node.value);
    case Node::Form::fixed:
        return {write_selection(*node.value.selection)};
    case Node::Form::variable:
        return {variables_[node.slot]};
    case Node::Form::parameter:
        return {parameters_[node.slot]};
    case Node::Form::input:
        return {gates::Formula::to_text(node.value.formula, [&](std::string_view name) { return input(name); }),
                gates::Formula::size(node.value.formula) == 1 ? atom : lowest};
    case Node::Form::cast:
        return {fmt::format("{}({})", to_string(node.type), write(*operands[0]).text)};
    case Node::Form::operation:
        if (node.operation == Operation::divide && node.truncates_on_purpose && node.type.is_integral() &&
            names_ == Names::valid && !has_power(node)) {
            return {fmt::format("{}({})", to_string(node.type), write_operation(node).text)};
        }
        return write_operation(node);
    case Node::Form::member:
        return write_member(node);
    case Node::Form::index:
        return {fmt::format("{}[{}]", write(*operands[0]).within(atom), write_list(operands.subspan(1), ", "))};
    case Node::Form::range:
        return {operands[1] == nullptr ? write_list(std::array{operands[0], operands[2]}, ":")
                                       : write_list(operands, ":")};
    case Node::Form::set:
        return {fmt::format("{{{}}}", write_list(operands, ", "))};
    case Node::Form::concatenation:
        return {write_list(operands, " ++ "), lowest};
    default:
        return {fmt::format("sizeof({})", write_list(operands, ", "))};
    }
}

/// `in` is missing from the specification's grammar, so a short test of a variable does without it.
Speller::Text Speller::write_member(const Node& node) {
    const std::string value = write(*node.operands[0]).within(atom);
    const auto choices = std::span(node.operands).subspan(1);
    if (node.operands[0]->form != Node::Form::variable || choices.size() > 100) {
        return {fmt::format("{} in {{{}}}", value, write_list(choices, ", ")), lowest};
    }
    std::vector<std::string> tests;
    for (const Expression& choice : choices) {
        tests.push_back(fmt::format("{} == {}", value, write(*choice).within(atom)));
    }
    return {fmt::format("{}", fmt::join(tests, " || ")), lowest};
}

std::string Speller::write_list(std::span<const Expression> nodes, std::string_view separator) {
    std::vector<std::string> texts;
    for (const Expression& node : nodes) {
        texts.push_back(node == nullptr ? "" : write(*node).text);
    }
    return fmt::format("{}", fmt::join(texts, separator));
}

/// Version 3 narrows the 1 of `c & 1` to the bits of c. Where the 1 is a whole number, c is written as one too.
Speller::Text Speller::write_beside(const Node& node, Operation operation, const Node& other) {
    const bool would_narrow = operation >= Operation::bit_and && operation <= Operation::bit_xor &&
                              other.form == Node::Form::constant && other.type == Type{Kind::integer} &&
                              node.type.kind <= Kind::bits && node.type.width != Type::unknown_width;
    if (!would_narrow || names_ != Names::valid) {
        return write(node);
    }
    const Type number = node.type.width < 64 ? Type{Kind::integer} : Type{Kind::unsigned_integer, node.type.width};
    return {fmt::format("{}({})", to_string(number), write(node).text)};
}

Speller::Text Speller::write_operation(const Node& node) {
    const OperationInfo& about = info(node.operation);
    const std::string_view spelling = version_ == 3                        ? about.spelling
                                      : node.operation == Operation::power ? "^"
                                      : node.operation == Operation::log   ? "ln"
                                                                           : about.spelling;
    if (about.precedence == atom) {
        return {fmt::format("{}({})", spelling, write_list(node.operands, ", "))};
    }
    const Node& a = *node.operands[0];
    if (about.arity == 1) {
        return {fmt::format("{}{}", spelling, write(a).within(atom)), about.precedence};
    }
    const Node& b = *node.operands[1];
    const Text left = write_beside(a, node.operation, b);
    const bool compares_number =
        is_comparison(node.operation) && b.form == Node::Form::constant && b.type.is_integral();
    const bool is_power = node.operation == Operation::power;
    const std::string right = compares_number
                                  ? to_decimal(b.value)
                                  : write_beside(b, node.operation, a).within(is_power ? atom : about.precedence + 1);
    return {fmt::format("{} {} {}", left.within(is_power ? atom : about.precedence), spelling, right),
            about.precedence};
}

std::string Speller::write_selection(const Selection& selection) {
    if (selection.space == Selection::Space::elements) {
        return variables_[selection.variable];
    }
    const auto& registers = selection.space == Selection::Space::qubits ? qubit_registers_ : bit_registers_;
    const std::vector<int>& items = selection.items;
    if (selection.shape.empty()) {
        return label_of(registers, items[0]);
    }
    if (items.empty()) {
        return "\"0\"";
    }
    if (const Register& holder = register_of(registers, items[0]);
        selection.is_run && items[0] == holder.first && std::ssize(items) == holder.size) {
        return holder.name;
    }
    std::vector<std::string> parts;
    for (auto first = items.begin(); first != items.end();) {
        const Register& holder = register_of(registers, *first);
        std::vector<int> indices;
        for (; first != items.end() && &register_of(registers, *first) == &holder; ++first) {
            indices.push_back(*first - holder.first);
        }
        const bool is_run =
            std::ranges::adjacent_find(indices, [](int a, int b) { return b != a + 1; }) == indices.end();
        parts.push_back(!is_run ? fmt::format("{}[{{{}}}]", holder.name, fmt::join(indices, ", "))
                        : std::ssize(indices) < holder.size
                            ? fmt::format("{}[{}:{}]", holder.name, indices.front(), indices.back())
                            : holder.name);
    }
    if (parts.size() == 1) {
        return parts[0];
    }
    if (joins_in_place_) {
        return fmt::format("({})", fmt::join(parts, " ++ "));
    }
    const auto [alias, is_new] = aliases_.try_emplace(fmt::format("{}", fmt::join(parts, " ++ ")));
    if (is_new) {
        alias->second = claim("joined");
        alias_lines_ += fmt::format("let {} = {};\n", alias->second, alias->first);
    }
    return alias->second;
}

Speller::Text Speller::write_constant(const Value& value) {
    const Type& type = value.type;
    const double real = value.number.real();
    const double imaginary = value.number.imag();
    if (type.kind == Kind::boolean) {
        return {value.word != 0 ? "true" : "false"};
    }
    if (type.kind == Kind::angle || (type.kind == Kind::bits && type.width == 0)) {
        return {fmt::format("{}({})", to_string(type), bit_string(value))};
    }
    if (type.kind == Kind::bits) {
        return {bit_string(value)};
    }
    if (type == Type{Kind::integer} && value.word != std::uint64_t{1} << 63) {
        return {to_decimal(value), value.is_negative() ? OperationInfo::unary_precedence : atom};
    }
    if (type.is_integral()) {
        return {fmt::format("{}({})", to_string(type), to_decimal(value))};
    }
    if (!std::isfinite(real) || !std::isfinite(imaginary)) { // It came from a time that only the hardware knows.
        const std::string_view unknown = type.kind == Kind::duration ? "durationof({})" : "(durationof({}) / 1s)";
        return {type.kind == Kind::complex ? fmt::format("complex{}", unknown) : std::string(unknown)};
    }
    if (type.kind == Kind::real) {
        const std::string text = real_to_text(real);
        return {text, text.find_first_of("-*/") == std::string::npos ? atom : info(Operation::multiply).precedence};
    }
    const bool is_duration = type.kind == Kind::duration;
    return {fmt::format("{}{} {} {}{}", is_duration ? fmt::format("{}", real) : real_to_text(real),
                        is_duration ? "s" : "", imaginary < 0 ? '-' : '+', std::abs(imaginary),
                        is_duration ? "dt" : "im"),
            info(Operation::add).precedence};
}

} // namespace kronket::qasm
