// Scripts that complete the command line in a shell, made from the options that the parser knows.
#pragma once

#include <string>
#include <vector>

namespace kronket::cli {

/// An option or, without a name, a positional argument.
struct ArgumentSummary {
    std::string name;
    std::string placeholder; ///< Empty for a flag. "a|b" lists the choices, and "F.csv" is a file.
    std::string help;
    bool is_repeatable = false;
};

struct CommandSummary {
    std::string name;
    std::string help;
    std::vector<ArgumentSummary> arguments = {};
    std::vector<CommandSummary> commands = {};
};

[[nodiscard]] std::string bash_completion(const CommandSummary& program);
[[nodiscard]] std::string zsh_completion(const CommandSummary& program);

} // namespace kronket::cli
