// The builder: checks each call, then writes it into the program.
#include <kronket/circuit.hpp>

#include "backends/pass.hpp"
#include "backends/support/bits.hpp"
#include "backends/support/text.hpp"
#include "circuits/execution/composite.hpp"
#include "circuits/program/budget.hpp"
#include "circuits/program/program.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

namespace kronket {
namespace {

using namespace circuits;

void require_mapping(std::span<const int> places, int needed, int available, std::string_view noun) {
    if (places.empty() ? needed > available : std::ssize(places) != needed) {
        throw InputError(fmt::format("the circuit to append has {}, but there is room for {}",
                                     text::count(needed, noun), places.empty() ? available : std::ssize(places)));
    }
    require_in_range(places, available, noun);
}

bool has_register(const Program& program, std::string_view name) {
    const auto has = [&](const std::vector<Register>& registers) {
        return std::ranges::find(registers, name, &Register::name) != registers.end();
    };
    return has(program.qubit_registers) || has(program.bit_registers);
}

std::string unused_name(const Program& program, std::string_view stem) {
    std::string name(stem);
    for (int suffix = 1; has_register(program, name); ++suffix) {
        name = fmt::format("{}{}", stem, suffix);
    }
    return name;
}

void require_new_register(const Program& program, std::string_view name, int size) {
    if (name.empty() || size <= 0) {
        throw InputError(
            fmt::format("a register needs a name and a positive size, not {} and {}", text::quote(name), size));
    }
    if (has_register(program, name)) {
        throw InputError(fmt::format("there is already a register {}", text::quote(name)));
    }
}

/// Gates and barriers only, each on plain qubits.
Program flat_unitary(const Circuit& circuit, std::string_view what) {
    std::optional<Program> flat = flatten(Program::of(circuit));
    const auto is_unitary = [](const Instruction& instruction) {
        return instruction.opcode == Opcode::gate || instruction.opcode == Opcode::barrier;
    };
    if (!flat || !std::ranges::all_of(flat->main.code, is_unitary)) {
        throw InputError(fmt::format("a circuit cannot be {} if it measures, resets, holds a channel, writes its bits, "
                                     "or needs the value of a parameter to find its gates",
                                     what));
    }
    return std::move(*flat);
}

std::vector<Operand> copy_values(const Block& from, const Instruction& gate, Block& to) {
    std::vector<Operand> values;
    for (const Operand value : from.values_of(gate)) {
        values.push_back(value >= 0 ? to.add(from.numbers[value]) : to.add(from.expressions[~value]));
    }
    return values;
}

} // namespace

int Register::operator[](int index) const {
    if (index < 0 || index >= size) {
        throw InputError(
            fmt::format("index {} is outside register {}, whose size is {}", index, text::quote(name), size));
    }
    return first + index;
}

Register::operator std::vector<int>() const {
    return std::vector<int>(begin(), end());
}

Circuit::Circuit(int num_qubits, int num_bits) : program_(std::make_shared<Program>()) {
    if (num_qubits < 0 || num_bits < 0) {
        throw InputError(fmt::format("a circuit cannot have {} qubits and {} bits", num_qubits, num_bits));
    }
    if (num_qubits > 0) {
        add_qubits("q", num_qubits);
    }
    if (num_bits > 0) {
        add_bits("c", num_bits);
    }
}

Circuit::Circuit(std::shared_ptr<Program> program) : program_(std::move(program)) {}

Program& Circuit::edit() {
    if (program_.use_count() > 1) {
        program_ = std::make_shared<Program>(*program_);
    }
    // The last other owner may have been reading on another thread until just now.
    std::atomic_thread_fence(std::memory_order_acquire);
    return *program_;
}

int Circuit::num_qubits() const {
    return program_->num_qubits();
}

int Circuit::num_bits() const {
    return program_->num_bits();
}

const std::vector<Register>& Circuit::qubit_registers() const {
    return program_->qubit_registers;
}

const std::vector<Register>& Circuit::bit_registers() const {
    return program_->bit_registers;
}

std::vector<std::string> Circuit::parameters() const {
    return program_->inputs;
}

const std::vector<std::string>& Circuit::warnings() const {
    return program_->warnings;
}

const Limits& Circuit::limits() const {
    return program_->limits;
}

Circuit& Circuit::set_limits(const Limits& limits) {
    require_usable(limits);
    edit().limits = limits;
    return *this;
}

Register Circuit::add_qubits(std::string name, int size) {
    require_new_register(*program_, name, size);
    Program& program = edit();
    return program.add_register(program.qubit_registers, std::move(name), size);
}

Register Circuit::add_bits(std::string name, int size) {
    require_new_register(*program_, name, size);
    Program& program = edit();
    return program.add_register(program.bit_registers, std::move(name), size);
}

Circuit& Circuit::add_parameters(const std::vector<Parameter>& parameters) {
    Program& program = edit();
    for (const Parameter& parameter : parameters) {
        program.add_input(parameter.name(), {Kind::real});
    }
    return *this;
}

Circuit& Circuit::apply(const Gate& gate, const std::vector<int>& qubits) {
    const auto& [form, angles, composite] = gates::Description::of(gate);
    form.require_qubits(qubits.size());
    require_in_range(qubits, num_qubits(), "qubit");
    program_->require_distinct(qubits, form.name);
    Program& program = edit();
    std::vector<Operand> values;
    for (const Angle& angle : angles) {
        values.push_back(program.main.add(angle));
        for (const std::string_view name : gates::Formula::names(angle)) {
            program.add_input(name, {Kind::real});
        }
    }
    program.main.add_gate(program.main.intern(callee_of(gate)), values, qubits, 0);
    return *this;
}

Circuit& Circuit::apply_to_each(const Gate& gate, const Qubits& qubits) {
    require_in_range(qubits.indices(), num_qubits(), "qubit");
    for (const int qubit : qubits.indices()) {
        apply(gate, {qubit});
    }
    return *this;
}

Circuit& Circuit::apply_under(std::vector<int> controls, const Gate& gate, int target) {
    const Gate controlled = gate.controlled(static_cast<int>(controls.size()));
    controls.push_back(target);
    return apply(controlled, controls);
}

Circuit& Circuit::unitary(const Operator& matrix, const std::vector<int>& qubits) {
    return apply(gates::unitary(matrix), qubits);
}

Circuit& Circuit::diagonal(std::vector<Complex> entries, const std::vector<int>& qubits) {
    constexpr int widest = backends::WideGate::max_targets;
    const int num_controls = static_cast<int>(qubits.size()) - widest;
    if (num_controls <= 0) {
        return apply(gates::diagonal(std::move(entries)), qubits);
    }
    if (qubits.size() >= 64 || entries.size() != bit(static_cast<int>(qubits.size()))) {
        throw InputError(
            fmt::format("a diagonal on {0} qubits needs 2^{0} entries, but has {1}", qubits.size(), entries.size()));
    }
    std::vector<Gate> parts;
    for (Mask state = 0; state < bit(num_controls); ++state) {
        const auto part = std::span(entries).subspan(state << widest, bit(widest));
        Gate gate = gates::diagonal({part.begin(), part.end()});
        for (int control = num_controls; control-- > 0;) {
            gate = has_bit(state, control) ? gate.controlled() : gate.negatively_controlled();
        }
        parts.push_back(std::move(gate));
    }
    std::vector<int> operands = qubits;
    std::ranges::rotate(operands, operands.begin() + widest);
    for (const Gate& part : parts) {
        apply(part, operands);
    }
    return *this;
}

Circuit& Circuit::pauli_rotation(std::string_view paulis, const Angle& theta, const std::vector<int>& qubits) {
    return apply(gates::pauli_rotation(paulis, theta), qubits);
}

Circuit& Circuit::measure(int qubit, int bit) {
    return measure(std::vector{qubit}, std::vector{bit});
}

Circuit& Circuit::measure(const std::vector<int>& qubits, const std::vector<int>& bits) {
    if (qubits.size() != bits.size()) {
        throw InputError(fmt::format("cannot measure {} into {}", text::count(qubits.size(), "qubit"),
                                     text::count(bits.size(), "bit")));
    }
    require_in_range(qubits, num_qubits(), "qubit");
    require_in_range(bits, num_bits(), "bit");
    require_distinct_bits(bits);
    Block& block = edit().main;
    for (std::size_t j = 0; j < qubits.size(); ++j) {
        block.emit({Opcode::measure, qubits[j], bits[j]});
    }
    return *this;
}

Circuit& Circuit::measure_all() {
    const Register all{.size = num_qubits()};
    return measure(all, num_bits() < all.size ? add_bits(unused_name(*program_, "meas"), all.size) : all);
}

Circuit& Circuit::reset(const Qubits& qubits) {
    require_in_range(qubits.indices(), num_qubits(), "qubit");
    for (const int qubit : qubits.indices()) {
        edit().main.emit({Opcode::reset, qubit});
    }
    return *this;
}

Circuit& Circuit::channel(const Channel& channel, const std::vector<int>& qubits) {
    const auto& form = gates::ChannelForm::of(channel);
    require_in_range(qubits, num_qubits(), "qubit");
    program_->require_distinct(qubits, form->name);
    edit().main.add_channel(form, qubits, 0);
    return *this;
}

Circuit& Circuit::barrier(const std::vector<int>& qubits) {
    require_in_range(qubits, num_qubits(), "qubit");
    edit().main.add_barrier(qubits, 0);
    return *this;
}

Circuit& Circuit::append(const Circuit& other, const std::vector<int>& qubits, const std::vector<int>& bits) {
    require_mapping(qubits, other.num_qubits(), num_qubits(), "qubit");
    require_mapping(bits, other.num_bits(), num_bits(), "bit");
    program_->require_distinct(qubits, "append");
    require_distinct_bits(bits);
    const std::shared_ptr<const Program> source = other.program_; // Held first, since `other` may be this circuit.
    append_program(edit(), *source, qubits, bits);
    return *this;
}

Circuit Circuit::inverse() const {
    const Program flat = flat_unitary(*this, "inverted");
    const Block& from = flat.main;
    Program result = flat.outline();
    result.outputs = flat.outputs;
    Block& to = result.main;
    for (auto old = from.code.rbegin(); old != from.code.rend(); ++old) {
        if (old->opcode == Opcode::barrier) {
            to.add_barrier(from.qubits_of(*old), 0);
            continue;
        }
        Callee callee = from.callees[old->a];
        std::vector<Operand> values = copy_values(from, *old, to);
        if (callee.form.num_powers > 0 && values.back() >= 0 && to.numbers[values.back()] == -1) {
            --callee.form.num_powers;
            values.pop_back();
        } else {
            ++callee.form.num_powers;
            values.push_back(to.add(Angle(-1)));
        }
        to.add_gate(to.intern(callee), values, from.qubits_of(*old), 0);
    }
    return std::move(result).to_circuit();
}

Circuit Circuit::controlled(int count) const {
    if (count < 0) {
        throw InputError(fmt::format("a circuit cannot have {} controls", count));
    }
    const Program flat = flat_unitary(*this, "controlled");
    Program result = flat.outline();
    result.outputs = flat.outputs;
    result.qubit_registers.clear();
    if (count > 0) {
        result.add_register(result.qubit_registers, unused_name(flat, "control"), count);
    }
    for (const Register& old : flat.qubit_registers) {
        result.add_register(result.qubit_registers, old.name, old.size);
    }
    for (const circuits::Instruction& old : flat.main.code) {
        std::vector<int> qubits = Register{.size = old.opcode == Opcode::gate ? count : 0};
        for (const int qubit : flat.main.qubits_of(old)) {
            qubits.push_back(qubit + count);
        }
        if (old.opcode == Opcode::barrier) {
            result.main.add_barrier(qubits, 0);
            continue;
        }
        Callee callee = flat.main.callees[old.a];
        callee.form.controls.insert(callee.form.controls.begin(), count, true);
        result.main.add_gate(result.main.intern(callee), copy_values(flat.main, old, result.main), qubits, 0);
    }
    return std::move(result).to_circuit();
}

Gate Circuit::to_gate(std::string name) const {
    if (name.empty() || num_qubits() == 0) {
        throw InputError("a circuit needs a name and a qubit to become a gate");
    }
    return define_gate(std::move(name), num_qubits(), flat_unitary(*this, "made a gate").main, limits());
}

Circuit Circuit::bind(const Bindings& bindings) const {
    return bind_program(*program_, bindings).to_circuit();
}

} // namespace kronket
