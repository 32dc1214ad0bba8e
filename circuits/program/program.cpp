// A program's registers and inputs.
#include "circuits/program/program.hpp"

#include "backends/support/text.hpp"
#include "circuits/program/evaluator.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace kronket::circuits {

int repeated_qubit(std::span<const int> qubits) {
    if (qubits.size() > 8) {
        std::vector<int> sorted(qubits.begin(), qubits.end());
        std::ranges::sort(sorted);
        const auto found = std::ranges::adjacent_find(sorted);
        return found == sorted.end() ? -1 : *found;
    }
    for (auto qubit = qubits.begin(); qubit != qubits.end(); ++qubit) {
        if (std::find(qubits.begin(), qubit, *qubit) != qubit) {
            return *qubit;
        }
    }
    return -1;
}

bool Program::has(Opcode opcode) const {
    const auto holds = [&](const Block& block) {
        return std::ranges::find(block.code, opcode, &Instruction::opcode) != block.code.end();
    };
    return holds(main) || std::ranges::any_of(subroutines, holds, &Subroutine::body);
}

const Register& Program::add_register(std::vector<Register>& registers, std::string name, std::uint64_t size) const {
    const int first = count(registers);
    Budget(limits).require_width(std::max(size, first + size), &registers == &qubit_registers ? "qubits" : "bits");
    return registers.emplace_back(Register{std::move(name), first, static_cast<int>(size)});
}

void Program::add_input(std::string_view name, const Type& type) {
    if (!input_types.contains(name)) {
        inputs.emplace_back(name);
        input_types.emplace(name, type);
    }
}

Program Program::outline() const {
    Program result;
    result.qubit_registers = qubit_registers;
    result.bit_registers = bit_registers;
    result.inputs = inputs;
    result.input_types = input_types;
    result.limits = limits;
    result.warnings = warnings;
    return result;
}

void Program::require_inputs(const Bindings& bindings) const {
    for (const auto& [name, value] : bindings) {
        const auto found = input_types.find(name);
        if (found == input_types.end()) {
            const std::vector<std::string_view> names(inputs.begin(), inputs.end());
            throw InputError(
                fmt::format("the circuit has no parameter {}{}", text::quote(name), text::suggestion(name, names)));
        }
        static_cast<void>(input_value(name, found->second, value));
    }
}

void Program::require_distinct(std::span<const int> qubits, std::string_view callee) const {
    if (const int qubit = repeated_qubit(qubits); qubit >= 0) {
        const std::string which =
            qubit < num_qubits() ? "qubit " + text::printable(label_of(qubit_registers, qubit)) : "a qubit";
        throw InputError(fmt::format("{} is given {} twice; its operands must differ", text::quote(callee), which));
    }
}

void require_in_range(std::span<const int> indices, int size, std::string_view noun) {
    for (const int index : indices) {
        if (index < 0 || index >= size) {
            throw InputError(
                fmt::format("{} {} is outside the circuit, which has {}", noun, index, text::count(size, noun)));
        }
    }
}

void require_distinct_bits(std::span<const int> bits) {
    if (const int bit = repeated_qubit(bits); bit >= 0) {
        throw InputError(fmt::format("bit {} is listed twice", bit));
    }
}

const Register& register_of(const std::vector<Register>& registers, int index) {
    return *std::prev(std::ranges::upper_bound(registers, index, {}, &Register::first));
}

std::string label_of(const std::vector<Register>& registers, int index) {
    const Register& holder = register_of(registers, index);
    return fmt::format("{}[{}]", holder.name, index - holder.first);
}

} // namespace kronket::circuits
