// Values that a circuit computes from its bits while it runs.
#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string_view>
#include <vector>

namespace kronket {

namespace circuits {
struct Node;
}

/// An expression in a circuit's bits and variables, for its conditions and assignments: `Classical::bits(c) > 2`.
/// The operators follow OpenQASM 3, so a division of whole numbers is whole, and only a conversion cuts a result to a
/// width. Each throws InputError if it does not apply to its operands. A comparison is a Classical too.
class Classical {
public:
    /// A constant: a bool, a whole number or a real one.
    template <typename Number>
        requires std::integral<Number> || std::floating_point<Number>
    Classical(Number number) : Classical(constant(widened(number))) {}

    /// Bit `index` of the circuit.
    [[nodiscard]] static Classical bit(int index);

    /// These bits of the circuit as an unsigned number, of which the first is the lowest. A Register serves.
    [[nodiscard]] static Classical bits(const std::vector<int>& indices);

    /// An unsigned constant of any width, from binary digits with the lowest on the right.
    [[nodiscard]] static Classical from_digits(std::string_view digits);

    /// Whether it is not 0.
    [[nodiscard]] Classical as_bool() const;

    /// Its lowest `width` bits, as an unsigned number.
    [[nodiscard]] Classical as_uint(int width) const;

    [[nodiscard]] Classical as_real() const;

    /// Whether it equals one of `choices`.
    [[nodiscard]] Classical is_in(const std::vector<Classical>& choices) const;

    /// One of its bits.
    [[nodiscard]] Classical operator[](const Classical& index) const;

    /// Flips its bits, and keeps its width.
    [[nodiscard]] Classical operator~() const;
    [[nodiscard]] Classical operator!() const { return combine("!", {*this}); }
    [[nodiscard]] Classical operator-() const { return combine("-", {*this}); }

    friend Classical operator+(const Classical& a, const Classical& b) { return combine("+", {a, b}); }
    friend Classical operator-(const Classical& a, const Classical& b) { return combine("-", {a, b}); }
    friend Classical operator*(const Classical& a, const Classical& b) { return combine("*", {a, b}); }
    friend Classical operator/(const Classical& a, const Classical& b) { return combine("/", {a, b}); }
    friend Classical operator%(const Classical& a, const Classical& b) { return combine("%", {a, b}); }
    friend Classical operator&(const Classical& a, const Classical& b) { return combine("&", {a, b}); }
    friend Classical operator|(const Classical& a, const Classical& b) { return combine("|", {a, b}); }
    friend Classical operator^(const Classical& a, const Classical& b) { return combine("^", {a, b}); }
    friend Classical operator<<(const Classical& a, const Classical& b) { return combine("<<", {a, b}); }
    friend Classical operator>>(const Classical& a, const Classical& b) { return combine(">>", {a, b}); }
    friend Classical operator==(const Classical& a, const Classical& b) { return combine("==", {a, b}); }
    friend Classical operator!=(const Classical& a, const Classical& b) { return combine("!=", {a, b}); }
    friend Classical operator<(const Classical& a, const Classical& b) { return combine("<", {a, b}); }
    friend Classical operator<=(const Classical& a, const Classical& b) { return combine("<=", {a, b}); }
    friend Classical operator>(const Classical& a, const Classical& b) { return combine(">", {a, b}); }
    friend Classical operator>=(const Classical& a, const Classical& b) { return combine(">=", {a, b}); }
    friend Classical operator&&(const Classical& a, const Classical& b) { return combine("&&", {a, b}); }
    friend Classical operator||(const Classical& a, const Classical& b) { return combine("||", {a, b}); }

    /// Whether they are the same expression, term by term.
    [[nodiscard]] bool is_same(const Classical& other) const;

    /// In OpenQASM 3's notation, with all the circuit's bits as one register `bits`.
    friend std::ostream& operator<<(std::ostream& stream, const Classical& value) { return value.print(stream); }

private:
    friend struct circuits::Node;

    explicit Classical(std::shared_ptr<const circuits::Node> node);

    template <typename Number>
    static auto widened(Number number) {
        using Whole = std::conditional_t<std::signed_integral<Number>, std::int64_t, std::uint64_t>;
        using Wide = std::conditional_t<std::floating_point<Number>, double, Whole>;
        return static_cast<std::conditional_t<std::same_as<Number, bool>, bool, Wide>>(number);
    }

    static Classical constant(bool value);
    static Classical constant(std::int64_t value);
    static Classical constant(std::uint64_t value);
    static Classical constant(double value);
    static Classical combine(std::string_view spelling, const std::vector<Classical>& operands);

    std::ostream& print(std::ostream& stream) const;

    std::shared_ptr<const circuits::Node> node_;
};

} // namespace kronket
