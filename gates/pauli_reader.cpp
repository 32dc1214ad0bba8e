// Reads Pauli sums in the forms that people write and that other tools print.
#include <kronket/pauli_sum.hpp>

#include "gates/text.hpp"

#include <kronket/error.hpp>
#include <kronket/limits.hpp>

#include <charconv>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <optional>

namespace kronket {
namespace {

constexpr std::string_view letters = "IXYZ";
constexpr std::string_view digits = "0123456789";
constexpr std::string_view quotes = "'\"";

/// Each read_* member that may find nothing returns an empty value and stays where it was.
class Reader {
public:
    Reader(std::string_view text, std::string_view name) : text_(text), name_(name) {}

    PauliSum read() {
        skip_lines();
        if (at_end()) {
            fail("there is no term; write a Pauli sum such as 'Z0 Z1 + 0.3 X2'");
        }
        if (accept("SparsePauliOp(")) {
            read_printed_operator();
        } else if (opens_list_of_pairs()) {
            read_list_of_pairs();
        } else if (!read_table()) {
            read_sum();
        }
        skip_lines();
        if (!at_end()) {
            fail("expected the end of the Pauli sum");
        }
        return std::move(sum_);
    }

    [[nodiscard]] int dense_width() const { return dense_width_; }

private:
    struct Product {
        std::size_t place = 0;
        std::string paulis;
        std::vector<int> qubits;
        bool dense = false;
    };

    /// "0.5*ZZ - XI". A line break between two terms is a plus.
    void read_sum() {
        while (!at_end()) {
            const double sign = read_signs();
            const auto coefficient = read_coefficient();
            const bool must_follow = !coefficient || accept("*");
            if (!must_follow) {
                accept(",");
            }
            const auto product = read_product();
            if (!product && must_follow) {
                fail("expected a Pauli term such as '0.5*ZZI' or '0.5 Z0 Z1', in capital letters");
            }
            add(sign * coefficient.value_or(1), product.value_or(Product{}));
            if (!at_line_end() && !next_is("+-") && !next_starts(unicode_minus)) {
                fail("expected +, - or a new line after the term");
            }
            skip_lines();
        }
    }

    /// Lines of "ZZI 0.5", with the coefficient last. One line "Z0 -1" stays a difference.
    bool read_table() {
        const std::size_t start = position_;
        std::vector<std::pair<double, Product>> rows;
        bool could_be_a_difference = false;
        for (; !at_end(); skip_lines()) {
            const auto product = read_product();
            const bool separated = accept(",") || accept(";") || accept(":");
            could_be_a_difference = !separated && next_is("+-");
            const bool attached = could_be_a_difference && position_ > 0 && !is_blank(text_[position_ - 1]);
            const auto coefficient = product && !attached ? read_coefficient() : std::nullopt;
            if (!coefficient || !at_line_end()) {
                if (rows.size() > 1) {
                    fail("expected a Pauli string and then its coefficient, as on the lines above");
                }
                position_ = start;
                return false;
            }
            rows.emplace_back(*coefficient, *product);
        }
        if (rows.size() == 1 && could_be_a_difference) {
            position_ = start;
            return false;
        }
        for (const auto& [coefficient, product] : rows) {
            add(coefficient, product);
        }
        return true;
    }

    /// "SparsePauliOp(['ZZ', 'XI'], coeffs=[0.5+0.j, -1.+0.j])", after its first parenthesis.
    void read_printed_operator() {
        std::vector<Product> products;
        read_list([&] { products.push_back(read_label()); });
        expect(",");
        expect("coeffs=");
        std::size_t next = 0;
        read_list([&] {
            if (next == products.size()) {
                fail("there are more coefficients than Pauli strings");
            }
            add(read_complex(), products[next++]);
        });
        if (next != products.size()) {
            fail("there are fewer coefficients than Pauli strings");
        }
        expect(")");
    }

    bool opens_list_of_pairs() {
        const std::size_t start = position_;
        bool opens = accept("[");
        skip_lines();
        opens = opens && next_is("([");
        position_ = start;
        return opens;
    }

    /// "[('ZZ', 0.5), ('XI', (-1+0j))]", in Python or JSON.
    void read_list_of_pairs() {
        read_list([&] {
            const bool round = accept("(");
            if (!round) {
                expect("[");
            }
            const auto product = read_label();
            expect(",");
            skip_lines();
            const bool wrapped = accept("np.complex128(") || accept("np.float64(") || accept("(");
            add(read_complex(), product);
            if (wrapped) {
                expect(")");
            }
            expect(round ? ")" : "]");
        });
    }

    template <typename ReadItem>
    void read_list(ReadItem read_item) {
        expect("[");
        do {
            skip_lines();
            if (next_is("]")) {
                break;
            }
            read_item();
            skip_lines();
        } while (accept(","));
        expect("]");
    }

    Product read_label() {
        skip_lines();
        const auto product = next_is(quotes) ? read_product() : std::nullopt;
        if (!product) {
            fail("expected a Pauli string in quotes");
        }
        return *product;
    }

    /// "ZZI", "Z0 Z1", "Z0*Z1" or "Z(0) @ Z(1)", bare or within quotes, brackets or parentheses.
    std::optional<Product> read_product() {
        const bool wrapped = next_is("[('\"");
        const std::size_t start = position_;
        const char opening = wrapped ? text_[position_++] : ' ';
        Product product;
        product.place = start;
        while (!product.dense && next_is(letters)) {
            read_factor(product);
            if ((accept("*") || accept("@")) && !next_is(letters)) {
                fail("expected another Pauli; a coefficient goes before its term");
            }
        }
        if (product.paulis.empty() && opening != '[') {
            position_ = start;
            return std::nullopt;
        }
        if (wrapped) {
            expect(std::string(1, opening == '[' ? ']' : opening == '(' ? ')' : opening));
        }
        return product;
    }

    void read_factor(Product& product) {
        const auto word = text_.substr(position_, text_.find_first_not_of(letters, position_) - position_);
        position_ += word.size();
        const bool numbered =
            position_ < text_.size() && (is_in(digits, text_[position_]) || is_in("_(", text_[position_]));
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
        const bool round = accept("(");
        accept("_");
        product.paulis += word;
        if (!next_is(digits) || !read_number(product.qubits.emplace_back())) {
            fail("expected the number of a qubit");
        }
        if (round) {
            expect(")");
        }
    }

    double read_signs() {
        double sign = 1;
        for (;; skip_lines()) {
            if (accept("-") || accept(unicode_minus)) {
                sign = -sign;
            } else if (!accept("+")) {
                return sign;
            }
        }
    }

    /// "0.5" or "(0.5+0j)".
    std::optional<double> read_coefficient() {
        const std::size_t start = position_;
        if (accept("(")) {
            if (!next_is(letters)) {
                const double value = read_complex();
                expect(")");
                return value;
            }
            position_ = start;
        }
        const auto value = read_real();
        if (value && accept("j")) {
            require_zero(*value, 0, start);
        }
        return value;
    }

    /// "0.5", "0.5+0.j" or "0j".
    double read_complex() {
        const std::size_t start = position_;
        const auto first = read_real();
        if (!first) {
            fail("expected a number");
        }
        if (accept("j")) {
            require_zero(*first, 0, start);
            return 0;
        }
        if (const auto imaginary = next_is("+-") ? read_real() : std::nullopt) {
            expect("j");
            require_zero(*imaginary, *first, start);
        }
        return *first;
    }

    /// Other tools print imaginary parts that are only rounding.
    void require_zero(double imaginary, double real, std::size_t place) {
        if (std::abs(imaginary) > 1e-12 * std::max(1.0, std::abs(real))) {
            position_ = place;
            fail("the coefficients of an observable must be real");
        }
    }

    std::optional<double> read_real() {
        skip_blanks();
        const std::size_t start = position_;
        const bool negative = accept("-");
        if (!negative) {
            accept("+");
        }
        if (at_end() || (!is_in(digits, text_[position_]) && text_[position_] != '.')) {
            position_ = start;
            return std::nullopt;
        }
        double value = 0;
        if (!read_number(value)) {
            fail("this number is malformed or out of range");
        }
        if (text_.substr(position_).starts_with(',') && !text_.substr(position_ + 1).empty() &&
            is_in(digits, text_[position_ + 1]) && text_.substr(start, position_ - start).find('.') == npos) {
            fail("write a decimal point, not a comma");
        }
        return negative ? -value : value;
    }

    template <typename Number>
    bool read_number(Number& number) {
        const auto [end, error] = std::from_chars(text_.data() + position_, text_.data() + text_.size(), number);
        position_ = error == std::errc() ? end - text_.data() : position_;
        return error == std::errc();
    }

    void add(double coefficient, const Product& product) {
        // A lone I is the identity on any number of qubits.
        if (product.dense && product.paulis != "I") {
            const int width = static_cast<int>(product.paulis.size());
            if (dense_width_ != 0 && width != dense_width_) {
                position_ = product.place;
                fail(fmt::format("this term has {}, but the dense terms before it have {}",
                                 text::count(width, "letter"), dense_width_));
            }
            dense_width_ = width;
        }
        try {
            sum_.add(coefficient, product.paulis, product.qubits);
        } catch (const InputError& error) {
            position_ = product.place;
            fail(error.what());
        }
    }

    static bool is_in(std::string_view set, char character) { return set.find(character) != npos; }
    static bool is_blank(char character) { return character == ' ' || character == '\t'; }

    /// Also skips a comment, up to the end of its line.
    void skip_blanks() {
        while (!at_end() && is_blank(text_[position_])) {
            ++position_;
        }
        if (const auto rest = text_.substr(position_); rest.starts_with('#') || rest.starts_with("//")) {
            position_ += std::min(rest.find_first_of("\r\n"), rest.size());
        }
    }

    void skip_lines() {
        while (next_is("\r\n")) {
            ++position_;
        }
    }

    [[nodiscard]] bool at_end() const { return position_ == text_.size(); }
    bool at_line_end() { return next_is("\r\n") || at_end(); }

    bool next_is(std::string_view set) {
        skip_blanks();
        return !at_end() && is_in(set, text_[position_]);
    }

    bool next_starts(std::string_view word) {
        skip_blanks();
        return text_.substr(position_).starts_with(word);
    }

    bool accept(std::string_view word) {
        const bool found = next_starts(word);
        position_ += found ? word.size() : 0;
        return found;
    }

    void expect(std::string_view word) {
        skip_lines();
        if (!accept(word)) {
            fail(fmt::format("expected '{}'", word));
        }
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw InputError(text::diagnostic(name_, text_, position_, cause));
    }

    static constexpr std::size_t npos = std::string_view::npos;
    static constexpr std::string_view unicode_minus = "\u2212";

    std::string_view text_;
    std::string_view name_;
    std::size_t position_ = 0;
    PauliSum sum_;
    int dense_width_ = 0;
};

} // namespace

PauliSum PauliSum::parse(std::string_view text, std::string_view name) {
    Reader reader(text, name);
    PauliSum sum = reader.read();
    sum.dense_width_ = reader.dense_width();
    return sum;
}

PauliSum PauliSum::parse(std::string_view text) {
    return parse(text, "<observable>");
}

PauliSum PauliSum::load(const std::filesystem::path& path) {
    return parse(text::read_file(path, Limits().file_bytes), path.string());
}

} // namespace kronket
