// Simulator::trace(): the branches that it shows, and their states.
#include "sim/access.hpp"

#include <kronket/kronket.hpp>

#include <doctest/doctest.h>

namespace kronket::test {
namespace {

TEST_CASE("a trace shows each branch once at each barrier, also where branches are replayed") {
    Circuit circuit(3, 3);
    circuit.h({0, 2}).cx(0, 1).barrier().measure(0, 0).barrier({0}).measure(2, 2);
    circuit.when({2}, 1, [](Circuit& then) { then.barrier(); }).measure(1, 1);
    for (const std::size_t max_copies : {0, 8}) {
        const Simulator simulator = sim::Access::tuned_simulator({.backend = Backend::cpu}, {.max_copies = max_copies});
        std::map<int, int> visits;
        std::map<std::string, std::int64_t> counts;
        std::int64_t ended = 0;
        Checkpoint kept;
        const auto visit = [&](const Checkpoint& point) {
            ++visits[point.barrier.value_or(-1)];
            kept = point;
            CHECK(point.first_shot == ended);
            const double z = point.barrier == 0 ? 0 : point.bits[0] ? -1 : 1;
            CHECK(point.state.expectation(PauliSum::parse("Z1")) == doctest::Approx(z));
            CHECK(point.passed == point.barrier.value_or(point.bits[2] ? 3 : 2));
            for (const auto& [key, count] : point.counts) {
                counts[key] += count;
                ended += count;
            }
        };
        const Result result =
            simulator.trace(circuit, {visit}, {.shots = 200, .seed = 1, .method = Method::statevector});
        CHECK(visits == std::map<int, int>{{0, 1}, {1, 2}, {2, 2}, {-1, 4}});
        CHECK(std::ranges::equal(counts, result.counts));
        CHECK_THROWS_WITH_AS(static_cast<void>(kept.state.to_vector()), doctest::Contains("visited"), InputError);
    }
}

TEST_CASE("an exact trace averages to the density method's state, on any of its qubits") {
    Circuit circuit = library::random(5, 3, 1);
    circuit.channel(Channel::amplitude_damping(0.3), {0, 3}).reset(1).barrier().h(0);
    const std::vector<int> qubits = {4, 0, 3};
    const auto mean_by = [&](Method method) {
        Operator mean = 0.0 * Operator::identity(3);
        const auto add = [&](const Checkpoint& point) {
            mean = mean + (point.barrier ? point.probability : 0) * point.state.reduced_density_matrix(qubits);
        };
        Simulator({.backend = Backend::cpu}).trace(circuit, {add, true}, {.shots = 0, .method = method});
        return mean;
    };
    CHECK(std::abs(mean_by(Method::density).trace() - 1.0) < 1e-12);
    CHECK(distance(mean_by(Method::density), mean_by(Method::statevector)) < 1e-12);
}

} // namespace
} // namespace kronket::test
