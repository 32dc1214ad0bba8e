// Gate parameters: numbers, or formulas in named parameters that get their values later.
#pragma once

#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kronket {

namespace gates {
class Formula;
}

/// Values for parameters, by name: `{{"theta", 0.3}}`.
using Bindings = std::map<std::string, double, std::less<>>;

/// A real number, or a formula such as `2 * theta + 1`.
class Angle {
public:
    Angle(double value = 0) : value_(value) {}

    [[nodiscard]] bool is_symbolic() const { return formula_ != nullptr; }

    /// @throws InputError if `bindings` lacks a parameter of the formula.
    [[nodiscard]] double value(const Bindings& bindings = {}) const;

    /// The names of its parameters, in order of first appearance.
    [[nodiscard]] std::vector<std::string> parameters() const;

    /// Whether they are the same number, or the same formula term by term.
    bool operator==(const Angle& other) const;

    friend std::ostream& operator<<(std::ostream& stream, const Angle& angle) { return angle.print(stream); }

    friend Angle operator-(const Angle& a) { return combine(Function::negate, a); }
    friend Angle operator+(const Angle& a, const Angle& b) { return combine(Function::add, a, b); }
    friend Angle operator-(const Angle& a, const Angle& b) { return combine(Function::subtract, a, b); }
    friend Angle operator*(const Angle& a, const Angle& b) { return combine(Function::multiply, a, b); }
    friend Angle operator/(const Angle& a, const Angle& b) { return combine(Function::divide, a, b); }
    friend Angle pow(const Angle& a, const Angle& b) { return combine(Function::power, a, b); }
    friend Angle sin(const Angle& a) { return combine(Function::sin, a); }
    friend Angle cos(const Angle& a) { return combine(Function::cos, a); }
    friend Angle tan(const Angle& a) { return combine(Function::tan, a); }
    friend Angle asin(const Angle& a) { return combine(Function::asin, a); }
    friend Angle acos(const Angle& a) { return combine(Function::acos, a); }
    friend Angle atan(const Angle& a) { return combine(Function::atan, a); }
    friend Angle exp(const Angle& a) { return combine(Function::exp, a); }
    friend Angle log(const Angle& a) { return combine(Function::log, a); }
    friend Angle sqrt(const Angle& a) { return combine(Function::sqrt, a); }

private:
    friend class gates::Formula;

    enum class Function {
        add,
        subtract,
        multiply,
        divide,
        power,
        negate,
        sin,
        cos,
        tan,
        asin,
        acos,
        atan,
        exp,
        log,
        sqrt
    };

    static Angle combine(Function function, const Angle& a, const Angle& b = {});

    std::ostream& print(std::ostream& stream) const;

    double value_;
    std::shared_ptr<const gates::Formula> formula_;
};

/// A named input of a circuit. Parameters of the same name are the same parameter.
class Parameter : public Angle {
public:
    /// @throws InputError if the name is empty.
    explicit Parameter(std::string name);

    [[nodiscard]] std::string name() const { return parameters().front(); }
};

/// The parameters `name[0]`, `name[1]` and so on, named as the elements of OpenQASM's `input array` are.
/// @throws InputError if the name is empty or the size negative.
[[nodiscard]] std::vector<Parameter> parameter_vector(std::string_view name, int size);

} // namespace kronket
