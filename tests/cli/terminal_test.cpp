// Pictures, colour, the progress bar and completion, on a pseudo-terminal where that matters.
#include "circuits/drawing/labels.hpp"
#include "tests/cli/shell.hpp"

#include <algorithm>

namespace kronket::test {
namespace {

int widest_line(const std::string& text) {
    int widest = 0;
    for (const std::string& line : lines_of(text)) {
        widest = std::max(widest, drawing::width_of(line));
    }
    return widest;
}

TEST_CASE_FIXTURE(Shell, "a diagram and a histogram fit the terminal") {
    const std::string draw = "kronket draw examples/qft.qasm";
    CHECK(on_terminal(draw, 45) == text(draw + " --width 45"));
    CHECK(on_terminal("COLUMNS=60 " + draw, 45) == text(draw + " --width 60"));
    CHECK(on_terminal(draw, 5) == text(draw + " --width 20"));
    CHECK(widest_line(text(draw + " --width 0")) > 100);
    CHECK(json(draw)["diagram"] == text(draw));
    CHECK(has(text("kronket draw examples/ansatz.qasm --param phi=2"), "Rx(2)"));
    CHECK(widest_line(lines_of(on_terminal("NO_COLOR=1 kronket run examples/qft.qasm", 50)).back()) == 50);
    check_failure(draw + " --width 5", 2, "width");
}

TEST_CASE_FIXTURE(Shell, "pictures are well-formed XML") {
    write("odd&<name>.qasm", "qubit[2] q; bit[2] c; c = measure q; if (c < 2 && c > 0) x q[0];");
    CHECK(text("kronket draw odd*.qasm --svg diagram.svg").empty());
    CHECK(json("kronket run odd*.qasm --plot histogram.svg").contains("counts"));
    CHECK(
        has(text("kronket run examples/ansatz.qasm --sweep examples/angles.csv --expect Z0 --shots 0 --plot curve.svg"),
            "<Z0>"));
    const std::string words = text("for file in *.svg; do python3 -c 'import sys, xml.etree.ElementTree as tree; "
                                   "print(*tree.parse(sys.argv[1]).getroot().itertext())' $file || exit; done");
    for (const std::string part : {"X if c < 2 && c > 0", "odd&<name>.qasm", "1024 (100%)", "row of the sweep", "Z0"}) {
        CHECK_MESSAGE(has(words, part), part);
    }
}

TEST_CASE_FIXTURE(Shell, "a plot that cannot be made fails before the run, and a failed write leaves the old file") {
    const std::string endless = "timeout 60 kronket run examples/bell.qasm --shots 1e15 --plot ";
    check_failure(endless + "missing/plot.svg", 4, "cannot write missing/plot.svg");
    check_failure(endless + "plot.png", 2, "SVG");
    check_failure("kronket run examples/bell.qasm --shots 0 --plot plot.svg", 2, "nothing to show");
    write("old.svg", "old");
    check_failure("ulimit -f 1; kronket draw examples/qft.qasm --svg old.svg", 4, "cannot write old.svg");
    CHECK(read("old.svg") == "old");
    CHECK(file_count() == 4);
}

TEST_CASE_FIXTURE(Shell, "colour is for terminals, and NO_COLOR turns it off") {
    for (const std::string command : {"kronket run examples/bell.qasm", "kronket run missing.qasm"}) {
        CHECK(has(on_terminal(command), "\x1b[3"));
        CHECK(has(on_terminal("NO_COLOR= " + command), "\x1b[3"));
        CHECK_FALSE(has(on_terminal("NO_COLOR=1 " + command), "\x1b"));
        CHECK_FALSE(has(on_terminal("TERM=dumb " + command), "\x1b"));
        CHECK_FALSE(has(on_terminal(command + " 2>&1 | cat"), "\x1b"));
    }
    CHECK_FALSE(has(on_terminal("kronket run examples/bell.qasm --json"), "\x1b"));
}

TEST_CASE_FIXTURE(Shell, "a long run shows a bar on a terminal's standard error, and wipes it") {
    const std::string long_run = "timeout --foreground --signal INT 3 kronket run examples/bell.qasm --shots 1e15";
    const std::string shown = on_terminal(long_run + " >out");
    CHECK(has(shown, "░  0%  "));
    CHECK(has(shown, " left"));
    CHECK(has(shown, "\r\x1b[K"));
    CHECK(read("out").empty());
    CHECK(on_terminal(long_run + " 2>err").empty());
    CHECK(read("err") == "error: interrupted\n");
    CHECK_FALSE(
        has(on_terminal("timeout --foreground --signal KILL 0.9 " + long_run.substr(long_run.find("kronket"))), "%"));
}

TEST_CASE_FIXTURE(Shell, "bash and zsh complete commands, options, choices and files") {
    write("only.qasm", "");
    write("only.csv", "");
    write("bash.sh", "eval \"$(kronket completion bash)\"\n");
    write("zsh/_kronket", text("kronket completion zsh"));
    write(".zshrc", "fpath=(zsh $fpath); autoload compinit; compinit -u -D\n");
    write(".zshenv", "unsetopt global_rcs\n");
    // A function stands in for the command, and prints the words that the Tab key made.
    write("keys", "kronket() { echo \"<$*>\" >>completed; }\n"
                  "kronket va\t\n"
                  "kronket run --back\topen\t\n"
                  "kronket run --precision=si\t\n"
                  "kronket run --memory on\t--sweep on\t\n"
                  "kronket draw --sv\ta\n"
                  "kronket completion z\t\n"
                  "exit\n");
    write("type.py", "import os, pty, sys\n"
                     "child, terminal = pty.fork()\n"
                     "if child == 0: os.execvp(sys.argv[1], sys.argv[1:])\n"
                     "os.write(terminal, open('keys', 'rb').read())\n"
                     "try:\n"
                     "    while os.read(terminal, 4096): pass\n"
                     "except OSError: pass\n");
    const auto completed_by = [&](const std::string& shell) {
        return text("rm -f completed; HOME=$PWD ZDOTDIR=$PWD timeout 60 python3 type.py " + shell +
                    "; sed 's/--backend=/--backend /; s/--svg=/--svg /' completed");
    };
    const std::string expected = "<validate>\n<run --backend opencl>\n<run --precision=single>\n"
                                 "<run --memory only.qasm --sweep only.csv>\n<draw --svg a>\n<completion zsh>\n";
    CHECK(completed_by("bash --rcfile bash.sh") == expected);
    if (run("command -v zsh").status == 0) {
        CHECK(completed_by("zsh") == expected);
    } else {
        MESSAGE("skipped zsh, which is not installed");
    }
    check_failure("kronket completion fish", 2, "bash|zsh");
}

} // namespace
} // namespace kronket::test
