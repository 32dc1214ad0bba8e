// The kronket command on a machine whose GPUs are stubs.
#pragma once

#include "tests/cli/shell.hpp"

#include <fmt/format.h>

namespace kronket::test {

/// A shell in which the library finds no module but the one that a test gives it.
class StubMachine : public Shell {
public:
    /// Long enough for one thread that a GPU is worth starting, and yet quick, since the gates merge.
    static constexpr std::string_view run_long =
        "kronket run long.qasm --method statevector --threads 1 --shots 0 --amplitudes 0";

    explicit StubMachine(const std::filesystem::path& module) {
        for (const std::filesystem::path& file : {std::filesystem::path(KRONKET_LIBRARY), module}) {
            std::filesystem::create_symlink(file, path(file.filename().string()));
        }
        set_length(4000);
    }

    /// Of the circuit that `run_long` runs.
    void set_length(int gates) const {
        write("long.qasm", fmt::format(R"(OPENQASM 3; include "stdgates.inc"; qubit[22] q; h q[0];
            for int i in [1:21] {{ cx q[0], q[i]; }}
            for int i in [1:{}] {{ rz(0.1) q[0]; }})",
                                       gates));
    }

    [[nodiscard]] static std::string with(std::string_view variables, std::string_view command) {
        return fmt::format("LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH {} {}", variables, command);
    }
};

} // namespace kronket::test
