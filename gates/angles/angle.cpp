// Angles as values: their parameters, their equality and their text.
#include <kronket/angle.hpp>

#include "backends/support/text.hpp"
#include "gates/angles/formula.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>

namespace kronket {

std::vector<std::string> Angle::parameters() const {
    std::vector<std::string> names;
    std::set<std::string_view> seen;
    for (const std::string_view name : gates::Formula::names(*this)) {
        if (seen.insert(name).second) {
            names.emplace_back(name);
        }
    }
    return names;
}

bool Angle::operator==(const Angle& other) const {
    return value_ == other.value_ && std::ranges::equal(gates::Formula::terms(*this), gates::Formula::terms(other));
}

std::ostream& Angle::print(std::ostream& stream) const {
    return stream << gates::Formula::to_text(*this, [](std::string_view name) { return std::string(name); });
}

std::vector<Parameter> parameter_vector(std::string_view name, int size) {
    if (name.empty() || size < 0) {
        throw InputError(
            fmt::format("a vector of parameters needs a name and a size that is not negative, not {} and {}",
                        text::quote(name), size));
    }
    std::vector<Parameter> parameters;
    parameters.reserve(size);
    for (int index = 0; index < size; ++index) {
        parameters.emplace_back(fmt::format("{}[{}]", name, index));
    }
    return parameters;
}

} // namespace kronket
