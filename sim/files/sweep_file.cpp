// Reads a sweep's CSV: any usual separator, quotes, decimal commas, a title, blank rows and an index column.
#include "sim/files/sweep_file.hpp"

#include "gates/text.hpp"

#include <kronket/simulator.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace kronket {
namespace sim {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view blanks = " \t\"'";
constexpr std::string_view no_content = " \t\"',;|";

std::string_view trim(std::string_view text, std::string_view characters) {
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
    return text.substr(0, text.find_last_not_of(characters) + 1);
}

/// Splits at each of `separators` that is not within quotes.
std::vector<std::string_view> split(std::string_view text, std::string_view separators, bool heed_quotes) {
    std::vector<std::string_view> parts;
    bool quoted = false;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= text.size(); ++i) {
        if (i == text.size() || (!quoted && separators.find(text[i]) != npos)) {
            parts.push_back(text.substr(start, i - start));
            start = i + 1;
        } else if (heed_quotes && text[i] == '"') {
            quoted = !quoted;
        }
    }
    return parts;
}

/// Whether the whole of `cell` is a finite number, with either decimal mark.
bool to_number(std::string_view cell, double& value) {
    std::string digits(cell.substr(cell.starts_with('+') ? 1 : 0));
    if (constexpr std::string_view minus = "\u2212"; digits.starts_with(minus)) {
        digits.replace(0, minus.size(), "-");
    }
    std::ranges::replace(digits, ',', '.');
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return error == std::errc() && end == digits.data() + digits.size() && std::isfinite(value);
}

/// "1,234" may be a thousand and more; "0,234" and "1,23" may not.
bool may_group_thousands(std::string_view cell) {
    cell = trim(cell, "+-");
    const auto comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0';
}

class SweepReader {
public:
    SweepReader(std::string_view text, std::string_view name) : text_(text), name_(name) {}

    std::vector<Bindings> read() {
        auto lines = split(text_, "\r\n", false);
        std::erase_if(lines, [](std::string_view line) { return trim(line, no_content).empty(); });
        const auto first_row = std::ranges::find_if(lines, [](std::string_view line) {
            double value = 0;
            return std::ranges::any_of(split(line, ",;|\t", false), [&](std::string_view cell) {
                return to_number(split(trim(cell, blanks), " ", false).front(), value);
            });
        });
        if (first_row == lines.begin() || first_row == lines.end()) {
            fail(lines.empty() ? text_ : lines.front(),
                 "expected a header that names the inputs, then rows of numbers");
        }
        // Lines above the header are a title. A faulty row taken for the header names no input, which is an error.
        read_header(trim(first_row[-1], "# "));
        std::vector<Bindings> rows;
        for (const auto line : std::span(first_row, lines.end())) {
            if (!line.starts_with("# ")) { // A comment, unlike a spreadsheet's #N/A.
                rows.push_back(read_row(line));
            }
        }
        check_decimal_marks();
        return rows;
    }

private:
    void read_header(std::string_view line) {
        const auto separator = line.find_first_of(",;\t|");
        separator_ = separator != npos ? line.substr(separator, 1) : " ";
        std::set<std::string_view> seen;
        for (const auto name : names_ = cells(line)) {
            if (!name.empty() && !seen.insert(name).second) {
                fail(name, fmt::format("the header names '{}' twice", text::printable(name)));
            }
        }
    }

    Bindings read_row(std::string_view line) {
        auto values = cells(line);
        values.resize(std::max(values.size(), names_.size()), line.substr(line.size()));
        Bindings row;
        for (std::size_t column = 0; column < values.size(); ++column) {
            const auto cell = values[column];
            if (column < names_.size() && !names_[column].empty()) {
                row.emplace(names_[column], read_cell(cell, names_[column]));
            } else if (column > 0 && !cell.empty()) { // A first column without a name numbers the rows.
                fail(cell, "this value has no name above it in the header");
            }
        }
        return row;
    }

    double read_cell(std::string_view cell, std::string_view name) {
        double value = 0;
        if (!to_number(cell, value)) {
            fail(cell, fmt::format("expected a number for '{}', such as 0.25 or -1e-3", text::printable(name)));
        }
        if (cell.find('.') != npos) {
            has_point_ = true;
        } else if (cell.find(',') != npos && (comma_.empty() || may_group_thousands(comma_))) {
            comma_ = cell;
        }
        return value;
    }

    void check_decimal_marks() const {
        if (!comma_.empty() && (has_point_ || may_group_thousands(comma_))) {
            fail(comma_, "this comma could be a decimal mark or group thousands; write every number with a point");
        }
    }

    [[nodiscard]] std::vector<std::string_view> cells(std::string_view line) const {
        auto parts = split(line, separator_, true);
        std::ranges::transform(parts, parts.begin(), [](std::string_view part) { return trim(part, blanks); });
        if (separator_ == " ") {
            std::erase(parts, "");
        }
        return parts;
    }

    [[noreturn]] void fail(std::string_view place, std::string_view cause) const {
        throw InputError(text::diagnostic(name_, text_, place.data() - text_.data(), cause));
    }

    std::string_view text_;
    std::string_view name_;
    std::string_view separator_;
    std::vector<std::string_view> names_;
    std::string_view comma_; ///< A number with a comma; one that leaves no doubt, if there is any.
    bool has_point_ = false;
};

} // namespace

std::vector<Bindings> parse_sweep(std::string_view text, std::string_view name) {
    return SweepReader(text, name).read();
}

} // namespace sim

std::vector<Bindings> load_sweep(const std::filesystem::path& path) {
    return sim::parse_sweep(text::read_file(path, Limits().file_bytes), path.string());
}

} // namespace kronket
