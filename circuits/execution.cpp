// Joins the interpreter to the unfolding of gates, and holds measurements back for as long as they can wait.
#include "circuits/execution.hpp"

#include "circuits/interpreter.hpp"
#include "circuits/unfolding.hpp"
#include "gates/text.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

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

class Execution::Cursor {
public:
    Cursor(const std::shared_ptr<const Program>& program, ExecutionOptions options)
        : interpreter(program, complete(*program, std::move(options.bindings)), options.keep_formulas),
          unfolding(program->limits, program->sources.get(), &interpreter.bindings()),
          report_calls_(options.report_calls) {}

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
            if (std::exchange(is_resetting_, false)) {
                measuring = {interpreter.qubits()[0], {}};
                return Step::reset;
            }
            if (!fetch()) {
                return Step::end;
            }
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
            is_resetting_ = true;
            break;
        case Event::measure:
            measure(interpreter.qubits()[0], interpreter.target());
            break;
        case Event::stuck:
            for (const int bit : interpreter.needed_bits()) {
                const int qubit = interpreter.memory().awaited[bit];
                if (deferred_.erase({qubit, bit}) != 0) {
                    due_.push_back({qubit, {.index = bit}});
                }
            }
            std::ranges::reverse(due_);
            break;
        case Event::barrier:
            break;
        case Event::end:
            return false;
        }
        return true;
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
        try {
            Step step = unfolding.next();
            while (!report_calls_ && (step == Step::enter || step == Step::leave)) {
                step = unfolding.next();
            }
            return step;
        } catch (const Error&) {
            std::vector<Place> places = unfolding.places();
            std::ranges::copy(interpreter.callers(), std::back_inserter(places));
            rethrow_at(places.front(), std::span(places).subspan(1));
        }
    }

    bool report_calls_;
    bool is_unfolding_ = false;
    bool is_resetting_ = false;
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

const Action& Execution::action() const {
    return cursor_->unfolding.action();
}

Call Execution::call() const {
    const Invocation& call = cursor_->unfolding.current();
    return {call.callee->form.name, call.qubits, cursor_->unfolding.is_modified()};
}

std::span<const Angle> Execution::parameters() const {
    return cursor_->unfolding.current().formulas;
}

Action Execution::action_with(std::span<const double> values) const {
    return cursor_->unfolding.action_with(values);
}

int Execution::qubit() const {
    return cursor_->measuring.qubit;
}

int Execution::bit() const {
    return cursor_->measuring.target.is_local() ? -1 : cursor_->measuring.target.index;
}

void Execution::record(bool outcome) {
    cursor_->interpreter.write(cursor_->measuring.target, outcome);
}

std::vector<Measurement> Execution::final_measurements() const {
    const std::vector<int>& awaited = cursor_->interpreter.memory().awaited;
    std::vector<Measurement> measurements;
    for (int bit = 0; bit < std::ssize(awaited); ++bit) {
        if (awaited[bit] != Memory::settled) {
            measurements.push_back({awaited[bit], bit});
        }
    }
    return measurements;
}

std::span<const std::uint64_t> Execution::bits() const {
    return cursor_->interpreter.memory().bits;
}

} // namespace kronket::circuits
