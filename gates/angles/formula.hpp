// The inside of a symbolic Angle: its evaluation, derivatives and text.
#pragma once

#include <kronket/angle.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kronket::gates {

/// An expression in named parameters.
/// Held in postfix order, so that no formula is deep enough to overflow the stack.
class Formula {
public:
    using Function = Angle::Function;

    static constexpr std::size_t max_terms = 20'000;

    [[nodiscard]] static Angle parameter(std::string name);

    /// A function of one argument ignores `b`.
    /// @throws ResourceError past max_terms.
    [[nodiscard]] static Angle combine(Function function, const Angle& a, const Angle& b = {});

    /// The number of terms; 0 for a plain number.
    [[nodiscard]] static std::size_t size(const Angle& angle);

    /// Its parameters in order of appearance, with repeats.
    [[nodiscard]] static std::vector<std::string_view> names(const Angle& angle);

    [[nodiscard]] static bool is_bound(const Angle& angle, const Bindings& bindings);

    /// @throws InputError for a parameter without a value.
    [[nodiscard]] static double evaluate(const Angle& angle, const Bindings& bindings);

    /// With the parameters that have a value replaced by it.
    [[nodiscard]] static Angle substitute(const Angle& angle, const Bindings& bindings);

    /// The derivative by each of its parameters.
    [[nodiscard]] static Bindings derivatives(const Angle& angle, const Bindings& bindings);

    /// In OpenQASM 3's notation, with each parameter called `rename(name)`.
    [[nodiscard]] static std::string to_text(const Angle& angle,
                                             const std::function<std::string(std::string_view)>& rename);

    /// `scale` times a parameter, plus `offset`.
    struct Linear {
        std::string_view name; ///< Empty for a plain number.
        double scale = 0;
        double offset = 0;
    };

    /// Nothing if it has another form.
    [[nodiscard]] static std::optional<Linear> as_linear(const Angle& angle);

    struct Term {
        enum class Kind { number, parameter, function };
        Kind kind = Kind::number;
        Function function = Function::add;
        double number = 0;
        std::string name = {};

        bool operator==(const Term&) const = default;
    };

    /// None for a plain number.
    [[nodiscard]] static std::span<const Term> terms(const Angle& angle) {
        return angle.is_symbolic() ? angle.formula_->terms_ : std::span<const Term>();
    }

    /// The formula of these terms.
    [[nodiscard]] static Angle wrap(std::vector<Term> terms);

private:
    /// Runs the terms on a stack of T: `leaf(term)` for numbers and parameters, `apply(function, a, b)` for the rest.
    template <typename T, typename Leaf, typename Apply>
    T fold(const Leaf& leaf, const Apply& apply) const;

    friend class RowFormula;

    static const Formula& of(const Angle& symbolic) { return *symbolic.formula_; }

    std::vector<Term> terms_;
};

/// A formula whose parameters are columns of a table, so that no row needs a name looked up. It keeps scratch space,
/// so each thread needs a copy.
class RowFormula {
public:
    /// `angle` is symbolic.
    RowFormula(const Angle& angle, const std::function<std::size_t(const std::string&)>& column_of);

    [[nodiscard]] double evaluate(std::span<const double> row);

    /// Adds `weight` times its derivative by each column to `gradient`.
    void differentiate(std::span<const double> row, double weight, std::span<double> gradient);

private:
    /// One for each term. A parameter's `a` is its column; a function's `a` and `b` are earlier steps.
    struct Step {
        Formula::Term::Kind kind;
        Formula::Function function;
        std::size_t a = 0;
        std::size_t b = 0;
        double value = 0;
        double weight = 0;
    };

    std::vector<Step> steps_;
};

/// The shortest text that reads back as exactly `value`, in terms of pi where that is exact.
/// It is never an integer literal, which OpenQASM 3 would divide differently.
[[nodiscard]] std::string real_to_text(double value);

} // namespace kronket::gates
