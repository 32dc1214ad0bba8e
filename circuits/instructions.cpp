// Reading a circuit back: its instructions, its equality and its text.
#include <kronket/circuit.hpp>

#include "circuits/execution/composite.hpp"
#include "circuits/execution/invocation.hpp"
#include "circuits/program/program.hpp"

#include <kronket/drawing.hpp>
#include <kronket/qasm.hpp>

#include <fmt/format.h>

#include <ostream>
#include <utility>

namespace kronket {
namespace {

using namespace circuits;
using Statements = std::vector<Circuit::Instruction>;

constexpr const char* computed = "computed";

/// Lists the statements of a program's main block, each once.
class InstructionLister {
public:
    explicit InstructionLister(const Program& program) : program_(program), block_(program.main) {}

    /// From the present position to the end of the block, the branch or the loop.
    Statements list() {
        Statements statements;
        while (position_ < block_.code.size()) {
            const Instruction& instruction = block_.code[position_++];
            const Opcode opcode = instruction.opcode;
            if (opcode == Opcode::else_ || opcode == Opcode::end_if || opcode == Opcode::end_loop) {
                break;
            }
            if (opcode <= Opcode::barrier) {
                add_quantum(instruction, statements);
            } else {
                statements.push_back(classical(instruction));
            }
        }
        return statements;
    }

private:
    [[nodiscard]] Classical value(Operand operand) const { return Node::to_classical(block_.expressions[~operand]); }

    [[nodiscard]] Classical variable(int slot) const {
        const Variable& known = program_.variables[slot];
        return Node::to_classical(make_node({.form = Node::Form::variable,
                                             .is_place = true,
                                             .is_writable = true,
                                             .type = known.type,
                                             .slot = slot,
                                             .name = known.name}));
    }

    Circuit::Instruction classical(const Instruction& instruction) {
        switch (instruction.opcode) {
        case Opcode::declare:
            return {.name = "add_variable",
                    .values = {variable(instruction.a), instruction.b == no_operand ? 0 : value(instruction.b)}};
        case Opcode::assign:
            return {.name = "assign", .values = {value(instruction.a), value(instruction.b)}};
        case Opcode::if_: {
            Circuit::Instruction branch{.name = "when", .values = {value(instruction.a)}, .body = list()};
            branch.otherwise = block_.code[position_ - 1].opcode == Opcode::else_ ? list() : Statements();
            return branch;
        }
        case Opcode::while_:
            return {.name = "repeat_while", .values = {value(instruction.a)}, .body = list()};
        case Opcode::for_:
            return {.name = "for_each",
                    .values = {variable(block_.operands[instruction.a + 1]), value(block_.operands[instruction.a])},
                    .body = list()};
        case Opcode::break_:
            return {.name = "break_loop"};
        case Opcode::continue_:
            return {.name = "continue_loop"};
        default:
            return {.name = computed};
        }
    }

    /// Nothing if it needs a bit or a variable, or an input for more than a formula.
    [[nodiscard]] std::optional<Gate> gate_at(const Instruction& gate, Evaluator& evaluator) const {
        if (std::ranges::any_of(block_.values_of(gate),
                                [&](Operand value) { return value < 0 && block_.node(value).is_changeable(); })) {
            return std::nullopt;
        }
        Invocation call;
        call.load(block_, gate, evaluator);
        return evaluator.is_stuck() ? std::nullopt : std::optional(gate_of(*call.callee, std::move(call.formulas)));
    }

    /// A statement on whole registers gives one for each of their qubits.
    void add_quantum(const Instruction& instruction, Statements& statements) const {
        const Opcode opcode = instruction.opcode;
        const std::vector<Operand> operands = block_.places_of(instruction);
        const Bindings unbound;
        Budget budget(program_.limits);
        Evaluator evaluator({.bindings = &unbound, .keep_formulas = true}, budget, 0);
        Circuit::Instruction statement;
        statement.gate = opcode == Opcode::gate ? gate_at(instruction, evaluator) : std::nullopt;
        if (!block_.is_fixed(operands) || (opcode == Opcode::gate && !statement.gate)) {
            statements.push_back({.name = computed});
            return;
        }
        if (opcode == Opcode::barrier) {
            statements.push_back({.name = "barrier", .qubits = barred_qubits(operands)});
            return;
        }
        if (opcode == Opcode::channel) {
            statement.channel = block_.channels[instruction.a].form->to_channel();
        }
        statement.name = statement.gate            ? std::string(statement.gate->name())
                         : statement.channel       ? statement.channel->name()
                         : opcode == Opcode::reset ? "reset"
                                                   : "measure";
        Broadcast broadcast;
        broadcast.load(block_, operands, evaluator);
        for (int turn = 0; turn < broadcast.size(); ++turn) {
            broadcast.get(turn, statement.qubits);
            if (opcode == Opcode::measure && statement.qubits.size() == 2) {
                statement.bits = {statement.qubits.back()};
                statement.qubits.pop_back();
            }
            statements.push_back(statement);
        }
    }

    [[nodiscard]] std::vector<int> barred_qubits(std::span<const Operand> operands) const {
        std::vector<int> qubits = Register{.size = operands.empty() ? program_.num_qubits() : 0};
        for (const Operand operand : operands) {
            std::ranges::copy(operand >= 0 ? std::vector{operand} : block_.node(operand).value.selection->items,
                              std::back_inserter(qubits));
        }
        return qubits;
    }

    const Program& program_;
    const Block& block_;
    std::size_t position_ = 0;
};

bool has_computed(const Statements& statements) {
    return std::ranges::any_of(statements, [](const Circuit::Instruction& statement) {
        return (statement.name == computed && !statement.gate) || has_computed(statement.body) ||
               has_computed(statement.otherwise);
    });
}

template <typename Item>
void print_list(std::ostream& stream, std::string_view before, const std::vector<Item>& items, std::string_view between,
                std::string_view after = "") {
    for (const Item& item : items) {
        stream << std::exchange(before, between) << item;
    }
    stream << (items.empty() ? "" : after);
}

} // namespace

std::vector<Circuit::Instruction> Circuit::instructions() const {
    const bool has_classical_part = !program_->variables.empty() || !program_->subroutines.empty();
    const std::optional<Program> flat = has_classical_part ? flatten(program_) : std::nullopt;
    return InstructionLister(flat ? *flat : *program_).list();
}

bool Circuit::operator==(const Circuit& other) const {
    if (program_ == other.program_) {
        return true;
    }
    const auto outline = [](const Program& program) {
        return std::tie(program.qubit_registers, program.bit_registers, program.inputs, program.input_types);
    };
    if (outline(*program_) != outline(*other.program_)) {
        return false;
    }
    const Statements own = instructions();
    // What instructions cannot show is compared as text.
    const bool is_shown = !has_computed(own) && program_->outputs.empty() && other.program_->outputs.empty();
    return own == other.instructions() && (is_shown || qasm::dump(*this) == qasm::dump(other));
}

bool Circuit::Instruction::operator==(const Instruction& other) const {
    const auto fields = [](const Instruction& statement) {
        return std::tie(statement.name, statement.qubits, statement.bits, statement.gate, statement.channel,
                        statement.body, statement.otherwise);
    };
    return fields(*this) == fields(other) && std::ranges::equal(values, other.values, &Classical::is_same);
}

std::ostream& operator<<(std::ostream& stream, const Circuit& circuit) {
    return stream << draw_text(circuit);
}

std::ostream& operator<<(std::ostream& stream, const Circuit::Instruction& instruction) {
    if (instruction.gate) {
        stream << *instruction.gate;
    } else if (instruction.channel) {
        stream << *instruction.channel;
    } else {
        stream << instruction.name;
    }
    print_list(stream, " ", instruction.qubits, ", ");
    print_list(stream, " -> ", instruction.bits, ", ");
    print_list(stream, " (", instruction.values, ", ", ")");
    print_list(stream, " { ", instruction.body, "; ", " }");
    print_list(stream, " else { ", instruction.otherwise, "; ", " }");
    return stream;
}

} // namespace kronket
