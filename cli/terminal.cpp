// Asks the environment and the terminal driver.
#include "cli/terminal.hpp"

#include <charconv>
#include <cstdlib>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace kronket::cli {
namespace {

bool terminal_disowned = false;

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

} // namespace

bool is_terminal(Stream stream) {
    return !terminal_disowned && isatty(static_cast<int>(stream)) != 0 && environment("TERM") != "dumb";
}

void disown_terminal() {
    terminal_disowned = true;
}

std::optional<int> columns_of(Stream stream) {
    const std::string_view given = environment("COLUMNS");
    int columns = 0;
    std::from_chars(given.data(), given.data() + given.size(), columns);
    if (winsize size{}; columns <= 0 && ioctl(static_cast<int>(stream), TIOCGWINSZ, &size) == 0) {
        columns = size.ws_col;
    }
    return columns > 0 ? std::optional(columns) : std::nullopt;
}

std::string styled(Stream stream, Style style, std::string_view text) {
    if (!environment("NO_COLOR").empty() || !is_terminal(stream)) {
        return std::string(text);
    }
    return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

} // namespace kronket::cli
