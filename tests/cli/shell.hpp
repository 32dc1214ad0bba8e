// Runs commands as a user does. The kronket command lies beside this program; examples/ is in the working directory.
#pragma once

#include "tests/support/scratch.hpp"
#include "tests/support/text.hpp"

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

namespace kronket::test {

using Json = nlohmann::json;

struct Outcome {
    int status;
    std::string output;
    std::string errors;
};

/// A shell in an empty folder, apart from a link to the examples.
class Shell : public Scratch {
public:
    Shell();

    [[nodiscard]] Outcome run(const std::string& command) const;

    /// Standard output, of a command that must succeed.
    [[nodiscard]] std::string text(const std::string& command) const;
    [[nodiscard]] Json json(const std::string& command) const;

    /// All that a terminal of this width is sent, with plain line feeds.
    [[nodiscard]] std::string on_terminal(const std::string& command, unsigned short columns = 80) const;

    void check_failure(const std::string& command, int status, const std::string& words) const;

private:
    [[nodiscard]] std::string preamble() const;
};

} // namespace kronket::test
