// The instructions of a program, one by one.
#include "circuits/execution/interpreter.hpp"

#include "backends/support/text.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <functional>
#include <numeric>
#include <utility>

namespace kronket::circuits {

void require_measurable(const Selection* qubits, const Selection* bits) {
    const std::size_t num_qubits = qubits == nullptr ? 1 : qubits->items.size();
    const std::size_t num_bits = bits == nullptr ? 1 : bits->items.size();
    if (num_qubits != num_bits) {
        throw InputError(
            fmt::format("cannot measure {} into {}", text::count(num_qubits, "qubit"), text::count(num_bits, "bit")));
    }
}

Interpreter::Interpreter(std::shared_ptr<const Program> program, Bindings bindings, bool keep_formulas,
                         int state_qubits)
    : program_(std::move(program)), bindings_(std::make_shared<const Bindings>(std::move(bindings))),
      keep_formulas_(keep_formulas), state_qubits_(state_qubits), budget_(program_->limits),
      memory_(Memory::with_bits(program_->num_bits())), block_(&program_->main) {
    memory_.variables.resize(program_->variables.size());
}

Event Interpreter::next() {
    while (turn_ < turns_ || position_ < block_->code.size() || !callers_.empty()) {
        const bool is_broadcasting = turn_ < turns_;
        const Instruction instruction = is_broadcasting                   ? block_->code[position_ - 1]
                                        : position_ < block_->code.size() ? block_->code[position_]
                                                                          : Instruction{Opcode::return_, no_operand};
        Evaluator evaluator({&memory_, bindings_.get(), keep_formulas_, {}, {}, exact_formulas_, on_risky_formula_},
                            budget_, instruction.location);
        try {
            if (is_broadcasting || execute(instruction, evaluator)) {
                evaluator.blame(instruction.location);
                next_turn_of_broadcast();
                return event_;
            }
        } catch (const Error&) {
            if (!evaluator.is_stuck()) {
                rethrow_at({program_->sources.get(), evaluator.location()}, callers());
            }
        }
        if (evaluator.is_stuck()) {
            needed_ = evaluator.needed_bits();
            return Event::stuck;
        }
    }
    return Event::end;
}

bool Interpreter::execute(const Instruction& instruction, Evaluator& evaluator) {
    const std::size_t jump = position_ + instruction.b;
    const auto go_to = [&](std::size_t position) { position_ = evaluator.is_stuck() ? position_ : position; };
    if ((instruction.opcode == Opcode::break_ || instruction.opcode == Opcode::continue_) && instruction.b == 0) {
        throw InputError("the circuit has a break_loop or a continue_loop outside any loop");
    }
    switch (instruction.opcode) {
    case Opcode::gate:
        invocation_.load(*block_, instruction, evaluator);
        begin_broadcast(Event::gate, block_->qubits_of(instruction), evaluator);
        return turn_ < turns_;
    case Opcode::measure: {
        const std::array operands = {instruction.a, instruction.b};
        begin_broadcast(Event::measure, std::span(operands).first(instruction.b == no_operand ? 1 : 2), evaluator);
        if (instruction.b != no_operand) {
            require_measurable(broadcast_.selection(0), broadcast_.selection(1));
        }
        return turn_ < turns_;
    }
    case Opcode::reset:
        begin_broadcast(Event::reset, std::array{instruction.a}, evaluator);
        return turn_ < turns_;
    case Opcode::channel:
        channel_ = &block_->channels[instruction.a];
        begin_broadcast(Event::channel, block_->qubits_of(instruction), evaluator);
        return turn_ < turns_;
    case Opcode::barrier:
        load_barrier(instruction, evaluator);
        begin_broadcast(Event::barrier, {}, evaluator);
        return turn_ < turns_;
    case Opcode::declare:
        declare(instruction, evaluator);
        go_to(position_ + 1);
        break;
    case Opcode::alias:
        memory_.variables[instruction.a] = {Value{.selection = evaluator.select(block_->node(instruction.b))}};
        go_to(position_ + 1);
        break;
    case Opcode::assign: {
        const auto target = evaluator.select(block_->node(instruction.a));
        evaluator.blame(instruction.location);
        evaluator.assign(*target, block_->node(instruction.b));
        tested_ += block_->node(instruction.b).type.kind == Kind::boolean ? evaluator.digest() : 0;
        go_to(position_ + 1);
        break;
    }
    case Opcode::if_:
    case Opcode::while_:
        go_to(evaluator.test(block_->node(instruction.a)) ? position_ + 1 : jump + 1);
        tested_ += evaluator.digest();
        break;
    case Opcode::else_:
        assumption_ = assumption_ ? std::make_shared<const Condition>(assumption_->negated()) : nullptr;
        go_to(assumption_ ? position_ + 1 : jump + 1);
        break;
    case Opcode::end_if:
        assumption_ = nullptr;
        go_to(position_ + 1);
        break;
    case Opcode::for_: {
        Sequence values = evaluator.list(block_->node(block_->operands[instruction.a]));
        for (Value& value : values.values) {
            value = evaluator.convert(value, program_->variables[block_->operands[instruction.a + 1]].type);
        }
        if (!evaluator.is_stuck()) {
            loops_.push_back({std::make_shared<const Sequence>(std::move(values))});
            repeat(position_, evaluator);
        }
        break;
    }
    case Opcode::end_loop:
    case Opcode::continue_:
        repeat(jump, evaluator);
        break;
    case Opcode::break_:
        if (block_->code[jump].opcode == Opcode::for_) {
            loops_.pop_back();
        }
        go_to(jump + block_->code[jump].b + 1);
        break;
    case Opcode::call:
        call(instruction, evaluator);
        break;
    case Opcode::return_:
        return_from_call(instruction.a, evaluator);
        break;
    case Opcode::end_program:
        callers_.clear();
        position_ = block_->code.size();
        break;
    }
    return false;
}

void Interpreter::begin_broadcast(Event event, std::span<const Operand> operands, Evaluator& evaluator) {
    broadcast_.load(*block_, operands, evaluator);
    if (!evaluator.is_stuck()) {
        evaluator.blame(block_->code[position_].location);
        budget_.spend_gates(broadcast_.size() * (event == Event::gate ? invocation_.size() : 1));
        event_ = event;
        turn_ = 0;
        turns_ = broadcast_.size();
        ++position_;
    }
}

void Interpreter::next_turn_of_broadcast() {
    const int turn = turn_++;
    if (event_ == Event::barrier) {
        return;
    }
    std::vector<int>& items = invocation_.qubits;
    broadcast_.get(turn, items);
    if (event_ == Event::gate) {
        program_->require_distinct(items, invocation_.callee->form.name);
    } else if (event_ == Event::channel) {
        program_->require_distinct(items, channel()->name);
    } else if (event_ == Event::reset) {
        budget_.spend_measurement();
    } else if (items.size() == 1) {
        target_ = {};
    } else {
        const Selection* bits = broadcast_.selection(1);
        target_ = bits == nullptr ? BitTarget{.index = items[1]} : BitTarget{bits->variable, bits->element, items[1]};
        items.pop_back();
    }
}

void Interpreter::load_barrier(const Instruction& instruction, Evaluator& evaluator) {
    std::vector<int>& qubits = invocation_.qubits;
    qubits.clear();
    for (const Operand operand : block_->qubits_of(instruction)) {
        if (operand >= 0) {
            qubits.push_back(operand);
        } else {
            const auto selection = evaluator.select(block_->node(operand));
            budget_.spend_steps(selection->items.size() / 16);
            qubits.insert(qubits.end(), selection->items.begin(), selection->items.end());
        }
    }
}

void Interpreter::declare(const Instruction& instruction, Evaluator& evaluator) {
    const Variable& variable = program_->variables[instruction.a];
    const int size = std::accumulate(variable.shape.begin(), variable.shape.end(), 1, std::multiplies<>());
    budget_.spend_steps(size * (1 + static_cast<std::uint64_t>(variable.type.width) / 1024));
    memory_.variables[instruction.a].assign(size, Value::zero(variable.type));
    if (instruction.b != no_operand) {
        Selection whole{Selection::Space::elements, instruction.a, 0, std::vector<int>(size), variable.shape};
        std::iota(whole.items.begin(), whole.items.end(), 0);
        evaluator.assign(whole, block_->node(instruction.b));
    }
}

void Interpreter::repeat(std::size_t head, Evaluator& evaluator) {
    const Instruction& loop = block_->code[head];
    if (loop.opcode == Opcode::while_) {
        // A turn that tested the same numbers as the one before is not counting: it can only wait for an outcome.
        auto& [before, last_turn] = tested_by_loop_[&loop];
        const std::uint64_t this_turn = tested_ - std::exchange(before, tested_);
        budget_.spend_turn(std::exchange(last_turn, this_turn) == this_turn ? state_qubits_ : 0);
        position_ = head;
    } else if (Loop& state = loops_.back(); state.turn < state.values->size) {
        budget_.spend_turn();
        const int variable = block_->operands[loop.a + 1];
        const Value value = evaluator.convert((*state.values)[state.turn++], program_->variables[variable].type);
        memory_.variables[variable].assign(1, value);
        position_ = head + 1;
    } else {
        loops_.pop_back();
        position_ = head + loop.b + 1;
    }
}

/// Qubits and arrays are passed by reference, and all else by value.
Value Interpreter::argument(const Variable& variable, const Node& node, Evaluator& evaluator) const {
    if (variable.type.kind != Kind::qubits && variable.type.rank == 0) {
        const Value value = evaluator.evaluate(node);
        evaluator.blame(node.location);
        return evaluator.convert(value, variable.type);
    }
    Selection given = *evaluator.select(node);
    evaluator.blame(node.location);
    if (variable.type.kind == Kind::qubits) {
        if (std::ssize(given.items) != std::max(variable.type.width, 1)) {
            throw InputError(fmt::format("argument {} is {}, but is given {}", text::quote(variable.name),
                                         to_string(variable.type), text::count(given.items.size(), "qubit")));
        }
        given.shape.assign(variable.type.width == 0 ? 0 : 1, variable.type.width);
    } else if (!variable.shape.empty() && variable.shape != given.shape) {
        throw InputError(fmt::format("argument {} is an array of {}, but is given one of {}",
                                     text::quote(variable.name), fmt::join(variable.shape, " by "),
                                     fmt::join(given.shape, " by ")));
    }
    return {.selection = std::make_shared<const Selection>(std::move(given))};
}

void Interpreter::call(const Instruction& instruction, Evaluator& evaluator) {
    const Subroutine& subroutine = program_->subroutines[instruction.a];
    std::vector<std::vector<Value>> variables(subroutine.end_variable - subroutine.first_variable);
    std::vector<int> qubits;
    for (int j = 0; j < subroutine.num_arguments; ++j) {
        const Variable& variable = program_->variables[subroutine.first_variable + j];
        variables[j] = {argument(variable, block_->node(block_->operands[instruction.b + 1 + j]), evaluator)};
        if (const Selection* given = variables[j][0].selection.get()) {
            budget_.spend_steps(given->items.size() / 4);
            if (variable.type.kind == Kind::qubits) {
                qubits.insert(qubits.end(), given->items.begin(), given->items.end());
            }
        }
    }
    if (evaluator.is_stuck()) {
        return;
    }
    evaluator.blame(instruction.location);
    program_->require_distinct(qubits, subroutine.name);
    budget_.require_nesting(callers_.size() + 1);
    budget_.spend_steps(4 + variables.size());
    std::swap_ranges(variables.begin(), variables.end(), memory_.variables.begin() + subroutine.first_variable);
    callers_.push_back({block_, position_, loops_.size(), std::move(variables)});
    block_ = &subroutine.body;
    position_ = 0;
}

void Interpreter::return_from_call(Operand result, Evaluator& evaluator) {
    Caller& caller = callers_.back();
    const Instruction& call = caller.block->code[caller.position];
    const Subroutine& subroutine = program_->subroutines[call.a];
    Value value;
    if (result != no_operand) {
        value = evaluator.convert(evaluator.evaluate(block_->node(result)), subroutine.result);
        tested_ += subroutine.result.kind == Kind::boolean ? evaluator.digest() : 0;
    } else if (subroutine.result.kind != Kind::none) {
        evaluator.blame(call.location);
        throw InputError(fmt::format("subroutine {} ended without returning a value", text::quote(subroutine.name)));
    }
    if (evaluator.is_stuck()) {
        return;
    }
    std::ranges::move(caller.variables, memory_.variables.begin() + subroutine.first_variable);
    if (const int variable = caller.block->operands[call.b]; variable != no_operand) {
        memory_.variables[variable].assign(1, value);
    }
    block_ = caller.block;
    position_ = caller.position + 1;
    loops_.resize(caller.loops);
    callers_.pop_back();
}

void Interpreter::await(int index, int qubit) {
    memory_.set_bit(index, false);
    memory_.awaited[index] = qubit;
}

void Interpreter::write(const BitTarget& target, bool outcome) {
    try {
        budget_.spend_measurement();
    } catch (const Error&) {
        rethrow_at({program_->sources.get(), position_ == 0 ? 0 : block_->code[position_ - 1].location}, callers());
    }
    if (target.is_local()) {
        memory_.variables[target.variable][target.element].set_bit(target.index, outcome);
    } else if (target.index >= 0) {
        memory_.set_bit(target.index, outcome);
    }
}

Condition Interpreter::undecided() const {
    const auto rest = std::span(block_->code).subspan(position_);
    if (rest.empty() || rest.front().opcode != Opcode::if_) {
        throw NeedsOutcome();
    }
    for (std::size_t next = 1; rest[next].opcode != Opcode::end_if; ++next) {
        const Opcode opcode = rest[next].opcode;
        if (opcode != Opcode::gate && opcode != Opcode::barrier && opcode != Opcode::else_) {
            throw NeedsOutcome();
        }
    }
    return as_condition(block_->node(rest.front().a), *this);
}

void Interpreter::assume(Condition condition) {
    assumption_ = std::make_shared<const Condition>(std::move(condition));
    ++position_;
}

std::vector<Place> Interpreter::callers() const {
    std::vector<Place> places;
    for (const Caller& caller : callers_) {
        const Instruction& call = caller.block->code[caller.position];
        places.push_back({program_->sources.get(), call.location, program_->subroutines[call.a].name});
    }
    std::ranges::reverse(places);
    return places;
}

} // namespace kronket::circuits
