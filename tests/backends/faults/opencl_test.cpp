// An OpenCL GPU whose compiler fails.
#include "tests/backends/faults/machine.hpp"
#include "tests/support/targets.hpp"

namespace kronket::test {
namespace {

TEST_CASE("after a failed OpenCL build, auto takes the CPU, and devices says why") {
    if (!available(Backend::opencl)) {
        return;
    }
    const StubMachine machine(KRONKET_MODULE);
    const auto broken = [](std::string_view command) { return StubMachine::with("LD_PRELOAD=" KRONKET_STUB, command); };
    CHECK(machine.json(broken(StubMachine::run_long))["backend"] == "cpu");
    machine.check_failure(broken("kronket run examples/bell.qasm --backend opencl"), 4, "could not build a program");
    const Json opencl = machine.json(broken("kronket devices"))["backends"][2];
    CHECK(opencl["available"] == false);
    CHECK(has(opencl["reason"].get<std::string>(), "could not build a program"));
}

} // namespace
} // namespace kronket::test
