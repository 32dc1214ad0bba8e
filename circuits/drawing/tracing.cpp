// From a program to its sketch: by running its classical part, or by reading its code.
#include "circuits/drawing/labels.hpp"
#include "circuits/drawing/sketch.hpp"
#include "circuits/execution/interpreter.hpp"
#include "circuits/qasm/writing/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace kronket::drawing {
namespace {

using namespace circuits;

std::string angle_text(const Angle& angle) {
    return gates::Formula::to_text(angle, [](std::string_view name) { return std::string(name); });
}

Element measurement_element(const Program& program, int qubit, int bit) {
    return {.kind = Element::Kind::measurement,
            .label = bit < 0 ? "" : label_of(program.bit_registers, bit),
            .marks = {{qubit}},
            .bit = bit};
}

Element reset_element(int qubit, std::string_view condition = {}) {
    return {.kind = Element::Kind::reset,
            .label = condition.empty() ? "reset" : fmt::format("reset if {}", condition),
            .marks = {{qubit}}};
}

/// A channel is drawn as a gate of its name.
gates::Form form_of(const gates::ChannelForm& channel, std::size_t num_qubits) {
    return {.name = channel.name,
            .own_qubits = static_cast<int>(num_qubits),
            .own_parameters = static_cast<int>(channel.parameters.size())};
}

std::vector<std::string> parameters_of(const gates::ChannelForm& channel) {
    std::vector<std::string> values;
    std::ranges::transform(channel.parameters, std::back_inserter(values), angle_text);
    return values;
}

/// No qubits means all. That has no marks, since there may be a million.
Element barrier_element(const Program& program, std::span<const int> qubits) {
    Element barrier{.kind = Element::Kind::barrier};
    if (qubits.empty() || std::ssize(std::set(qubits.begin(), qubits.end())) == program.num_qubits()) {
        barrier.span = {0, program.num_qubits() - 1};
        return barrier;
    }
    for (const int qubit : qubits) {
        barrier.marks.push_back({qubit, Mark::Symbol::barrier});
    }
    return barrier;
}

/// False if a measurement or an input steers the program, or if it computes with its bits.
bool sketch_by_running(const std::shared_ptr<const Program>& program, Sketch& sketch) {
    Interpreter interpreter(program, {}, true);
    std::vector<std::string> values;
    while (sketch.cut().empty()) {
        const Event event = interpreter.next();
        const std::vector<int>& qubits = interpreter.qubits();
        const BitTarget& target = interpreter.target();
        if (event == Event::stuck || interpreter.memory().bits_assigned || target.is_local()) {
            return false;
        }
        switch (event) {
        case Event::gate:
            values.clear();
            std::ranges::transform(interpreter.invocation().formulas, std::back_inserter(values), angle_text);
            sketch.add(gate_element(interpreter.invocation().callee->form, values, qubits));
            break;
        case Event::measure:
            sketch.add(measurement_element(*program, qubits[0], target.index));
            if (target.index >= 0) {
                interpreter.await(target.index, qubits[0]);
            }
            break;
        case Event::reset:
            sketch.add(reset_element(qubits[0]));
            break;
        case Event::channel:
            sketch.add(gate_element(form_of(*interpreter.channel(), qubits.size()),
                                    parameters_of(*interpreter.channel()), qubits));
            break;
        case Event::barrier:
            sketch.add(barrier_element(*program, qubits));
            break;
        default:
            return true;
        }
    }
    return true;
}

/// Shows each statement of the main program once.
class Transcriber {
public:
    Transcriber(const Program& program, Sketch& sketch)
        : program_(program), block_(program.main), sketch_(sketch),
          spelling_(program, 3, qasm::Speller::Names::as_given) {}

    void run() {
        for (std::size_t position = 0; position < block_.code.size() && sketch_.cut().empty(); ++position) {
            const Instruction& instruction = block_.code[position];
            if (guards_one_statement(position)) {
                add_quantum(block_.code[position + 1], condition(instruction));
                position += 2;
            } else if (instruction.opcode <= Opcode::barrier) {
                add_quantum(instruction, {});
            } else {
                add_classical(position);
            }
        }
    }

private:
    std::string text(Operand operand) { return abbreviate(spelling_.text(block_.node(operand))); }
    std::string condition(const Instruction& head) { return abbreviate(spelling_.condition(block_.node(head.a))); }

    /// Such a condition goes into the label, which is shorter than a block.
    [[nodiscard]] bool guards_one_statement(std::size_t position) const {
        const auto code = std::span(block_.code).subspan(position);
        return code[0].opcode == Opcode::if_ && code[0].b == 2 && code[2].opcode == Opcode::end_if &&
               (code[1].opcode == Opcode::gate || code[1].opcode == Opcode::reset) &&
               block_.is_fixed(block_.places_of(code[1]));
    }

    /// Every qubit that an operand could be.
    void add_reach(const Node& place, std::vector<int>& qubits) const {
        if (place.type.kind != Kind::qubits) {
            return;
        }
        if (place.form == Node::Form::fixed) {
            qubits.insert(qubits.end(), place.value.selection->items.begin(), place.value.selection->items.end());
        } else if (place.form == Node::Form::variable) {
            qubits = all_qubits();
        }
        for (const Expression& operand : place.operands) {
            add_reach(*operand, qubits);
        }
    }

    [[nodiscard]] std::vector<int> reach_of(std::span<const Operand> operands) const {
        std::vector<int> qubits;
        for (const Operand operand : operands) {
            if (operand >= 0) {
                qubits.push_back(operand);
            } else {
                add_reach(block_.node(operand), qubits);
            }
        }
        return qubits;
    }

    [[nodiscard]] std::vector<int> all_qubits() const { return Register{.size = program_.num_qubits()}; }

    static bool is_boxed(const Instruction& instruction) {
        return instruction.opcode == Opcode::gate || instruction.opcode == Opcode::channel;
    }

    /// Of a gate or a channel, as is the next.
    [[nodiscard]] gates::Form form_at(const Instruction& gate) const {
        return gate.opcode == Opcode::gate ? block_.callees[gate.a].form
                                           : form_of(*block_.channels[gate.a].form, block_.qubits_of(gate).size());
    }

    std::vector<std::string> values_of(const Instruction& gate) {
        if (gate.opcode == Opcode::channel) {
            return parameters_of(*block_.channels[gate.a].form);
        }
        std::vector<std::string> values;
        for (const Operand value : block_.values_of(gate)) {
            values.push_back(value >= 0 ? angle_text(block_.numbers[value]) : spelling_.text(block_.node(value)));
        }
        return values;
    }

    void add_statement(std::string label, std::span<const int> reach = {}) {
        sketch_.add({.kind = Element::Kind::statement, .label = std::move(label), .is_computed = true}, reach);
    }

    void add_quantum(const Instruction& instruction, std::string_view condition) {
        const std::vector<Operand> operands = block_.places_of(instruction);
        if (!block_.is_fixed(operands)) {
            add_on_computed_operands(instruction, operands);
            return;
        }
        if (instruction.opcode == Opcode::barrier) {
            sketch_.add(barrier_element(program_, reach_of(operands)));
            return;
        }
        const bool is_gate = instruction.opcode == Opcode::gate;
        const auto values = is_boxed(instruction) ? values_of(instruction) : std::vector<std::string>();
        const bool is_computed =
            !condition.empty() || (is_gate && std::ranges::any_of(block_.values_of(instruction), [&](Operand value) {
                                       return value < 0 && block_.node(value).is_changeable();
                                   }));
        Budget budget(program_.limits);
        Evaluator evaluator({}, budget, 0);
        Broadcast broadcast;
        broadcast.load(block_, operands, evaluator);
        std::vector<int> items;
        for (int turn = 0; turn < broadcast.size() && sketch_.cut().empty(); ++turn) {
            broadcast.get(turn, items);
            Element element = is_boxed(instruction) ? gate_element(form_at(instruction), values, items, condition)
                              : instruction.opcode == Opcode::reset
                                  ? reset_element(items[0], condition)
                                  : measurement_element(program_, items[0], items.size() > 1 ? items[1] : -1);
            element.is_computed = is_computed;
            sketch_.add(std::move(element));
        }
    }

    void add_on_computed_operands(const Instruction& instruction, std::span<const Operand> operands) {
        const bool is_measurement = instruction.opcode == Opcode::measure;
        std::vector<std::string> names;
        for (const Operand operand : operands) {
            const auto& registers =
                is_measurement && !names.empty() ? program_.bit_registers : program_.qubit_registers;
            names.push_back(operand >= 0 ? label_of(registers, operand) : text(operand));
            if (names.back().ends_with("[:]")) {
                names.back().resize(names.back().size() - 3);
            }
        }
        constexpr std::array keywords = {"", "measure", "reset", "", "barrier"};
        const std::string verb = is_boxed(instruction) ? gate_text(form_at(instruction), values_of(instruction))
                                                       : keywords.at(static_cast<std::size_t>(instruction.opcode));
        add_statement(fmt::format("{} {}", verb, fmt::join(names, is_measurement ? " → " : ", ")),
                      reach_of(is_measurement ? operands.first(1) : operands));
    }

    void add_call(const Instruction& call) {
        const Subroutine& subroutine = program_.subroutines[call.a];
        std::vector<std::string> arguments;
        for (int j = 1; j <= subroutine.num_arguments; ++j) {
            arguments.push_back(text(block_.operands[call.b + j]));
        }
        const int result = block_.operands[call.b];
        // A subroutine may name any qubit, and not only its arguments.
        add_statement(fmt::format("{}{}({})", result == no_operand ? "" : spelling_.variable(result) + " = ",
                                  subroutine.name, fmt::join(arguments, ", ")),
                      all_qubits());
    }

    void add_classical(std::size_t position) {
        const Instruction& instruction = block_.code[position];
        switch (instruction.opcode) {
        case Opcode::declare:
        case Opcode::alias:
            if (instruction.b != no_operand) {
                add_statement(fmt::format("{} = {}", spelling_.variable(instruction.a), text(instruction.b)));
            }
            break;
        case Opcode::assign:
            add_statement(fmt::format("{} = {}", text(instruction.a), text(instruction.b)));
            break;
        case Opcode::if_:
            sketch_.open_block("if " + condition(instruction));
            break;
        case Opcode::while_:
            sketch_.open_block("while " + condition(instruction));
            break;
        case Opcode::for_: {
            const Operand list = block_.operands[instruction.a];
            const std::string values =
                block_.node(list).form == Node::Form::range ? '[' + text(list) + ']' : text(list);
            sketch_.open_block(
                fmt::format("for {} in {}", spelling_.variable(block_.operands[instruction.a + 1]), values));
            break;
        }
        case Opcode::else_:
            sketch_.divide_block("else");
            break;
        case Opcode::end_if:
            sketch_.close_block("end if");
            break;
        case Opcode::end_loop:
            sketch_.close_block(block_.code[position + instruction.b].opcode == Opcode::for_ ? "end for" : "end while");
            break;
        case Opcode::call:
            add_call(instruction);
            break;
        default:
            sketch_.add_across(instruction.opcode == Opcode::break_      ? "break"
                               : instruction.opcode == Opcode::continue_ ? "continue"
                                                                         : "end");
        }
    }

    const Program& program_;
    const Block& block_;
    Sketch& sketch_;
    qasm::Speller spelling_;
};

} // namespace

Sketch sketch_of(const Circuit& circuit, const DrawOptions& options) {
    const std::shared_ptr<const Program> program = Program::of(circuit);
    // Without variables there is nothing to write out, and a condition is shown even if its bits are still 0.
    if (!program->variables.empty() || !program->subroutines.empty()) {
        if (Sketch sketch(circuit.num_qubits(), options); sketch_by_running(program, sketch)) {
            return sketch;
        }
    }
    Sketch sketch(circuit.num_qubits(), options);
    Transcriber(*program, sketch).run();
    return sketch;
}

} // namespace kronket::drawing
