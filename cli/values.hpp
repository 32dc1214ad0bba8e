// The values of options. CLI11's own conversions read "-1" as 2^64 - 1 and "010" as 8.
#pragma once

#include "cli/request.hpp"

#include <limits>

namespace kronket::cli {

// Each throws an InputError that says what it expected.

/// Decimal digits, or a form such as 1e6.
[[nodiscard]] std::uint64_t to_whole(std::string_view text,
                                     std::uint64_t most = std::numeric_limits<std::uint64_t>::max());
[[nodiscard]] double to_real(std::string_view text);

/// Any other extension would be a slip, and might cost the file that has it.
[[nodiscard]] std::string to_svg_path(const std::string& text);

/// "I,J,...".
void add_amplitudes(Request& request, std::string_view text);

/// A Pauli sum, or "@FILE".
void add_observable(Request& request, const std::string& text);

/// "NAME=VALUE".
void add_parameter(Request& request, std::string_view text);
void set_limit(Request& request, std::string_view text);

[[nodiscard]] std::string limit_names();

} // namespace kronket::cli
