// The state-vector engine against the reference engine, primitive by primitive, on every device.
#include "sim/reference/reference_engine.hpp"
#include "sim/statevector/statevector_engine.hpp"
#include "tests/sim/engine/actions.hpp"
#include "tests/support/targets.hpp"

#include <kronket/error.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

namespace kronket::test {
namespace {

/// Runs `check(engine, tolerance)` on every target, after `actions`.
template <typename Check>
void on_every_engine(int qubits, std::span<const Action> actions, Check check) {
    for (const auto& target : targets()) {
        INFO(target.name, ", ", qubits, " qubits");
        const auto engine = sim::make_statevector_engine(
            qubits, {backends::open_device(target.backend, target.options), target.precision});
        apply_all(*engine, actions);
        check(*engine, target.tolerance);
    }
}

std::unique_ptr<sim::Engine> reference_after(int qubits, std::span<const Action> actions) {
    auto reference = sim::make_reference_engine(qubits);
    apply_all(*reference, actions);
    return reference;
}

void check_state(int qubits, std::span<const Action> actions) {
    const auto expected = read_all(*reference_after(qubits, actions));
    on_every_engine(qubits, actions, [&](sim::Engine& engine, double tolerance) {
        CHECK(relative_distance(read_all(engine), expected) < tolerance);
    });
}

std::map<std::uint64_t, double> as_map(const sim::Distribution& distribution) {
    std::map<std::uint64_t, double> map;
    for (std::size_t row = 0; row < distribution.probabilities.size(); ++row) {
        map[distribution.outcomes.words[row]] += distribution.probabilities[row];
    }
    return map;
}

/// Entangles all but the two highest qubits, of which one is in superposition and the other is 1.
std::vector<Action> partly_entangled(int qubits, std::uint64_t seed) {
    auto actions = random_actions(qubits - 2, 120, seed);
    actions.push_back(pauli_rotation({qubits - 2}, "X", 0.7));
    actions.push_back(pauli_rotation({qubits - 2}, "Y", 1.1));
    actions.push_back(matrix_on({qubits - 1}, {0, 1, 1, 0}));
    return actions;
}

TEST_CASE("random actions give the reference's state") {
    for (const int qubits : {1, 2, 3, 4, 6, 9, 11, 14, 16}) {
        for (int seed = 0; seed < (qubits < 10 ? 6 : 2); ++seed) {
            INFO("seed ", seed);
            check_state(qubits,
                        random_actions(qubits, seed == 0 ? 3 * qubits : 250, 100 * qubits + seed, seed % 2 == 0));
        }
    }
}

TEST_CASE("general gates on pairs give the reference's state, alone and among others") {
    for (const int qubits : {2, 5, 9, 15}) {
        check_state(qubits, general_pair_actions(qubits, qubits < 10 ? 600 : 100, qubits));
        std::vector<Action> mixed;
        for (int round = 0; round < 8; ++round) {
            std::ranges::copy(general_pair_actions(qubits, 5, round), std::back_inserter(mixed));
            std::ranges::copy(random_actions(qubits, 10, round), std::back_inserter(mixed));
        }
        check_state(qubits, mixed);
    }
}

TEST_CASE("long runs of flips give the reference's state") {
    for (const int qubits : {12, 17}) {
        auto actions = general_pair_actions(qubits, 2 * qubits, 3);
        std::ranges::copy(reversible_actions(qubits, 200, qubits), std::back_inserter(actions));
        check_state(qubits, actions);
    }
}

TEST_CASE("a pass too long for one launch is split") {
    check_state(7, random_actions(7, 40, 5));
    std::vector<Action> actions;
    for (const Action& action : random_actions(9, 6000, 6)) {
        if (action.targets.size() < 2 || (action.targets.size() == 2 && action.controls.empty())) {
            actions.push_back(action);
        }
    }
    check_state(9, actions);
}

TEST_CASE("more phases than can wait are all applied") {
    std::vector<Action> actions(10);
    for (int qubit = 0; qubit < 10; ++qubit) {
        actions[qubit] = hadamard(qubit);
    }
    for (const Action& action : random_actions(10, 12000, 7)) {
        if (action.kind == Action::Kind::diagonal && action.targets.size() < 5) {
            actions.push_back(action);
        }
    }
    actions.push_back(hadamard(3));
    check_state(10, actions);
}

TEST_CASE("rotations near a half turn do not overflow") {
    std::vector<Action> actions;
    for (int step = 0; step < 200; ++step) {
        actions.push_back(pauli_rotation({step % 3}, "Y", 3.13));
        actions.push_back(controlled_x(step % 3, (step + 1) % 3));
    }
    check_state(3, actions);
}

TEST_CASE("a tiny angle is not dropped") {
    const std::vector actions = {hadamard(1), controlled_x(1, 2), controlled_x(2, 0), controlled_x(1, 0),
                                 pauli_rotation({0}, "X", 1e-18)};
    on_every_engine(3, actions, [](sim::Engine& engine, double tolerance) {
        CHECK(std::abs(read_all(engine)[1] / Complex(0, -0.5e-18 / std::sqrt(2)) - 1.0) < tolerance);
    });
}

TEST_CASE("weights and collapse follow the reference through a run of measurements") {
    constexpr int qubits = 10;
    const auto play = [](sim::Engine& engine, std::vector<bool>& outcomes) {
        std::vector<Complex> seen;
        for (std::size_t round = 0; round < 12; ++round) {
            apply_all(engine, random_actions(qubits, 15, round));
            const int qubit = static_cast<int>(7 * round % qubits);
            const auto weights = engine.weights(qubit);
            if (outcomes.size() == round) {
                outcomes.push_back(weights[1] > 0.3);
            }
            engine.collapse(qubit, outcomes[round], weights[outcomes[round] ? 1 : 0]);
            seen.insert(seen.end(), weights.begin(), weights.end());
        }
        const auto amplitudes = read_all(engine);
        seen.insert(seen.end(), amplitudes.begin(), amplitudes.end());
        return seen;
    };
    std::vector<bool> outcomes;
    const auto expected = play(*sim::make_reference_engine(qubits), outcomes);
    on_every_engine(qubits, {}, [&](sim::Engine& engine, double tolerance) {
        CHECK(relative_distance(play(engine, outcomes), expected) < tolerance);
    });
}

TEST_CASE("marginals match the reference") {
    for (const int qubits : {4, 16}) {
        const auto actions = partly_entangled(qubits, 11);
        const auto reference = reference_after(qubits, actions);
        for (const auto& kept : std::vector<std::vector<int>>{{}, {1}, {qubits - 1, 0, qubits - 2, 1}}) {
            auto expected = as_map(reference->marginal(kept, 1e-9));
            on_every_engine(qubits, actions, [&](sim::Engine& engine, double tolerance) {
                const auto actual = as_map(engine.marginal(kept, 1e-9));
                CHECK(actual.size() == expected.size());
                for (const auto& [outcome, probability] : actual) {
                    CHECK(std::abs(probability - expected[outcome]) < tolerance);
                }
            });
        }
    }
}

TEST_CASE("samples follow the distribution, and never hit an impossible outcome") {
    constexpr int shots = 20000;
    for (const int qubits : {5, 14}) {
        const auto actions = partly_entangled(qubits, 12);
        const std::vector kept = {2, qubits - 1, 0, qubits - 2, 1};
        const auto expected = as_map(reference_after(qubits, actions)->marginal(kept, 1e-20));
        on_every_engine(qubits, actions, [&](sim::Engine& engine, double /*tolerance*/) {
            sim::RandomStream random(1, 2);
            std::map<std::uint64_t, int> counts;
            for (const std::uint64_t outcome : engine.sample(kept, shots, random).words) {
                ++counts[outcome];
            }
            for (const auto& [outcome, probability] : expected) {
                CHECK(std::abs(counts[outcome] - shots * probability) <= 5 * std::sqrt(shots * probability) + 1);
            }
            CHECK(counts.size() == expected.size());
        });
    }
}

TEST_CASE("expectations match the reference") {
    for (const int qubits : {4, 15}) {
        std::vector<sim::PauliProduct> products;
        for (const Action& action : random_actions(qubits, 900, 13)) {
            if (action.kind == Action::Kind::pauli_rotation) {
                products.push_back({action.targets, action.paulis});
            }
        }
        const auto actions = partly_entangled(qubits, 14);
        const auto expected = reference_after(qubits, actions)->expectations(products);
        on_every_engine(qubits, actions, [&](sim::Engine& engine, double tolerance) {
            const auto actual = engine.expectations(products);
            CHECK(relative_distance(std::vector<Complex>(actual.begin(), actual.end()),
                                    std::vector<Complex>(expected.begin(), expected.end())) < tolerance);
        });
    }
}

/// Products on `least` to `most` qubits, with any letters.
std::vector<sim::PauliProduct> random_products(int qubits, int count, int least, int most) {
    std::minstd_rand random(qubits + count);
    std::vector<int> order(qubits);
    std::iota(order.begin(), order.end(), 0);
    std::vector<sim::PauliProduct> products(count);
    for (auto& product : products) {
        std::ranges::shuffle(order, random);
        product.qubits.assign(order.begin(), order.begin() + std::uniform_int_distribution(least, most)(random));
        std::generate_n(std::back_inserter(product.paulis), product.qubits.size(), [&] { return "XYZ"[random() % 3]; });
    }
    return products;
}

bool all_within(double tolerance, std::span<const double> actual, std::span<const double> expected) {
    return std::ranges::equal(actual, expected, [&](double a, double b) { return std::abs(a - b) < tolerance; });
}

TEST_CASE("products share passes, however many or wide they are, and leave the state as it was") {
    constexpr int qubits = 14;
    const auto actions = random_actions(qubits, 150, 21);
    auto products = random_products(qubits, 700, 1, 2);
    const std::size_t narrow = products.size();
    std::ranges::move(random_products(qubits, 60, 3, qubits), std::back_inserter(products));
    const auto expected = reference_after(qubits, actions)->expectations(products);
    on_every_engine(qubits, actions, [&](sim::Engine& engine, double tolerance) {
        const auto before = read_all(engine);
        CHECK(all_within(tolerance, engine.expectations(products), expected));
        CHECK(read_all(engine) == before);
        const std::uint64_t passes = engine.statistics().passes;
        static_cast<void>(engine.expectations(std::span(products).first(narrow)));
        CHECK(engine.statistics().passes - passes <= qubits * (qubits - 1) / 2);
    });
}

TEST_CASE("expectations between gates match the reference") {
    for (const int qubits : {3, 13}) {
        const auto start = random_actions(qubits, 20, 22, false);
        const auto actions = random_actions(qubits, 300, 23);
        std::vector<sim::ExpectationPoint> points;
        for (auto& product : random_products(qubits, 200, 1, std::min(qubits, 5))) {
            points.push_back({points.size() * actions.size() / 199, std::move(product)});
        }
        const auto reference = reference_after(qubits, start);
        const auto weights = reference->weights(0);
        const auto expected = reference->expectations_along(actions, points);
        const auto last = read_all(*reference);
        on_every_engine(qubits, start, [&](sim::Engine& engine, double tolerance) {
            const auto actual = engine.expectations_along(actions, points);
            CHECK(all_within(tolerance * (weights[0] + weights[1]), actual, expected));
            CHECK(relative_distance(read_all(engine), last) < tolerance);
        });
    }
}

TEST_CASE("wide gates agree with the reference, at every width, placement and control") {
    for (int width = 2; width <= 10; ++width) {
        for (const int qubits : width > 7 ? std::vector{width + 4} : std::vector{width, width + 2, 14}) {
            INFO(width, " targets");
            check_state(qubits, wide_actions(qubits, width, 100 * width + qubits));
        }
    }
}

TEST_CASE("a loaded state, its clone, a snapshot and a restart are independent") {
    for (const int qubits : {1, 13}) {
        const auto first = random_actions(qubits, 60, 15);
        const auto second = random_actions(qubits, 60, 16);
        const auto reference = reference_after(qubits, first);
        const auto loaded = read_all(*reference);
        apply_all(*reference, second);
        const auto continued = read_all(*reference);
        on_every_engine(qubits, second, [&](sim::Engine& engine, double tolerance) {
            engine.dense()->load([&](std::uint64_t start, std::span<Complex> part) {
                std::copy_n(&loaded[start], part.size(), part.begin());
            });
            const auto copy = engine.clone();
            apply_all(engine, second);
            CHECK(relative_distance(read_all(engine), continued) < tolerance);
            CHECK(relative_distance(read_all(*copy), loaded) < tolerance);
            const auto snapshot = engine.snapshot();
            engine.restart();
            apply_all(engine, first);
            CHECK(relative_distance(read_all(engine), loaded) < tolerance);
            snapshot->restore();
            CHECK(relative_distance(read_all(engine), continued) < tolerance);
        });
    }
}

TEST_CASE("idle qubits take no memory") {
    const std::vector actions = {hadamard(126), controlled_x(126, 3), controlled_x(3, 70), hadamard(100)};
    on_every_engine(127, actions, [](sim::Engine& engine, double tolerance) {
        const auto amplitudes = engine.amplitudes({2, {1 << 3, (1ULL << 62) | (1 << 6), 1 << 3, 0}});
        CHECK(std::abs(amplitudes[0] - 0.5) < tolerance);
        CHECK(amplitudes[1] == 0.0);
    });
}

TEST_CASE("a list of outcomes that cannot fit is refused before it is begun") {
    std::vector<int> qubits(60);
    std::iota(qubits.begin(), qubits.end(), 0);
    std::vector<Action> actions;
    std::ranges::transform(qubits, std::back_inserter(actions), hadamard);
    on_every_engine(60, actions, [&](sim::Engine& engine, double /*tolerance*/) {
        CHECK_THROWS_WITH_AS(static_cast<void>(engine.marginal(qubits, 1e-24)), doctest::Contains("EiB"),
                             ResourceError);
    });
}

TEST_CASE("a state that cannot fit is refused with the sizes") {
    on_every_engine(50, {}, [](sim::Engine& engine, double /*tolerance*/) {
        std::vector<int> all(50);
        std::iota(all.begin(), all.end(), 0);
        CHECK_THROWS_WITH_AS(engine.dense()->reserve(all), doctest::Contains("PiB of memory, but"), ResourceError);
    });
}

} // namespace
} // namespace kronket::test
