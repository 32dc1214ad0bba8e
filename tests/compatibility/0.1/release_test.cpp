// A program written against release 0.1, and the files that it stored. Nothing in this folder may change.
#include "tests/cli/shell.hpp"

#include <kronket/kronket.hpp>

#include <cmath>

namespace kronket::test::release_0_1 {
namespace {

std::filesystem::path stored(std::string_view name) {
    return std::filesystem::absolute("tests/compatibility/0.1") / name;
}

doctest::Approx about(double value) {
    return doctest::Approx(value).epsilon(1e-6);
}

TEST_CASE("0.1: saved states") {
    for (const char* name : {"state_single.npy", "state_double.npy"}) {
        const State state = Simulator().load_state(stored(name));
        CHECK(state.num_qubits() == 3);
        CHECK(state.amplitude(4).real() == about(std::sqrt(0.5)));
        CHECK(state.amplitude(7).imag() == about(std::sqrt(0.5)));
    }
}

TEST_CASE("0.1: a noise file with every type of channel") {
    const Circuit circuit = Circuit(6, 1).x(0).x(1).x(2).x(3).x(4).h(5).measure(0, 0);
    RunOptions options{
        .probabilities = true, .noise = NoiseModel::load(stored("noise.json")), .method = Method::density};
    const std::vector<std::pair<std::string, double>> expected = {
        {"Z0", -0.8}, {"Z1", -0.7}, {"Z2", -0.4}, {"Z3", 1 - 2 * std::exp(-0.5)}, {"Z4", -0.28}, {"X5", 0.8}};
    for (const auto& entry : expected) {
        options.observables.push_back(PauliSum::parse(entry.first));
    }
    const Result result = Simulator().run(circuit, options);
    for (std::size_t j = 0; j < expected.size(); ++j) {
        CHECK(result.expectations.at(j) == about(expected[j].second));
    }
    CHECK(result.probabilities.at("1") == about(0.9 * 0.75 + 0.1 * 0.1));
    CHECK(result.warnings.empty());
}

TEST_CASE("0.1: written OpenQASM, global phase included") {
    Circuit circuit(3);
    circuit.h(0).iswap(0, 1).u(0.1, 0.2, 0.3, 2).gphase(0.4).pauli_rotation("XIZ", 0.5, {0, 1, 2});
    circuit.apply(gates::x().power(0.5).negatively_controlled(), {2, 0});
    const Simulator reference({Backend::eigen, Precision::double_});
    for (const char* name : {"gates_2.qasm", "gates_3.qasm"}) {
        CHECK(distance(reference.unitary_of(qasm::load(stored(name))), circuit.to_operator()) < 1e-12);
    }

    // It turns q[0] by theta and measures it, and a loop then copies the outcome to q[1].
    const auto results =
        reference.sweep(qasm::load(stored("control_3.qasm")), load_sweep(stored("sweep.csv")),
                        {.probabilities = true, .observables = {PauliSum::load(stored("observable.txt"))}});
    CHECK(results.at(0).counts.at("00") == 1024);
    CHECK(results.at(1).probabilities.at("11") == about(std::pow(std::sin(0.5), 2)));
    CHECK(results.at(1).expectations.at(0) == about(-1.5 * std::cos(1)));
}

TEST_CASE_FIXTURE(Shell, "0.1: commands, options and JSON keys") {
    const std::string common = " examples/ansatz.qasm --param theta=1 --param phi=0 --qasm-strict --no-includes "
                               "--limit nesting=100";
    const std::string on_device = common + " --backend cpu --device 0 --threads 1 --precision single";
    const std::vector<std::pair<std::string, std::string>> keys_by_command = {
        {"run" + on_device +
             " --shots 9 --seed 1 --memory --amplitudes 0,3 --probabilities --expect ZZ --gradient "
             "--method statevector --save-state state.npy --plot plot.svg",
         "qubits backend device precision seed shots counts memory amplitudes probabilities expectations gradients"},
        {"run" + common + " --initial-state state.npy --noise examples/noise.json --expect ZZ",
         "standard_errors warnings"},
        {"validate" + on_device + " --seed 1 --tolerance 0.1", "qubits seed distance tolerance passed"},
        {"unitary" + on_device, "qubits precision unitary"},
        {"unitary" + common + " --save matrix.npy", "qubits"},
        {"draw" + common + " --width 40 --max-operations 9 --max-qubits 9", "qubits diagram"},
        {"draw" + common + " --svg diagram.svg", "qubits"},
        {"info" + on_device,
         "qubits entangled_qubits bits inputs depth gate_counts measures_midway exact memory_bytes"},
        {"devices", "backends"}};
    for (const auto& entry : keys_by_command) {
        const Json object = json("kronket " + entry.first);
        CHECK(object.at("schema") == 1);
        std::istringstream keys(entry.second);
        for (std::string key; keys >> key;) {
            CHECK_MESSAGE(object.contains(key), entry.first, " lacks ", key);
        }
    }
}

} // namespace
} // namespace kronket::test::release_0_1
