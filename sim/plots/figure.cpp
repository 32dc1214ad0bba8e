// Lines of text, and round numbers for an axis.
#include "sim/plots/figure.hpp"

#include "circuits/drawing/labels.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace kronket::plots {

std::size_t checked_max_outcomes(const PlotOptions& options) {
    if (options.max_outcomes < 1) {
        throw InputError(fmt::format("a plot must show at least one outcome, not {}", options.max_outcomes));
    }
    return options.max_outcomes;
}

void Figure::add_line(std::string_view text, std::string_view colour) {
    constexpr int longest_line = 110;
    if (text.empty()) {
        return;
    }
    const std::string shown = drawing::shorten(text, longest_line);
    svg.text({margin, bottom + line_height / 2}, shown, Svg::Anchor::start, colour);
    right = std::max(right, margin + drawing::width_of(shown) * Svg::cell);
    bottom += line_height;
}

Axis::Axis(double lowest, double highest, double least_step) {
    // Each end is divided first, since their difference may overflow.
    double rough = highest / 5 - lowest / 5;
    const double size = std::max(std::abs(lowest), std::abs(highest));
    const bool is_flat = rough <= std::max(1e-13 * size, 1e-300); // What rounding leaves of a constant is no curve.
    if (is_flat) {
        rough = size > 1e-100 ? size / 10 : 0.5;
    }
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double mantissa = rough / decade;
    step_ = std::max(least_step, decade * (mantissa < 1.5 ? 1 : mantissa < 3 ? 2 : mantissa < 7 ? 5 : 10));
    constexpr double slack = 1e-6;
    first_ = std::floor(lowest / step_ + slack) - (is_flat ? 1 : 0);
    last_ = std::max(first_ + 1, std::ceil(highest / step_ - slack) + (is_flat ? 1 : 0));
}

double Axis::share(double value) const {
    return (value / step_ - first_) / (last_ - first_);
}

std::vector<Axis::Tick> Axis::ticks() const {
    const int steps = static_cast<int>(last_ - first_);
    const int digits = static_cast<int>(std::log10(std::max(std::abs(first_), std::abs(last_)))) + 2;
    std::vector<Tick> ticks;
    for (int j = 0; j <= steps; ++j) {
        ticks.push_back(
            {static_cast<double>(j) / steps, fmt::format("{:.{}g}", (first_ + j) * step_, std::max(digits, 6))});
    }
    return ticks;
}

} // namespace kronket::plots
