// Reads the products and numbers of a Pauli sum.
#include "gates/pauli/scanner.hpp"

#include "backends/support/numbers.hpp"
#include "backends/support/text.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <utility>

namespace kronket::gates {
namespace {

constexpr std::string_view pauli_letters = "IXYZ";
constexpr std::string_view decimal_digits = "0123456789";

} // namespace

std::optional<PauliScanner::Product> PauliScanner::read_product() {
    Product product;
    product.place = place();
    const std::string_view closing = accept("[") ? "]" : accept("'") ? "'" : accept("\"") ? "\"" : "";
    product.enclosed = !closing.empty();
    auto scale = open_scaled_factor();
    while (!product.dense && next_is(pauli_letters)) {
        read_factor(product);
        if (scale) {
            product.scale = *std::exchange(scale, std::nullopt);
            expect(")");
        }
        if (accept("*") || accept("@")) {
            skip_lines();
            if (!next_is(pauli_letters)) {
                fail("expected another Pauli; a coefficient goes before its term");
            }
        }
    }
    if (product.paulis.empty() && closing != "]") {
        position_ = product.place;
        return std::nullopt;
    }
    if (product.enclosed) {
        expect(closing);
    }
    return product;
}

/// Passes the "(2 *" of "(2 * Z(0)) @ Z(1)". Without the @, the parentheses hold a sum.
std::optional<double> PauliScanner::open_scaled_factor() {
    PauliScanner factor = *this;
    const auto scale = factor.accept("(") ? factor.read_coefficient() : std::nullopt;
    if (!scale || !factor.accept("*") || !factor.next_is(pauli_letters)) {
        return std::nullopt;
    }
    PauliScanner after = factor;
    Product ignored;
    after.read_factor(ignored);
    if (!after.accept(")") || !after.accept("@")) {
        return std::nullopt;
    }
    *this = factor;
    return scale->value;
}

void PauliScanner::read_factor(Product& product) {
    const auto word = text_.substr(position_, text_.find_first_not_of(pauli_letters, position_) - position_);
    position_ += word.size();
    const bool is_identity = word == "I" && accept("()"); // PennyLane's, on no qubit.
    const bool numbered = !is_identity && (touches(decimal_digits) || touches("_("));
    if (numbered ? word.size() > 1 : !product.paulis.empty()) {
        fail("a term is either dense, as in 'ZZI', or has a qubit after each letter, as in 'Z1 Z2'");
    }
    if (!numbered) {
        product.paulis.assign(word.rbegin(), word.rend());
        product.qubits.resize(word.size());
        std::iota(product.qubits.begin(), product.qubits.end(), 0);
        product.dense = true;
        return;
    }
    const bool has_list = word == "I" && accept("(["); // PennyLane's identity on several qubits.
    const std::string_view closing = has_list ? "])" : accept("(q(") ? "))" : accept("(") ? ")" : "";
    accept("_");
    do {
        const auto qubit = next_is(decimal_digits) ? read_digits<int>() : std::nullopt;
        if (!qubit || touches(".")) {
            fail("expected the number of a qubit");
        }
        product.paulis += word;
        product.qubits.push_back(*qubit);
    } while (has_list && accept(","));
    if (!closing.empty()) {
        expect(closing);
    }
}

std::optional<PauliScanner::Coefficient> PauliScanner::read_coefficient() {
    const std::size_t start = place();
    const std::string_view quote = accept("\"") ? "\"" : accept("'") ? "'" : "";
    const bool round = accept("np.complex128(") || accept("np.float64(") || accept("(");
    const auto value = read_complex();
    if (!value || (round && !accept(")")) || (!quote.empty() && !accept(quote))) {
        position_ = start;
        return std::nullopt;
    }
    return Coefficient{start, *value, text_.substr(start, position_ - start)};
}

/// "0.5", "0.5+0.j" or "0j".
std::optional<double> PauliScanner::read_complex() {
    const std::size_t start = place();
    const auto first = read_real();
    if (!first) {
        return std::nullopt;
    }
    double real = 0;
    double imaginary = *first;
    if (!touches("j")) {
        const std::size_t end = position_;
        const auto second = PauliScanner(*this).read_sign() ? read_real() : std::nullopt;
        if (!second || !touches("j")) {
            position_ = end;
            return first;
        }
        real = *first;
        imaginary = *second;
    }
    ++position_;
    // Other tools print imaginary parts that are only rounding.
    if (std::abs(imaginary) > 1e-12 * std::max(1.0, std::abs(real))) {
        fail_at(start, "the coefficients of an observable must be real");
    }
    return real;
}

std::optional<double> PauliScanner::read_real() {
    const std::size_t start = position_;
    const double sign = read_sign().value_or(1);
    if (!next_is(decimal_digits) && !next_is(".")) {
        position_ = start;
        return std::nullopt;
    }
    const auto value = read_digits<double>();
    if (!value) {
        fail("this number is malformed or out of range");
    }
    if (PauliScanner ahead = *this; touches(",") && ahead.accept(",") && ahead.touches(decimal_digits) &&
                                    text_.substr(start, position_ - start).find('.') == std::string_view::npos) {
        fail("write the number with a decimal point, and no comma");
    }
    return sign * *value;
}

template <typename Number>
std::optional<Number> PauliScanner::read_digits() {
    std::string_view rest = text_.substr(position_);
    const auto number = backends::take_number<Number>(rest);
    position_ = text_.size() - rest.size();
    return number;
}

std::optional<double> PauliScanner::read_sign() {
    if (accept("-") || accept("\u2212")) {
        return -1;
    }
    return accept("+") ? std::optional(1.0) : std::nullopt;
}

bool PauliScanner::accept_separator() {
    return accept(",") || accept(";") || accept(":") || accept("|");
}

bool PauliScanner::accept(std::string_view word) {
    const bool found = text_.substr(place()).starts_with(word);
    position_ += found ? word.size() : 0;
    return found;
}

bool PauliScanner::next_is(std::string_view characters) {
    return !at_end() && touches(characters);
}

/// Whether one of `characters` comes next, with no blank before it.
bool PauliScanner::touches(std::string_view characters) const {
    return position_ < text_.size() && characters.find(text_[position_]) != std::string_view::npos;
}

void PauliScanner::expect(std::string_view word) {
    skip_lines();
    if (!accept(word)) {
        fail(fmt::format("expected '{}'", word));
    }
}

bool PauliScanner::skip_lines() {
    const std::size_t start = place();
    while (next_is("\r\n")) {
        ++position_;
        PauliScanner ahead = *this;
        ahead.position_ = std::min(text_.find_first_not_of(" \t,;|\"", position_), text_.size());
        if (ahead.at_line_end()) {
            *this = ahead;
        }
    }
    return position_ != start;
}

std::string_view PauliScanner::read_rest_of_line() {
    const std::size_t start = position_;
    position_ = std::min(text_.find_first_of("\r\n", start), text_.size());
    return text_.substr(start, position_ - start);
}

bool PauliScanner::at_end() {
    return place() == text_.size();
}

bool PauliScanner::at_line_end() {
    return at_end() || touches("\r\n");
}

std::size_t PauliScanner::place() {
    for (;;) {
        const auto rest = text_.substr(position_);
        if (touches(" \t")) {
            ++position_;
        } else if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) { // The line goes on.
            position_ += rest.find('\n') + 1;
        } else if (rest.starts_with('#') || rest.starts_with("//")) {
            read_rest_of_line();
        } else {
            return position_;
        }
    }
}

void PauliScanner::fail_at(std::size_t place, std::string_view cause) const {
    text::fail_at(name_, text_, place, cause);
}

} // namespace kronket::gates
