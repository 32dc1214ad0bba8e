// A program as OpenQASM 3, with its variables, control flow and subroutines.
#include "circuits/qasm/writing/writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kronket::qasm {
namespace {

using namespace circuits;

std::string type_text(const Variable& variable) {
    std::string element = to_string(Type{variable.type.kind, variable.type.width});
    if (variable.type.rank == 0) {
        return element;
    }
    return variable.shape.empty() ? fmt::format("array[{}, #dim = {}]", element, variable.type.rank)
                                  : fmt::format("array[{}, {}]", element, fmt::join(variable.shape, ", "));
}

/// An input of bits would declare a register, but the program already has the one that it is copied into.
Type declared_input_type(const Type& type) {
    return type.kind == Kind::bits    ? Type{Kind::unsigned_integer, type.num_bits()}
           : type == Type{Kind::real} ? Type{Kind::real, 64}
                                      : type;
}

class Version3 {
public:
    explicit Version3(const Program& program) : writer_(program, 3), program_(program), spelling_(writer_.spelling) {}

    std::string write() {
        write_block(program_.main);
        std::string text = "OPENQASM 3.0;\ninclude \"stdgates.inc\";\n";
        for (const std::string& name : program_.inputs) {
            text += fmt::format("{}input {} {};\n", name_note(name, spelling_.input(name)),
                                to_string(declared_input_type(program_.input_types.at(name))), spelling_.input(name));
        }
        text += writer_.gates.definitions();
        for (const Register& qubits : spelling_.qubit_registers()) {
            text += fmt::format("qubit[{}] {};\n", qubits.size, qubits.name);
        }
        for (const Register& bits : spelling_.bit_registers()) {
            text += fmt::format("bit[{}] {};\n", bits.size, bits.name);
        }
        return text + spelling_.aliases() + code_ + writer_.outputs();
    }

private:
    void line(const std::string& text) { writer_.gates.append(code_, fmt::format("{:{}}{}\n", "", 2 * depth_, text)); }

    void open(const std::string& head) {
        line(head + " {");
        ++depth_;
    }

    void close() {
        --depth_;
        line("}");
    }

    void write_block(const Block& block) {
        for (std::size_t position = 0; position < block.code.size(); ++position) {
            if (depth_ == 0) {
                define_subroutines_for(block, position);
            }
            write_instruction(block, block.code[position]);
        }
    }

    /// Subroutines are written as late as possible, after the global variables that they may use.
    void define_subroutines_for(const Block& main, std::size_t position) {
        int depth = 0;
        do {
            const Instruction& instruction = main.code[position++];
            const Opcode opcode = instruction.opcode;
            depth += opcode == Opcode::if_ || opcode == Opcode::while_ || opcode == Opcode::for_ ? 1 : 0;
            depth -= opcode == Opcode::end_if || opcode == Opcode::end_loop ? 1 : 0;
            while (opcode == Opcode::call && std::ssize(subroutines_) <= instruction.a) {
                define(program_.subroutines[subroutines_.size()]);
            }
        } while (depth > 0);
    }

    void define(const Subroutine& subroutine) {
        std::vector<std::string> arguments;
        for (int j = subroutine.first_variable; j < subroutine.first_variable + subroutine.num_arguments; ++j) {
            const Variable& variable = program_.variables[j];
            const std::string_view access = variable.type.rank == 0 ? ""
                                            : variable.is_read_only ? "readonly "
                                                                    : "mutable ";
            arguments.push_back(fmt::format("{}{} {}", access, type_text(variable), spelling_.variable(j)));
        }
        const std::string result =
            subroutine.result.kind == Kind::none ? "" : fmt::format(" -> {}", to_string(subroutine.result));
        subroutines_.push_back(spelling_.claim(subroutine.name));
        open(fmt::format("def {}({}){}", subroutines_.back(), fmt::join(arguments, ", "), result));
        write_block(subroutine.body);
        close();
    }

    /// `value` may be empty.
    void declare(int index, const std::string& value) {
        const Variable& variable = program_.variables[index];
        std::string& name = spelling_.variable(index);
        if (depth_ > 0 || variable.type.kind != Kind::bits || variable.type.rank > 0) {
            line(fmt::format("{} {}{}{};", type_text(variable), name, value.empty() ? "" : " = ", value));
            return;
        }
        // Global bits would become a register of the circuit, and so a part of every outcome.
        line(fmt::format("array[{}, 1] {};", type_text(variable), name));
        name += "[0]";
        if (!value.empty()) {
            line(fmt::format("{} = {};", name, value));
        }
    }

    void write_call(const Block& block, const Instruction& call) {
        std::vector<std::string> arguments;
        for (int j = 1; j <= program_.subroutines[call.a].num_arguments; ++j) {
            arguments.push_back(spelling_.text(block.node(block.operands[call.b + j])));
        }
        const std::string text = fmt::format("{}({})", subroutines_[call.a], fmt::join(arguments, ", "));
        if (block.operands[call.b] == no_operand) {
            line(text + ';');
        } else {
            declare(block.operands[call.b], text);
        }
    }

    void write_for(const Block& block, const Instruction& loop) {
        const Node& values = block.node(block.operands[loop.a]);
        const int variable = block.operands[loop.a + 1];
        std::string text = spelling_.text(values);
        if (values.form == Node::Form::range) {
            text = fmt::format("[{}]", text);
        } else if (values.form == Node::Form::operation || values.form == Node::Form::concatenation) {
            text = fmt::format("({})", text);
        }
        open(fmt::format("for {} {} in {}", type_text(program_.variables[variable]), spelling_.variable(variable),
                         text));
    }

    void write_instruction(const Block& block, const Instruction& instruction) {
        const auto text = [&](Operand operand) {
            return operand == no_operand ? "" : spelling_.text(block.node(operand));
        };
        switch (instruction.opcode) {
        case Opcode::declare:
            declare(instruction.a, text(instruction.b));
            break;
        case Opcode::alias:
            line(fmt::format("let {} = {};", spelling_.variable(instruction.a), text(instruction.b)));
            break;
        case Opcode::assign:
            line(fmt::format("{} = {};", text(instruction.a), text(instruction.b)));
            break;
        case Opcode::if_:
        case Opcode::while_:
            open(fmt::format("{} ({})", instruction.opcode == Opcode::if_ ? "if" : "while",
                             spelling_.condition(block.node(instruction.a))));
            break;
        case Opcode::else_:
            --depth_;
            open("} else");
            break;
        case Opcode::for_:
            write_for(block, instruction);
            break;
        case Opcode::end_if:
        case Opcode::end_loop:
            close();
            break;
        case Opcode::break_:
        case Opcode::continue_:
        case Opcode::end_program:
            line(instruction.opcode == Opcode::break_      ? "break;"
                 : instruction.opcode == Opcode::continue_ ? "continue;"
                                                           : "end;");
            break;
        case Opcode::call:
            write_call(block, instruction);
            break;
        case Opcode::return_:
            line(instruction.a == no_operand ? "return;" : fmt::format("return {};", text(instruction.a)));
            break;
        default:
            writer_.write_quantum(block, instruction, [&](const std::string& statement) { line(statement); });
        }
    }

    Writer writer_;
    const Program& program_;
    Speller& spelling_;
    std::vector<std::string> subroutines_; ///< The names of those written so far.
    std::string code_;
    int depth_ = 0;
};

} // namespace

std::string write_version3(const Program& program) {
    return Version3(program).write();
}

} // namespace kronket::qasm
