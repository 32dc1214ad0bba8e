// The inside of a symbolic Angle: its evaluation, derivatives and text.
#pragma once

#include <kronket/angle.hpp>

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

    std::vector<Term> terms_;
};

/// The shortest text that reads back as exactly `value`, in terms of pi where that is exact.
/// It is never an integer literal, which OpenQASM 3 would divide differently.
[[nodiscard]] std::string real_to_text(double value);

} // namespace kronket::gates
