// Adding to a block of instructions.
#include "circuits/program/block.hpp"

#include "backends/support/text.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

namespace kronket::circuits {
namespace {

int to_index(std::size_t size) {
    if (size >= INT_MAX / 2) {
        throw ResourceError("the circuit has more than a billion operands");
    }
    return static_cast<int>(size);
}

} // namespace

Operand Block::add(Expression expression) {
    const int index = to_index(expressions.size());
    expressions.push_back(std::move(expression));
    return ~index;
}

Operand Block::add(const Angle& angle) {
    if (angle.is_symbolic()) {
        return add(make_input(angle));
    }
    const int index = to_index(numbers.size());
    numbers.push_back(angle.value());
    return index;
}

int Block::intern(const Callee& callee) {
    const gates::Form& form = callee.form;
    std::string key = form.name;
    key.append(form.num_powers, '^');
    for (const bool value : form.controls) {
        key += value ? '+' : '-';
    }
    const auto [place, is_new] = known_callees_.try_emplace(std::move(key), 0);
    const auto is_same = [&](const Callee& known) {
        return known.form.entry == form.entry && known.form.custom == form.custom &&
               known.definition == callee.definition;
    };
    if (is_new || !is_same(callees[place->second])) {
        place->second = to_index(callees.size());
        callees.push_back(callee);
    }
    return place->second;
}

int Block::next_operand() const {
    return to_index(operands.size());
}

void Block::add_gate(int callee, std::span<const Operand> values, std::span<const Operand> qubits, Location location) {
    const int first = next_operand();
    operands.insert(operands.end(), values.begin(), values.end());
    operands.insert(operands.end(), qubits.begin(), qubits.end());
    emit({Opcode::gate, callee, first, location});
}

void Block::add_barrier(std::span<const Operand> qubits, Location location) {
    const int first = next_operand();
    operands.insert(operands.end(), qubits.begin(), qubits.end());
    emit({Opcode::barrier, static_cast<int>(qubits.size()), first, location});
}

void Block::add_channel(const std::shared_ptr<const gates::ChannelForm>& form, std::span<const Operand> qubits,
                        Location location) {
    if (qubits.empty() || !form->fits(qubits.size())) {
        throw InputError(fmt::format("the channel acts on {}, but has {}",
                                     text::count(std::max(form->num_qubits, 1), "qubit"), qubits.size()));
    }
    const std::size_t width = form->width_on(qubits.size());
    const int channel = to_index(channels.size());
    channels.push_back({form, static_cast<int>(width)});
    for (std::size_t first = 0; first < qubits.size(); first += width) {
        emit({Opcode::channel, channel, next_operand(), location});
        std::ranges::copy(qubits.subspan(first, width), std::back_inserter(operands));
    }
}

std::size_t Block::emit(const Instruction& instruction) {
    const int index = to_index(code.size());
    code.push_back(instruction);
    return index;
}

std::size_t Block::close(std::size_t opening, Opcode opcode) {
    const int distance = static_cast<int>(code.size() - opening);
    code[opening].b = distance;
    return emit({opcode, 0, -distance, code[opening].location});
}

bool Block::is_fixed(std::span<const Operand> places) const {
    return std::ranges::all_of(places,
                               [&](Operand place) { return place >= 0 || node(place).form == Node::Form::fixed; });
}

std::span<const Operand> Block::values_of(const Instruction& gate) const {
    return std::span(operands).subspan(gate.b, callees[gate.a].form.num_values());
}

std::span<const Operand> Block::qubits_of(const Instruction& instruction) const {
    if (instruction.opcode == Opcode::barrier) {
        return std::span(operands).subspan(instruction.b, instruction.a);
    }
    if (instruction.opcode == Opcode::channel) {
        return std::span(operands).subspan(instruction.b, channels[instruction.a].num_qubits);
    }
    const gates::Form& form = callees[instruction.a].form;
    return std::span(operands).subspan(instruction.b + form.num_values(), form.num_qubits());
}

std::vector<Operand> Block::places_of(const Instruction& instruction) const {
    if (instruction.opcode != Opcode::measure && instruction.opcode != Opcode::reset) {
        const auto qubits = qubits_of(instruction);
        return {qubits.begin(), qubits.end()};
    }
    const bool has_bits = instruction.opcode == Opcode::measure && instruction.b != no_operand;
    return has_bits ? std::vector{instruction.a, instruction.b} : std::vector{instruction.a};
}

} // namespace kronket::circuits
