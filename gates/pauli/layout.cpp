// Tells tables from sums, and refuses what could be read in two ways.
#include "gates/pauli/layout.hpp"

#include "backends/support/decimal_marks.hpp"
#include "backends/support/text.hpp"

#include <algorithm>

namespace kronket::gates {
namespace {

using Joint = WrittenTerm::Joint;

/// Whether a line names columns, as "pauli,coefficient" does. It has no digit, and no word that could be a term.
bool is_header(std::string_view line) {
    bool names_coefficients = false;
    int words = 0;
    for (std::size_t start = 0; start < line.size();) {
        std::string word(line.substr(start, line.find_first_of(" \t,;|\"", start) - start));
        std::ranges::transform(word, word.begin(), text::lower);
        if (word.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos ||
            (!word.empty() && word.find_first_not_of("ixyz") == std::string::npos)) {
            return false;
        }
        names_coefficients =
            names_coefficients || word.starts_with("coef") || word.starts_with("weight") || word.starts_with("value");
        words += word.empty() ? 0 : 1;
        start += word.size() + 1;
    }
    return names_coefficients && words > 1;
}

/// A line break is a plus only where the two sides could not be one term.
void check_line_breaks(const PauliScanner& scanner, std::span<const WrittenTerm> terms) {
    for (std::size_t i = 1; i < terms.size(); ++i) {
        const WrittenTerm& before = terms[i - 1];
        const WrittenTerm& term = terms[i];
        const bool is_bare = !term.has_sign && !term.has_coefficient;
        const bool follows_bare = before.joint != Joint::sign && !before.has_coefficient;
        const bool adds_factors =
            !before.open_qubits.empty() && !term.open_qubits.empty() && !follows_bare &&
            std::ranges::find_first_of(before.open_qubits, term.open_qubits) == before.open_qubits.end();
        if (term.joint == Joint::new_line &&
            (is_bare ? before.is_constant || adds_factors : term.is_constant && follows_bare)) {
            scanner.fail_at(term.place, "this could be a new term, or the rest of the one above; put each term "
                                        "on one line, or '+ ' before this one");
        }
    }
}

/// Read as a sum, a table's signed columns would turn into constants, one on each line.
void check_constants(const PauliScanner& scanner, std::span<const WrittenTerm> terms) {
    bool met_one = false;
    for (auto first = terms.begin(); first != terms.end();) {
        const auto end =
            std::find_if(first + 1, terms.end(), [](const auto& term) { return term.joint != Joint::sign; });
        const auto constant = std::ranges::find_if(first, end, &WrittenTerm::is_constant);
        if (end - first > 1 && constant != end) {
            if (met_one && first->joint == Joint::new_line) {
                scanner.fail_at(constant->place, "this line and an earlier one each have a lone number, so they "
                                                 "could be a table or a sum; write each row as in '-0.5 ZZ', "
                                                 "or end each line of a sum with +");
            }
            met_one = true;
        }
        first = end;
    }
}

/// Those that could end a line stay as they are, and so are refused.
std::string with_plain_spaces(std::string_view source) {
    std::string plain;
    while (!source.empty()) {
        const text::Character character = text::first_character(source);
        const bool ends_line =
            character.code == U'\u0085' || character.code == U'\u2028' || character.code == U'\u2029';
        plain += character.bytes.size() > 1 && character.is_space() && !ends_line ? " " : character.bytes;
        source.remove_prefix(character.bytes.size());
    }
    return plain;
}

/// The cells of a line that are not empty.
int count_cells(std::string_view line, char separator) {
    int cells = 0;
    for (std::size_t start = 0; start < line.size();) {
        const auto cell = line.substr(start, line.find(separator, start) - start);
        cells += cell.find_first_not_of(" \t\"") != cell.npos ? 1 : 0;
        start += cell.size() + 1;
    }
    return cells;
}

/// pandas and R number the rows in a first column without a name.
std::string without_row_numbers(const std::string& text, std::string_view name) {
    std::string plain = text;
    std::optional<char> separator;
    for (std::size_t start = 0; start < text.size();) {
        const auto whole = std::string_view(text).substr(start, text.find_first_of("\r\n", start) - start);
        const auto line = whole.substr(0, std::min(whole.find('#'), whole.find("//")));
        if (!separator) {
            const auto names = line.substr(std::min(line.find_first_not_of(" \""), line.size()));
            if (names.find_first_of(",;\t") == 0 && count_cells(names, names.front()) > 1 && is_header(names)) {
                separator = names.front();
            }
        } else if (count_cells(line, *separator) > 0) {
            const auto number = line.substr(0, line.find(*separator));
            if (number.find_first_not_of(" \"0123456789") != line.npos ||
                (!number.empty() && count_cells(line.substr(number.size()), *separator) < 2)) {
                text::fail_at(name, text, start,
                              "the header's first column has no name, so expected a row's number or nothing, "
                              "and then a Pauli string and its coefficient");
            }
            std::fill_n(&plain[start], number.size() + 1, ' ');
        }
        start += whole.size() + 1;
    }
    return plain;
}

} // namespace

std::string plainly_spelt(std::string_view text, std::string_view name) {
    const std::string spaced = without_row_numbers(with_plain_spaces(text), name);
    std::string plain = spaced;
    text::DecimalMarks marks(spaced, name);
    for (std::size_t start = 0; (start = spaced.find_first_not_of(' ', start)) != std::string::npos; ++start) {
        auto cell = std::string_view(spaced).substr(start, spaced.find_first_of(";|\t\"\r\n", start) - start);
        cell = cell.substr(0, cell.find_last_not_of(' ') + 1);
        if (!cell.starts_with(',') && !cell.ends_with(',')) { // Beside a quote, such a comma separates columns.
            plain.replace(start, cell.size(), marks.with_point(cell));
        }
        start += cell.size();
    }
    marks.check();
    return plain;
}

bool skip_header(PauliScanner& scanner) {
    for (PauliScanner ahead = scanner; !ahead.at_end(); ahead.skip_lines()) {
        const auto line = ahead.read_rest_of_line();
        if (is_header(line)) {
            scanner = ahead;
            return true;
        }
        // A title has no digit, and has a letter that no term has.
        const auto words = line.substr(0, line.find_first_of("#/"));
        if (words.find_first_of("0123456789") != words.npos ||
            words.find_first_of("abcdefghjklmnopqrstuvw") == words.npos) {
            break;
        }
    }
    return false;
}

bool is_table(PauliScanner ahead, bool has_header) {
    for (bool alone = !has_header; !ahead.at_end(); alone = false) {
        const auto row = read_table_row(ahead);
        ahead.read_rest_of_line();
        ahead.skip_lines();
        if (row && row->look == TableRow::Look::either && alone && ahead.at_end()) {
            ahead.fail_at(row->product.place, "this could be a term and then its coefficient, or a sum with a "
                                              "constant; write as in '-0.5 ZZ' or as in 'ZZ - 0.5'");
        }
        if (row && (has_header || row->look != TableRow::Look::sum)) {
            return true;
        }
    }
    return false;
}

std::optional<TableRow> read_table_row(PauliScanner& scanner) {
    auto product = scanner.read_product();
    const bool separated = scanner.accept_separator();
    PauliScanner past_sign = scanner;
    const bool has_sign = past_sign.read_sign().has_value();
    const auto coefficient = product ? scanner.read_coefficient() : std::nullopt;
    while (separated && scanner.accept_separator()) {
    }
    if (!coefficient || !scanner.at_line_end()) {
        return std::nullopt;
    }
    check_cell(scanner, *coefficient);
    const char before = scanner.character_before(coefficient->place);
    const bool sign_is_operator = before != ' ' || scanner.character_before(past_sign.place()) == ' ';
    auto look = sign_is_operator ? TableRow::Look::sum : TableRow::Look::either;
    if (separated || !has_sign || before == '\t' || (!sign_is_operator && coefficient->text.ends_with('j'))) {
        look = TableRow::Look::row;
    }
    return TableRow{std::move(*product), coefficient->value, look};
}

void check_cell(const PauliScanner& scanner, const PauliScanner::Coefficient& cell) {
    const auto text = cell.text.substr(cell.text.find_first_not_of("\"'"));
    if (text.starts_with('(') && text.find_first_not_of("0123456789.", 1) == text.find(')')) {
        scanner.fail_at(cell.place, "in a table, parentheses could mean a minus; write the number without them");
    }
}

void check_layout(const PauliScanner& scanner, std::span<const WrittenTerm> terms) {
    check_constants(scanner, terms);
    check_line_breaks(scanner, terms);
}

} // namespace kronket::gates
