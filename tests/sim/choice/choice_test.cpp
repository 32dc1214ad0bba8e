// The device, memory and workers that a run is given.
#include "tests/sim/support.hpp"

#include "backends/support/memory.hpp"
#include "sim/choice/gpu_choice.hpp"
#include "tests/support/scratch.hpp"

namespace kronket::test {
namespace {

TEST_CASE("the automatic choice keeps small circuits on the CPU, and passes over unsuitable devices") {
    CHECK(Simulator().run(library::qft(12)).device.backend == Backend::cpu);
    constexpr std::uint64_t gibibyte = 1 << 30;
    const BackendInfo opencl{Backend::opencl,
                             {{.index = 0, .memory_bytes = 64 * gibibyte, .is_gpu = false},
                              {.index = 1, .memory_bytes = 64 * gibibyte, .has_double = false, .is_gpu = true},
                              {.index = 2, .memory_bytes = 12 * gibibyte, .is_gpu = true},
                              {.index = 3, .memory_bytes = 24 * gibibyte, .is_gpu = true}}};
    CHECK(sim::suitable_gpus(opencl, 30, Precision::single).front().index == 1);
    CHECK(sim::suitable_gpus(opencl, 29, Precision::double_).front().index == 2);
    CHECK(sim::suitable_gpus(opencl, 30, Precision::double_).front().index == 3);
    CHECK(sim::suitable_gpus(opencl, 31, Precision::double_).empty());
}

TEST_CASE("a container's limit bounds the available memory") {
    const Scratch root;
    root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
    CHECK(backends::available_host_memory(root.path()) == 8000 * 1024);
    SUBCASE("cgroup version 2, on an ancestor") {
        root.write("proc/self/cgroup", "0::/outer/inner\n");
        root.write("sys/fs/cgroup/outer/inner/memory.max", "max\n");
        root.write("sys/fs/cgroup/outer/memory.max", "5000\n");
        root.write("sys/fs/cgroup/outer/memory.current", "3000\n");
        root.write("sys/fs/cgroup/outer/memory.stat", "anon 2300\ninactive_file 500\nactive_file 200\n");
    }
    SUBCASE("cgroup version 1, seen from inside") {
        root.write("proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n");
        root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
        root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
        root.write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 700\n");
    }
    CHECK(backends::available_host_memory(root.path()) == 2700);
}

Circuit chain(int qubits) {
    Circuit circuit(qubits);
    circuit.ry(Parameter("a"), 0);
    for (int qubit = 1; qubit < qubits; ++qubit) {
        circuit.cx(qubit - 1, qubit);
    }
    return circuit;
}

TEST_CASE("a wide register is refused only for the qubits that a run entangles") {
    const auto counts_of = [](const std::string& body) {
        const std::string head = R"(OPENQASM 3; include "stdgates.inc"; qubit[40] q; bit[2] c; h q[0];)";
        return Simulator()
            .run(qasm::parse(head + body), {.shots = 1000, .seed = 1, .method = Method::statevector})
            .counts;
    };
    const Expected bell = {{"00", 0.5}, {"11", 0.5}};
    check_counts(counts_of(R"(for int i in [0:1] { cx q[i], q[i + 1]; }
        c[0] = measure q[0]; if (c[0]) { x q[39]; } c[1] = measure q[39];)"),
                 bell, 1000);
    check_counts(counts_of("cx q[0], q[1]; for int i in [1:38] { swap q[i], q[i + 1]; } c = measure q[{0, 39}];"), bell,
                 1000);
    check_counts(counts_of("cx q[0], q[1]; for int i in [2:38] { cx q[i], q[i + 1]; } c = measure q[0:1];"), bell,
                 1000);
    CHECK_REFUSED(counts_of("for int i in [0:38] { cx q[i], q[i + 1]; }"), ResourceError, "16 TiB");
}

TEST_CASE("the density method needs no room for the qubits that a pair has been swapped through") {
    Circuit circuit = Circuit(40).h(0).cx(0, 1);
    for (int qubit = 1; qubit < 39; ++qubit) {
        circuit.swap(qubit, qubit + 1);
    }
    RunOptions options{.probabilities = true, .observables = {PauliSum::parse("X0 X39 + 2 Z5 + 4 X5")}};
    options.method = Method::density;
    const Result result = Simulator().run(circuit, options);
    CHECK(result.probabilities.at("1" + std::string(38, '0') + "1") == doctest::Approx(0.5));
    CHECK(result.expectations.at(0) == doctest::Approx(3));
}

TEST_CASE("a density matrix and a gradient are refused with the memory that they need") {
    RunOptions options{.shots = 0, .observables = {PauliSum::parse("Z0")}, .parameters = {{"a", 1}}, .gradient = true};
    CHECK_REFUSED(Simulator().run(chain(40), options), ResourceError, "32 TiB");
    options.gradient = false;
    options.method = Method::density;
    CHECK_REFUSED(Simulator().run(chain(20), options), ResourceError, "16 TiB");
}

TEST_CASE("only a refusal of memory speaks of the density method") {
    const RunOptions options{.parameters = {{"a", 1}}, .method = Method::density};
    CHECK_REFUSED(Simulator().run(chain(20), options), ResourceError, "a state of 2n");
    CHECK_REFUSED(Simulator({.backend = Backend::eigen}).run(chain(20), options), ResourceError, "a state of 2n");
    CHECK_THROWS_WITH(Simulator({.backend = Backend::eigen, .device = 1}).run(chain(2), options),
                      "the eigen back end has no device 1, only device 0");
}

TEST_CASE("a noisy sweep of few rows keeps every thread busy, and gives none too few shots") {
    sim::DevicePool pool({.backend = Backend::cpu, .threads = 8}, {});
    const auto workers = [&](std::size_t rows, std::int64_t shots) {
        const auto choice = sim::choose(pool, {.num_qubits = 8,
                                               .widths = {8},
                                               .gates = 1e5,
                                               .rows = rows,
                                               .shots = shots,
                                               .branches = true,
                                               .trajectories = true});
        return std::pair(choice.row_workers, choice.shot_workers);
    };
    CHECK(workers(2, 1000) == std::pair(2, 4));
    CHECK(workers(3, 1000) == std::pair(3, 3));
    CHECK(workers(15, 1000) == std::pair(8, 1));
    CHECK(workers(1, 9) == std::pair(1, 2));
}

TEST_CASE("states are held side by side only if all are sure to be small") {
    sim::DevicePool pool({.backend = Backend::cpu, .threads = 4}, {});
    const auto choice_for = [&](const std::string& body, const RunOptions& options, const std::vector<Bindings>& rows) {
        const Circuit circuit = qasm::parse(R"(OPENQASM 3; include "stdgates.inc"; qubit[24] q; h q[0];)" + body);
        return sim::choose(pool, sim::workload_of({}, circuit, circuits::analyze(circuit), options, rows));
    };
    const std::string by_row = "input int n; for int i in [0:n - 2] { cx q[i], q[i + 1]; }";
    CHECK(choice_for(by_row, {}, {{{"n", 3}}, {{"n", 5}}}).row_workers == 2);
    const auto wide = choice_for(by_row, {}, {{{"n", 3}}, {{"n", 24}}});
    CHECK(wide.row_workers == 1);
    CHECK(wide.work.widths.front() == 24);

    // The forecast takes one of these two paths, and misses the wide part of the other.
    const RunOptions noisy{.shots = 100'000, .noise = NoiseModel().add(Channel::depolarizing(0.01), {"h"})};
    int least_room = 24;
    for (const std::string outcome : {"c", "!c"}) {
        const std::string by_chance =
            "bit c = measure q[0]; if (" + outcome + ") { h q[0]; for int i in [0:22] { cx q[i], q[i + 1]; } }";
        const auto choice = choice_for(by_chance, noisy, {});
        CHECK(choice.shot_workers == 1);
        CHECK(choice_for(by_chance, {}, {{}, {}}).row_workers == 1);
        least_room = std::min(least_room, choice.work.widths.front());
    }
    CHECK(least_room < 3);
}

} // namespace
} // namespace kronket::test
