// Pictures of results, as SVG documents.
#pragma once

#include <kronket/results.hpp>

#include <string>
#include <vector>

namespace kronket {

struct PlotOptions {
    std::string title = {};
    int max_outcomes = 32;                ///< Only so many of the likeliest are named; the picture counts the rest.
    std::vector<std::string> labels = {}; ///< What a sweep's legend calls each observable.
};

/// A bar for each outcome: of the counts, with any exact probabilities marked on them, or else of those alone.
/// @throws InputError if there are no outcomes, or `max_outcomes` is not positive.
[[nodiscard]] std::string plot_histogram(const Result& result, const PlotOptions& options = {});
[[nodiscard]] std::string plot_histogram(const Counts& counts, const PlotOptions& options = {});

/// A curve for each observable of Simulator::sweep(), or without any, for each of the likeliest outcomes.
/// The horizontal axis is the parameter that varies; if several do, it is the number of the row.
/// @throws InputError unless there is one result for each row, and they hold something to plot.
[[nodiscard]] std::string plot_sweep(const std::vector<Bindings>& rows, const std::vector<Result>& results,
                                     const PlotOptions& options = {});

} // namespace kronket
