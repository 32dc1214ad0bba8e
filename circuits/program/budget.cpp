// The errors for limits.
#include "circuits/program/budget.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

namespace kronket::circuits {

void limit_passed(std::string_view name, std::uint64_t allowed, std::string_view what) {
    throw ResourceError(fmt::format("more than {} {} (limit {})", allowed, what, name));
}

void require_usable(const Limits& limits) {
    const auto require = [](std::string_view name, std::uint64_t value, std::uint64_t highest) {
        if (value > highest) {
            throw InputError(fmt::format("limit {} can be at most {}, not {}", name, highest, value));
        }
    };
    require("nesting", limits.nesting, deepest_nesting);
    require("register_width", limits.register_width, 1'000'000'000);
    require("expanded_gates", limits.expanded_gates, 1'000'000'000'000'000);
}

} // namespace kronket::circuits
