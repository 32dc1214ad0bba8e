// The one reader of text files, and the one way to show what they hold in a message.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>

namespace kronket::text {

/// Takes UTF-8, or UTF-16 with a byte order mark, to UTF-8 without the mark. Other bytes pass unchanged.
/// @throws InputError, naming `name`, for broken UTF-16.
[[nodiscard]] std::string decode(std::string bytes, std::string_view name);

/// The rest of a stream, decoded.
/// @throws ResourceError past `max_bytes`, naming the limit `file_bytes`.
[[nodiscard]] std::string read(std::istream& stream, std::string_view name, std::uint64_t max_bytes);

/// @throws InputError, with the reason, if it cannot be read.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes);

/// Valid UTF-8 that cannot steer a terminal: control characters and stray bytes become U+FFFD.
[[nodiscard]] std::string printable(std::string_view text);

/// "NAME:LINE:COLUMN: SEVERITY: MESSAGE", then the line of `text` that holds byte `offset`, then a caret under it.
[[nodiscard]] std::string diagnostic(std::string_view name, std::string_view text, std::size_t offset,
                                     std::string_view message, std::string_view severity = "error");

/// "; did you mean 'x'?" for the candidate nearest to `name`, or nothing if none is near.
[[nodiscard]] std::string suggestion(std::string_view name, std::span<const std::string_view> candidates);

/// "1 qubit", "2 qubits".
[[nodiscard]] std::string count(std::uint64_t number, std::string_view noun);

} // namespace kronket::text
