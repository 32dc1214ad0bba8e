// Noisy shots as the rows of batches, held to the density matrix.
#include "tests/sim/support.hpp"

#include "sim/access.hpp"

#include <random>

namespace kronket::test {
namespace {

Circuit noisy_layers(int qubits, int layers, const std::vector<Channel>& channels) {
    std::mt19937_64 random(qubits);
    std::uniform_real_distribution angle(0.0, 3.0);
    Circuit circuit(qubits);
    for (int layer = 0; layer < layers; ++layer) {
        for (int qubit = 0; qubit < qubits; ++qubit) {
            circuit.ry(angle(random), qubit).rz(angle(random), qubit);
            circuit.channel(channels[random() % channels.size()], {qubit});
            circuit.channel(channels[random() % channels.size()], {qubit});
        }
        for (int qubit = layer % 2; qubit + 1 < qubits; qubit += 2) {
            circuit.cx(qubit, qubit + 1).channel(Channel::depolarizing(0.05), {qubit, qubit + 1});
        }
    }
    return circuit;
}

/// A batch shares a few passes between all its shots, where a walk takes some for each.
void check_is_batch(const Result& result) {
    CHECK(result.passes < static_cast<std::uint64_t>(result.shots) / 20);
}

TEST_CASE("trajectories in batches have the statistics of the density matrix") {
    const Operator projector{{1, 0}, {0, 0}};
    const Operator turned{{0, std::sqrt(0.5)}, {0, std::sqrt(0.5)}};
    const std::vector<std::vector<Channel>> mixes = {
        {Channel::pauli({{"X", 0.05}}), Channel::pauli({{"Y", 0.03}, {"Z", 0.1}})},
        {Channel::amplitude_damping(0.02), Channel::pauli({{"X", 0.02}})},
        {Channel::amplitude_damping(0.3), Channel::depolarizing(0.01), Channel::kraus({projector, turned})}};
    const std::vector observables = {PauliSum::parse("Z0 + 1"), PauliSum::parse("X1 Z2 + X3"),
                                     PauliSum::parse("Y0 Z5")};
    for (const auto& channels : mixes) {
        const Circuit circuit = noisy_layers(6, 3, channels);
        const Result exact =
            Simulator({.backend = Backend::cpu})
                .run(circuit,
                     {.shots = 0, .probabilities = true, .observables = observables, .method = Method::density});
        for (const Target& target : targets()) {
            INFO(target.name);
            const Result result = simulator(target).run(
                circuit, {.shots = 3000, .seed = 1, .observables = observables, .method = Method::statevector});
            check_is_batch(result);
            check_counts(result.counts, {exact.probabilities.begin(), exact.probabilities.end()}, result.shots);
            for (std::size_t i = 0; i < observables.size(); ++i) {
                CHECK(std::abs(result.expectations[i] - exact.expectations[i]) <
                      4.5 * result.standard_errors[i] + 1e-5);
            }
        }
    }
}

TEST_CASE("damping in a batch keeps the correlations of a wide state") {
    // Each qubit of a GHZ state decays alone, so Z0 Z11 is 1 - 2 g (1 - g), and X on all is (1 - g)^6.
    constexpr double gamma = 0.1;
    Circuit circuit = library::ghz(12);
    for (int qubit = 0; qubit < 12; ++qubit) {
        circuit.channel(Channel::amplitude_damping(gamma), {qubit});
    }
    const std::array exact = {1 - 2 * gamma * (1 - gamma), std::pow(1 - gamma, 6), gamma};
    const std::vector observables = {PauliSum::parse("Z0 Z11"), PauliSum::parse("XXXXXXXXXXXX"), PauliSum::parse("Z4")};
    for (const Target& target : plain_targets()) {
        INFO(target.name);
        const Result result = simulator(target).run(
            circuit, {.shots = 400, .seed = 2, .observables = observables, .method = Method::statevector});
        if (target.backend != Backend::cpu) { // There, a walk is as quick at this width.
            check_is_batch(result);
        }
        for (std::size_t i = 0; i < exact.size(); ++i) {
            CHECK(std::abs(result.expectations[i] - exact.at(i)) < 4.5 * result.standard_errors[i]);
        }
    }
}

TEST_CASE("shots that would mostly be the same, or need no state vector, are left to a walk") {
    const Circuit classical = Circuit(12).x(0).cx(0, 1).ccx(0, 1, 2);
    const auto passes = [](Circuit circuit, const Channel& channel) {
        for (int qubit = 0; qubit < 12; ++qubit) {
            circuit.channel(channel, {qubit});
        }
        const Simulator simulator({.backend = Backend::cpu, .threads = 1});
        return simulator.run(circuit, {.shots = 200, .seed = 1, .method = Method::statevector}).passes;
    };
    CHECK(passes(classical, Channel::pauli({{"X", 1}})) == 0);
    CHECK(passes(classical, Channel::pauli({{"X", 0.3}})) == 0);
    // A walk looks at each qubit once, where a batch would take a pass for every three.
    CHECK(passes(Circuit(12), Channel::amplitude_damping(0.2)) == 12);
}

TEST_CASE("a seed gives the same trajectories on any number of threads, and the same shots in any pieces") {
    const Circuit circuit = noisy_layers(5, 3, {Channel::amplitude_damping(0.1), Channel::pauli({{"X", 0.05}})});
    const RunOptions options{.shots = 500,
                             .seed = 3,
                             .observables = {PauliSum::parse("Z1")},
                             .noise = NoiseModel().add_readout(0.1, 0.2),
                             .method = Method::statevector};
    for (const Target& target : plain_targets()) {
        INFO(target.name);
        const auto run = [&](int threads, std::size_t piece_bytes) {
            return sim::Access::tuned_simulator(
                       {.backend = target.backend, .precision = target.precision, .threads = threads},
                       {.piece_bytes = piece_bytes})
                .run(circuit, options);
        };
        const Result one = run(1, 0);
        const Result three = run(3, 0);
        check_is_batch(one);
        CHECK(one.counts == three.counts);
        CHECK(one.expectations == three.expectations);
        CHECK(one.counts == run(2, 1 << 15).counts);
    }
}

} // namespace
} // namespace kronket::test
