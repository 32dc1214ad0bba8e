// Reads a sweep's CSV: any usual separator, quotes, decimal commas, a title and an index column.
#include "sim/files/sweep_file.hpp"

#include "backends/support/decimal_marks.hpp"
#include "backends/support/text.hpp"

#include <kronket/numbers.hpp>
#include <kronket/simulator.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <iterator>
#include <set>
#include <span>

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

/// At CR, LF and CR LF; and at CR CR LF, which Python's csv module writes on Windows.
std::vector<std::string_view> split_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    for (const auto line : split(text, "\n", false)) {
        std::ranges::copy(split(line.substr(0, line.find_last_not_of('\r') + 1), "\r", false),
                          std::back_inserter(lines));
    }
    return lines;
}

bool has_content(std::string_view line) {
    return !trim(line, no_content).empty();
}

/// A spreadsheet's #N/A is none.
bool is_comment(std::string_view line) {
    return line.starts_with("# ");
}

/// Whether a line has a value, so that it is no title and no header. One with too many signs or digits counts.
bool has_value(std::string_view line) {
    return std::ranges::any_of(split(line, ",;|\t", false), [](std::string_view cell) {
        const auto word = trim(split(trim(cell, blanks), " ", false).front(), "+-");
        try {
            (void)parse_parameter(word);
            return true;
        } catch (const InputError&) {
            return !word.empty() && word.find_first_not_of("0123456789.") == npos;
        }
    });
}

class SweepReader {
public:
    SweepReader(std::string_view text, std::string_view name) : text_(text), name_(name) {}

    std::vector<Bindings> read() {
        auto lines = split_lines(text_);
        while (!lines.empty() && (!has_content(lines.back()) || is_comment(lines.back()))) {
            lines.pop_back();
        }
        // Lines above the header are a title. A faulty row taken for the header names no input, which is an error.
        const auto first_value =
            std::ranges::find_if(lines, [](auto line) { return !is_comment(line) && has_value(line); });
        const auto header = std::find_if(std::make_reverse_iterator(first_value), lines.rend(), has_content);
        if (first_value == lines.end() || header == lines.rend()) {
            fail(first_value == lines.end() ? text_ : *first_value,
                 "expected a header that names the inputs, then rows of numbers");
        }
        read_header(trim(*header, "# "));
        std::vector<Bindings> rows;
        for (const auto line : std::span(header.base(), lines.end())) {
            // In a single column, a blank line is how an empty cell is saved.
            const bool is_blank = names_.size() > 1 && trim(line, separator_ == "\t" ? " " : " \t").empty();
            if (!is_blank && !is_comment(line)) {
                rows.push_back(read_row(line));
            }
        }
        marks_.check();
        return rows;
    }

private:
    void read_header(std::string_view line) {
        const auto separator = line.find_first_of(",;\t|");
        separator_ = separator != npos ? line.substr(separator, 1) : " ";
        std::set<std::string_view> seen;
        for (const auto name : names_ = cells(line)) {
            if (has_value(name)) {
                fail(line, "expected a header that names the inputs, or a row of numbers alone");
            }
            if (!name.empty() && !seen.insert(name).second) {
                fail(name, fmt::format("the header, which is the last line above the numbers, names '{}' twice",
                                       text::printable(name)));
            }
        }
    }

    Bindings read_row(std::string_view line) {
        if (!has_content(line)) {
            fail(line, "this row is empty, but others follow it; fill it in or delete it");
        }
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
        try {
            return parse_parameter(marks_.with_point(cell));
        } catch (const InputError& error) {
            fail(cell, fmt::format("for {}, {}", text::quote(name), error.what()));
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
        text::fail_at(name_, text_, place.data() - text_.data(), cause);
    }

    std::string_view text_;
    std::string_view name_;
    std::string_view separator_;
    std::vector<std::string_view> names_;
    text::DecimalMarks marks_{text_, name_};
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
