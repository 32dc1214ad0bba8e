// Walking the bodies of defined gates, without recursion unless a power needs a gate's matrix.
#include "circuits/execution/unfolding.hpp"

#include "backends/support/text.hpp"
#include "gates/generator.hpp"
#include "gates/pauli/terms.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kronket::circuits {
namespace {

constexpr int max_matrix_qubits = 8;

} // namespace

void Unfolding::start(const Invocation& invocation) {
    frames_.resize(std::max<std::size_t>(frames_.size(), 1));
    frames_[0].call = invocation;
    has_call_ = true;
}

Step Unfolding::next() {
    is_entering_ = false;
    if (has_call_) {
        has_call_ = false;
        return begin_call();
    }
    if (depth_ == 0) {
        return Step::end;
    }
    frames_.resize(std::max(frames_.size(), depth_ + 1));
    Frame& outer = frames_[depth_ - 1];
    const std::size_t length = outer.call.callee->definition->body.code.size();
    if (outer.done == length) {
        outer.done = 0;
        outer.repeats = length == 0 ? 0 : outer.repeats - 1;
    }
    if (outer.repeats <= 0) {
        controls_.resize(outer.outer_controls);
        --depth_;
        return Step::leave;
    }
    load_call(outer);
    return begin_call();
}

void Unfolding::load_call(Frame& outer) {
    const Block& body = outer.call.callee->definition->body;
    const Instruction& gate = body.code[outer.is_inverted ? body.code.size() - 1 - outer.done : outer.done];
    ++outer.done;
    Invocation& call = frames_[depth_].call;
    Evaluator evaluator({.bindings = bindings_,
                         .parameters = outer.call.values,
                         .formulas = outer.call.formulas,
                         .exact_formulas = true,
                         .on_risky_formula = on_risky_formula_},
                        budget_, gate.location);
    try {
        call.load(body, gate, evaluator);
    } catch (const Error&) {
        location_ = evaluator.location();
        if (!evaluator.is_stuck()) {
            throw;
        }
    }
    if (evaluator.is_stuck()) {
        throw NeedsValues();
    }
    call.qubits.clear();
    for (const Operand operand : body.qubits_of(gate)) {
        call.qubits.push_back(outer.call.qubits[outer.call.callee->form.controls.size() + operand]);
    }
}

Step Unfolding::begin_call() {
    Frame& frame = frames_[depth_];
    const Callee& callee = *frame.call.callee;
    location_ = frame.call.location;
    budget_.spend_gates(1);
    const auto repeats = callee.definition == nullptr ? std::nullopt : frame.call.repeats();
    if (!repeats) {
        if (!lacks_values()) {
            make_action();
        }
        return Step::gate;
    }
    budget_.expect_gates(frame.call.size() - 1);
    frame.done = 0;
    frame.repeats = std::abs(*repeats);
    frame.is_inverted = (*repeats < 0) != is_inverted();
    frame.outer_controls = controls_.size();
    for (std::size_t j = 0; j < callee.form.controls.size(); ++j) {
        controls_.push_back({frame.call.qubits[j], callee.form.controls[j]});
    }
    ++depth_;
    is_entering_ = true;
    return Step::enter;
}

bool Unfolding::lacks_values() const {
    const Invocation& call = frames_[depth_].call;
    return bindings_ != nullptr && bindings_->empty() && std::ranges::any_of(call.formulas, &Angle::is_symbolic);
}

std::optional<std::vector<gates::Rotation>> Unfolding::rotations() const {
    if (!lacks_values()) {
        return std::nullopt;
    }
    const Invocation& call = frames_[depth_].call;
    auto rotations = gates::rotations_of(call.callee->form, call.formulas, call.qubits);
    if (!rotations) {
        throw NeedsValues();
    }
    if (is_inverted()) {
        gates::invert(*rotations);
    }
    for (gates::Rotation& rotation : *rotations) {
        rotation.axis.controls.insert(rotation.axis.controls.end(), controls_.begin(), controls_.end());
    }
    return rotations;
}

void Unfolding::make_action() {
    const Invocation& call = frames_[depth_].call;
    const gates::Form& form = call.callee->form;
    if (form.num_powers > 0) {
        budget_.spend_steps(64); // A power may need eigenvalues.
    }
    if (call.callee->definition == nullptr) {
        form.make_action(call.values, call.qubits, action_);
    } else {
        if (form.own_qubits > max_matrix_qubits) {
            throw ResourceError(
                fmt::format("a fractional power needs the matrix of {}, which may act on at most {} qubits",
                            text::quote(form.name), max_matrix_qubits));
        }
        Operator matrix = Operator::identity(form.own_qubits);
        visit_body(call.values.size(), budget_, [&](const Unfolding& body) {
            matrix = dot(gates::to_operator(body.action(), form.own_qubits), matrix);
        });
        budget_.spend_steps(matrix.entries().size() * matrix.dimension() / 2);
        action_ = {Action::Kind::matrix,
                   {call.qubits.end() - form.own_qubits, call.qubits.end()},
                   {},
                   {matrix.entries().begin(), matrix.entries().end()},
                   {},
                   0};
        form.modify(call.values, call.qubits, action_);
    }
    if (is_inverted()) {
        gates::invert(action_);
    }
    action_.controls.insert(action_.controls.end(), controls_.begin(), controls_.end());
}

void Unfolding::visit_body(std::size_t varied, Budget& budget,
                           const std::function<void(const Unfolding&)>& visit) const {
    const Invocation& call = frames_[depth_].call;
    Callee bare = *call.callee;
    bare.form.controls.clear();
    bare.form.num_powers = 0;
    const auto own = std::span(call.values).first(bare.form.own_parameters);
    Invocation inner{&bare, {own.begin(), own.end()}, {own.begin(), own.end()}, Register{.size = bare.form.own_qubits}};
    Bindings bindings;
    if (varied < own.size()) {
        const std::string name = fmt::format("parameter {} of {}", varied + 1, bare.form.name);
        inner.formulas[varied] = Parameter(name);
        bindings[name] = own[varied];
    }
    // On the heap, since fractional powers may nest as deep as definitions do.
    const auto body = std::make_unique<Unfolding>(budget.limits(), nullptr, &bindings);
    body->budget_ = budget;
    body->start(inner);
    for (Step step = body->next(); step != Step::end; step = body->next()) {
        body->budget_.spend_steps(16 + (std::uint64_t{1} << 2 * bare.form.own_qubits) / 4);
        if (step == Step::gate) {
            visit(*body);
        }
    }
    budget = body->budget_;
}

std::vector<PauliTerm> Unfolding::generator(std::size_t index) const {
    const Invocation& call = frames_[depth_].call;
    const gates::Form& form = call.callee->form;
    if (call.callee->definition == nullptr) {
        return gates::under_controls(gates::generator_of(form, call.values, index, call.qubits, is_inverted()),
                                     action_.controls);
    }
    const std::vector<int> operands = Register{.size = form.own_qubits};
    const Operator zero = gates::to_matrix({}, operands);
    gates::Varying whole{Operator::identity(form.own_qubits), zero};
    Budget budget(budget_.limits());
    visit_body(index, budget, [&](const Unfolding& body) {
        gates::Varying part{gates::to_operator(body.action(), form.own_qubits), zero};
        for (std::size_t value = 0; value < body.current().values.size(); ++value) {
            for (const auto& [name, slope] : body.slopes(value)) {
                part.generator = part.generator + Complex(slope) * gates::to_matrix(body.generator(value), operands);
            }
        }
        whole.then(part);
    });
    gates::apply_powers(whole, form, call.values, index);
    if (is_inverted()) {
        whole.raise(-1);
    }
    return gates::under_controls(gates::without_rounding(gates::to_terms(whole.generator, action_.targets)),
                                 action_.controls);
}

Bindings Unfolding::slopes(std::size_t index) const {
    const Invocation& call = frames_[depth_].call;
    Bindings slopes = gates::Formula::derivatives(call.formulas[index], *bindings_);
    for (const auto& [name, slope] : slopes) {
        if (!std::isfinite(slope)) {
            throw InputError(fmt::format("the derivative of gate {} by {} is not finite at {}",
                                         text::quote(call.callee->form.name), text::quote(name), bindings_->at(name)));
        }
    }
    return slopes;
}

std::vector<Place> Unfolding::places() const {
    const auto sources_at = [&](std::size_t depth) {
        return depth == 0 ? sources_ : frames_[depth - 1].call.callee->definition->sources.get();
    };
    std::vector<Place> places = {{sources_at(depth_), location_}};
    for (std::size_t depth = depth_; depth-- > 0;) {
        const Invocation& call = frames_[depth].call;
        places.push_back({sources_at(depth), call.location, call.callee->form.name});
    }
    return places;
}

} // namespace kronket::circuits
