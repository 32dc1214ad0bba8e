// States in .npy files.
#pragma once

#include "sim/engine.hpp"
#include "sim/files/atomic_file.hpp"
#include "sim/files/npy.hpp"

#include <fstream>

namespace kronket::sim {

/// A state file whose header has been read. Each member throws an InputError that names the file.
class StateFile {
public:
    explicit StateFile(const std::filesystem::path& path);

    [[nodiscard]] int num_qubits() const;
    void require_qubits(int num_qubits) const;

    /// Can be called once. Returns the norm that the file's state had.
    double load_into(Engine& engine, Precision precision);

private:
    std::string name_;
    std::ifstream stream_;
    NpyReader reader_;
};

/// Writes the first 2^num_qubits amplitudes. The caller commits the file.
void write_state(AtomicFile& file, Engine& engine, int num_qubits, Precision precision);

} // namespace kronket::sim
