// Symbolic angles: building, evaluating, differentiating and printing them.
#include "gates/angles/formula.hpp"

#include "backends/support/text.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <tuple>

namespace kronket {
namespace gates {
namespace {

using Function = Formula::Function;

struct Rule {
    std::string_view text;
    double (*value)(double a, double b);
    double (*by_a)(double a, double b);
    double (*by_b)(double a, double b) = nullptr; ///< Null for a function of one argument.
};

// In the order of Function.
// clang-format off
constexpr auto rules = std::to_array<Rule>({
    {"+", [](double a, double b) { return a + b; }, [](double, double) { return 1.0; },
     [](double, double) { return 1.0; }},
    {"-", [](double a, double b) { return a - b; }, [](double, double) { return 1.0; },
     [](double, double) { return -1.0; }},
    {"*", [](double a, double b) { return a * b; }, [](double, double b) { return b; },
     [](double a, double) { return a; }},
    {"/", [](double a, double b) { return a / b; }, [](double, double b) { return 1 / b; },
     [](double a, double b) { return -a / (b * b); }},
    {"**", [](double a, double b) { return std::pow(a, b); },
     [](double a, double b) { return b == 0 ? 0 : b * std::pow(a, b - 1); },
     [](double a, double b) { return a == 0 ? 0 : std::pow(a, b) * std::log(a); }},
    {"-", [](double a, double) { return -a; }, [](double, double) { return -1.0; }},
    {"sin", [](double a, double) { return std::sin(a); }, [](double a, double) { return std::cos(a); }},
    {"cos", [](double a, double) { return std::cos(a); }, [](double a, double) { return -std::sin(a); }},
    {"tan", [](double a, double) { return std::tan(a); }, [](double a, double) { return std::pow(std::cos(a), -2); }},
    {"arcsin", [](double a, double) { return std::asin(a); },
     [](double a, double) { return 1 / std::sqrt(1 - a * a); }},
    {"arccos", [](double a, double) { return std::acos(a); },
     [](double a, double) { return -1 / std::sqrt(1 - a * a); }},
    {"arctan", [](double a, double) { return std::atan(a); }, [](double a, double) { return 1 / (1 + a * a); }},
    {"exp", [](double a, double) { return std::exp(a); }, [](double a, double) { return std::exp(a); }},
    {"log", [](double a, double) { return std::log(a); }, [](double a, double) { return 1 / a; }},
    {"sqrt", [](double a, double) { return std::sqrt(a); }, [](double a, double) { return 0.5 / std::sqrt(a); }},
});
// clang-format on

const Rule& rule_of(Function function) {
    return rules.at(static_cast<std::size_t>(function));
}

bool is_binary(Function function) {
    return rule_of(function).by_b != nullptr;
}

double value_of(const std::string& name, const Bindings& bindings) {
    const auto found = bindings.find(name);
    if (found == bindings.end()) {
        throw InputError(fmt::format("parameter '{}' has no value", text::printable(name)));
    }
    return found->second;
}

} // namespace

template <typename T, typename Leaf, typename Apply>
T Formula::fold(const Leaf& leaf, const Apply& apply) const {
    if (terms_.size() == 1) {
        return leaf(terms_.front());
    }
    std::vector<T> stack;
    for (const Term& term : terms_) {
        if (term.kind != Term::Kind::function) {
            stack.push_back(leaf(term));
        } else if (is_binary(term.function)) {
            const T b = std::move(stack.back());
            stack.pop_back();
            stack.back() = apply(term.function, stack.back(), b);
        } else {
            stack.back() = apply(term.function, stack.back(), stack.back());
        }
    }
    return stack.back();
}

Angle Formula::wrap(std::vector<Term> terms) {
    auto formula = std::make_shared<Formula>();
    formula->terms_ = std::move(terms);
    Angle angle;
    angle.formula_ = std::move(formula);
    return angle;
}

Angle Formula::parameter(std::string name) {
    if (name.empty()) {
        throw InputError("a parameter needs a name");
    }
    return wrap({{.kind = Term::Kind::parameter, .name = std::move(name)}});
}

Angle Formula::combine(Function function, const Angle& a, const Angle& b) {
    if (!a.is_symbolic() && !(is_binary(function) && b.is_symbolic())) {
        return rule_of(function).value(a.value_, b.value_);
    }
    if (size(a) + size(b) >= max_terms) {
        throw ResourceError(fmt::format("a formula in the circuit's parameters has more than {} terms", max_terms));
    }
    std::vector<Term> terms;
    terms.reserve(size(a) + size(b) + 2);
    const auto push = [&](const Angle& operand) {
        if (operand.is_symbolic()) {
            terms.insert(terms.end(), operand.formula_->terms_.begin(), operand.formula_->terms_.end());
        } else {
            terms.push_back({.number = operand.value_});
        }
    };
    push(a);
    if (is_binary(function)) {
        push(b);
    }
    terms.push_back({.kind = Term::Kind::function, .function = function});
    return wrap(std::move(terms));
}

std::size_t Formula::size(const Angle& angle) {
    return angle.is_symbolic() ? angle.formula_->terms_.size() : 0;
}

std::vector<std::string_view> Formula::names(const Angle& angle) {
    std::vector<std::string_view> result;
    if (angle.is_symbolic()) {
        for (const Term& term : angle.formula_->terms_) {
            if (term.kind == Term::Kind::parameter) {
                result.emplace_back(term.name);
            }
        }
    }
    return result;
}

bool Formula::is_bound(const Angle& angle, const Bindings& bindings) {
    return !angle.is_symbolic() || std::ranges::all_of(angle.formula_->terms_, [&](const Term& term) {
        return term.kind != Term::Kind::parameter || bindings.contains(term.name);
    });
}

double Formula::evaluate(const Angle& angle, const Bindings& bindings) {
    if (!angle.is_symbolic()) {
        return angle.value_;
    }
    return angle.formula_->fold<double>(
        [&](const Term& term) { return term.kind == Term::Kind::number ? term.number : value_of(term.name, bindings); },
        [](Function function, double a, double b) { return rule_of(function).value(a, b); });
}

Angle Formula::substitute(const Angle& angle, const Bindings& bindings) {
    if (!angle.is_symbolic()) {
        return angle;
    }
    const auto leaf = [&](const Term& term) -> Angle {
        if (term.kind == Term::Kind::number) {
            return term.number;
        }
        return bindings.contains(term.name) ? Angle(value_of(term.name, bindings)) : parameter(term.name);
    };
    return angle.formula_->fold<Angle>(leaf, combine);
}

Bindings Formula::derivatives(const Angle& angle, const Bindings& bindings) {
    if (!angle.is_symbolic()) {
        return {};
    }
    Bindings result;
    std::vector<double> row;
    std::vector<double*> slopes;
    RowFormula formula(angle, [&](const std::string& name) {
        row.push_back(value_of(name, bindings));
        slopes.push_back(&result[name]);
        return row.size() - 1;
    });
    std::vector<double> gradient(row.size());
    formula.differentiate(row, 1, gradient);
    for (std::size_t column = 0; column < row.size(); ++column) {
        *slopes[column] += gradient[column];
    }
    return result;
}

std::optional<Formula::Linear> Formula::as_linear(const Angle& angle) {
    using Form = std::optional<Linear>;
    if (!angle.is_symbolic()) {
        return Linear{{}, 0, angle.value_};
    }
    const auto leaf = [](const Term& term) -> Form {
        return Linear{term.name, term.name.empty() ? 0.0 : 1.0, term.number};
    };
    return angle.formula_->fold<Form>(leaf, [](Function function, const Form& a, const Form& b) -> Form {
        if (!a || !b || (!a->name.empty() && !b->name.empty() && is_binary(function))) {
            return std::nullopt;
        }
        const auto value = rule_of(function).value;
        const std::string_view name = a->name.empty() ? b->name : a->name;
        if (function == Function::add || function == Function::subtract || function == Function::negate) {
            return Linear{name, value(a->scale, b->scale), value(a->offset, b->offset)};
        }
        if (function == Function::multiply || (function == Function::divide && b->name.empty())) {
            const double scale = a->name.empty() ? value(a->offset, b->scale) : value(a->scale, b->offset);
            return Linear{name, scale, value(a->offset, b->offset)};
        }
        return std::nullopt;
    });
}

RowFormula::RowFormula(const Angle& angle, const std::function<std::size_t(const std::string&)>& column_of) {
    using Kind = Formula::Term::Kind;
    const auto record = [&](const Step& step) {
        steps_.push_back(step);
        return steps_.size() - 1;
    };
    std::ignore = Formula::of(angle).fold<std::size_t>(
        [&](const Formula::Term& term) {
            return record({term.kind, {}, term.kind == Kind::parameter ? column_of(term.name) : 0, 0, term.number});
        },
        [&](Function function, std::size_t a, std::size_t b) { return record({Kind::function, function, a, b}); });
}

double RowFormula::evaluate(std::span<const double> row) {
    for (Step& step : steps_) {
        step.weight = 0;
        if (step.kind == Formula::Term::Kind::parameter) {
            step.value = row[step.a];
        } else if (step.kind == Formula::Term::Kind::function) {
            step.value = rule_of(step.function).value(steps_[step.a].value, steps_[step.b].value);
        }
    }
    return steps_.back().value;
}

// In reverse mode.
void RowFormula::differentiate(std::span<const double> row, double weight, std::span<double> gradient) {
    std::ignore = evaluate(row);
    steps_.back().weight = weight;
    for (std::size_t j = steps_.size(); j-- > 0;) {
        const Step& step = steps_[j];
        if (step.kind == Formula::Term::Kind::parameter) {
            gradient[step.a] += step.weight;
        } else if (step.kind == Formula::Term::Kind::function) {
            const Rule& rule = rule_of(step.function);
            Step& a = steps_[step.a];
            Step& b = steps_[step.b];
            a.weight += step.weight * rule.by_a(a.value, b.value);
            b.weight += rule.by_b != nullptr ? step.weight * rule.by_b(a.value, b.value) : 0;
        }
    }
}

std::string Formula::to_text(const Angle& angle, const std::function<std::string(std::string_view)>& rename) {
    if (!angle.is_symbolic()) {
        return real_to_text(angle.value_);
    }
    enum Binding { sum, product, sign, power, atom };
    struct Text {
        std::string text;
        Binding binding = atom;

        [[nodiscard]] std::string within(int context) const {
            return binding < context ? fmt::format("({})", text) : text;
        }
    };
    const auto leaf = [&](const Term& term) -> Text {
        if (term.kind == Term::Kind::parameter) {
            return {rename(term.name)};
        }
        const std::string text = real_to_text(term.number);
        return {text, text.find_first_of("-*/") == std::string::npos ? atom : product};
    };
    const auto apply = [](Function function, const Text& a, const Text& b) -> Text {
        const std::string_view symbol = rule_of(function).text;
        if (function == Function::negate) {
            return {fmt::format("-{}", a.within(atom)), sign};
        }
        if (!is_binary(function)) {
            return {fmt::format("{}({})", symbol, a.text)};
        }
        if (function == Function::power) {
            return {fmt::format("{} ** {}", a.within(atom), b.within(atom)), power};
        }
        const Binding binding = function == Function::add || function == Function::subtract ? sum : product;
        return {fmt::format("{} {} {}", a.within(binding), symbol, b.within(binding + 1)), binding};
    };
    return angle.formula_->fold<Text>(leaf, apply).text;
}

std::string real_to_text(double value) {
    for (const double denominator : {1, 2, 3, 4, 6, 8, 16, 32, 64, 128, 256, 512, 1024}) {
        const double numerator = std::round(std::abs(value) * denominator / std::numbers::pi);
        if (numerator >= 1 && numerator <= 16 && numerator * std::numbers::pi / denominator == std::abs(value)) {
            return fmt::format("{}{}pi{}", value < 0 ? "-" : "", numerator == 1 ? "" : fmt::format("{}*", numerator),
                               denominator == 1 ? "" : fmt::format("/{}", denominator));
        }
    }
    std::string text = fmt::format("{}", value);
    if (std::isfinite(value) && text.find('.') == std::string::npos) {
        text.insert(std::min(text.find('e'), text.size()), ".0");
    }
    return text;
}

} // namespace gates

double Angle::value(const Bindings& bindings) const {
    return gates::Formula::evaluate(*this, bindings);
}

Angle Angle::combine(Function function, const Angle& a, const Angle& b) {
    return gates::Formula::combine(function, a, b);
}

Parameter::Parameter(std::string name) : Angle(gates::Formula::parameter(std::move(name))) {}

} // namespace kronket
