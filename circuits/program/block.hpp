// A run of instructions: the main program, a subroutine, or the body of a gate.
#pragma once

#include "circuits/program/expression.hpp"
#include "gates/form.hpp"
#include "gates/noise/rules.hpp"

#include <climits>
#include <map>
#include <span>
#include <vector>

namespace kronket::circuits {

/// If not negative, a qubit, a bit or an index into Block::numbers; else the complement of an index into
/// Block::expressions. Most gates so need no expression, and take about 30 bytes.
using Operand = int;
constexpr Operand no_operand = INT_MIN;

/// Control flow is flat but nested, as in the source. A jump `b` is relative, so code can be moved.
enum class Opcode : std::uint8_t {
    gate,    ///< Callee `a`; from operands[b], its values and then its qubits.
    measure, ///< Qubits `a` into bits `b`, which may be no_operand.
    reset,   ///< Qubits `a`.
    channel, ///< Channel `a`; from operands[b], its qubits.
    barrier, ///< `a` operands from operands[b]; none means every qubit.
    declare, ///< Variable `a`, with the value `b`, or zero for no_operand.
    alias,   ///< Variable `a` becomes another name for the place `b`.
    assign,  ///< The place `a` gets the value `b`.
    if_,     ///< Unless `a` holds, continue after `b`, which is the `else_` or the `end_if`.
    else_,   ///< `b` is the `end_if`.
    end_if,
    while_,    ///< While `a` holds; `b` is the `end_loop`.
    for_,      ///< Over the list operands[a], in the variable operands[a + 1]; `b` is the `end_loop`.
    end_loop,  ///< `b` is the loop's head.
    break_,    ///< Likewise, but 0 until the builder has put a loop round it.
    continue_, ///< Likewise.
    call,      ///< Subroutine `a`; from operands[b], the variable for its result or no_operand, then its arguments.
    return_,   ///< The value `a`, or no_operand.
    end_program
};

struct Instruction {
    Opcode opcode = Opcode::gate;
    int a = 0;
    int b = 0;
    Location location = 0;
};

struct Definition;

/// A gate with its modifiers. If it has a definition, its form has neither an entry nor a custom action.
struct Callee {
    gates::Form form;
    std::shared_ptr<const Definition> definition = {};
};

/// Noise that the circuit itself holds.
struct ChannelCall {
    std::shared_ptr<const gates::ChannelForm> form;
    int num_qubits = 1; ///< Its operands: the form's own width, which for depolarizing noise is any.
};

struct Block {
    std::vector<Instruction> code;
    std::vector<Operand> operands;
    std::vector<double> numbers;
    std::vector<Expression> expressions;
    std::vector<Callee> callees;
    std::vector<ChannelCall> channels;

    [[nodiscard]] Operand add(Expression expression);
    [[nodiscard]] Operand add(const Angle& angle);

    /// The index of an equal callee, if there is one.
    [[nodiscard]] int intern(const Callee& callee);

    void add_gate(int callee, std::span<const Operand> values, std::span<const Operand> qubits, Location location);
    void add_barrier(std::span<const Operand> qubits, Location location);

    /// A one-qubit channel becomes an instruction for each operand.
    /// @throws InputError if the channel has another width.
    void add_channel(const std::shared_ptr<const gates::ChannelForm>& form, std::span<const Operand> qubits,
                     Location location);

    /// The index of the new instruction.
    std::size_t emit(const Instruction& instruction);

    /// Adds the `else_`, `end_if` or `end_loop` that the instruction at `opening` waits for, and links the two.
    std::size_t close(std::size_t opening, Opcode opcode);

    [[nodiscard]] const Node& node(Operand operand) const { return *expressions[~operand]; }
    [[nodiscard]] std::span<const Operand> values_of(const Instruction& gate) const;

    /// Whether these qubits or bits are known before the program runs.
    [[nodiscard]] bool is_fixed(std::span<const Operand> places) const;

    /// Of a gate, a channel or a barrier.
    [[nodiscard]] std::span<const Operand> qubits_of(const Instruction& instruction) const;

    /// Of any quantum statement: its qubits, and then the bits that it measures into.
    [[nodiscard]] std::vector<Operand> places_of(const Instruction& instruction) const;

private:
    [[nodiscard]] int next_operand() const;

    std::map<std::string, int, std::less<>> known_callees_;
};

/// A gate that a file defines. Its body holds only gates, on its own operands and parameters.
struct Definition {
    std::string name;
    int num_parameters = 0;
    int num_qubits = 0;
    Block body = {};
    double size = 1; ///< In gates, with everything written out.
    int depth = 1;   ///< Of the definitions inside it.
    std::shared_ptr<const Sources> sources = {};

    /// If not empty, noise rules take a call for one gate of this name, and never look inside it.
    std::string stands_for = {};
};

} // namespace kronket::circuits
