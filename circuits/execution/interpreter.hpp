// Runs a program's classical part, and yields its quantum statements one by one, as they were called.
#pragma once

#include "circuits/execution/condition.hpp"
#include "circuits/execution/invocation.hpp"
#include "circuits/program/program.hpp"

#include <map>
#include <memory>
#include <vector>

namespace kronket::circuits {

enum class Event {
    gate,    ///< invocation().
    measure, ///< Of qubits()[0], into target().
    reset,   ///< Of qubits()[0].
    channel, ///< channel(), on qubits().
    barrier, ///< On qubits(); none means all.
    stuck,   ///< It cannot go on until needed_bits() are settled; if there are none, an input lacks a value.
    end
};

/// Where an outcome goes: bit `index` of an element of a variable, or of the circuit. A negative index is nowhere.
struct BitTarget {
    int variable = Selection::circuit_bits;
    int element = 0;
    int index = -1;

    [[nodiscard]] bool is_local() const { return variable != Selection::circuit_bits; }
};

/// A running program. It is a value: copies go their own ways.
class Interpreter {
public:
    Interpreter(std::shared_ptr<const Program> program, Bindings bindings, bool keep_formulas, int state_qubits = 0);

    /// As Evaluator::Scope::exact_formulas.
    void insist_on_exact_formulas() { exact_formulas_ = true; }

    /// As Evaluator::Scope::on_risky_formula. It must outlive this.
    void report_risky_formulas(const FormulaListener* listener) { on_risky_formula_ = listener; }

    /// @throws InputError or ResourceError, located.
    Event next();

    [[nodiscard]] const Invocation& invocation() const { return invocation_; }
    [[nodiscard]] const std::vector<int>& qubits() const { return invocation_.qubits; }
    [[nodiscard]] const std::shared_ptr<const gates::ChannelForm>& channel() const { return channel_->form; }
    [[nodiscard]] const BitTarget& target() const { return target_; }
    [[nodiscard]] const std::vector<int>& needed_bits() const { return needed_; }

    /// Where the present quantum statement stands in the main program; nothing inside a subroutine.
    [[nodiscard]] std::optional<std::size_t> position() const {
        return callers_.empty() ? std::optional(position_ - 1) : std::nullopt;
    }

    [[nodiscard]] const Program& program() const { return *program_; }
    [[nodiscard]] const Memory& memory() const { return memory_; }
    [[nodiscard]] const Bindings& bindings() const { return *bindings_; }

    /// Bit `index` of the circuit reads as 0, and blocks whatever needs it, until write() gives it an outcome.
    void await(int index, int qubit);

    /// Counts as a measurement midway.
    void write(const BitTarget& target, bool outcome);

    /// When it is stuck: the condition of the `if` that it stands at.
    /// @throws NeedsOutcome unless it stands at one whose bodies hold only gates.
    [[nodiscard]] Condition undecided() const;

    /// Goes into that `if`, and then also into its `else`.
    void assume(Condition condition);

    /// What must hold for the current statement to be reached; null outside such an `if`.
    [[nodiscard]] const std::shared_ptr<const Condition>& assumption() const { return assumption_; }

    /// The calls of subroutines that lead to the current statement, the innermost first.
    [[nodiscard]] std::vector<Place> callers() const;

private:
    struct Loop {
        std::shared_ptr<const Sequence> values;
        std::uint64_t turn = 0;
    };

    /// What a subroutine goes back to.
    struct Caller {
        const Block* block = nullptr;
        std::size_t position = 0;
        std::size_t loops = 0;
        std::vector<std::vector<Value>> variables = {}; ///< The callee's own, as an outer call of it left them.
    };

    /// True if the instruction has an event. One that gets the evaluator stuck has no effect.
    bool execute(const Instruction& instruction, Evaluator& evaluator);
    void begin_broadcast(Event event, std::span<const Operand> operands, Evaluator& evaluator);
    void next_turn_of_broadcast();
    void load_barrier(const Instruction& instruction, Evaluator& evaluator);
    void declare(const Instruction& instruction, Evaluator& evaluator);
    void repeat(std::size_t head, Evaluator& evaluator);
    void call(const Instruction& instruction, Evaluator& evaluator);
    Value argument(const Variable& variable, const Node& node, Evaluator& evaluator) const;
    void return_from_call(Operand result, Evaluator& evaluator);

    std::shared_ptr<const Program> program_;
    std::shared_ptr<const Bindings> bindings_;
    bool keep_formulas_;
    bool exact_formulas_ = false;
    const FormulaListener* on_risky_formula_ = nullptr;
    int state_qubits_;
    Budget budget_;
    Memory memory_;

    const Block* block_;
    std::size_t position_ = 0;
    std::vector<Loop> loops_;
    std::vector<Caller> callers_;

    /// The sum of the digests of all conditions so far; and for each `while`, that sum at the end of its last turn,
    /// and how much that turn added.
    std::uint64_t tested_ = 0;
    std::map<const Instruction*, std::pair<std::uint64_t, std::uint64_t>> tested_by_loop_;

    Event event_ = Event::end;
    Broadcast broadcast_;
    int turn_ = 0;
    int turns_ = 0;
    Invocation invocation_;
    const ChannelCall* channel_ = nullptr;
    BitTarget target_;
    std::vector<int> needed_;
    std::shared_ptr<const Condition> assumption_;
};

/// @throws InputError unless there is one bit for each qubit.
void require_measurable(const Selection* qubits, const Selection* bits);

} // namespace kronket::circuits
