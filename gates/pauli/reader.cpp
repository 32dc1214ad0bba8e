// Decides which form a Pauli sum is written in, and reads it in that form alone.
#include <kronket/pauli_sum.hpp>

#include "backends/support/text.hpp"
#include "gates/pauli/layout.hpp"

#include <kronket/error.hpp>
#include <kronket/limits.hpp>

#include <fmt/format.h>

namespace kronket {
namespace {

using gates::PauliScanner;
using gates::WrittenTerm;
using Product = PauliScanner::Product;

class PauliReader {
public:
    PauliReader(std::string_view text, std::string_view name) : scanner_(text, name) {}

    PauliSum read() {
        (this->*choose_form())();
        scanner_.skip_lines();
        if (!scanner_.at_end()) {
            scanner_.fail("expected the end of the Pauli sum");
        }
        return std::move(sum_);
    }

    [[nodiscard]] int dense_width() const { return dense_width_; }

private:
    using Form = void (PauliReader::*)();
    using Joint = WrittenTerm::Joint;

    /// Passes any heading, and gives the member that reads what follows.
    Form choose_form() {
        scanner_.skip_lines();
        has_header_ = skip_header(scanner_);
        scanner_.accept("QubitOperator:");
        scanner_.skip_lines();
        if (scanner_.at_end()) {
            scanner_.fail("there is no term; write a Pauli sum such as 'Z0 Z1 + 0.3 X2'");
        }
        if (scanner_.accept("SparsePauliOp(")) {
            return &PauliReader::read_printed_operator;
        }
        if (scanner_.next_is("{")) {
            return &PauliReader::read_dictionary;
        }
        if (PauliScanner ahead = scanner_; ahead.accept("[")) {
            ahead.skip_lines();
            if (ahead.next_is("([")) {
                return &PauliReader::read_list_of_pairs;
            }
        }
        return is_table(scanner_, has_header_) ? &PauliReader::read_table : &PauliReader::read_sum;
    }

    /// Lines of "ZZI 0.5".
    void read_table() {
        for (; !scanner_.at_end(); scanner_.skip_lines()) {
            PauliScanner line = scanner_;
            const auto row = read_table_row(scanner_);
            if (PauliScanner cell = line; !row && cell.read_product() && cell.accept_separator()) {
                cell.fail("expected one number, such as -1200.5, and then the end of the row");
            }
            if (!row) {
                line.fail("expected a Pauli string and then its coefficient, as another line has; if "
                          "this is a sum, put each coefficient first, and spaces around each + and -");
            }
            add(row->coefficient, row->product);
        }
    }

    void read_sum() { read_terms(1, 0); }

    /// "0.5*ZZ - 2*(XI + IX)", up to the end or a closing parenthesis. A line break between two terms is a plus.
    void read_terms(double factor, int depth) {
        if (constexpr int deepest = 32; depth > deepest) {
            scanner_.fail("the parentheses are nested too deeply");
        }
        std::vector<WrittenTerm> terms;
        bool on_new_line = true;
        scanner_.skip_lines();
        do {
            if (has_header_ && !on_new_line) { // Else the 1 of "1 -0.5 ZZ" would be a term.
                scanner_.fail("under a header, each row is one term; if the rows are numbered, remove the numbers");
            }
            terms.push_back(read_term(factor, depth, on_new_line));
            if (!scanner_.at_line_end() && !scanner_.next_is(")") && !PauliScanner(scanner_).read_sign()) {
                scanner_.fail(PauliScanner(scanner_).accept_separator()
                                  ? "a table has two columns and no more: a Pauli string, and its coefficient"
                                  : "expected +, - or a new line after the term");
            }
            on_new_line = scanner_.skip_lines();
        } while (!scanner_.at_end() && !scanner_.next_is(")"));
        check_layout(scanner_, terms);
    }

    WrittenTerm read_term(double factor, int depth, bool on_new_line) {
        WrittenTerm term{.place = scanner_.place(), .joint = on_new_line ? Joint::new_line : Joint::sign};
        while (const auto sign = scanner_.read_sign()) {
            factor *= *sign;
            term.has_sign = true;
            if (scanner_.skip_lines() || (on_new_line && scanner_.character_before(scanner_.place()) == ' ')) {
                term.joint = Joint::continuing;
            }
        }
        const auto coefficient = scanner_.read_coefficient();
        term.has_coefficient = coefficient.has_value();
        factor *= coefficient ? coefficient->value : 1;
        const bool times = coefficient && scanner_.accept("*");
        const bool separated = coefficient && !times && scanner_.accept_separator();
        if (times) {
            scanner_.skip_lines();
        }
        if (separated) {
            check_cell(scanner_, *coefficient);
        }
        if (const auto product = scanner_.read_product()) {
            add(factor, *product);
            term.open_qubits = product->dense || product->enclosed ? std::vector<int>() : product->qubits;
        } else if (scanner_.accept("(")) {
            read_terms(factor, depth + 1);
            scanner_.expect(")");
        } else if (coefficient && !times && !separated) {
            add(factor, {});
            term.is_constant = true;
        } else {
            scanner_.fail("expected a Pauli term such as '0.5*ZZI' or '0.5 Z0 Z1', in capital letters");
        }
        if (const auto written = coefficient ? coefficient->text : "";
            !term.is_constant && written.ends_with('j') &&
            (written.find("+ ") != written.npos || written.find("- ") != written.npos)) {
            scanner_.fail_at(coefficient->place, "this could be one complex coefficient, or a constant and another "
                                                 "term; put the coefficient in parentheses");
        }
        while (separated && scanner_.accept_separator()) {
        }
        return term;
    }

    /// "SparsePauliOp(['ZZ', 'XI'], coeffs=[0.5+0.j, -1.+0.j])", after its first parenthesis.
    void read_printed_operator() {
        std::vector<Product> products;
        read_list("[", "]", [&] { products.push_back(read_label()); });
        scanner_.expect(",");
        scanner_.expect("coeffs=");
        std::size_t next = 0;
        read_list("[", "]", [&] {
            if (next == products.size()) {
                scanner_.fail("there are more coefficients than Pauli strings");
            }
            add(read_number(), products[next++]);
        });
        if (next != products.size()) {
            scanner_.fail("there are fewer coefficients than Pauli strings");
        }
        scanner_.expect(")");
    }

    /// "[('ZZ', 0.5), ('XI', (-1+0j))]", in Python or JSON.
    void read_list_of_pairs() {
        read_list("[", "]", [&] {
            const bool round = scanner_.next_is("(");
            scanner_.expect(round ? "(" : "[");
            read_pair(",");
            scanner_.expect(round ? ")" : "]");
        });
    }

    /// "{'ZZ': 0.5, 'XI': -1}", in Python or JSON.
    void read_dictionary() {
        read_list("{", "}", [&] { read_pair(":"); });
    }

    void read_pair(std::string_view separator) {
        const Product product = read_label();
        scanner_.expect(separator);
        add(read_number(), product);
    }

    template <typename ReadItem>
    void read_list(std::string_view opening, std::string_view closing, ReadItem read_item) {
        scanner_.expect(opening);
        do {
            scanner_.skip_lines();
            if (scanner_.next_is(closing)) {
                break;
            }
            read_item();
            scanner_.skip_lines();
        } while (scanner_.accept(","));
        scanner_.expect(closing);
    }

    Product read_label() {
        scanner_.skip_lines();
        const auto product = scanner_.next_is("'\"") ? scanner_.read_product() : std::nullopt;
        if (!product) {
            scanner_.fail("expected a Pauli string in quotes");
        }
        return *product;
    }

    double read_number() {
        scanner_.skip_lines();
        const auto coefficient = scanner_.read_coefficient();
        if (!coefficient) {
            scanner_.fail("expected a number");
        }
        return coefficient->value;
    }

    void add(double coefficient, const Product& product) {
        // A lone I is the identity on any number of qubits.
        if (product.dense && product.paulis != "I") {
            const int width = static_cast<int>(product.paulis.size());
            if (dense_width_ != 0 && width != dense_width_) {
                scanner_.fail_at(product.place, fmt::format("this term has {}, but the dense terms before it have {}",
                                                            text::count(width, "letter"), dense_width_));
            }
            dense_width_ = width;
        }
        try {
            sum_.add(coefficient * product.scale, product.paulis, product.qubits);
        } catch (const InputError& error) {
            scanner_.fail_at(product.place, error.what());
        }
    }

    PauliScanner scanner_;
    PauliSum sum_;
    int dense_width_ = 0;
    bool has_header_ = false;
};

} // namespace

PauliSum PauliSum::parse(std::string_view text, std::string_view name) {
    const std::string plain = gates::plainly_spelt(text, name);
    PauliReader reader(plain, name);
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
