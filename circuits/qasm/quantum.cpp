// Gate calls, measurements, resets, barriers and delays.
#include "circuits/qasm/grammar.hpp"

#include "circuits/interpreter.hpp"
#include "gates/text.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>

namespace kronket::qasm {
namespace {

using circuits::Block;
using circuits::Callee;
using circuits::Evaluator;
using circuits::no_operand;

/// Nearly every operand of a large file is `name[number]`, which this reads without building an expression.
std::optional<Operand> read_plain_operand(Reader& reader, Kind kind) {
    const bool may_be_plain = reader.cursor.lexer.following() == '[' && reader.body.block == &reader.program.main;
    const Scopes::Symbol* symbol = may_be_plain ? reader.scopes.find(reader.token().text) : nullptr;
    if (symbol == nullptr || symbol->expression->form != Node::Form::fixed || symbol->expression->type.kind != kind ||
        symbol->expression->type.rank != 0) {
        return std::nullopt;
    }
    Lexer lexer = reader.cursor.lexer;
    lexer.next();
    const std::string_view digits = lexer.next().text;
    const Token close = lexer.next();
    int index = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
    if (error != std::errc{} || end != digits.data() + digits.size() || index >= symbol->expression->type.width ||
        close.text != "]" || Lexer(lexer).next().text == "[") {
        return std::nullopt;
    }
    reader.cursor.lexer = lexer;
    reader.cursor.token = close;
    reader.take();
    return symbol->expression->value.selection->items[index];
}

Operand to_operand(Reader& reader, const Expression& place) {
    const bool is_single = place->form == Node::Form::fixed && place->value.selection->shape.empty();
    return is_single ? place->value.selection->items[0] : reader.block().add(place);
}

Expression read_qubit_place(Reader& reader) {
    const Token first = reader.token();
    if (first.kind != Token::Kind::name && first.kind != Token::Kind::physical) {
        reader.fail_expecting("a qubit");
    }
    Expression place = read_postfix(reader);
    if (place->type.kind != Kind::qubits) {
        reader.fail(first.location, fmt::format("a qubit is needed here, but {} is {}", text::quote(first.text),
                                                to_string(place->type)));
    }
    if (reader.body.gate != nullptr && place->form != Node::Form::fixed) {
        reader.fail(first.location, "the operands of a gate are single qubits, which take no index");
    }
    return place;
}

Operand read_qubits(Reader& reader) {
    if (const auto plain = read_plain_operand(reader, Kind::qubits)) {
        return *plain;
    }
    const Location location = reader.here();
    const Operand operand = to_operand(reader, read_qubit_place(reader));
    if (operand < 0 && reader.body.gate != nullptr) {
        reader.fail(location, "the operands of a gate are single qubits, which cannot be sliced");
    }
    return operand;
}

/// Up to and including the semicolon.
std::vector<Operand> read_qubit_list(Reader& reader) {
    std::vector<Operand> operands;
    operands.reserve(4);
    reader.read_list(";", [&] { operands.push_back(read_qubits(reader)); });
    return operands;
}

Operand read_parameter(Reader& reader, std::string_view gate) {
    const Override arithmetic(reader.real_arithmetic, reader.version == 2);
    Expression value = read_value(reader, {Kind::real});
    if (value->form != Node::Form::constant) {
        return reader.block().add(std::move(value));
    }
    gates::require_finite(value->value.to_real(), gate);
    if (gate == "pow") {
        reader.blamed = value->location;
        circuits::require_exact_exponent(value->value.to_real());
    }
    return reader.block().add(value->value.to_real());
}

struct Modifiers {
    std::vector<bool> controls;
    std::vector<Operand> exponents; ///< The outermost first.
};

Modifiers read_modifiers(Reader& reader) {
    Modifiers modifiers;
    while (reader.version == 3) {
        if (reader.accept("inv")) {
            modifiers.exponents.push_back(reader.block().add(Angle(-1)));
        } else if (reader.accept("pow")) {
            reader.expect("(");
            modifiers.exponents.push_back(read_parameter(reader, "pow"));
            reader.expect(")");
        } else if (reader.at("ctrl") || reader.at("negctrl")) {
            const bool value = reader.take().text == "ctrl";
            const bool has_count = reader.accept("(");
            const int count = has_count ? read_size(reader) : 1;
            if (has_count) {
                reader.expect(")");
            }
            reader.budget.require_width(modifiers.controls.size() + count, "controls");
            modifiers.controls.insert(modifiers.controls.end(), count, value);
        } else {
            break;
        }
        reader.budget.require_nesting(modifiers.exponents.size());
        reader.expect("@");
    }
    return modifiers;
}

const Callee& find_gate(Reader& reader, const Token& name) {
    const GateNames::Symbol* symbol = reader.gates.find(name.text);
    if (symbol != nullptr && !symbol->is_opaque) {
        return symbol->callee;
    }
    const std::string quoted = text::quote(name.text);
    if (symbol != nullptr) {
        reader.fail(name.location,
                    fmt::format("gate {} is opaque: it has no definition, so it cannot be simulated", quoted));
    }
    if (reader.body.gate != nullptr && reader.body.gate->name == name.text) {
        reader.fail(name.location, fmt::format("gate {} cannot call itself", quoted));
    }
    if (reader.subroutines.contains(name.text)) {
        reader.fail(name.location, fmt::format("{} is a subroutine, which cannot be used as a gate", quoted));
    }
    if (is_keyword(name.text, 3)) {
        reader.fail(name.location, reader.version == 3
                                       ? fmt::format("the keyword {} cannot stand here", quoted)
                                       : fmt::format("{} needs OpenQASM 3, but this file is version 2", quoted));
    }
    reader.fail(name.location, reader.gates.explain_unknown(name.text));
}

/// What can be checked before the program runs.
void check_operands(Reader& reader, const Token& name, const std::vector<Operand>& operands) {
    const Block& block = reader.block();
    if (reader.body.gate != nullptr) {
        if (circuits::repeated_qubit(operands) >= 0) {
            reader.fail(name.location,
                        fmt::format("{} is given one qubit twice; its operands must differ", text::quote(name.text)));
        }
    } else if (std::ranges::all_of(operands, [](Operand operand) { return operand >= 0; })) {
        reader.program.require_distinct(operands, name.text);
    } else if (block.is_fixed(operands)) {
        circuits::Broadcast broadcast;
        reader.evaluating(name.location, [&](Evaluator& evaluator) { broadcast.load(block, operands, evaluator); });
        reader.budget.spend_gates(static_cast<double>(broadcast.size()) * static_cast<double>(operands.size() - 1));
        std::vector<int> qubits;
        for (int turn = 0; turn < broadcast.size() && operands.size() > 1; ++turn) {
            broadcast.get(turn, qubits);
            reader.program.require_distinct(qubits, name.text);
        }
    }
}

/// Adds a call in its body to the size and the depth of the gate being defined.
void account_for(Reader& reader, const Callee& callee, std::span<const Operand> exponents) {
    circuits::Definition& gate = *reader.body.gate;
    circuits::Invocation call{.callee = &callee, .values = std::vector<double>(callee.form.own_parameters)};
    for (const Operand exponent : exponents) {
        call.values.push_back(exponent >= 0 ? reader.block().numbers[exponent] : 1);
    }
    call.formulas.resize(call.values.size());
    gate.size += call.size();
    if (callee.definition != nullptr) {
        gate.depth = std::max(gate.depth, callee.definition->depth + 1);
        reader.budget.require_nesting(gate.depth);
    }
}

/// A variable is measured into as the slice of all its bits.
Expression as_slice(const Expression& bits) {
    if (bits->form == Node::Form::index && bits->operands[0]->type.rank == 0) {
        return bits;
    }
    const Expression all = circuits::make_node({.form = Node::Form::range, .operands = {nullptr, nullptr, nullptr}});
    return circuits::make_node({.form = Node::Form::index,
                                .is_place = true,
                                .type = {Kind::bits, Type::unknown_width},
                                .operands = {bits, all}});
}

void emit_measurement(Reader& reader, Operand qubits, Operand bits, Location location) {
    Block& block = reader.block();
    if (bits != no_operand && block.is_fixed(std::array{qubits, bits})) {
        const auto selection = [&](Operand operand) {
            return operand >= 0 ? nullptr : block.node(operand).value.selection.get();
        };
        reader.blamed = location;
        circuits::require_measurable(selection(qubits), selection(bits));
    }
    block.emit({Opcode::measure, qubits, bits, location});
}

void emit_measurement(Reader& reader, Operand qubits, const Expression& target, Location location) {
    const Type& type = target->type;
    if (!target->is_writable || !type.is_integral()) {
        reader.fail(location, fmt::format("an outcome cannot be stored in {}{}",
                                          target->is_writable ? "" : "a read-only ", to_string(type)));
    }
    if (target->form == Node::Form::fixed) {
        emit_measurement(reader, qubits, to_operand(reader, target), location);
        return;
    }
    // A number or a bool is measured into by way of bits.
    Block& block = reader.block();
    const int count = qubits >= 0 ? 0 : block.node(qubits).type.width;
    if (type.kind != Kind::bits && count == Type::unknown_width) {
        reader.fail(location,
                    "measure these qubits into bits first, since their number is not known until the program runs");
    }
    const Expression bits = type.kind == Kind::bits ? target : reader.add_variable({"outcome", {Kind::bits, count}});
    if (bits != target) {
        block.emit({Opcode::declare, bits->slot, no_operand, location});
    }
    emit_measurement(reader, qubits, block.add(as_slice(bits)), location);
    if (bits != target) {
        block.emit({Opcode::assign, block.add(target), block.add(bits), location});
    }
}

} // namespace

void skip_duration(Reader& reader) {
    reader.expect("[");
    static_cast<void>(read_value(reader, {Kind::duration}));
    reader.expect("]");
}

Expression read_physical_qubit(Reader& reader) {
    const Token token = reader.take();
    std::vector<Register>& registers = reader.program.qubit_registers;
    if (reader.version == 2 || reader.body.gate != nullptr) {
        reader.fail(token.location, reader.version == 2
                                        ? "physical qubits need OpenQASM 3, but this file is version 2"
                                        : "a gate acts only on its own operands, and not on physical qubits");
    }
    if (!reader.has_physical_qubits && !registers.empty()) {
        reader.fail(token.location, "a program cannot both declare its own qubits and use physical ones");
    }
    std::uint32_t index = 0;
    const char* end = token.text.data() + token.text.size();
    const auto parsed = std::from_chars(token.text.data() + 1, end, index);
    if (parsed.ptr != end) {
        reader.fail(token.location, "the number of a physical qubit has only digits");
    }
    reader.blamed = token.location;
    reader.budget.require_width(parsed.ec == std::errc{} ? std::uint64_t{index} + 1 : UINT64_MAX, "qubits");
    reader.has_physical_qubits = true;
    registers = {{"q", 0, std::max(reader.program.num_qubits(), static_cast<int>(index) + 1)}};
    return circuits::make_fixed({.items = {static_cast<int>(index)}}, std::string(token.text), token.location);
}

void read_gate_call(Reader& reader) {
    const Modifiers modifiers = read_modifiers(reader);
    if (reader.token().kind != Token::Kind::name) {
        reader.fail_expecting("the name of a gate");
    }
    const Token name = reader.take();
    const Callee* callee = &find_gate(reader, name);
    std::vector<Operand> values;
    if (reader.accept("(")) {
        reader.read_list(")", [&] { values.push_back(read_parameter(reader, name.text)); });
    }
    reader.blamed = name.location;
    callee->form.require_parameters(values.size());
    if (reader.version == 3 && reader.at("[")) {
        skip_duration(reader);
    }
    std::vector<Operand> qubits = read_qubit_list(reader);

    std::optional<Callee> modified;
    if (!modifiers.controls.empty() || !modifiers.exponents.empty()) {
        modified = *callee;
        modified->form.controls = modifiers.controls;
        modified->form.num_powers = static_cast<int>(modifiers.exponents.size());
        values.insert(values.end(), modifiers.exponents.rbegin(), modifiers.exponents.rend());
        callee = &*modified;
    }
    if (callee->form.own_qubits == 0 && qubits.size() > modifiers.controls.size()) {
        qubits.resize(modifiers.controls.size()); // gphase may list the qubits that its phase is on.
    }
    reader.blamed = name.location;
    callee->form.require_qubits(qubits.size());
    check_operands(reader, name, qubits);
    if (reader.body.gate != nullptr) {
        account_for(reader, *callee, std::span(values).subspan(callee->form.own_parameters));
    }
    reader.block().add_gate(reader.block().intern(*callee), values, qubits, name.location);
}

void read_measure(Reader& reader) {
    const Location location = reader.take().location;
    const Operand qubits = read_qubits(reader);
    if (reader.version == 3 && reader.at(";")) {
        emit_measurement(reader, qubits, no_operand, location);
    } else {
        reader.expect("->");
        const Location target = reader.here();
        if (const auto bit = read_plain_operand(reader, Kind::bits)) {
            emit_measurement(reader, qubits, *bit, location);
        } else {
            emit_measurement(reader, qubits, read_postfix(reader), target);
        }
    }
    reader.expect(";");
}

void read_measurement_into(Reader& reader, const Expression& target) {
    const Location location = reader.take().location;
    emit_measurement(reader, read_qubits(reader), target, location);
}

void read_reset(Reader& reader) {
    const Location location = reader.take().location;
    if (reader.at(";")) {
        reader.fail_expecting("a qubit");
    }
    const std::vector<Operand> operands = read_qubit_list(reader);
    if (operands.size() > 1) {
        reader.require_dialect(location, "a reset with several operands");
    }
    for (const Operand qubits : operands) {
        reader.block().emit({Opcode::reset, qubits, 0, location});
    }
}

void read_barrier(Reader& reader) {
    const Location location = reader.take().location;
    if (reader.version == 2 && reader.at(";")) {
        reader.require_dialect(location, "a barrier without operands");
    }
    const std::vector<Operand> operands = read_qubit_list(reader);
    if (reader.body.gate == nullptr) {
        reader.block().add_barrier(operands, location);
    }
}

void read_delay(Reader& reader) {
    if (reader.at("delay") && reader.peek().text == "(") {
        read_gate_call(reader);
        return;
    }
    if (reader.take().text == "delay") {
        skip_duration(reader);
    }
    static_cast<void>(read_qubit_list(reader));
}

} // namespace kronket::qasm
