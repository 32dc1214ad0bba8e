// The two scripts. Neither runs kronket, and the one for bash does without the bash-completion package.
#include "cli/completion.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kronket::cli {
namespace {

/// With spaces between them.
std::string choices_of(const ArgumentSummary& argument) {
    std::string choices = argument.placeholder.find('|') == std::string::npos ? "" : argument.placeholder;
    std::ranges::replace(choices, '|', ' ');
    return choices;
}

/// Of the files that it takes, with the dot.
std::string extension_of(const ArgumentSummary& argument) {
    return argument.placeholder.starts_with("F.") ? argument.placeholder.substr(1) : "";
}

std::string bash_action(const ArgumentSummary& argument) {
    const std::string extension = extension_of(argument);
    return extension.empty() ? fmt::format("words='{}'", choices_of(argument)) : "extension=" + extension;
}

/// The branches of a `case` on "COMMAND PREVIOUS CURRENT".
std::string bash_branches(const CommandSummary& command, std::string_view name) {
    std::string branches;
    std::vector<std::string_view> options;
    std::vector<std::string_view> commands;
    commands.reserve(command.commands.size());
    for (const CommandSummary& inner : command.commands) {
        commands.push_back(inner.name);
    }
    std::string positional = fmt::format("words='{}'", fmt::join(commands, " "));
    for (const ArgumentSummary& argument : command.arguments) {
        if (argument.name.empty()) {
            positional = bash_action(argument);
            continue;
        }
        options.push_back(argument.name);
        if (!argument.placeholder.empty()) {
            branches += fmt::format("    '{} {} '*) {} ;;\n", name, argument.name, bash_action(argument));
        }
    }
    return branches + fmt::format("    '{0} '*' -'*) words='{1}' ;;\n    '{0} '*) {2} ;;\n", name,
                                  fmt::join(options, " "), positional);
}

/// For use between single quotes, in a specification for `_arguments` or `_describe`.
std::string zsh_escaped(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        escaped += letter == '\''                                                     ? "'\\'"
                   : std::string_view("[]:\\").find(letter) != std::string_view::npos ? "\\"
                                                                                      : "";
        escaped += letter;
    }
    return escaped;
}

/// Each on a continuation line.
std::string zsh_specifications(const CommandSummary& command) {
    std::string lines;
    for (const ArgumentSummary& argument : command.arguments) {
        const std::string choices = choices_of(argument);
        const std::string extension = extension_of(argument);
        const std::string action = !choices.empty()     ? fmt::format("({})", choices)
                                   : !extension.empty() ? fmt::format("_files -g \"*{}(-.)\"", extension)
                                                        : " ";
        const std::string value =
            argument.placeholder.empty() ? "" : fmt::format(":{}:{}", zsh_escaped(argument.placeholder), action);
        const std::string option = fmt::format("{}{}{}[{}]", argument.is_repeatable ? "*" : "", argument.name,
                                               value.empty() ? "" : "=", zsh_escaped(argument.help));
        lines += fmt::format(" \\\n            '{}{}'", argument.name.empty() ? "" : option, value);
    }
    return lines;
}

} // namespace

std::string bash_completion(const CommandSummary& program) {
    std::string branches = bash_branches(program, "");
    for (const CommandSummary& command : program.commands) {
        branches += bash_branches(command, command.name);
    }
    return R"(# Completion of kronket for bash, as `kronket completion bash` prints it.
_kronket() {
    local current=$2 previous=$3 command= words= extension=
    ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
    # Bash splits --option=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    case "$command $previous $current" in
)" + branches +
           R"(    esac
    if [[ -n $extension ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -d -- "$current"; compgen -f -X "!*$extension" -- "$current")
    else
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
    fi
}
complete -F _kronket kronket
)";
}

std::string zsh_completion(const CommandSummary& program) {
    std::string commands;
    std::string branches;
    for (const CommandSummary& command : program.commands) {
        commands += fmt::format("        '{}:{}'\n", command.name, zsh_escaped(command.help));
        branches +=
            fmt::format("    {})\n        _arguments{}\n        ;;\n", command.name, zsh_specifications(command));
    }
    return fmt::format(R"(#compdef kronket
# Completion of kronket for zsh, as `kronket completion zsh` prints it.
_kronket() {{
    local -a commands=(
{}    )
    if ((CURRENT == 2)); then
        _arguments{} \
            ':command:{{_describe command commands}}'
        return
    fi
    shift words
    ((CURRENT--))
    case $words[1] in
{}    esac
}}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _kronket "$@"
else
    compdef _kronket kronket
fi
)",
                       commands, zsh_specifications(program), branches);
}

} // namespace kronket::cli
