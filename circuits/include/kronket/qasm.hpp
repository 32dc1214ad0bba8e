// Reading and writing OpenQASM 2 and 3.
#pragma once

#include <kronket/circuit.hpp>

#include <filesystem>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>

namespace kronket::qasm {

struct Options {
    bool strict = false;        ///< Accept only what the specifications allow, and no dialect.
    bool allow_includes = true; ///< If false, no other file is opened; the built-in libraries still work.
    Limits limits = {};
    std::string name = {}; ///< What errors call the text. Its includes are found beside this path.

    /// Gates that the text may call by these names, as if it had defined them. None may have a symbolic parameter.
    std::map<std::string, Gate> gates = {};
};

/// The text is UTF-8, or UTF-16 with a byte order mark.
/// @throws InputError whose what() reads "FILE:LINE:COLUMN: error: cause", then the line, then a caret.
/// @throws ResourceError past a limit, in the same form.
[[nodiscard]] Circuit parse(std::string_view text, const Options& options = {});

/// As parse(), from a file.
[[nodiscard]] Circuit load(const std::filesystem::path& path, const Options& options = {});

/// As parse(), from the rest of a stream.
[[nodiscard]] Circuit read(std::istream& stream, const Options& options = {});

/// The circuit as OpenQASM `version` 2 or 3, global phase included.
/// @throws InputError if that version cannot express it.
[[nodiscard]] std::string dump(const Circuit& circuit, int version = 3);

} // namespace kronket::qasm
