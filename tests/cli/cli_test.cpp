// The kronket command, run as a user runs it.
#include "tests/cli/shell.hpp"

#include <kronket/version.hpp>

#include <cmath>
#include <fmt/format.h>

namespace kronket::test {
namespace {

doctest::Approx near(double value) {
    return doctest::Approx(value).epsilon(1e-10);
}

TEST_CASE_FIXTURE(Shell, "run prints the keys that were asked for, and no others") {
    Json result = json("kronket run examples/bell.qasm --seed 7");
    CHECK(result["counts"]["00"].get<int>() + result["counts"]["11"].get<int>() == 1024);
    CHECK(result["seconds"].size() == 6);
    for (const char* key : {"counts", "seconds", "passes", "device"}) {
        CHECK(result.erase(key) == 1);
    }
    CHECK(result == Json::parse(R"({"schema":1,"qubits":2,"backend":"cpu","precision":"double","method":"statevector",
        "seed":7,"shots":1024})"));

    result = json("kronket run --expect -ZZ --amplitudes 0b011,1 --expect '0.5 X0 X1' examples/bell.qasm --shots 0 "
                  "--probabilities");
    CHECK_FALSE(result.contains("counts"));
    CHECK(result["amplitudes"]["3"][0].get<double>() == near(std::sqrt(0.5)));
    CHECK(result["probabilities"]["11"].get<double>() == near(0.5));
    CHECK(result["expectations"][0].get<double>() == near(-1));
    CHECK(result["expectations"][1].get<double>() == near(0.5));
    CHECK(json("kronket run - --shots 010 --memory <examples/bell.qasm")["memory"].size() == 10);
}

TEST_CASE_FIXTURE(Shell, "all the amplitudes of a small state can be asked for, and each key stands once") {
    const std::string run = "echo 'qubit[2] q; y q[1];' | kronket run - --amplitudes ";
    CHECK(json(run + "all")["amplitudes"] == Json::parse(R"({"0":[0,0],"1":[0,0],"2":[0,1],"3":[0,0]})"));
    CHECK(has(text(run + "all"), "  2   0 +1i\n  3 "));
    CHECK(std::ranges::count(text(run + "2,0b10 --json"), '[') == 1);
    check_failure(run + "all --amplitudes 1", 2, "either all or");
    check_failure("echo 'qubit[21] q;' | kronket run - --amplitudes all", 3, "up to 20 qubits");
}

TEST_CASE_FIXTURE(Shell, "outputs are shown in the text and in JSON, each in its own type") {
    write("typed.qasm", R"(OPENQASM 3; output bit[2] c; output int[4] n; output bool b; output complex z;
        output array[uint[8], 2, 1] a; output duration d; qubit[2] q;
        x q[1]; c = measure q; n = -3; b = c[1]; z = 2im; a[1, 0] = 7; d = 10dt;)");
    CHECK(json("kronket run typed.qasm --shots 5")["outputs"] == Json::parse(R"([{"count": 5, "values":
        {"c": "10", "n": -3, "b": true, "z": [0, 2], "a": [[0], [7]], "d": null}}])"));
    CHECK(has(text("kronket run typed.qasm --shots 5"),
              R"(  5  a = {{0}, {7}}, b = true, c = "10", d = nan, n = -3, z = 0+2im)"));
    write("many.qasm", "OPENQASM 3; output bit[6] c; qubit[6] q; h q; c = measure q;");
    CHECK(has(text("kronket run many.qasm --shots 10000"), "and 32 more"));
    CHECK(json("kronket run many.qasm --shots 10000")["outputs"].size() == 64);
}

TEST_CASE_FIXTURE(Shell, "a histogram shows the likeliest outcomes, and says what it left out") {
    CHECK(has(text("echo 'qubit q; x q;' | kronket run - --shots 1e3"), "1  1000  100.0%  ███"));
    CHECK(has(text("echo 'qubit[6] q; h q;' | kronket run - --shots 10000"), "and 32 other outcomes"));
}

TEST_CASE_FIXTURE(Shell, "the OpenQASM examples do what they say") {
    CHECK(json("kronket run examples/grover.qasm --probabilities")["probabilities"]["101"].get<double>() ==
          near(121.0 / 128));
    CHECK(json("kronket run examples/qft.qasm")["counts"] == Json{{"0101", 1024}});
    const Json counts = json("kronket run examples/teleportation.qasm")["counts"];
    CHECK(counts.size() == 4);
    for (const auto& entry : counts.items()) {
        CHECK(entry.key().starts_with("0 "));
    }
    const Json noisy = json("kronket run examples/bell.qasm --noise examples/noise.json --method density --expect ZZ");
    CHECK(noisy["expectations"][0].get<double>() == near(0.95));
    CHECK_FALSE(noisy.contains("warnings"));
}

TEST_CASE_FIXTURE(Shell, "a sweep prints a line for each row, with its gradient") {
    const std::string lines =
        text("kronket run examples/ansatz.qasm --sweep examples/angles.csv --expect Z0 --gradient --json");
    CHECK(std::ranges::count(lines, '\n') == 3);
    const Json second =
        Json::parse(lines.substr(lines.find('\n'), lines.find('\n', lines.find('\n') + 1) - lines.find('\n')));
    CHECK(second["parameters"]["theta"] == 0.5);
    CHECK(second["gradients"][0]["theta"].get<double>() == near(-std::sin(0.5)));
    CHECK(has(text("kronket run examples/ansatz.qasm --param theta=0.5 --param phi=0 --expect Z0 --gradient"),
              "d/d theta = -0.4794255386"));
}

TEST_CASE_FIXTURE(Shell, "a sweep's text is one table") {
    write("rows.csv", "a\n0\n3.141592653589793\n");
    const std::string table =
        text("echo 'input float a; qubit q; rx(a) q;' | kronket run - --sweep rows.csv --expect Z --shots 8 --seed 1");
    CHECK(table.substr(table.find("seed 1")) == "seed 1 and one more for each row\n\n"
                                                "  a                 <Z>                commonest of 8 shots\n"
                                                "  0                 1                  0:8\n"
                                                "  3.141592654      -1                  1:8\n");
}

TEST_CASE_FIXTURE(Shell, "a sweep that fails has printed its earlier rows") {
    write("rows.csv", "a\n1\n2\n0\n4\n");
    const Outcome failed = run("echo 'input float a; qubit q; rx(1/a) q;' | kronket run - --sweep rows.csv --json");
    CHECK(failed.status == 2);
    CHECK(std::ranges::count(failed.output, '\n') == 2);
    CHECK(has(failed.errors, "in row 3"));
}

TEST_CASE_FIXTURE(Shell, "a sweep's faulty header or first row is blamed on its file") {
    for (const char* rows : {"Theta\n1\n", "theta\nn/a\n1\n"}) {
        write("rows.csv", rows);
        check_failure("kronket run examples/ansatz.qasm --param phi=0 --sweep rows.csv", 2,
                      "rows.csv: error: the circuit has no parameter");
    }
}

TEST_CASE_FIXTURE(Shell, "validate, unitary, info, devices, help and version") {
    CHECK(json("kronket validate examples/teleportation.qasm")["passed"] == true);
    const Outcome rounded =
        run("kronket validate examples/ansatz.qasm --param theta=1 --param phi=2 --precision single --tolerance 1e-12");
    CHECK(rounded.status == 1);
    CHECK(has(rounded.output, "PAST"));
    const Json noisy = json("kronket validate examples/bell.qasm --noise examples/noise.json --expect ZZ --shots 500");
    CHECK(noisy["comparisons"].size() == 6);
    CHECK(noisy["comparisons"][0]["quantity"] == "density matrix");
    CHECK(has(text("kronket validate examples/ansatz.qasm --param theta=1 --param phi=2 --expect XX --gradient"),
              "gradients by statevector"));
    CHECK(json("echo 'qubit q; x q;' | kronket run - --save-density rho.npy")["method"] == "density");
    CHECK(json("echo 'qubit q;' | kronket run - --method density --initial-state rho.npy")["counts"]["1"] == 1024);

    CHECK(json("echo 'qubit q; y q;' | kronket unitary -")["unitary"] == Json::parse("[[[0,0],[0,-1]],[[0,1],[0,0]]]"));
    CHECK(has(text("kronket unitary examples/bell.qasm --save u.npy"), "4 by 4"));
    CHECK(has(read("u.npy"), "'shape': (4, 4)"));

    const Json info = json("kronket info examples/bell.qasm");
    CHECK(info["depth"] == 3);
    CHECK(info["memory_bytes"] == 64);
    CHECK(info["gate_counts"] == Json{{"h", 1}, {"cx", 1}, {"measure", 2}});
    CHECK(has(text("kronket info examples/ansatz.qasm"), "inputs  theta, phi"));

    const Json backends = json("kronket devices")["backends"];
    CHECK(backends.size() == 4);
    for (const auto& backend : backends) {
        CHECK((!backend["devices"].empty() || backend.contains("reason")));
    }
    CHECK(has(text("kronket --help"), "validate"));
    CHECK(has(text("kronket run --help"), "--amplitudes"));
    CHECK(text("kronket --version") == "kronket " KRONKET_VERSION "\n");
}

TEST_CASE_FIXTURE(Shell, "bad input or usage exits with 2") {
    write("bad.qasm", "OPENQASM 2.0;\nqreg q[2];\nU(0,0,0) q[2];\n");
    check_failure("kronket run bad.qasm --json", 2, "bad.qasm:3:12: error: ");
    check_failure("kronket run missing.qasm", 2, "missing.qasm");
    check_failure("kronket validate - </dev/null", 2, "no qubits");
    check_failure("echo 'OPENQASM 3;' | kronket validate -", 2, "no qubits");
    check_failure("echo 'input uint n; qubit q;' | kronket run - --param n=9007199254740993", 2, "rounded");
    check_failure("echo 'qubit q; pow(9007199254740993) @ x q;' | kronket run -", 2, "rounded");
    check_failure("echo 'qubit q; int n = 9007199254740992; n += 1; pow(n) @ x q;' | kronket run -", 2, "rounded");
    check_failure("kronket", 2, "name a command");
    check_failure("kronket run", 2, "FILE");
    check_failure("echo 'qreg q[1]; h q;' | kronket run - --qasm-strict", 2, "<stdin>:1:");
    check_failure("echo 'include \"bad.qasm\";' | kronket run - --no-includes", 2, "<stdin>:1:");
    for (const std::string option : {"--shots -1", "--shots 1.5", "--seed 18446744073709551616", "--backend gpu",
                                     "--amplitudes 1,,2", "--amplitudes 01", "--param theta=+-1", "--param theta",
                                     "--param theta=nan", "--limit size=1", "--shot 5", "--seed 1 --seed 2"}) {
        check_failure("kronket run examples/bell.qasm " + option, 2, option.substr(0, option.find(' ')));
    }
}

TEST_CASE_FIXTURE(Shell, "the method is chosen, named, limited and reported") {
    const std::string wide = "echo 'qubit[60] q; h q[0]; for int i in [1:59] cx q[0], q[i]; t q[0];' | kronket ";
    CHECK(json(wide + "run -")["method"] == "sparse");
    CHECK(json(wide + "info -")["methods"] == Json({"sparse", "mps"}));
    CHECK(!json(wide + "run - --method mps").contains("fidelity"));
    CHECK(json(wide + "run - --method mps --max-bond 1")["fidelity"] == doctest::Approx(0.5));
    CHECK(json("kronket validate examples/teleportation.qasm --method mps")["method"] == "mps");
    check_failure(wide + "run - --method stabilizer", 2, "Clifford");
    check_failure(wide + "run - --limit bond=1 --limit entries=1", 3, "--max-bond");
}

TEST_CASE_FIXTURE(Shell, "what cannot be run here exits with 3") {
    check_failure("echo 'qubit[60] q; h q[0]; for int i in [1:59] cx q[0], q[i];' | kronket run - --method statevector",
                  3, "memory");
    check_failure("kronket run examples/bell.qasm --backend cuda --device 99", 3, "cuda");
    check_failure("kronket run examples/bell.qasm --limit file_bytes=10", 3, "file_bytes");
    check_failure("kronket run examples/teleportation.qasm --probabilities --limit branches=3", 3, "limit branches");
}

TEST_CASE_FIXTURE(Shell, "a failed write exits with 4, and leaves the old file") {
    write("state.npy", "old");
    check_failure("ulimit -f 1; echo 'qubit[12] q;' | kronket run - --save-state state.npy", 4,
                  "cannot write state.npy");
    CHECK(read("state.npy") == "old");
    CHECK(file_count() == 4);
    check_failure("kronket run examples/bell.qasm >/dev/full", 4, "standard output");
}

TEST_CASE_FIXTURE(Shell, "saving to an open file adds to it, in order with what is printed") {
    CHECK(text("ln -s /dev/stdout link; ln -s /dev/fd folder").empty());
    for (const std::string saving : {"draw --svg", "run --plot", "run --save-state", "unitary --save"}) {
        const auto blank = saving.find(' ');
        const auto command = fmt::format("kronket {} examples/bell.qasm {}{} ", saving.substr(0, blank),
                                         saving.starts_with("run") ? "--seed 1 --json" : "", saving.substr(blank));
        (void)text(command + "plain");
        const std::string saved = read("plain");
        for (const std::string name : {"/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link", "folder/1", "log"}) {
            INFO(command, name);
            (void)text(fmt::format("echo first >log; {{ echo second; {}{}; echo last; }} >>log", command, name));
            const std::string log = read("log");
            // A plot follows the report, and an array comes before it.
            CHECK(log.starts_with("first\nsecond\n" + (saving == "run --plot" ? "{" : saved)));
            CHECK(log.ends_with(saving == "run --plot" ? "}\n" + saved + "last\n" : "last\n"));
        }
        (void)text(fmt::format("{{ echo first >&3; {}/dev/fd/3; echo last >&3; }} 3>log", command));
        CHECK(read("log") == "first\n" + saved + "last\n");
        (void)text(fmt::format("rm -f pipe; mkfifo pipe; cat pipe >log & {}pipe; wait", command));
        CHECK(read("log") == saved);
        (void)text(command + "/dev/null");
        check_failure(command + "/dev/stdin <log", 4, "cannot write /dev/stdin");
        CHECK(read("log") == saved);
    }
}

TEST_CASE_FIXTURE(Shell, "a saved file keeps its links and its mode") {
    const std::string draw = "kronket draw examples/bell.qasm --svg ";
    const std::string picture = text(draw + "/dev/stdout");
    REQUIRE(has(picture, "<svg"));
    CHECK(text("mkdir sub; ln -s ../new sub/b; ln -s sub/b a; " + draw + "a; test -L a -a -L sub/b; cat new") ==
          picture);
    for (const std::size_t old_size : {std::size_t{3}, 2 * picture.size()}) {
        write("new", std::string(old_size, 'x'));
        CHECK(text("ln -f new twin; " + draw + "new; cat twin") == picture);
    }
    CHECK(text("echo old >own; chmod 640 own; " + draw + "own; stat -c %a own") == "640\n");
    CHECK(read("own") == picture);
}

TEST_CASE_FIXTURE(Shell, "a file that cannot be written is refused before the run") {
    write("endless.qasm", "qubit q; bit b; while (b == 0) { b = measure q; }");
    check_failure("kronket run endless.qasm --limit loop_turns=9 --plot fine", 3, "loop_turns");
    CHECK(text("ln -s loop loop; ln -s absent/file dangling; mkdir folder").empty());
    for (const std::string command :
         {"run endless.qasm --plot ", "run endless.qasm --save-state ", "unitary endless.qasm --save "}) {
        for (const std::string name :
             {"absent/file", "endless.qasm/file", "loop", "dangling", "folder", "/dev/fd/99"}) {
            check_failure(fmt::format("kronket {}{} --limit loop_turns=9", command, name), 4, "cannot write " + name);
        }
    }
}

TEST_CASE_FIXTURE(Shell, "mounted files, read-only folders and disks without a size are written") {
    if (run("mkdir disk; unshare -Urm mount -t ramfs none disk").status != 0) {
        MESSAGE("skipped: this system lets no test make mounts of its own");
        return;
    }
    const auto mounted = [](const std::string& script) { return "unshare -Urm sh -ec '" + script + "'"; };
    const std::string save = "kronket run wide.qasm --save-state ";
    write("wide.qasm", "qubit[12] q; h q;");
    (void)text(save + "plain");
    const std::string saved = read("plain");
    CHECK(text(mounted("mount -t ramfs none disk; " + save + "disk/state >/dev/null; cat disk/state")) == saved);
    write("disk/state", "");
    for (const std::string folder : {"true", "mount --bind -o ro disk disk"}) {
        write("outside", "old");
        (void)text(mounted(fmt::format("{}; mount --bind outside disk/state; {}disk/state", folder, save)));
        CHECK(read("outside") == saved);
    }
    // The disk has room for the draft, but not for the old file to grow as well.
    const Outcome full = run(mounted("mount -t tmpfs -o size=96k none disk; echo old >disk/a; ln disk/a disk/b; " +
                                     save + "disk/a || cat disk/a"));
    CHECK(full.output == "old\n");
    CHECK(has(full.errors, "cannot write disk/a"));
}

TEST_CASE_FIXTURE(Shell, "Ctrl-C exits with 130") {
    const std::string interrupt = "timeout --preserve-status --kill-after 60 --signal INT 1 kronket run ";
    CHECK(run(interrupt + "examples/bell.qasm --shots 1e15 --save-state state.npy").status == 130);
    CHECK(file_count() == 3);
    CHECK(run("mkfifo silent; " + interrupt + "- <>silent").status == 130);
}

TEST_CASE_FIXTURE(Shell, "names stay text in JSON and on the terminal") {
    write("noise.json",
          R"({"version": 1, "channels": [{"after": ["\u001b[2J\"\\"], "type": "depolarizing", "p": 0}]})");
    CHECK(has(json("kronket run examples/bell.qasm --noise noise.json")["warnings"][0].get<std::string>(), "[2J\"\\"));
    for (const std::string arguments :
         {"examples/bell.qasm --noise noise.json", "'\x1b[2J.qasm'", "examples/bell.qasm '--\x1b[2J'"}) {
        const std::string errors = run("kronket run " + arguments).errors;
        CHECK(has(errors, "[2J"));
        CHECK_FALSE(has(errors, "\x1b"));
    }
}

} // namespace
} // namespace kronket::test
