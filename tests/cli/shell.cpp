// Commands through /bin/sh, with files or a pseudo-terminal for their streams.
#include "tests/cli/shell.hpp"

#include <array>
#include <fmt/format.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

namespace kronket::test {

namespace fs = std::filesystem;

Shell::Shell() {
    fs::create_directory_symlink(fs::absolute("examples"), path("examples"));
}

std::string Shell::preamble() const {
    const auto programs = fs::absolute(doctest::getContextOptions()->binary_name.c_str()).parent_path();
    return fmt::format("unset NO_COLOR COLUMNS; export TERM=xterm PATH='{}':$PATH; cd '{}'", programs.string(),
                       path().string());
}

Outcome Shell::run(const std::string& command) const {
    const int status = std::system(fmt::format("{} && ({}) >out 2>err", preamble(), command).c_str());
    return {WEXITSTATUS(status), read("out"), read("err")};
}

std::string Shell::text(const std::string& command) const {
    const Outcome outcome = run(command);
    REQUIRE_MESSAGE(outcome.status == 0, command, ": ", outcome.errors);
    return outcome.output;
}

Json Shell::json(const std::string& command) const {
    return Json::parse(text(command + " --json"));
}

std::string Shell::on_terminal(const std::string& command, unsigned short columns) const {
    const std::string script = fmt::format("{} && {}", preamble(), command);
    winsize size{.ws_row = 24, .ws_col = columns, .ws_xpixel = 0, .ws_ypixel = 0};
    int terminal = -1;
    const pid_t child = forkpty(&terminal, nullptr, nullptr, &size);
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", ("stty -onlcr; " + script).c_str(), nullptr);
        _exit(127);
    }
    REQUIRE(child > 0);
    std::string shown;
    std::array<char, 4096> bytes{};
    for (ssize_t count = 0; (count = ::read(terminal, bytes.data(), bytes.size())) > 0;) {
        shown.append(bytes.data(), count);
    }
    waitpid(child, nullptr, 0);
    close(terminal);
    return shown;
}

void Shell::check_failure(const std::string& command, int status, const std::string& words) const {
    const Outcome outcome = run(command);
    INFO(command, ": ", outcome.errors);
    CHECK(outcome.status == status);
    CHECK(outcome.output.empty());
    CHECK(has(outcome.errors, words));
}

} // namespace kronket::test
