// The values of expressions, and how they follow from the circuit's parameters.
#include "circuits/program/evaluator.hpp"

#include "backends/support/text.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace kronket::circuits {
namespace {

using gates::Formula;

Angle formula_of(const Value& value) {
    return value.formula.is_symbolic() ? value.formula : Angle(value.to_real());
}

/// Whether a fraction in an operand would show in the result. The other operations ask for whole numbers, or round.
bool passes_fractions(Operation operation) {
    return operation <= Operation::negate ||
           (operation >= Operation::sin && operation != Operation::floor && operation != Operation::ceiling);
}

/// Whether operands of ordinary size can leave it without a finite result.
bool is_risky(Formula::Function function, const Value& second) {
    using enum Formula::Function;
    return function == divide ? second.formula.is_symbolic()
                              : function == power || function == asin || function == acos || function == exp ||
                                    function == log || function == sqrt;
}

} // namespace

Value input_value(std::string_view name, const Type& type, double number) {
    const auto refuse = [&] {
        return InputError(
            fmt::format("parameter {} is of type {}, which cannot be {}", text::quote(name), to_string(type), number));
    };
    if (!std::isfinite(number)) {
        throw refuse();
    }
    if (type.kind == Kind::duration) {
        return {.type = type, .number = number};
    }
    if (!type.is_integral()) {
        return cast(Value::real(number), type);
    }
    if (std::abs(number) >= 0x1p53) {
        throw InputError(fmt::format("parameter {} may have been rounded to {:.0f}: a whole number must be below 2^53",
                                     text::quote(name), number));
    }
    Value value = Value::wrapped(type, static_cast<std::int64_t>(number));
    if (value.to_real() != number) {
        throw refuse();
    }
    return value;
}

Value Evaluator::evaluate(const Node& node) {
    budget_.spend_steps(1 + std::max(node.type.width, 0) / 1024);
    switch (node.form) {
    case Node::Form::constant:
        return node.value;
    case Node::Form::parameter: {
        Value value = Value::real(scope_.parameters[node.slot]);
        value.formula = scope_.formulas[node.slot];
        return value;
    }
    case Node::Form::variable: {
        const Value& value = element(node.slot, 0);
        return value.selection == nullptr ? value : load(*value.selection);
    }
    case Node::Form::input:
        return input(node);
    case Node::Form::cast: {
        const Value operand = evaluate(*node.operands[0]);
        blame(node.location);
        return convert(operand, node.type);
    }
    case Node::Form::operation:
        return operate(node);
    case Node::Form::member:
        return member(node);
    case Node::Form::size_of:
        return size_of(node);
    default:
        return node.is_place ? load(*select(node)) : bits_of_value(node);
    }
}

bool Evaluator::is_unbound(const Value& value) const {
    return std::isnan(value.number.real()) && value.formula.is_symbolic() &&
           !Formula::is_bound(value.formula, *scope_.bindings);
}

Value Evaluator::input(const Node& node) {
    const Angle& formula = node.value.formula;
    blame(node.location);
    if (!Formula::is_bound(formula, *scope_.bindings)) {
        if (node.type.kind != Kind::real || (scope_.exact_formulas && node.type.width == 32)) {
            unbound_ = true;
            return Value::zero(node.type);
        }
        return {.type = node.type, .number = std::numeric_limits<double>::quiet_NaN(), .formula = formula};
    }
    const double number = formula.value(*scope_.bindings);
    if (!std::isfinite(number)) {
        throw InputError("a formula in the circuit's parameters is not a finite number at these values");
    }
    Value value = node.type == Type{Kind::real} ? Value::real(number)
                                                : input_value(Formula::names(formula).front(), node.type, number);
    if (scope_.keep_formulas) {
        follow(value, formula);
    }
    return value;
}

/// Gives `result` the formula that it came from. Whole numbers are constant piece by piece, so they get none.
void Evaluator::follow(Value& result, const Angle& formula) const {
    budget_.spend_steps(Formula::size(formula) / 4);
    if (result.type.kind == Kind::real) {
        result.formula = formula;
    } else if (result.type.kind == Kind::angle) { // It has been rounded, and has lost whole turns.
        result.formula = formula + (result.to_real() - formula.value(*scope_.bindings));
    } else if (!result.type.is_integral()) {
        throw InputError(fmt::format("cannot follow a parameter through {}", to_string(result.type)));
    }
}

Value Evaluator::convert(const Value& value, const Type& type) {
    if (value.type == type && !value.truncation) {
        return value;
    }
    if (is_unbound(value) && (type.kind != Kind::real || (scope_.exact_formulas && type.width == 32))) {
        unbound_ = true;
        return Value::zero(type);
    }
    Value result = cast(value, type);
    if (!type.is_integral()) {
        result.truncation = value.truncation;
    }
    if (value.formula.is_symbolic()) {
        follow(result, value.formula);
    }
    return result;
}

bool Evaluator::test(const Node& node) {
    return convert(evaluate(node), {Kind::boolean}).word != 0;
}

Value Evaluator::operate(const Node& node) {
    if (node.operation == Operation::logical_and) {
        return Value::boolean(test(*node.operands[0]) && test(*node.operands[1]));
    }
    if (node.operation == Operation::logical_or) {
        return Value::boolean(test(*node.operands[0]) || test(*node.operands[1]));
    }
    const Value a = evaluate(*node.operands[0]);
    const Value b = node.operands.size() > 1 ? evaluate(*node.operands[1]) : Value{};
    blame(node.location);
    Value result = calculate(node, a, b);
    if (passes_fractions(node.operation)) {
        result.truncation = a.truncation ? a.truncation : b.truncation;
    }
    if (node.operation == Operation::divide && !node.truncates_on_purpose && !is_stuck() && drops_remainder(a, b)) {
        result.truncation = node.location;
    }
    return result;
}

Value Evaluator::calculate(const Node& node, const Value& a, const Value& b) {
    if (!a.formula.is_symbolic() && !b.formula.is_symbolic()) {
        return apply(node.operation, a, b);
    }
    const auto smooth = info(node.operation).smooth;
    if ((is_unbound(a) || is_unbound(b)) && (!smooth || node.type.kind != Kind::real)) {
        unbound_ = true;
        return Value::zero(node.type);
    }
    Value result = apply(node.operation, a, b);
    if (smooth) {
        result.number = is_unbound(a) || is_unbound(b) ? std::numeric_limits<double>::quiet_NaN() : result.number;
        follow(result, Formula::combine(*smooth, formula_of(a), formula_of(b)));
        if (scope_.on_risky_formula != nullptr && result.formula.is_symbolic() && is_risky(*smooth, b)) {
            (*scope_.on_risky_formula)(result.formula);
        }
    } else if (node.operation == Operation::modulo) {
        follow(result, formula_of(a) - std::trunc(a.to_real() / b.to_real()) * formula_of(b));
    } else if (node.operation == Operation::real_part) {
        follow(result, a.formula);
    }
    return result;
}

Value Evaluator::member(const Node& node) {
    const Value value = evaluate(*node.operands[0]);
    budget_.spend_steps(node.operands.size() * (value.type.width / 1024));
    return Value::boolean(std::any_of(node.operands.begin() + 1, node.operands.end(), [&](const Expression& choice) {
        return apply(Operation::equal, value, evaluate(*choice)).word != 0;
    }));
}

Value Evaluator::size_of(const Node& node) {
    const Selected array = select(*node.operands[0]);
    const std::int64_t dimension = integer(*node.operands[1]);
    if (dimension < 0 || dimension >= std::ssize(array->shape)) {
        throw InputError(fmt::format("{} has no dimension {}; it has {}", text::quote(node.operands[0]->name),
                                     dimension, text::count(array->shape.size(), "dimension")));
    }
    return Value::wrapped(node.type, array->shape[dimension]);
}

std::int64_t Evaluator::integer(const Node& node) {
    const Value value = evaluate(node);
    blame(node.location);
    return value.to_integer();
}

Sequence Sequence::between(std::int64_t start, std::int64_t step, std::int64_t stop) {
    if (step == 0) {
        throw InputError("the step of a range cannot be 0");
    }
    if (step > 0 ? start > stop : start < stop) {
        return {start, step, 0};
    }
    // In unsigned numbers, which hold the distance between any two ends.
    const auto as_unsigned = [](std::int64_t value) { return static_cast<std::uint64_t>(value); };
    const std::uint64_t span = as_unsigned(std::max(start, stop)) - as_unsigned(std::min(start, stop));
    const std::uint64_t steps = span / (step > 0 ? as_unsigned(step) : 0 - as_unsigned(step));
    return {start, step, std::max(steps, steps + 1)};
}

Value Sequence::operator[](std::uint64_t index) const {
    if (step == 0) {
        return values[index];
    }
    return Value::wrapped({Kind::integer},
                          static_cast<std::uint64_t>(start) + index * static_cast<std::uint64_t>(step));
}

Sequence Evaluator::list(const Node& node) {
    if (node.form == Node::Form::range) {
        const std::int64_t start = integer(*node.operands[0]);
        const std::int64_t step = node.operands[1] == nullptr ? 1 : integer(*node.operands[1]);
        return Sequence::between(start, step, integer(*node.operands[2]));
    }
    Sequence sequence;
    if (node.type.rank > 0) {
        sequence.values = gather(node).values;
    } else {
        const Value bits = evaluate(node);
        budget_.spend_steps(bits.type.num_bits());
        for (int j = 0; j < bits.type.num_bits(); ++j) {
            sequence.values.push_back(Value::wrapped({Kind::bits}, bits.bit(j) ? 1 : 0));
        }
    }
    sequence.size = sequence.values.size();
    return sequence;
}

} // namespace kronket::circuits
