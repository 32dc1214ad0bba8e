// The builder's classical statements: conditions, loops, variables and assignments.
#include <kronket/circuit.hpp>

#include "backends/support/text.hpp"
#include "circuits/program/budget.hpp"
#include "circuits/program/program.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

namespace kronket {
namespace {

using namespace circuits;

/// @throws InputError unless the program's next statement can read all that `node` does.
void require_readable(const Program& program, const Node& node) {
    if (node.form == Node::Form::fixed && node.value.selection->space == Selection::Space::bits) {
        require_in_range(node.value.selection->items, program.num_bits(), "bit");
    } else if (node.form == Node::Form::variable) {
        const Variable* known = node.slot < std::ssize(program.variables) ? &program.variables[node.slot] : nullptr;
        if (known == nullptr || !known->is_in_scope || known->name != node.name || known->type != node.type) {
            throw InputError(fmt::format("the variable {} belongs to another circuit, or to a body that has ended",
                                         text::quote(node.name)));
        }
    } else if (node.form == Node::Form::input || node.type.rank > 0 || node.type.kind == Kind::none) {
        throw InputError("the builder cannot use an input, an array or a range that was read from a circuit");
    }
    for (const Expression& operand : node.operands) {
        require_readable(program, *operand);
    }
}

const Expression& checked(const Program& program, const Classical& value, const Type& type) {
    const Expression& expression = Node::of(value);
    Budget(program.limits).require_nesting(expression->depth);
    require_readable(program, *expression);
    require_castable(expression->type, type);
    return expression;
}

Expression new_variable(Program& program, std::string name, const Type& type) {
    const int slot = static_cast<int>(program.variables.size());
    program.variables.push_back({.name = name, .type = type, .is_in_scope = true});
    return make_node({.form = Node::Form::variable,
                      .is_place = true,
                      .is_writable = true,
                      .type = type,
                      .slot = slot,
                      .name = std::move(name)});
}

/// With the registers, variables and limits of `program`, and no code.
Program surroundings(const Program& program) {
    Program empty;
    empty.qubit_registers = program.qubit_registers;
    empty.bit_registers = program.bit_registers;
    empty.variables = program.variables;
    empty.limits = program.limits;
    return empty;
}

/// A condition or a loop in the making. It is a program of its own, so that a body that throws leaves nothing behind.
class Compound {
public:
    explicit Compound(Circuit& outer) : outer_(outer), program_(surroundings(*Program::of(outer))) {}

    [[nodiscard]] const Program& program() const { return program_; }

    void open(Opcode opcode, const Classical& condition) {
        program_.main.emit({opcode, program_.main.add(checked(program_, condition, {Kind::boolean}))});
    }

    /// Returns the variable that takes each of `values` in turn.
    Classical open_for(Expression values) {
        const Expression variable = new_variable(program_, "turn", {Kind::integer});
        Block& block = program_.main;
        block.emit({Opcode::for_, 0});
        block.operands = {block.add(std::move(values)), variable->slot};
        return Node::to_classical(variable);
    }

    void add_branches(const Circuit::Body& then, const Circuit::Body& otherwise) {
        append_body(program_, *Program::of(built(then)));
        const Circuit second = built(otherwise);
        const std::size_t opening = Program::of(second)->main.code.empty() ? 0 : program_.main.close(0, Opcode::else_);
        append_body(program_, *Program::of(second));
        program_.main.close(opening, Opcode::end_if);
    }

    void add_loop_body(const Circuit::Body& body) {
        append_body(program_, *Program::of(built(body)));
        std::vector<Instruction>& code = program_.main.code;
        for (int position = 0; position < std::ssize(code); ++position) {
            Instruction& jump = code[position];
            if ((jump.opcode == Opcode::break_ || jump.opcode == Opcode::continue_) && jump.b == 0) {
                jump.b = -position;
            }
        }
        program_.main.close(0, Opcode::end_loop);
    }

private:
    Circuit built(const Circuit::Body& body) {
        const Circuit before = outer_;
        Circuit inner = surroundings(program_).to_circuit();
        if (body) {
            body(inner);
        }
        if (Program::of(outer_) != Program::of(before)) {
            outer_ = before;
            throw InputError("a body must add to the circuit that it is given, not to the one around it");
        }
        if (inner.num_qubits() != outer_.num_qubits() || inner.num_bits() != outer_.num_bits()) {
            throw InputError("a register cannot be added under a condition or in a loop");
        }
        const auto is_kept = [](const Variable& a, const Variable& b) { return a.name == b.name && a.type == b.type; };
        if (std::ranges::mismatch(program_.variables, Program::of(inner)->variables, is_kept).in1 !=
            program_.variables.end()) {
            throw InputError("a body must add to the circuit that it is given, not replace it");
        }
        return inner;
    }

    Circuit& outer_;
    Program program_;
};

Expression whole_number(std::int64_t value) {
    return make_constant(Value::integer(value));
}

Expression turns(std::int64_t count) {
    return make_node({.form = Node::Form::range, .operands = {whole_number(1), nullptr, whole_number(count)}});
}

} // namespace

Circuit& Circuit::when(const std::vector<int>& bits, std::uint64_t value, const Body& then, const Body& otherwise) {
    require_in_range(bits, num_bits(), "bit");
    if (bits.empty() || (bits.size() < 64 && value >> bits.size() != 0)) {
        throw InputError(fmt::format("{} cannot spell {}", text::count(bits.size(), "bit"), value));
    }
    return when(Classical::bits(bits) == value, then, otherwise);
}

Circuit& Circuit::when(const Classical& condition, const Body& then, const Body& otherwise) {
    Compound statement(*this);
    statement.open(Opcode::if_, condition);
    statement.add_branches(then, otherwise);
    append_body(edit(), statement.program());
    return *this;
}

Circuit& Circuit::repeat(std::int64_t count, const Body& body) {
    if (count < 0) {
        throw InputError(fmt::format("a loop cannot have {} turns", count));
    }
    Compound statement(*this);
    statement.open_for(turns(count));
    statement.add_loop_body(body);
    append_body(edit(), statement.program());
    return *this;
}

Circuit& Circuit::repeat_while(const Classical& condition, const Body& body) {
    Compound statement(*this);
    statement.open(Opcode::while_, condition);
    statement.add_loop_body(body);
    append_body(edit(), statement.program());
    return *this;
}

Circuit& Circuit::for_each(const std::vector<std::int64_t>& values,
                           const std::function<void(Circuit&, const Classical&)>& body) {
    Node set{.form = Node::Form::set, .type = {.kind = Kind::integer, .rank = 1}};
    std::ranges::transform(values, std::back_inserter(set.operands), whole_number);
    Compound statement(*this);
    const Classical value = statement.open_for(values.empty() ? turns(0) : make_node(std::move(set)));
    statement.add_loop_body([&](Circuit& inner) { body(inner, value); });
    append_body(edit(), statement.program());
    return *this;
}

Circuit& Circuit::break_loop() {
    edit().main.emit({Opcode::break_});
    return *this;
}

Circuit& Circuit::continue_loop() {
    edit().main.emit({Opcode::continue_});
    return *this;
}

Classical Circuit::add_variable(std::string name, const Classical& initial) {
    if (name.empty()) {
        throw InputError("a variable needs a name");
    }
    const Expression& value = checked(*program_, initial, Node::of(initial)->type);
    Program& program = edit();
    const Expression variable = new_variable(program, std::move(name), value->type);
    program.main.emit({Opcode::declare, variable->slot, program.main.add(value)});
    return Node::to_classical(variable);
}

Circuit& Circuit::assign(const Classical& place, const Classical& value) {
    const Expression& target = checked(*program_, place, Node::of(place)->type);
    if (!target->is_writable) {
        throw InputError("only bits of the circuit, a variable or one of its bits can be assigned to");
    }
    const Expression& source = checked(*program_, value, target->type);
    Block& block = edit().main;
    block.emit({Opcode::assign, block.add(target), block.add(source)});
    return *this;
}

} // namespace kronket
