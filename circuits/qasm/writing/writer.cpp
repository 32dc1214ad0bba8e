// qasm::dump, and the quantum statements of both versions.
#include "circuits/qasm/writing/writer.hpp"

#include "circuits/execution/invocation.hpp"
#include "circuits/qasm/lexer.hpp"

#include <kronket/error.hpp>
#include <kronket/qasm.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kronket::qasm {
namespace {

using namespace circuits;

/// `b` for `b[:]`, which is how a variable is measured into.
const Node& without_full_slice(const Node& node) {
    const auto is_open = [](const Expression& part) { return part == nullptr; };
    const bool is_full = node.form == Node::Form::index && node.operands[1]->form == Node::Form::range &&
                         std::ranges::all_of(node.operands[1]->operands, is_open) &&
                         node.operands[0]->type.kind == Kind::bits;
    return is_full ? *node.operands[0] : node; // NOLINT(*-return-const-ref-*): nodes live in the program.
}

} // namespace

void refuse_in_version2(std::string_view what) {
    throw InputError(fmt::format("OpenQASM 2 cannot express {}; version 3 can", what));
}

void Writer::write_quantum(const Block& block, const Instruction& instruction, const Sink& sink) {
    if (instruction.opcode == Opcode::barrier) {
        write_barrier(block, instruction, sink);
        return;
    }
    const bool has_bits = instruction.opcode == Opcode::measure && instruction.b != no_operand;
    const std::vector<Operand> operands = block.places_of(instruction);
    const auto label = [&](std::size_t position, int item) {
        return label_of(has_bits && position == 1 ? spelling.bit_registers() : spelling.qubit_registers(), item);
    };
    std::vector<std::string> texts(operands.size());
    if (!block.is_fixed(operands)) {
        for (std::size_t j = 0; j < operands.size(); ++j) {
            texts[j] =
                operands[j] >= 0 ? label(j, operands[j]) : spelling.text(without_full_slice(block.node(operands[j])));
        }
        write_one(block, instruction, texts, sink);
        return;
    }
    Budget budget(program.limits);
    Evaluator evaluator({}, budget, 0);
    Broadcast broadcast;
    broadcast.load(block, operands, evaluator);
    std::vector<int> items;
    for (int turn = 0; turn < broadcast.size(); ++turn) {
        broadcast.get(turn, items);
        for (std::size_t j = 0; j < items.size(); ++j) {
            texts[j] = label(j, items[j]);
        }
        write_one(block, instruction, texts, sink);
    }
}

void Writer::write_one(const Block& block, const Instruction& instruction, std::span<const std::string> operands,
                       const Sink& sink) {
    const bool is_version2 = spelling.version() == 2;
    if (instruction.opcode == Opcode::gate) {
        if (!gates.write(instruction, operands, {block, {}, operands.empty() ? phase_anchor : operands.back(), sink})) {
            refuse_in_version2("a gate parameter that is computed while the circuit runs");
        }
    } else if (instruction.opcode == Opcode::channel) {
        sink(gates.channel(*block.channels[instruction.a].form, operands));
    } else if (instruction.opcode == Opcode::reset) {
        sink(fmt::format("reset {};", operands[0]));
    } else if (operands.size() == 2) {
        sink(is_version2 ? fmt::format("measure {} -> {};", operands[0], operands[1])
                         : fmt::format("{} = measure {};", operands[1], operands[0]));
    } else if (is_version2) {
        refuse_in_version2("a measurement whose outcome is not stored");
    } else {
        sink(fmt::format("measure {};", operands[0]));
    }
}

void Writer::write_barrier(const Block& block, const Instruction& barrier, const Sink& sink) {
    std::vector<std::string> texts;
    std::set<int> qubits;
    for (const Operand& operand : block.qubits_of(barrier)) {
        if (operand >= 0) {
            qubits.insert(operand);
        } else if (const Node& node = block.node(operand); node.form == Node::Form::fixed) {
            qubits.insert(node.value.selection->items.begin(), node.value.selection->items.end());
        } else {
            texts.push_back(spelling.text(node));
        }
    }
    for (const int qubit : qubits) {
        texts.push_back(label_of(spelling.qubit_registers(), qubit));
    }
    if (barrier.a == 0) {
        std::ranges::transform(spelling.qubit_registers(), std::back_inserter(texts), &Register::name);
    }
    if (!texts.empty()) {
        sink(fmt::format("barrier {};", fmt::join(texts, ", ")));
    }
}

std::string Writer::outputs() {
    std::string text;
    for (const auto& [name, place] : program.outputs) {
        gates.append(text,
                     fmt::format("{}output {} = {}\n", note_mark, quoted_name(name), spelling.standalone_text(*place)));
    }
    return text;
}

std::string dump(const Circuit& circuit, int version) {
    if (version != 2 && version != 3) {
        throw InputError(fmt::format("there is no OpenQASM {}; versions 2 and 3 can be written", version));
    }
    // Few tools read variables and subroutines, so those are run here wherever no measurement steers them.
    const std::shared_ptr<const Program> program = Program::of(circuit);
    const bool has_classical_part = version == 2 || !program->variables.empty() || !program->subroutines.empty();
    const std::optional<Program> flat = has_classical_part ? flatten(program) : std::nullopt;
    return (version == 2 ? write_version2 : write_version3)(flat ? *flat : *program);
}

} // namespace kronket::qasm
