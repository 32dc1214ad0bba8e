// Joins the interpreter to the unfolding of gates, and holds measurements back for as long as they can wait.
#include "circuits/execution/execution.hpp"

#include "backends/support/text.hpp"
#include "circuits/execution/interpreter.hpp"
#include "circuits/execution/outputs.hpp"
#include "circuits/execution/unfolding.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <utility>

namespace kronket::circuits {
namespace {

Bindings complete(const Program& program, Bindings bindings) {
    program.require_inputs(bindings);
    std::vector<std::string> missing;
    for (const std::string& name : program.inputs) {
        if (!bindings.contains(name)) {
            missing.push_back(text::quote(name));
        }
    }
    if (missing.empty()) {
        return bindings;
    }
    constexpr std::size_t shown = 10;
    const std::string rest = missing.size() > shown ? fmt::format(" and {} more", missing.size() - shown) : "";
    missing.resize(std::min(missing.size(), shown));
    throw InputError(fmt::format("no value was given for the circuit's {} {}{}",
                                 missing.size() == 1 ? "parameter" : "parameters", fmt::join(missing, ", "), rest));
}

} // namespace

Call Call::of(const Callee& callee, std::span<const int> qubits) {
    const Definition* definition = callee.definition.get();
    if (definition != nullptr && !definition->stands_for.empty()) {
        return {definition->stands_for, qubits};
    }
    return {callee.form.name, qubits, definition};
}

class Execution::Cursor {
public:
    Cursor(const std::shared_ptr<const Program>& program, ExecutionOptions options)
        : interpreter(program, options.hides_values ? Bindings() : complete(*program, std::move(options.bindings)),
                      options.keep_formulas || options.hides_values, options.state_qubits),
          unfolding(program->limits, program->sources.get(), &interpreter.bindings()),
          report_calls_(options.report_calls), measurements_disturb_(options.measurements_disturb),
          hides_outcomes_(options.hides_outcomes), report_barriers_(options.report_barriers) {
        if (options.hides_values) {
            interpreter.insist_on_exact_formulas();
            interpreter.report_risky_formulas(options.on_risky_formula);
            unfolding.report_risky_formulas(options.on_risky_formula);
        }
    }

    Step next() {
        while (true) {
            if (!due_.empty()) {
                measuring = due_.back();
                due_.pop_back();
                return Step::measure;
            }
            if (is_unfolding_) {
                const Step step = unfold();
                if (step != Step::end) {
                    return step;
                }
                is_unfolding_ = false;
            }
            if (const auto step = std::exchange(after_due_, {})) {
                measuring = {*step == Step::barrier ? 0 : interpreter.qubits()[0], {}};
                return *step;
            }
            if (std::exchange(is_measuring_, false)) {
                measure(interpreter.qubits()[0], interpreter.target());
            } else if (!fetch()) {
                return Step::end;
            }
        }
    }

    void record(bool outcome) {
        const BitTarget& target = measuring.target;
        interpreter.write(target, outcome);
        // Within an assumption, noise after the measurement could not be told from noise after a gate.
        if (hides_outcomes_ && (target.is_local() || (measurements_disturb_ && interpreter.assumption()))) {
            throw NeedsOutcome();
        }
        if (hides_outcomes_ && target.index >= 0) {
            interpreter.await(target.index, Memory::hidden);
        }
    }

    /// Gives an error in `work` the place of the current gate.
    template <typename Work>
    std::invoke_result_t<Work> located(const Work& work) const {
        try {
            return work();
        } catch (const Error&) {
            std::vector<Place> places = unfolding.places();
            std::ranges::copy(interpreter.callers(), std::back_inserter(places));
            rethrow_at(places.front(), std::span(places).subspan(1));
        }
    }

    struct Due {
        int qubit = 0;
        BitTarget target = {};
    };

    Interpreter interpreter;
    Unfolding unfolding;
    Due measuring;

private:
    bool fetch() {
        switch (interpreter.next()) {
        case Event::gate:
            if (report_calls_ || !interpreter.invocation().callee->form.is_identity()) {
                settle(interpreter.qubits());
            }
            unfolding.start(interpreter.invocation());
            is_unfolding_ = true;
            break;
        case Event::reset:
            settle(interpreter.qubits());
            after_due_ = Step::reset;
            break;
        case Event::channel:
            settle(interpreter.qubits());
            after_due_ = Step::channel;
            break;
        case Event::measure:
            if (measurements_disturb_) {
                settle(interpreter.qubits());
            }
            is_measuring_ = true;
            break;
        case Event::stuck:
            if (interpreter.needed_bits().empty()) {
                throw NeedsValues();
            }
            settle_bits(interpreter.needed_bits());
            if (hides_outcomes_ && due_.empty()) {
                assume();
            }
            break;
        case Event::barrier:
            if (report_barriers_ && interpreter.position()) {
                const std::vector<int>& qubits = interpreter.qubits();
                settle(qubits.empty() ? std::vector<int>(Register{.size = interpreter.program().num_qubits()})
                                      : qubits);
                after_due_ = Step::barrier;
            }
            break;
        case Event::end:
            return false;
        }
        return true;
    }

    /// Makes the waiting measurements into these bits due.
    void settle_bits(const std::vector<int>& bits) {
        for (const int bit : bits) {
            const int qubit = interpreter.memory().awaited[bit];
            if (deferred_.erase({qubit, bit}) != 0) {
                due_.push_back({qubit, {.index = bit}});
            }
        }
        std::ranges::reverse(due_);
    }

    /// Goes into the `if` that hidden outcomes block, once all that it reads has been measured.
    void assume() {
        Condition condition = interpreter.undecided();
        std::vector<int> bits;
        condition.list_bits(bits);
        settle_bits(bits);
        if (due_.empty()) {
            interpreter.assume(std::move(condition));
        }
    }

    void measure(int qubit, const BitTarget& target) {
        if (target.is_local()) { // Its variable may be gone before the outcome is needed.
            due_.push_back({qubit, target});
            return;
        }
        if (target.index >= 0) {
            const int earlier = interpreter.memory().awaited[target.index];
            if (earlier != qubit && deferred_.erase({earlier, target.index}) != 0) {
                deferred_.emplace(earlier, -1);
            }
            interpreter.await(target.index, qubit);
        }
        deferred_.emplace(qubit, target.index);
    }

    /// Makes the waiting measurements of these qubits due.
    void settle(const std::vector<int>& qubits) {
        for (auto qubit = qubits.begin(); qubit != qubits.end() && !deferred_.empty(); ++qubit) {
            const auto first = deferred_.lower_bound({*qubit, -1});
            const auto last = deferred_.lower_bound({*qubit + 1, -1});
            const std::size_t before = due_.size();
            for (auto waiting = first; waiting != last; ++waiting) {
                if (waiting->second >= 0 && interpreter.memory().awaited[waiting->second] == *qubit) {
                    due_.push_back({*qubit, {.index = waiting->second}});
                }
            }
            if (first != last && due_.size() == before) {
                due_.push_back({*qubit, {}});
            }
            deferred_.erase(first, last);
        }
        std::ranges::reverse(due_);
    }

    Step unfold() {
        return located([&] {
            Step step = unfolding.next();
            while (!report_calls_ && (step == Step::enter || step == Step::leave)) {
                step = unfolding.next();
            }
            return step;
        });
    }

    bool report_calls_;
    bool measurements_disturb_;
    bool hides_outcomes_;
    bool report_barriers_;
    // What the fetched statement does, once the measurements that it made due are recorded.
    bool is_unfolding_ = false;
    bool is_measuring_ = false;
    std::optional<Step> after_due_;
    std::set<std::pair<int, int>> deferred_; ///< Qubit and bit, or -1. The bit may since have been assigned to.
    std::vector<Due> due_;                   ///< The last is measured first.
};

Execution::Execution(const Circuit& circuit, ExecutionOptions options)
    : cursor_(std::make_unique<Cursor>(Program::of(circuit), std::move(options))) {}

Execution::Execution(const Execution& other) : cursor_(std::make_unique<Cursor>(*other.cursor_)) {}
Execution::Execution(Execution&& other) noexcept = default;
Execution& Execution::operator=(Execution&& other) noexcept = default;
Execution::~Execution() = default;

Execution& Execution::operator=(const Execution& other) {
    if (this != &other) {
        cursor_ = std::make_unique<Cursor>(*other.cursor_);
    }
    return *this;
}

Step Execution::next() {
    return cursor_->next();
}

std::size_t Execution::position() const {
    return cursor_->interpreter.position().value_or(0);
}

const Action& Execution::action() const {
    return cursor_->unfolding.action();
}

Call Execution::call() const {
    const Invocation& call = cursor_->unfolding.current();
    return Call::of(*call.callee, call.qubits);
}

std::span<const Angle> Execution::parameters() const {
    return cursor_->unfolding.current().formulas;
}

std::vector<PauliTerm> Execution::generator(std::size_t index) const {
    return cursor_->located([&] { return cursor_->unfolding.generator(index); });
}

Bindings Execution::slopes(std::size_t index) const {
    return cursor_->located([&] { return cursor_->unfolding.slopes(index); });
}

std::optional<std::vector<gates::Rotation>> Execution::rotations() const {
    return cursor_->unfolding.rotations();
}

const std::shared_ptr<const Condition>& Execution::condition() const {
    return cursor_->interpreter.assumption();
}

bool Execution::is_hidden(int bit) const {
    return cursor_->interpreter.memory().awaited[bit] == Memory::hidden;
}

int Execution::qubit() const {
    return cursor_->measuring.qubit;
}

const gates::ChannelForm& Execution::channel() const {
    return *cursor_->interpreter.channel();
}

std::span<const int> Execution::channel_qubits() const {
    return cursor_->interpreter.qubits();
}

bool Execution::keeps_outcome() const {
    return cursor_->measuring.target.index >= 0;
}

int Execution::bit() const {
    return cursor_->measuring.target.is_local() ? -1 : cursor_->measuring.target.index;
}

void Execution::record(bool outcome) {
    cursor_->record(outcome);
}

std::vector<Measurement> Execution::final_measurements() const {
    const std::vector<int>& awaited = cursor_->interpreter.memory().awaited;
    std::vector<Measurement> measurements;
    for (int bit = 0; bit < std::ssize(awaited); ++bit) {
        if (awaited[bit] >= 0) {
            measurements.push_back({awaited[bit], bit});
        }
    }
    return measurements;
}

std::span<const std::uint64_t> Execution::bits() const {
    return cursor_->interpreter.memory().bits;
}

OutputValues Execution::outputs(std::span<const std::uint64_t> bits) const {
    return evaluate_outputs(cursor_->interpreter, bits);
}

std::string describe(const Execution& execution, Step step) {
    return step == Step::channel
               ? fmt::format("has a noise channel on qubit {}", execution.qubit())
               : fmt::format("{} qubit {} midway", step == Step::reset ? "resets" : "measures", execution.qubit());
}

} // namespace kronket::circuits
