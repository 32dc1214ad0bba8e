#include "cli/sweep_table.hpp"

#include <kronket/text.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kronket::cli {
namespace {

/// One row's entry in a column.
struct Cell {
    std::string heading;
    std::string text;
    std::size_t width = 0; ///< 0 for a list, which comes after the numbers.
};

Cell number_cell(std::string heading, double value, int digits) {
    constexpr std::size_t beside_digits = 6; // A sign, a point and an exponent.
    return {std::move(heading), fmt::format("{: .{}g}", value + 0.0, digits), digits + beside_digits};
}

/// "00:512, 11:510 and 2 more".
template <typename Items, typename Spell>
std::string list_of(const Items& items, std::size_t total, Spell spell) {
    std::vector<std::string> spelt;
    spelt.reserve(std::size(items));
    for (const auto& item : items) {
        spelt.push_back(spell(item));
    }
    return fmt::format("{}{}", fmt::join(spelt, ", "),
                       total > spelt.size() ? fmt::format(" and {} more", total - spelt.size()) : "");
}

void add_lists(const Result& result, std::vector<Cell>& cells) {
    constexpr std::size_t most_listed = 4;
    const auto pair = [](const auto& item) { return fmt::format("{}:{:.12g}", item.first, 1.0 * item.second); };
    if (!result.counts.empty()) {
        cells.push_back({"commonest of " + text::count(result.shots, "shot"),
                         list_of(result.counts.likeliest(most_listed), result.counts.size(), pair)});
    }
    if (!result.outputs.empty()) {
        const auto shown = std::span(result.outputs).first(std::min(result.outputs.size(), most_listed));
        cells.push_back({"outputs", list_of(shown, result.outputs.size(), [](const OutputCount& output) {
                             return fmt::format("({}):{}", to_string(output.values), output.count);
                         })});
    }
    if (!result.probabilities.empty()) {
        cells.push_back({"probabilities", list_of(result.probabilities, 0, pair)});
    }
    if (!result.memory.empty()) {
        cells.push_back({"each shot", fmt::format("{}", fmt::join(result.memory, ", "))});
    }
}

std::string line_of(const std::vector<Cell>& cells, std::string Cell::* part) {
    std::string line;
    for (bool after_list = false; const Cell& cell : cells) {
        const std::size_t width = cell.width == 0 ? 0 : std::max(cell.width, cell.heading.size() + 1);
        const char* indent = part == &Cell::heading && width > 0 ? " " : "";
        line += fmt::format("{}{:<{}} ", after_list ? "| " : " ", indent + cell.*part, width);
        after_list = width == 0;
    }
    return line.substr(0, line.find_last_not_of(' ') + 1);
}

} // namespace

std::string label_of_expectation(const std::string& typed) {
    const std::size_t shown = std::min<std::size_t>(typed.find('\n'), 60);
    return fmt::format("<{}{}>", typed.substr(0, shown), typed.size() > shown ? "..." : "");
}

std::vector<std::string> SweepTable::add(const Bindings& row, const Result& result) {
    std::vector<Cell> cells;
    for (const auto& [name, value] : row) {
        cells.push_back(number_cell(name, value, 10));
    }
    for (std::size_t i = 0; i < result.expectations.size(); ++i) {
        cells.push_back(number_cell(label_of_expectation(request_.observables[i]), result.expectations[i], 12));
        if (!result.standard_errors.empty()) {
            cells.push_back(number_cell("error", result.standard_errors[i], 2));
        }
        for (const auto& [name, slope] : result.gradients.empty() ? Bindings() : result.gradients[i]) {
            cells.push_back(number_cell("d/d " + name, slope, 10));
        }
    }
    for (std::size_t i = 0; i < result.amplitudes.size(); ++i) {
        const std::string index = request_.run.amplitudes[i].to_string();
        cells.push_back(number_cell("Re " + index, result.amplitudes[i].real(), 12));
        cells.push_back(number_cell("Im " + index, result.amplitudes[i].imag(), 12));
    }
    if (result.fidelity) {
        cells.push_back(number_cell("fidelity", *result.fidelity, 6));
    }
    add_lists(result, cells);

    std::vector<std::string> lines;
    if (!first_method_) {
        first_method_ = result.method;
        lines.push_back(line_of(cells, &Cell::heading));
    } else if (first_method_ != result.method) {
        cells.push_back({"", fmt::format("by the {} method", to_string(result.method))});
    }
    lines.push_back(line_of(cells, &Cell::text));
    return lines;
}

} // namespace kronket::cli
