// The odds and the effect of each kind of branch point.
#include "sim/run/path.hpp"

#include "gates/pauli/terms.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/observable_set.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kronket::sim {
namespace {

using circuits::Step;
using Kind = gates::ChannelForm::Kind;

/// Depolarizing noise is rare, so its 4^k errors are drawn one qubit at a time, and only once it has struck.
const gates::ChannelForm& full_mixing() {
    static const gates::ChannelForm channel{Kind::pauli, 1, {0.25, 0.25, 0.25, 0.25}, {"I", "X", "Y", "Z"}};
    return channel;
}

double squared_norm(Engine& engine) {
    const auto weights = engine.weights(0);
    return weights[0] + weights[1];
}

/// Scales `weights` to add up to 1, without those that are negligible.
void normalise(std::vector<double>& weights, double negligible) {
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (!std::isnormal(total)) {
        throw DeviceError("the state's norm is zero or not a number");
    }
    for (double& weight : weights) {
        weight = weight < negligible * total ? 0 : weight / total;
    }
}

} // namespace

Path::Path(const Circuit& circuit, const Bindings& parameters, Precision precision, int width, NoisePlan* noise,
           bool hides_outcomes, bool stops_at_barriers)
    : execution_(circuit, {.bindings = parameters,
                           .report_calls = noise != nullptr && noise->has_channel_rules(),
                           .measurements_disturb = noise != nullptr && noise->follows_measurements(),
                           .state_qubits = width,
                           .hides_outcomes = hides_outcomes,
                           .report_barriers = stops_at_barriers}),
      noise_(noise), negligible_(negligible(precision)) {}

bool Path::advance(Engine& engine, bool alone) {
    MixedState* const mixed = engine.mixed();
    ProgressEstimator& estimator = ProgressEstimator::current();
    for (unsigned steps = 0;; ++steps) {
        constexpr unsigned steps_between_polls = 1024;
        if (steps % steps_between_polls == 0) {
            ProgressReporter::poll();
        }
        for (; mixed != nullptr && !waiting_.empty(); waiting_.pop_back()) {
            mixed->apply_channel(*waiting_.back().channel, waiting_.back().qubits);
        }
        if (!waiting_.empty()) {
            // The first Kraus operator has some probability in every state. Drawing that much first usually spares
            // a look at the state, which would end the engine's pass.
            const auto& channel = *waiting_.back().channel;
            if (channel.kind == Kind::kraus && (declined_ || !alone)) {
                weigh_operators(engine, declined_ ? channel.odds.front() : 0);
            } else {
                branch_point_ = BranchPoint::channel;
                odds_ = channel.odds;
            }
            return true;
        }

        switch (const Step step = execution_.next()) {
        case Step::gate:
            estimator.queue_gate();
            engine.apply(execution_.action());
            [[fallthrough]];
        case Step::enter:
        case Step::leave:
        case Step::channel:
            follow_step(step);
            break;
        case Step::measure:
            branch_point_ = BranchPoint::measurement;
            weigh_qubit(engine, noise_ != nullptr && execution_.keeps_outcome() ? noise_->misreading(execution_.qubit())
                                                                                : ReadoutError{});
            return true;
        case Step::reset:
            if (mixed != nullptr) {
                mixed->reset(execution_.qubit());
                follow_with_noise("reset", execution_.qubit());
                break;
            }
            branch_point_ = BranchPoint::reset;
            weigh_qubit(engine, {});
            return true;
        case Step::barrier:
            restore_norm(engine);
            branch_point_ = BranchPoint::barrier;
            odds_ = {1};
            return true;
        case Step::end:
            follow_step(step);
            restore_norm(engine);
            return false;
        }
    }
}

void Path::restore_norm(Engine& engine) {
    if (!std::exchange(normalised_, true)) {
        engine.apply(factor_action(1 / std::sqrt(squared_norm(engine))));
    }
}

bool Path::list(const std::function<bool(const Action&)>& gate,
                const std::function<bool(const PlacedChannel&)>& channel) {
    while (true) {
        ProgressReporter::poll();
        const Step step = execution_.next();
        if (step == Step::measure || step == Step::reset || step == Step::barrier ||
            (step == Step::gate && !gate(execution_.action()))) {
            return false;
        }
        for (follow_step(step); !waiting_.empty(); waiting_.pop_back()) {
            if (!channel(waiting_.back())) {
                return false;
            }
        }
        if (step == Step::end) {
            return true;
        }
    }
}

void Path::take(Engine& engine, std::size_t outcome) {
    if (is_at_barrier()) {
        ++barriers_passed_;
        return;
    }
    if (branch_point_ == BranchPoint::channel) {
        take_channel(engine, outcome);
        return;
    }
    normalised_ = true;
    if (branch_point_ == BranchPoint::kraus) {
        apply_operator(engine, outcome, weights_[outcome]);
        return;
    }
    const bool value = outcome % 2 == 1;
    const bool misread = outcome >= 2;
    engine.collapse(execution_.qubit(), value, weights_[outcome % 2]);
    if (branch_point_ == BranchPoint::measurement) {
        execution_.record(value != misread);
    } else if (value) {
        engine.apply(pauli_action('X', execution_.qubit()));
    }
    follow_with_noise(branch_point_ == BranchPoint::measurement ? "measure" : "reset", execution_.qubit());
}

void Path::follow_with_noise(std::string_view name, int qubit) {
    if (noise_ != nullptr) {
        waiting_ = noise_->match({name, {&qubit, 1}});
        std::ranges::reverse(waiting_);
    }
}

/// Finds the channels that come after a step which is neither a measurement nor a reset.
void Path::follow_step(Step step) {
    if (step == Step::channel) {
        const auto qubits = execution_.channel_qubits();
        waiting_.push_back({&execution_.channel(), {qubits.begin(), qubits.end()}});
    } else if (step != Step::end) {
        follow_call(step);
    } else if (noise_ != nullptr && noise_->follows_measurements()) {
        // Nothing comes after these for their noise to change, but their rules have matched.
        for (const auto& measurement : execution_.final_measurements()) {
            static_cast<void>(noise_->match({"measure", {&measurement.qubit, 1}}));
        }
    }
}

void Path::follow_call(Step step) {
    if (noise_ == nullptr || !noise_->has_channel_rules()) {
        return;
    }
    if (step == Step::enter) {
        const circuits::Call call = execution_.call();
        const bool is_whole = silent_depth_ > 0 || call.definition == nullptr || !noise_->match(call).empty();
        silent_depth_ += is_whole ? 1 : 0;
        return;
    }
    const bool ends_noisy_call = silent_depth_ == (step == Step::gate ? 0 : 1);
    silent_depth_ -= step == Step::leave && silent_depth_ > 0 ? 1 : 0;
    if (ends_noisy_call) {
        waiting_ = noise_->match(execution_.call());
        std::ranges::reverse(waiting_);
        if (waiting_.empty() && step == Step::gate) {
            noise_->require_no_noise_inside(execution_.call());
        }
    }
}

/// The outcomes are 0 and 1, and then 0 and 1 misread.
void Path::weigh_qubit(Engine& engine, ReadoutError misreading) {
    const auto weights = engine.weights(execution_.qubit());
    weights_.assign(weights.begin(), weights.end());
    odds_ = weights_;
    normalise(odds_, negligible_);
    odds_ = {odds_[0] * (1 - misreading[0]), odds_[1] * (1 - misreading[1]), odds_[0] * misreading[0],
             odds_[1] * misreading[1]};
    met_chance_ = met_chance_ || std::ranges::count(odds_, 0) < 3;
}

void Path::weigh_operators(Engine& engine, double already_declined) {
    const auto& [channel, qubits] = waiting_.back();
    ObservableSet effects;
    for (const auto& kraus : channel->operators) {
        effects.add(gates::to_terms(dot(kraus.adjoint(), kraus), qubits));
    }
    const double norm = squared_norm(engine);
    branch_point_ = BranchPoint::kraus;
    weights_ = effects.evaluate(engine, norm);
    odds_ = weights_;
    odds_.front() -= already_declined * norm;
    // These are differences, not sums of squares, so they round more coarsely than a measurement's weights.
    normalise(odds_, std::sqrt(negligible_));
}

void Path::take_channel(Engine& engine, std::size_t outcome) {
    if (waiting_.back().channel->kind == Kind::kraus) {
        if (outcome == 0) {
            apply_operator(engine, 0, 1);
            normalised_ = false;
        } else {
            declined_ = true;
        }
        return;
    }
    const auto [channel, qubits] = std::move(waiting_.back());
    waiting_.pop_back();
    for (std::size_t j = 0; j < qubits.size() && outcome != 0; ++j) {
        if (channel->kind == Kind::depolarizing) {
            waiting_.push_back({&full_mixing(), {qubits[j]}});
        } else if (const char letter = channel->paulis[outcome][j]; letter != 'I') {
            engine.apply(pauli_action(letter, qubits[j]));
        }
    }
}

void Path::apply_operator(Engine& engine, std::size_t index, double weight) {
    const Operator scaled = Complex(1 / std::sqrt(weight)) * waiting_.back().channel->operators[index];
    engine.apply(matrix_action({scaled.entries().begin(), scaled.entries().end()}, waiting_.back().qubits));
    waiting_.pop_back();
    declined_ = false;
}

} // namespace kronket::sim
