// Puts an engine into the state that a run starts from.
#pragma once

#include "sim/files/state_file.hpp"

#include <kronket/starting_state.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace kronket::sim {

/// A starting state that is loaded any number of times: for each replayed branch, gradient and row of a sweep. A vector
/// in a file is streamed each time, since a copy in memory may not fit, and it may be a pipe. Thread-safe.
/// If the state is split between `ranks`, they all make the same calls, on one thread each.
class InitialState {
public:
    /// Reads a file's header. `mixed` says whether the engines will hold a density matrix.
    /// @throws InputError if `start` is no such state of `num_qubits`.
    InitialState(StartingState start, int num_qubits, const Ranks& ranks, bool mixed = false);

    /// `engine` is in |0...0>.
    void load(Engine& engine, Precision precision);

    /// Adds a warning if a load has had to correct the norm.
    void warn(std::vector<std::string>& warnings) const;

private:
    /// The file, just past its header.
    [[nodiscard]] std::unique_ptr<StateFile> open();

    void check_matrix(const Operator& matrix, bool mixed);

    StartingState start_;
    std::string name_;
    std::shared_ptr<InputFile> file_;
    int num_qubits_;
    Ranks ranks_;
    std::mutex mutex_;
    std::unique_ptr<StateFile> first_; ///< Opened by the constructor for the first load.
    std::atomic<double> norm_ = 1;     ///< Of a matrix, its trace.
};

} // namespace kronket::sim
