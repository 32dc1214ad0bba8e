// Tables of parameter values, as spreadsheets and scripts save them.
#pragma once

#include <kronket/angle.hpp>

#include <string_view>
#include <vector>

namespace kronket::sim {

/// @throws InputError with the place, in the file called `name`, of the fault.
[[nodiscard]] std::vector<Bindings> parse_sweep(std::string_view text, std::string_view name);

} // namespace kronket::sim
