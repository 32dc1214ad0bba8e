// OpenCL GPUs that are many or slow, or whose compiler fails, on a stub over PoCL.
#include "tests/backends/faults/machine.hpp"
#include "tests/support/targets.hpp"

#include <algorithm>
#include <fmt/ranges.h>

namespace kronket::test {
namespace {

class OpenClMachine : public StubMachine {
public:
    static constexpr int worth_building = 50'000; ///< Gates.
    static constexpr int worth_starting = 4000;

    OpenClMachine() : StubMachine(KRONKET_MODULE) { set_length(worth_building); }

    [[nodiscard]] static std::string on(std::string_view gpus, std::string_view command) {
        const std::vector<std::string_view> drivers(std::ranges::count(gpus, ' ') + 1, "basic");
        return with(fmt::format("LD_PRELOAD={} STUB_GPUS='{}' POCL_DEVICES='{}' OCL_ICD_VENDORS=pocl.icd "
                                "KRONKET_CACHE_DIR=cache",
                                KRONKET_STUB, gpus, fmt::join(drivers, " ")),
                    command);
    }

    /// The GPU that `auto` takes, or "cpu", after the contexts that it created. The expectation has a kernel of its
    /// own.
    [[nodiscard]] std::string choice(std::string_view gpus) const {
        const Outcome outcome = run(on(gpus, fmt::format("{} --expect 'X0 + Y0 Z1' --json", run_long)));
        REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
        const Json result = Json::parse(outcome.output);
        return outcome.errors + result[result["backend"] == "cpu" ? "backend" : "device"].get<std::string>();
    }

    void empty_cache() const { std::filesystem::remove_all(path("cache")); }
};

TEST_CASE_FIXTURE(OpenClMachine, "after a failed build, auto goes on to the next GPU, and then to the CPU") {
    if (!available(Backend::opencl)) {
        return;
    }
    for (const std::string gpu : {"builds-nothing", "lacks-a-kernel", "lacks-segments"}) {
        empty_cache();
        CHECK(choice(gpu + " small") == "context on 0\ncontext on 1\nsmall");
        CHECK(choice(gpu) == "context on 0\ncpu");

        const Outcome devices = run(on(gpu + " small", "kronket devices --json"));
        const Json opencl = Json::parse(devices.output)["backends"][2];
        CHECK(has(opencl["reason"].get<std::string>(), fmt::format("device 0 ({}): OpenCL could not build", gpu)));
        REQUIRE(opencl["devices"].size() == 1);
        CHECK(opencl["devices"][0]["index"] == 1);
    }
}

TEST_CASE_FIXTURE(OpenClMachine, "a named GPU builds a kernel at its first use, and a failure is then an error") {
    if (!available(Backend::opencl)) {
        return;
    }
    const std::string named = on("lacks-a-kernel", fmt::format("{} --backend opencl", run_long));
    CHECK(run(named).status == 0);
    const Outcome outcome = run(named + " --expect 'X0 + Y0 Z1'");
    CHECK(outcome.status == 4);
    CHECK(has(outcome.errors, "could not build a program"));
    CHECK(run(named).status == 0);
}

TEST_CASE_FIXTURE(OpenClMachine, "a failed build is listed until it succeeds, and the listing tries it again") {
    if (!available(Backend::opencl)) {
        return;
    }
    const auto is_listed = [&] { return json(on("lacks-a-kernel", "kronket devices"))["backends"][2]["available"]; };
    CHECK(choice("lacks-a-kernel") == "context on 0\ncpu");
    CHECK(is_listed() == false);
    CHECK(run("STUB_MENDED=1 " + on("lacks-a-kernel", "kronket devices")).status == 0);
    CHECK(is_listed() == true);
}

TEST_CASE_FIXTURE(OpenClMachine, "auto starts no GPU for a short run until a long one has built its kernels") {
    if (!available(Backend::opencl)) {
        return;
    }
    set_length(worth_starting);
    CHECK(choice("good") == "cpu");
    set_length(worth_building);
    CHECK(choice("good") == "context on 0\ngood");
    set_length(worth_starting);
    CHECK(choice("good") == "context on 0\ngood");
}

TEST_CASE_FIXTURE(OpenClMachine, "many short runs on one simulator pay for the builds") {
    if (!available(Backend::opencl)) {
        return;
    }
    set_length(worth_starting);
    CHECK(run(on("good", "many-runs long.qasm")).output == "cpu\nopencl\n");
}

TEST_CASE_FIXTURE(OpenClMachine, "auto starts the most promising GPU, and another only if that proves slow") {
    if (!available(Backend::opencl)) {
        return;
    }
    CHECK(choice("small good small") == "context on 1\ngood");
    CHECK(choice("small good slow") == "context on 1\ngood"); // Its kernels are built by now.
    empty_cache();
    CHECK(choice("small good slow") == "context on 2\ncontext on 1\ngood");
    CHECK(choice("slow") == "context on 0\ncpu");
}

} // namespace
} // namespace kronket::test
