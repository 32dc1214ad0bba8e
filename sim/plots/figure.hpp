// What the plots share: margins, colours, lines of text and the marks on an axis.
#pragma once

#include "circuits/drawing/svg.hpp"

#include <kronket/plot.hpp>

#include <array>
#include <vector>

namespace kronket::plots {

using drawing::Point;
using drawing::Svg;

inline constexpr double margin = 16;
inline constexpr double line_height = 20;

/// From Okabe and Ito's set, which colour-blind readers can tell apart.
inline constexpr std::array<std::string_view, 7> palette = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                            "#e69f00", "#56b4e9", "#000000"};

/// @throws InputError unless it is positive.
[[nodiscard]] std::size_t checked_max_outcomes(const PlotOptions& options);

/// A picture that is filled from the top down, and grows to hold what it is given.
struct Figure {
    Svg svg = {};
    double right = 0;
    double bottom = margin;

    /// Adds nothing for empty text.
    void add_line(std::string_view text, std::string_view colour = Svg::faint_ink);

    [[nodiscard]] std::string document(std::string_view title) const {
        return svg.document(right + margin, bottom + margin, title);
    }
};

/// A range with round ends and about five round steps.
class Axis {
public:
    struct Tick {
        double share = 0;
        std::string label;
    };

    /// Both ends are finite. `least_step` is 1 for whole numbers.
    Axis(double lowest, double highest, double least_step = 0);

    /// From 0 at the low end to 1 at the high one.
    [[nodiscard]] double share(double value) const;
    [[nodiscard]] std::vector<Tick> ticks() const;

private:
    double step_;
    double first_; ///< In steps, as is the last.
    double last_;
};

} // namespace kronket::plots
