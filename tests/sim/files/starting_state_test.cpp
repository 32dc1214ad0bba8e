// Runs that start from a state in memory, and that give a density matrix.
#include "tests/sim/support.hpp"
#include "tests/support/scratch.hpp"

namespace kronket::test {
namespace {

TEST_CASE("a run starts from a vector, an array or a State") {
    const Circuit first = random_circuit(4, 20, 1);
    const Circuit second = random_circuit(4, 20, 2);
    const auto expected = reference(Circuit(first).append(second));
    for (const auto& target : plain_targets()) {
        INFO(target.name);
        const Simulator sim = simulator(target);
        for (const StartingState& start : {StartingState(reference(first)), StartingState(sim.simulate(first))}) {
            const Result result = sim.run(second, {.amplitudes = BasisIndex::all(4), .initial_state = start});
            CHECK(distance(result.amplitudes, expected) < target.tolerance);
        }
    }
    CHECK(Simulator().run(Circuit(1), {.initial_state = {0, 1}}).counts["1"] == 1024);
    CHECK(Simulator().run(Circuit(1), {.initial_state = std::array{0.0, 1.0002}}).warnings.size() == 1);
    CHECK_REFUSED(Simulator().run(Circuit(2), {.initial_state = {0, 1}}), InputError, "needs 4 amplitudes");
    CHECK_REFUSED(Simulator().run(Circuit(1), {.initial_state = std::vector<Complex>()}), InputError, "length is 0");
    CHECK_REFUSED(Simulator().run(Circuit(1), {.initial_state = {1, 1}}), InputError, "its norm is 1.41");
}

TEST_CASE("the density matrix is the average over the branches, by each method that has one") {
    Circuit circuit(2, 1);
    circuit.h(0).s(0).channel(Channel::phase_damping(0.75), {0}).h(1).measure(1, 0).z(1);
    const Operator expected = kron({{0.5, 0}, {0, 0.5}}, {{0.5, Complex(0, -0.25)}, {Complex(0, 0.25), 0.5}});
    for (const Method method : {Method::automatic, Method::density, Method::statevector, Method::sparse, Method::mps}) {
        const Result result = Simulator().run(circuit, {.method = method, .density_matrix = true});
        CHECK(result.method == (method == Method::automatic ? Method::density : method));
        CHECK(kronket::distance(result.density_matrix.value_or(Operator()), expected) < 1e-12);
    }
    CHECK(!Simulator().run(circuit, {.method = Method::density}).density_matrix);
    CHECK_REFUSED(Simulator().run(Circuit(1), {.method = Method::stabilizer, .density_matrix = true}), InputError,
                  "cannot give a density matrix");
    CHECK_REFUSED(Simulator().run(Circuit(30), {.density_matrix = true}), ResourceError, "density matrix of 30");
}

TEST_CASE("the density method goes on from a matrix, in memory or in a file") {
    const Circuit first = random_circuit(3, 15, 1).channel(Channel::amplitude_damping(0.3), {0, 2});
    const Circuit second = random_circuit(3, 15, 2);
    const Scratch scratch;
    for (const auto& target : plain_targets()) {
        INFO(target.name);
        const auto matrix_after = [&](const Circuit& circuit, const StartingState& start = {}) {
            const Result result = simulator(target).run(circuit, {.initial_state = start, .density_matrix = true});
            return result.density_matrix.value_or(Operator());
        };
        const Operator expected = matrix_after(Circuit(first).append(second));
        save_matrix(matrix_after(first), scratch.path("rho.npy"));
        CHECK(kronket::distance(matrix_after(second, matrix_after(first)), expected) < target.tolerance);
        CHECK(kronket::distance(matrix_after(second, scratch.path("rho.npy")), expected) < target.tolerance);
    }
    CHECK_REFUSED(Simulator().run(second, {.initial_state = scratch.path("rho.npy")}), InputError, "density method");
    const auto start_from = [](const Operator& matrix, Method method = Method::density) {
        return Simulator().run(Circuit(1), {.method = method, .initial_state = matrix});
    };
    CHECK_REFUSED(start_from({{1, 0}, {0, 0}}, Method::automatic), InputError, "only the density method");
    CHECK_REFUSED(start_from({{1, 0}, {0, 1}}), InputError, "its trace is 2");
    CHECK_REFUSED(start_from({{0.5, 0.1}, {0, 0.5}}), InputError, "Hermitian");
    CHECK_REFUSED(start_from({{0.5, 0.6}, {0.6, 0.5}}), InputError, "negative eigenvalue");
    CHECK_REFUSED(start_from(0.25 * Operator::identity(2)), InputError, "on 2 qubits");
}

} // namespace
} // namespace kronket::test
