// The allowances of a try.
#include "tests/sim/support.hpp"

#include "sim/engine/work_meter.hpp"

namespace kronket::test {
namespace {

TEST_CASE("a try earns work with its gates, and more once a branch has ended") {
    sim::WorkMeter meter({.at_first = 100, .gates = 10, .at_most = 2000, .in_all = 5000});
    CHECK_THROWS_AS(meter.spend(101), sim::OverBudget);
    meter.run_gates(10);
    meter.spend(2000);
    CHECK_THROWS_AS(meter.spend(1), sim::OverBudget);
    meter.reach_an_end();
    meter.spend(3000);
    CHECK_THROWS_AS(meter.spend(1), sim::OverBudget);
}

TEST_CASE("a try is refused only if its recent pace promises too long a wait") {
    const auto run = [](int cheap_gates, int dear_gates) {
        sim::WorkMeter meter({.gates = static_cast<double>(cheap_gates + dear_gates), .foreseen = 1e11});
        for (int gate = 0; gate < cheap_gates + dear_gates; ++gate) {
            meter.spend(gate < cheap_gates ? 1e3 : 1e8);
            meter.run_gates(1);
        }
        return meter.spent();
    };
    CHECK(run(0, 500) == 5e10);
    CHECK_REFUSED(run(10000, 2000), ResourceError, "name this method");
    CHECK_REFUSED(run(4'000'000, 2000), ResourceError, "name this method");
}

} // namespace
} // namespace kronket::test
