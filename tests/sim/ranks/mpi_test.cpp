// The kronket command, and a user's program, under a real mpirun.
#include "tests/cli/shell.hpp"
#include "tests/support/targets.hpp"

#include <fmt/format.h>

namespace kronket::test {
namespace {

std::string on(int ranks, const std::string& command) {
    return fmt::format("timeout 120 {} {} {}", std::filesystem::absolute("tests/sim/ranks/launch").string(), ranks,
                       command);
}

/// Every qubit is changed again and again, so the ranks must exchange them.
std::string layers(int qubits, int count) {
    std::string text = fmt::format("OPENQASM 2.0; include \"qelib1.inc\"; qreg q[{}];\n", qubits);
    for (int step = 0; step < qubits * count; ++step) {
        text += fmt::format("u3({0},0.3,{0}) q[{1}]; cx q[{1}],q[{2}];\n", step + 1, step % qubits,
                            (step + 1 + step / qubits % (qubits - 1)) % qubits);
    }
    return text;
}

void check_one_message(const Outcome& outcome, int status, const std::string& words) {
    INFO(outcome.errors);
    CHECK(outcome.status == status);
    CHECK(outcome.output.empty());
    CHECK(has(outcome.errors, words));
    CHECK(outcome.errors.find("error: ") == outcome.errors.rfind("error: "));
}

/// The ranks exchange qubits of c.qasm, and reach the reference's state.
void check_split(const Shell& shell, int ranks, const std::string& options, double tolerance) {
    const std::string rest = " c.qasm --distributed --split state " + options;
    CHECK(shell.json(on(ranks, "kronket run" + rest)).at("exchanges").get<int>() > 0);
    CHECK(shell.json(on(ranks, "kronket validate" + rest)).at("distance").get<double>() < tolerance);
}

TEST_CASE("a split state agrees with Eigen on 2, 4 and 8 ranks") {
    const Shell shell;
    shell.write("c.qasm", layers(17, 4));
    for (const int ranks : {2, 4, 8}) {
        check_split(shell, ranks, "", 1e-12);
    }
}

TEST_CASE("two ranks that share a GPU agree with Eigen") {
    const Shell shell;
    shell.write("c.qasm", layers(17, 4));
    for (const Target& target : plain_targets()) {
        if (target.backend != Backend::cpu) {
            const auto options =
                fmt::format("--backend {} --precision {}", to_string(target.backend), to_string(target.precision));
            check_split(shell, 2, options, target.tolerance);
        }
    }
}

TEST_CASE("rank 0 reads standard input, and alone prints and writes") {
    const Shell shell;
    shell.write("c.qasm", layers(12, 4));
    const std::string run = "kronket run - --expect 'Z0 + Z3 Z11' --save-state ";
    const Json whole = shell.json("<c.qasm " + run + "whole.npy");
    const Json split = shell.json("<c.qasm " + on(4, run + "split.npy --plot p.svg --distributed --split state"));
    CHECK(split["ranks"] == 4);
    CHECK(split["split"] == "state");
    CHECK(split["exchanges"] == shell.json("kronket info c.qasm --ranks 4")["exchanges"]);
    CHECK(split["expectations"][0] == doctest::Approx(whole["expectations"][0]).epsilon(1e-12));
    CHECK(shell.read("split.npy").size() == shell.read("whole.npy").size());
    CHECK(has(shell.read("p.svg"), "</svg>"));
}

TEST_CASE("a sweep's rows are shared out") {
    const Shell shell;
    const std::string sweep = "kronket run examples/ansatz.qasm --sweep examples/angles.csv --seed 1";
    const std::string counts = " | grep -v seed";
    CHECK(shell.text(on(2, sweep + " --distributed") + counts) == shell.text(sweep + counts));
    CHECK(has(shell.text(on(2, sweep + " --distributed --json")), R"("split":"shots")"));
}

TEST_CASE("a failure ends all ranks with one message") {
    const Shell shell;
    shell.write("c.qasm", layers(26, 1));
    shell.write("bad.qasm", "OPENQASM 2.0;\nqreg q[2];\nnonsense q[0];\n");
    // A GPU, or another method, would escape the limit on memory.
    const std::string run = "kronket run --distributed --backend cpu --method statevector ";
    check_one_message(shell.run(on(3, run + "c.qasm")), 2, "power of two");
    check_one_message(shell.run(on(4, run + "bad.qasm")), 2, "bad.qasm:3:1: error: ");
    check_one_message(shell.run(on(2, run + "c.qasm --shots many")), 2, "--shots");
    const std::string starved = "sh -c 'ulimit -d 400000; exec " + run + "c.qasm'";
    check_one_message(shell.run(on(1, run + "c.qasm : -n 1 " + starved)), 3, "512 MiB of memory on each of 2 ranks");
}

TEST_CASE("a killed rank ends the job, and leaves the old file whole") {
    const Shell shell;
    // It takes no memory to simulate, and long to save.
    shell.write("c.qasm", "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[27]; h q;");
    shell.write("state.npy", "old");
    const std::string run = "kronket run c.qasm --distributed --split state --save-state state.npy";
    shell.write("first.sh", "echo $$ >first.pid; exec " + run);
    shell.write("second.sh", run + R"sh( &
        written() { awk '/^wchar/ {print $2}' /proc/$(cat first.pid)/io; }
        until [ "$(written)" -gt 10000000 ]; do sleep 0.02; done 2>/dev/null
        kill -KILL $!; wait $!)sh");
    const Outcome outcome = shell.run(on(1, "sh first.sh : -n 1 sh second.sh"));
    CHECK(outcome.status == 128 + 9);
    CHECK(outcome.output.empty());
    CHECK(shell.read("state.npy") == "old");
    CHECK(!has(shell.text("ls -a"), ".part"));
}

TEST_CASE("a program can give Kronket its own communicator") {
    CHECK(Shell().text(on(4, "on-communicator") + " | uniq -c | xargs") == "4 agrees on 2 ranks\n");
}

TEST_CASE("a thread that MPI does not allow is refused") {
    CHECK(has(Shell().text(on(1, "on-other-thread")), "MPI_THREAD_SERIALIZED"));
}

TEST_CASE("a launcher that starts each process as a job of its own is refused") {
    const Shell shell;
    const std::string run = " kronket run examples/bell.qasm --distributed";
    shell.check_failure("PMI_SIZE=4" + run, 3, "started 4 processes");
    CHECK(shell.run("SLURM_STEP_NUM_TASKS=4 " + on(1, run)).status == 0);
}

TEST_CASE("only --distributed loads MPI, and needs it") {
    const Shell shell;
    const std::string traced = "env LD_DEBUG=files kronket run examples/bell.qasm";
    CHECK(!has(shell.run(traced).errors, "libmpi"));
    CHECK(has(shell.run(on(1, traced + " --distributed")).errors, "libmpi"));
    const std::string without = "cp -L \"$(dirname $(which kronket))\"/../lib/libkronket.so* . && "
                                "LD_LIBRARY_PATH=.:$LD_LIBRARY_PATH kronket run examples/bell.qasm";
    CHECK(shell.run(without).status == 0);
    shell.check_failure(without + " --distributed", 3, "needs MPI");
}

} // namespace
} // namespace kronket::test
