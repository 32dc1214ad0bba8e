// The diagram of `draw`, and the picture of `run --plot`.
#pragma once

#include "cli/request.hpp"

#include <kronket/results.hpp>

namespace kronket::cli {

/// The text to print, folded to the terminal; or nothing, once the SVG file is written.
[[nodiscard]] std::string draw(const Request& request, const Circuit& circuit);

// These do nothing unless a plot is asked for.

/// Finds before a long run whether it will have something to plot, and somewhere to put it.
void check_plot(const Request& request);
void save_plot(const Request& request, const Result& result);
void save_plot(const Request& request, const std::vector<Bindings>& rows, const std::vector<Result>& results);

} // namespace kronket::cli
