// States in .npy files.
#pragma once

#include "backends/support/atomic_file.hpp"
#include "sim/engine/engine.hpp"
#include "sim/files/input_file.hpp"
#include "sim/files/npy.hpp"

#include <kronket/ranks.hpp>

#include <istream>
#include <memory>
#include <optional>

namespace kronket::sim {

/// A state file whose header has been read. Each member throws an InputError that names the file.
/// Of several ranks, only rank 0 opens it, and hands each stretch on to the others.
class StateFile {
public:
    StateFile(const std::filesystem::path& path, const Ranks& ranks);
    StateFile(std::shared_ptr<InputFile> file, const Ranks& ranks, bool takes_matrix = false);

    [[nodiscard]] int num_qubits() const;
    void require_qubits(int num_qubits) const;

    /// Can be called once. Returns the norm that the file's state had.
    double load_into(Engine& engine, Precision precision);

    /// The whole density matrix instead, if that is what the file holds.
    [[nodiscard]] std::optional<Operator> read_matrix();

private:
    void read(std::span<Complex> numbers);

    std::shared_ptr<InputFile> file_;
    std::string name_;
    Ranks ranks_;
    std::unique_ptr<std::streambuf> bytes_;
    std::istream stream_;
    std::optional<NpyReader> reader_;
    std::uint64_t length_ = 0;
};

/// Where this rank saves a state to `path`. Each stretch reaches every rank, and all but rank 0 discard it.
[[nodiscard]] std::filesystem::path destination_on(const Ranks& ranks, const std::filesystem::path& path);

/// Writes the first 2^num_qubits amplitudes. The caller commits the file.
void write_state(backends::AtomicFile& file, Engine& engine, int num_qubits, Precision precision);

} // namespace kronket::sim
