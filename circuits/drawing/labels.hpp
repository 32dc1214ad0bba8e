// The text in diagrams and plots: how wide it is, and how it is made shorter.
#pragma once

#include <string>
#include <string_view>

namespace kronket::drawing {

/// The cells that printable text takes in a fixed-width font: two for most Chinese characters, none for an accent.
[[nodiscard]] int width_of(std::string_view text);

/// Printable, and at most `width` cells wide. It loses its middle, since names often differ only at the end.
[[nodiscard]] std::string shorten(std::string_view text, int width);

/// An OpenQASM expression with π for pi, and four digits for each real number.
[[nodiscard]] std::string abbreviate(std::string_view expression);

} // namespace kronket::drawing
