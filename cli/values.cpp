// Strict conversions from the text of an option.
#include "cli/values.hpp"

#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace kronket::cli {
namespace {

constexpr std::pair<std::string_view, std::uint64_t Limits::*> reading_limits[] = {
    {"file_bytes", &Limits::file_bytes},
    {"nesting", &Limits::nesting},
    {"register_width", &Limits::register_width},
    {"expanded_gates", &Limits::expanded_gates},
    {"loop_turns", &Limits::loop_turns},
    {"classical_steps", &Limits::classical_steps},
    {"midway_measurements", &Limits::midway_measurements}};

std::string_view trim(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

template <typename Number>
bool convert(std::string_view text, Number& number) {
    text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
}

std::pair<std::string_view, std::string_view> split_assignment(std::string_view text) {
    const auto equals = text.find('=');
    if (equals == std::string_view::npos || equals == 0) {
        throw InputError(fmt::format("expected NAME=VALUE, not '{}'", text));
    }
    return {trim(text.substr(0, equals)), trim(text.substr(equals + 1))};
}

} // namespace

std::uint64_t to_whole(std::string_view text, std::uint64_t most) {
    std::uint64_t whole = 0;
    bool valid = convert(text, whole);
    if (double real = 0; !valid && text.find_first_of("eE") != std::string_view::npos && convert(text, real)) {
        valid = real >= 0 && real <= 0x1p53 && real == std::floor(real);
        whole = valid ? static_cast<std::uint64_t>(real) : 0;
    }
    if (!valid || whole > most) {
        throw InputError(fmt::format("expected a whole number from 0 to {}, not '{}'", most, text));
    }
    return whole;
}

double to_real(std::string_view text) {
    double real = 0;
    if (!convert(text, real) || !std::isfinite(real)) {
        throw InputError(fmt::format("expected a number such as 0.25 or 1e-3, not '{}'", text));
    }
    return real;
}

std::string to_svg_path(const std::string& text) {
    const std::string extension = std::filesystem::path(text).extension().string();
    if (text.empty() || (!extension.empty() && extension != ".svg" && extension != ".SVG")) {
        throw InputError(fmt::format("the picture is SVG, so expected a name such as picture.svg, not '{}'", text));
    }
    return text;
}

void add_amplitudes(Request& request, std::string_view text) {
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        request.run.amplitudes.push_back(BasisIndex::parse(trim(text.substr(start, end - start))));
        start = end + 1;
    }
}

void add_observable(Request& request, const std::string& text) {
    request.run.observables.push_back(text.starts_with('@') ? PauliSum::load(text.substr(1)) : PauliSum::parse(text));
    request.observables.push_back(text);
}

void add_parameter(Request& request, std::string_view text) {
    const auto [name, value] = split_assignment(text);
    const bool is_whole = value.find_first_not_of("+-0123456789") == std::string_view::npos;
    if (is_whole && std::abs(to_real(value)) >= 0x1p53) {
        throw InputError(fmt::format("{} would be rounded: a whole number must be below 2^53", value));
    }
    if (!request.run.parameters.emplace(name, value == "true" ? 1 : value == "false" ? 0 : to_real(value)).second) {
        throw InputError(fmt::format("'{}' is given twice", name));
    }
}

void set_limit(Request& request, std::string_view text) {
    const auto [name, value] = split_assignment(text);
    if (name == "branches") {
        request.run.max_branches = static_cast<std::int64_t>(to_whole(value, std::numeric_limits<std::int64_t>::max()));
        return;
    }
    for (const auto& [known, field] : reading_limits) {
        if (name == known) {
            request.reading.limits.*field = to_whole(value);
            return;
        }
    }
    throw InputError(fmt::format("there is no limit '{}'; the limits are {}", name, limit_names()));
}

std::string limit_names() {
    std::string names;
    for (const auto& [name, field] : reading_limits) {
        names += fmt::format("{}, ", name);
    }
    return names + "branches";
}

} // namespace kronket::cli
