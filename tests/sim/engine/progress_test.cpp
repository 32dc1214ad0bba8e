// The share in a progress report follows the work, whatever that work is made of.
#include "sim/engine/progress_reporter.hpp"
#include "tests/sim/support.hpp"

#include <algorithm>
#include <latch>
#include <thread>

namespace kronket::test {
namespace {

/// Hears of every poll, so that nothing here depends on how long the work takes.
class Reports {
public:
    Reports() : pause_(sim::ProgressReporter::seconds_between_reports.exchange(-1)) {}
    Reports(const Reports&) = delete;
    Reports& operator=(const Reports&) = delete;
    ~Reports() { sim::ProgressReporter::seconds_between_reports = pause_; }

    /// The share rose from 0 to 1 in steps of less than a third, and left 1 for the last report.
    void check_steady() {
        const std::vector<double> shares = std::exchange(shares_, {});
        REQUIRE(shares.size() > 2);
        double largest_step = 0;
        for (std::size_t j = 1; j < shares.size(); ++j) {
            largest_step = std::max(largest_step, shares[j] - shares[j - 1]);
        }
        CHECK(std::ranges::is_sorted(shares));
        CHECK(largest_step < 1.0 / 3);
        CHECK(shares.front() == 0);
        CHECK(std::ranges::find(shares, 1) == shares.end() - 1);
        CHECK(shares[shares.size() / 2] < 0.9);
    }

    const ProgressCallback progress = [this](const Progress& now) { shares_.push_back(now.finished); };

    /// Its small tiles make many passes of one batch.
    const Simulator tiled = simulator(
        {"", Backend::cpu, Precision::double_, {.tile_qubits = 6, .stage_qubits = 3, .streaming_qubits = 1}, 0});
    const Circuit deep = library::random(12, 40, 1).rx(Parameter("theta"), 0);
    const Bindings theta = {{"theta", 1}};

private:
    double pause_;
    std::vector<double> shares_;
};

TEST_CASE_FIXTURE(Reports, "progress moves within one circuit") {
    tiled.run(deep, {.parameters = theta, .progress = progress});
    check_steady();
    State state = tiled.simulate(deep, {.parameters = theta, .progress = progress});
    check_steady();
    state.apply(deep, {.parameters = theta, .progress = progress});
    check_steady();
    CHECK(tiled.validate(library::random(4, 400, 1), {.progress = progress}).passed());
    check_steady();
    CHECK(tiled.unitary_of(library::random(8, 100, 1), {.progress = progress}).num_qubits() == 8);
    check_steady();
}

TEST_CASE_FIXTURE(Reports, "progress moves within branches, noise, a gradient, shots and the rows of a sweep") {
    const Circuit branching = Circuit(12, 1).h(0).measure(0, 0).append(deep);
    tiled.run(branching, {.parameters = theta, .progress = progress});
    check_steady();
    const NoiseModel noise = NoiseModel().add(Channel::depolarizing(0.01), {"cx"});
    tiled.run(library::random(6, 40, 1), {.shots = 7, .seed = 1, .noise = noise, .progress = progress});
    check_steady();
    tiled.run(library::random(7, 60, 1), {.noise = noise, .method = Method::density, .progress = progress});
    check_steady();
    tiled.run(Circuit(12).ry(Parameter("theta"), 1).append(deep),
              {.observables = {PauliSum::parse("Z0"), PauliSum::parse("X1")},
               .parameters = theta,
               .gradient = true,
               .progress = progress});
    check_steady();
    tiled.run(Circuit(1, 6400).h(0).measure(0, 0), {.shots = 120'000, .progress = progress});
    check_steady();
    CHECK(tiled.sweep(Circuit(14).append(deep), {theta}, {.progress = progress}).size() == 1);
    check_steady();
}

TEST_CASE_FIXTURE(Reports, "progress moves within batches") {
    // On more threads, the others might do it all while the one that reports is kept waiting.
    const Simulator alone({.backend = Backend::cpu, .threads = 1});
    const NoiseModel noise = NoiseModel().add(Channel::depolarizing(0.01), {"cx"});
    alone.run(library::random(6, 40, 1), {.shots = 500, .seed = 1, .noise = noise, .progress = progress});
    check_steady();
    CHECK(alone.evaluate(deep, std::vector<double>(100), {PauliSum::parse("Z0")}, {.progress = progress}).rows == 100);
    check_steady();
}

TEST_CASE("a caller that only waits for its workers still reports, and its callback's exception stops them") {
    bool waits = false;
    const sim::ProgressReporter reporter({}, [&](const Progress& /*now*/) {
        if (waits) {
            throw std::domain_error("enough");
        }
    });
    std::latch both(2);
    const auto work = [&](int worker) {
        both.arrive_and_wait();
        if (worker == 0) {
            waits = true;
            return;
        }
        for (;;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            sim::ProgressReporter::poll();
        }
    };
    CHECK_THROWS_AS(sim::ProgressReporter::run_workers(2, work), std::domain_error);
}

} // namespace
} // namespace kronket::test
