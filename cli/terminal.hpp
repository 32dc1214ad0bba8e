// What standard output and standard error can show.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kronket::cli {

enum class Stream { output = 1, errors = 2 };

/// Each is its parameter of the terminal's "select graphic rendition".
enum class Style { bold = 1, red = 31, yellow = 33, cyan = 36 };

/// Whether it is a terminal that knows escape sequences.
[[nodiscard]] bool is_terminal(Stream stream);

/// From now on neither stream counts as one. A launcher gives its ranks a terminal, wherever their output ends up.
void disown_terminal();

/// From COLUMNS, or else from the terminal, if it is one.
[[nodiscard]] std::optional<int> columns_of(Stream stream);

/// Plain unless the stream is a terminal and NO_COLOR is unset or empty.
[[nodiscard]] std::string styled(Stream stream, Style style, std::string_view text);

} // namespace kronket::cli
