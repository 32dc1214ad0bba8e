// Cards that are old, busy, slow or many, on a stub of the CUDA runtime.
#include "tests/backends/faults/machine.hpp"

#include "backends/device.hpp"

#include <cuda_runtime_api.h>

extern "C" const kronket::backends::Provider* kronket_provider();

namespace kronket::test {
namespace {

class CudaMachine : public StubMachine {
public:
    CudaMachine() : StubMachine(KRONKET_MODULE) {}

    [[nodiscard]] static std::string on(std::string_view cards, std::string_view command) {
        return with(fmt::format("STUB_CARDS='{}'", cards), command);
    }

    /// The back end that `auto` takes, with the model if it is a card.
    [[nodiscard]] std::string choice(std::string_view cards, std::string_view options = "") const {
        const Outcome outcome = run(on(cards, fmt::format("{} {} --json", run_long, options)));
        REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
        const Json result = Json::parse(outcome.output);
        return fmt::format("{} {}", result["backend"].get<std::string>(),
                           result["backend"] == "cuda" ? result["device"].get<std::string>() : "alone");
    }
};

TEST_CASE_FIXTURE(CudaMachine, "auto goes on to the next card, and then to the CPU") {
    for (const std::string card : {"old", "busy", "old-driver", "faulty", "full"}) {
        INFO(card);
        CHECK(choice(card + " good") == "cuda good");
        CHECK(choice(fmt::format("{0} {0}", card)) == "cpu alone");
    }
    const Json amplitudes = json(on("old busy", run_long))["amplitudes"];
    CHECK(amplitudes == json(fmt::format("{} --backend cpu", run_long))["amplitudes"]);
}

TEST_CASE_FIXTURE(CudaMachine, "auto gives a batch to a card that has room for it") {
    write(
        "deep.qasm",
        "include \"stdgates.inc\"; input float a; qubit[10] q; for int i in [1:1000] { rx(a) q; cz q[0:4], q[5:9]; }");
    std::string rows = "a\n";
    for (int row = 0; row < 20'000; ++row) {
        rows += "1\n";
    }
    write("rows.csv", rows);
    const auto first_row = [&](std::string_view cards) {
        const std::string sweep = "kronket run deep.qasm --sweep rows.csv --shots 0 --expect Z0 --threads 1 --json";
        return Json::parse(run(on(cards, sweep + " | head -n 1")).output);
    };
    CHECK(first_row("nearly-full good")["device"] == "good");
    CHECK(first_row("nearly-full")["backend"] == "cpu");
}

TEST_CASE_FIXTURE(CudaMachine, "a named card that cannot be used is refused, and devices gives the same reason") {
    for (const auto& [card, reason] : {std::pair{"old", "the card is too old"},
                                       {"busy", "another program holds the card"},
                                       {"old-driver", "update the NVIDIA driver"}}) {
        const std::string cards = fmt::format("{} good", card);
        check_failure(on(cards, "kronket run examples/bell.qasm --backend cuda"), 3, reason);
        CHECK(has(text(on(cards, "kronket devices")), reason));
        const Json cuda = json(on(cards, "kronket devices"))["backends"][1];
        CHECK(has(cuda["reason"].get<std::string>(), fmt::format("device 0 ({})", card)));
        REQUIRE(cuda["devices"].size() == 1);
        CHECK(cuda["devices"][0]["index"] == 1);
    }
}

TEST_CASE_FIXTURE(CudaMachine, "auto weighs each card's own bandwidth and rate of doubles") {
    CHECK(choice("slow-memory") == "cpu alone");
    CHECK(choice("slow-double") == "cpu alone");
    CHECK(choice("slow-double", "--precision single") == "cuda slow-double");
    CHECK(choice("halved good", "--precision single") == "cuda good");
}

TEST_CASE_FIXTURE(CudaMachine, "a run starts only the card that it uses") {
    CHECK(run(on("good good good", fmt::format("{} --backend cuda --device 2", run_long))).errors == "context on 2\n");
    CHECK(run(on("slow-memory good good", run_long)).errors == "context on 1\n");
}

#ifdef KRONKET_MPI_STUB
TEST_CASE_FIXTURE(CudaMachine, "each rank starts its own card, and gives Open MPI device memory only when told to") {
    std::filesystem::create_symlink(KRONKET_MPI_MODULE, path("libkronket-mpi.so"));
    write("c.qasm", R"(include "stdgates.inc"; qubit[12] q;
        for int layer in [1:20] { rx(0.3) q; for int i in [1:11] { cz q[i - 1], q[i]; } })");
    const auto events = [&](std::string_view variables) {
        const std::string job =
            fmt::format("timeout 120 {} 2 env LD_PRELOAD={} {} kronket run c.qasm --distributed --split state "
                        "--backend cuda --shots 0 --amplitudes 0 2>&1 >result | sort -u",
                        std::filesystem::absolute("tests/sim/ranks/launch").string(), KRONKET_MPI_STUB, variables);
        return text(on("good good", job));
    };
    const auto expected = [](std::string_view memory) {
        return fmt::format("context on 0\ncontext on 1\n{0} memory sent under card 0\n{0} memory sent under card 1\n",
                           memory);
    };
    CHECK(events("") == expected("host"));
    CHECK(events("KRONKET_CUDA_AWARE_MPI=1") == expected("device"));
}
#endif

TEST_CASE("a card's figures give its speed") {
    const backends::Speed single = kronket_provider()->speed(0, Precision::single);
    CHECK(single.bytes == doctest::Approx(3.35e12).epsilon(0.01));
    CHECK(single.multiply_adds == doctest::Approx(33.5e12).epsilon(0.01));
    CHECK(kronket_provider()->speed(0, Precision::double_).multiply_adds == single.multiply_adds / 2);
}

TEST_CASE("a card is current only while Kronket needs it, and then the caller's own is again") {
    const auto current = [] {
        int index = -1;
        cudaGetDevice(&index);
        return index;
    };
    for (const int own : {0, 1}) {
        cudaSetDevice(own);
        int within = -1;
        kronket_provider()->open({.index = 1 - own})->while_current([&] { within = current(); });
        CHECK(within == 1 - own);
        CHECK(current() == own);
    }
}

} // namespace
} // namespace kronket::test
