// Counts a circuit's gates by running its classical part, or by reading its code where that cannot run.
#include "circuits/execution/analysis.hpp"

#include "circuits/execution/interpreter.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kronket::circuits {
namespace {

/// An Analysis being counted up, one operation at a time.
class GateCounter {
public:
    explicit GateCounter(int num_qubits) : qubits_(num_qubits) {}

    void gate(const Callee& callee, std::span<const int> qubits, double size) {
        ++calls_[&callee];
        result_.expanded_gates += size;
        touch(qubits);
        for (const int index : qubits) {
            Qubit& qubit = qubits_[index];
            qubit.is_linked = qubit.is_linked || callee.form.num_qubits() > 1;
            result_.measures_midway = result_.measures_midway || (qubit.is_measured && !callee.form.is_identity());
        }
    }

    void measure(std::span<const int> qubits, bool can_wait) {
        ++result_.gate_counts["measure"];
        touch(qubits);
        result_.measures_midway = result_.measures_midway || !can_wait;
        for (const int index : qubits) {
            qubits_[index].is_measured = true;
        }
    }

    void reset(std::span<const int> qubits) {
        ++result_.gate_counts["reset"];
        touch(qubits);
        result_.measures_midway = true;
    }

    void channel(std::span<const int> qubits) {
        ++result_.gate_counts["channel"];
        touch(qubits);
        for (const int index : qubits) {
            Qubit& qubit = qubits_[index];
            qubit.is_linked = qubit.is_linked || qubits.size() > 1;
            result_.measures_midway = result_.measures_midway || qubit.is_measured;
        }
    }

    Analysis finish(bool exact) {
        result_.exact = exact;
        for (int index = 0; index < std::ssize(qubits_); ++index) {
            if (qubits_[index].depth > 0) {
                result_.used_qubits.push_back(index);
            }
            if (qubits_[index].is_linked) {
                result_.linked_qubits.push_back(index);
            }
        }
        for (const auto& [callee, count] : calls_) {
            result_.gate_counts[callee->form.name] += count;
        }
        return std::move(result_);
    }

private:
    struct Qubit {
        std::uint64_t depth = 0;
        bool is_linked = false;
        bool is_measured = false;
    };

    void touch(std::span<const int> qubits) {
        std::uint64_t depth = 0;
        for (const int index : qubits) {
            depth = std::max(depth, qubits_[index].depth + 1);
        }
        for (const int index : qubits) {
            qubits_[index].depth = depth;
        }
        result_.depth = std::max(result_.depth, depth);
    }

    std::vector<Qubit> qubits_;
    std::unordered_map<const Callee*, std::uint64_t> calls_;
    Analysis result_;
};

/// Nothing if the path depends on an outcome, or on an input without a value.
std::optional<Analysis> walk(const std::shared_ptr<const Program>& program, const Bindings& bindings) {
    Interpreter interpreter(program, bindings, false);
    GateCounter counter(program->num_qubits());
    while (true) {
        switch (interpreter.next()) {
        case Event::gate:
            counter.gate(*interpreter.invocation().callee, interpreter.qubits(), interpreter.invocation().size());
            break;
        case Event::measure:
            if (interpreter.target().is_local()) {
                return std::nullopt;
            }
            if (interpreter.target().index >= 0) {
                interpreter.await(interpreter.target().index, interpreter.qubits()[0]);
            }
            counter.measure(interpreter.qubits(), true);
            break;
        case Event::reset:
            counter.reset(interpreter.qubits());
            break;
        case Event::channel:
            counter.channel(interpreter.qubits());
            break;
        case Event::barrier:
            break;
        case Event::stuck:
            return std::nullopt;
        case Event::end:
            return counter.finish(true);
        }
    }
}

/// A scan of the text, which takes each statement once. An operand that is only known at run time counts as every qubit
/// that it could be.
class TextScan {
public:
    explicit TextScan(const Program& program) : budget_(program.limits), counter_(program.num_qubits()) {
        std::vector<const Block*> blocks = {&program.main};
        for (const Subroutine& subroutine : program.subroutines) {
            blocks.push_back(&subroutine.body);
        }
        std::vector<int> named;
        for (const Block* block : blocks) {
            collect_named(program, *block, named);
        }
        const std::set<int> distinct(named.begin(), named.end());
        named_.assign(distinct.begin(), distinct.end());
        for (const Block* block : blocks) {
            for (const Instruction& instruction : block->code) {
                read(*block, instruction);
            }
        }
    }

    Analysis finish() { return counter_.finish(false); }

private:
    void add_candidates(const Node& place, std::vector<int>& qubits) {
        if (place.type.kind != Kind::qubits) {
            return;
        }
        if (place.form == Node::Form::fixed || place.form == Node::Form::variable) {
            const std::vector<int>& items = place.form == Node::Form::fixed ? place.value.selection->items : named_;
            budget_.spend_steps(items.size());
            qubits.insert(qubits.end(), items.begin(), items.end());
        }
        for (const Expression& operand : place.operands) {
            add_candidates(*operand, qubits);
        }
    }

    /// The qubits that any alias or argument may stand for.
    void collect_named(const Program& program, const Block& block, std::vector<int>& qubits) {
        for (const Instruction& instruction : block.code) {
            if (instruction.opcode == Opcode::alias) {
                add_candidates(block.node(instruction.b), qubits);
            } else if (instruction.opcode == Opcode::call) {
                for (int j = 1; j <= program.subroutines[instruction.a].num_arguments; ++j) {
                    add_candidates(block.node(block.operands[instruction.b + j]), qubits);
                }
            }
        }
    }

    void read(const Block& block, const Instruction& instruction) {
        if (instruction.opcode > Opcode::channel) {
            return;
        }
        const bool has_list = instruction.opcode == Opcode::gate || instruction.opcode == Opcode::channel;
        const auto operands = has_list ? block.qubits_of(instruction) : std::span(&instruction.a, 1);

        qubits_.clear();
        if (block.is_fixed(operands)) {
            Evaluator evaluator({}, budget_, 0);
            broadcast_.load(block, operands, evaluator);
            budget_.spend_gates(broadcast_.size());
            for (int turn = 0; turn < broadcast_.size(); ++turn) {
                broadcast_.get(turn, qubits_);
                count(block, instruction);
            }
            return;
        }
        for (const Operand operand : operands) {
            if (operand >= 0) {
                qubits_.push_back(operand);
            } else {
                add_candidates(block.node(operand), qubits_);
            }
        }
        count(block, instruction);
    }

    void count(const Block& block, const Instruction& instruction) {
        if (instruction.opcode == Opcode::gate) {
            const Callee& callee = block.callees[instruction.a];
            counter_.gate(callee, qubits_, callee.definition == nullptr ? 1 : callee.definition->size);
        } else if (instruction.opcode == Opcode::measure) {
            counter_.measure(qubits_, false);
        } else if (instruction.opcode == Opcode::channel) {
            counter_.channel(qubits_);
        } else {
            counter_.reset(qubits_);
        }
    }

    Budget budget_;
    GateCounter counter_;
    Broadcast broadcast_;
    std::vector<int> named_;
    std::vector<int> qubits_;
};

} // namespace

Analysis analyze(const Circuit& circuit, const Bindings& bindings) {
    const std::shared_ptr<const Program> program = Program::of(circuit);
    program->require_inputs(bindings);
    auto exact = walk(program, bindings);
    Analysis analysis = exact ? std::move(*exact) : TextScan(*program).finish();
    // From the text, not the path, so that the meaning of a counts key never depends on an input's value.
    analysis.measures = program->has(Opcode::measure);
    return analysis;
}

} // namespace kronket::circuits
