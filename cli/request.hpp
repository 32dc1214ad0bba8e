// What the command line asks for.
#pragma once

#include <kronket/drawing.hpp>
#include <kronket/options.hpp>
#include <kronket/qasm.hpp>

namespace kronket::cli {

enum class Command { run, validate, unitary, draw, info, devices, print };

struct Request {
    Command command = Command::print;
    std::string text; ///< For `print`: the help, the version or a completion script.
    std::string file; ///< "-" is standard input.
    bool json = false;
    qasm::Options reading;
    SimulatorOptions simulator;
    RunOptions run;
    std::vector<std::string> observables; ///< As typed.
    bool all_amplitudes = false;          ///< `run.amplitudes` is then filled in once the circuit is read.
    std::string sweep;
    std::optional<double> tolerance;
    std::optional<std::int64_t> shots_to_compare;
    std::string save;    ///< The .npy file for a unitary or a density matrix.
    std::string picture; ///< The SVG file to write.
    DrawOptions drawing;
    std::optional<int> width;
    bool distributed = false;
    std::optional<int> ranks; ///< For `info` to plan for.
};

/// Also reads the observable and noise files.
/// @throws InputError for bad usage.
[[nodiscard]] Request parse_arguments(int count, const char* const* arguments);

} // namespace kronket::cli
