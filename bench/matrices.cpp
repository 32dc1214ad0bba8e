// Runs a circuit of explicit matrices, which the command cannot be given, and reports as `kronket run --json` does.
#include "bench/circuit_file.hpp"

#include <iostream>

int main(int count, char** arguments) try {
    using namespace kronket;
    if (count < 5) {
        std::cerr << "usage: bench-matrices FILE cpu|cuda|opencl single|double statevector|auto [INDEX...]\n";
        return 2;
    }
    RunOptions options{.shots = 0,
                       .method = arguments[4] == std::string_view("auto") ? Method::automatic : Method::statevector};
    for (int index = 5; index < count; ++index) {
        options.amplitudes.emplace_back(parse_whole(arguments[index]));
    }
    const Result result =
        Simulator(bench::device_named(arguments[2], arguments[3])).run(bench::load_circuit(arguments[1]), options);
    nlohmann::json report = {{"device", result.device.name},
                             {"method", to_string(result.method)},
                             {"passes", result.passes},
                             {"seconds", {{"plan", result.seconds.plan}, {"simulate", result.seconds.simulate}}}};
    for (int index = 5; index < count; ++index) {
        const Complex amplitude = result.amplitudes.at(index - 5);
        report["amplitudes"][arguments[index]] = {amplitude.real(), amplitude.imag()};
    }
    std::cout << report << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
