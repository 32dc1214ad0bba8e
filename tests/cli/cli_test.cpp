// The kronket command, run as a user runs it.
#include "tests/cli/shell.hpp"

#include <kronket/version.hpp>

#include <cmath>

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
    CHECK(result ==
          Json::parse(R"({"schema":1,"qubits":2,"backend":"cpu","precision":"double","seed":7,"shots":1024})"));

    result = json(
        "kronket run --expect -ZZ --amplitudes 03,1 --expect '0.5 X0 X1' examples/bell.qasm --shots 0 --probabilities");
    CHECK_FALSE(result.contains("counts"));
    CHECK(result["amplitudes"]["3"][0].get<double>() == near(std::sqrt(0.5)));
    CHECK(result["probabilities"]["11"].get<double>() == near(0.5));
    CHECK(result["expectations"][0].get<double>() == near(-1));
    CHECK(result["expectations"][1].get<double>() == near(0.5));
    CHECK(json("kronket run - --shots 010 --memory <examples/bell.qasm")["memory"].size() == 10);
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

TEST_CASE_FIXTURE(Shell, "validate, unitary, info, devices, help and version") {
    CHECK(json("kronket validate examples/teleportation.qasm")["passed"] == true);
    const Outcome rounded =
        run("kronket validate examples/ansatz.qasm --param theta=1 --param phi=2 --precision single --tolerance 1e-12");
    CHECK(rounded.status == 1);
    CHECK(has(rounded.output, "PAST"));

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
        CHECK(backend["devices"].empty() == backend.contains("reason"));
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
    for (const std::string option :
         {"--shots -1", "--shots 1.5", "--seed 18446744073709551616", "--backend gpu", "--amplitudes 1,,2",
          "--param theta", "--param theta=nan", "--limit size=1", "--shot 5", "--seed 1 --seed 2"}) {
        check_failure("kronket run examples/bell.qasm " + option, 2, option.substr(0, option.find(' ')));
    }
}

TEST_CASE_FIXTURE(Shell, "what cannot be run here exits with 3") {
    check_failure("echo 'qubit[60] q; h q[0]; for int i in [1:59] cx q[0], q[i];' | kronket run -", 3, "memory");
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
