// What validate() compares, and that each comparison fails when the two sides are given different work.
#include "sim/validation/validation.hpp"
#include "tests/sim/support.hpp"

#include <set>

namespace kronket::test {
namespace {

using Names = std::vector<std::string>;

/// Such as "state by mps", for the comparisons whose verdict is `passed`.
Names compared(const Validation& validation, bool passed = true) {
    Names names;
    for (const Comparison& comparison : validation.comparisons) {
        if (comparison.passed() == passed) {
            names.push_back(comparison.quantity + " by " + std::string(to_string(comparison.method)));
        }
    }
    return names;
}

Names faults_between(const sim::Side& tested, const sim::Side& reference, std::optional<std::int64_t> shots = {}) {
    sim::DevicePool pool({.backend = Backend::cpu}, {});
    const Validation validation = sim::validate(pool, tested, reference, shots);
    CHECK(validation.passed() == compared(validation, false).empty());
    return compared(validation, false);
}

/// Clifford gates with feedback, on four qubits of seven.
Circuit steered_cliffords() {
    Circuit circuit(7, 3);
    circuit.h(1).cx(1, 4).s(4).h(6).cz(6, 1).measure(6, 0).when({0}, 1, [](Circuit& then) { then.z(1); });
    circuit.reset(6).sx(2).cx(4, 6).cx(2, 4).measure(1, 1).measure(6, 2);
    return circuit;
}

NoiseModel pauli_noise(double depolarizing = 0.1, double misreading = 0.03) {
    NoiseModel noise;
    noise.add(Channel::depolarizing(depolarizing), {"cx"});
    noise.add(Channel::pauli({{"XY", 0.05}, {"ZI", 0.1}}), {"cz"});
    noise.add_readout(misreading, 0.06);
    return noise;
}

TEST_CASE("validate compares noise by both kinds of method, on every back end") {
    NoiseModel noise = pauli_noise();
    noise.add(Channel::thermal_relaxation(1, 0.7, 0.2), {"h", "sx", "reset"});
    Circuit circuit = Circuit(7, 3).ry(0.4, 2).t(2).channel(Channel::amplitude_damping(0.3), {2});
    circuit.append(steered_cliffords());
    const std::vector observables = {PauliSum::parse("Y2 Z0 + 3 X2 X4"), PauliSum::parse("Z1 Z6 - X5")};
    for (const auto& target : plain_targets()) {
        INFO(target.name);
        const Validation validation = simulator(target).validate(
            circuit, {.seed = 1}, {.noise = noise, .observables = observables, .shots = 100});
        CHECK(compared(validation) == Names{"density matrix by density", "state by statevector",
                                            "probabilities by density", "expectations by density",
                                            "counts by statevector", "expectations by statevector"});
        CHECK(validation.passed());
        CHECK(validation.warnings.empty());
    }
}

TEST_CASE("validate takes every method") {
    const ValidateOptions noisy{.noise = pauli_noise(), .shots = 2000};
    for (const Method method : {Method::statevector, Method::stabilizer, Method::sparse, Method::mps}) {
        const std::string by = " by " + std::string(to_string(method));
        const SimulateOptions options{.seed = 2, .method = method};
        CHECK(
            compared(Simulator().validate(steered_cliffords(), options, {.observables = {PauliSum::parse("Y2 X4")}})) ==
            Names{"state" + by, "expectations" + by});
        CHECK(compared(Simulator().validate(steered_cliffords(), options, noisy)) ==
              Names{"state" + by, "counts" + by});
    }
    CHECK(compared(Simulator().validate(steered_cliffords(), {.method = Method::density}, noisy)) ==
          Names{"density matrix by density", "probabilities by density", "counts by density"});
}

TEST_CASE("validate also checks the method that a run would take") {
    const Circuit ghz = library::ghz(22);
    const Simulator simulator({.backend = Backend::cpu});
    REQUIRE(simulator.run(ghz).method == Method::stabilizer);
    CHECK(compared(simulator.validate(ghz, {}, {.shots = 100})) ==
          Names{"state by statevector", "state by stabilizer", "counts by statevector", "counts by stabilizer"});
    CHECK(faults_between({Circuit(ghz).z(3), {}}, {ghz, {}}) == Names{"state by statevector", "state by stabilizer"});
}

TEST_CASE("validate forces no method on a circuit that it suits only in part") {
    const Simulator simulator({.backend = Backend::cpu});
    const Circuit cone = Circuit(22, 2).append(library::ghz(22)).ry(0.3, 21).measure(0, 0).measure(1, 1);
    CHECK(simulator.validate(cone).passed());

    Circuit branching = Circuit(22, 1).h(0).measure(0, 0).append(library::ghz(22));
    branching.when({0}, 1, [](Circuit& then) { then.t(3); });
    std::set<Names> seen;
    for (std::uint64_t seed = 0; seen.size() < 2 && seed < 20; ++seed) {
        seen.insert(compared(simulator.validate(branching, {.seed = seed})));
    }
    CHECK(seen == std::set<Names>{{"state by statevector"}, {"state by statevector", "state by stabilizer"}});
}

TEST_CASE("validate holds gradients to differences, at any scale and near the edge of a domain") {
    const Circuit circuit = qasm::parse("input float a; input float t; input float p; input int n; qubit[2] q;"
                                        "ry(a) q[0]; crx(1e6 * t) q[0], q[1]; ry(sqrt(p)) q[1]; rx(0.1 * n) q[0];");
    const Validation validation =
        Simulator().validate(circuit, {.parameters = {{"a", 0.7}, {"t", 2e-6}, {"p", 1e-4}, {"n", 3}}},
                             {.observables = {PauliSum::parse("Z1 + 200 X0 Y1")}, .gradient = true});
    CHECK(compared(validation) ==
          Names{"state by statevector", "expectations by statevector", "gradients by statevector"});
    REQUIRE(validation.warnings.size() == 1);
    CHECK(validation.warnings.front().find("'n' was not compared") != std::string::npos);
}

TEST_CASE("validate says what it leaves out, and refuses what it cannot compare") {
    NoiseModel noise;
    noise.add(Channel::depolarizing(0.01), {"cx"});
    const Validation wide = Simulator().validate(library::ghz(13), {.method = Method::stabilizer}, {.noise = noise});
    CHECK(compared(wide) == Names{"state by stabilizer"});
    CHECK(wide.warnings.size() == 1);
    CHECK_REFUSED(Simulator().validate(library::ghz(24), {}, {.noise = noise}), ResourceError, "density matrix of 24");
    CHECK_REFUSED(Simulator().validate(library::ghz(2), {}, {.gradient = true}), InputError, "needs an observable");
    CHECK_REFUSED(Simulator().validate(library::ghz(2), {}, {.observables = {PauliSum::parse("Z0")}, .gradient = true}),
                  InputError, "no gradient to compare");
}

TEST_CASE("a planted fault fails the comparison of states, by every method") {
    const Circuit right = Circuit(5).h(0).cx(0, 3).s(3);
    for (const Method method : {Method::statevector, Method::stabilizer, Method::sparse, Method::mps}) {
        const Names state = {"state by " + std::string(to_string(method))};
        CHECK(faults_between({right, {.method = method}}, {right, {}}).empty());
        CHECK(faults_between({Circuit(right).z(3), {.method = method}}, {right, {}}) == state);
        CHECK(faults_between({Circuit(right).s(0), {.method = method}}, {right, {}}) == state);
        CHECK(faults_between({Circuit(right).x(4), {.method = method}}, {right, {}}) == state); // An idle qubit.
    }
    CHECK(faults_between({Circuit(right).gphase(1e-9), {}}, {right, {}}) == Names{"state by statevector"});
    CHECK(faults_between({Circuit(1, 1).x(0).measure(0, 0).h(0), {}}, {Circuit(1, 1).measure(0, 0).h(0), {}}) ==
          Names{"state by statevector"});
}

TEST_CASE("a planted fault fails the comparisons of noise") {
    const Circuit circuit = Circuit(2).x(0).cx(0, 1).cz(0, 1);
    const auto faults = [&](const NoiseModel& noise, Method method, const std::vector<PauliSum>& observables = {}) {
        return faults_between({circuit, {.seed = 1, .observables = observables, .noise = noise, .method = method}},
                              {circuit, {.observables = observables, .noise = pauli_noise()}});
    };
    const std::vector parity = {PauliSum::parse("Z0 Z1")};
    CHECK(faults(pauli_noise(), Method::automatic, parity).empty());
    CHECK(faults(pauli_noise(0.1 + 1e-8), Method::automatic, parity) ==
          Names{"density matrix by density", "probabilities by density", "expectations by density"});
    CHECK(faults(pauli_noise(0.1, 0.03 + 1e-8), Method::density) == Names{"probabilities by density"});
    CHECK(faults(pauli_noise(0.16), Method::stabilizer) == Names{"counts by stabilizer"});
    CHECK(faults(pauli_noise(0.2), Method::statevector, parity) ==
          Names{"counts by statevector", "expectations by statevector"});
}

TEST_CASE("a planted fault fails the comparisons of expectations and of gradients") {
    const Circuit right = Circuit(1).ry(Parameter("x"), 0);
    const RunOptions options{.observables = {PauliSum::parse("X0")}, .parameters = {{"x", 0}}, .gradient = true};
    RunOptions other = options;
    other.observables = {PauliSum::parse("X0 + 1e-8 Z0")};
    CHECK(faults_between({right, options}, {right, options}).empty());
    CHECK(faults_between({right, other}, {right, options}) == Names{"expectations by statevector"});
    CHECK(faults_between({Circuit(1).ry(1.00001 * Parameter("x"), 0), options}, {right, options}) ==
          Names{"gradients by statevector"});
}

} // namespace
} // namespace kronket::test
