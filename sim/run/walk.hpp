// Visits every branch of a circuit that a result depends on, simulating each once.
#pragma once

#include "sim/run/path.hpp"

#include <atomic>
#include <limits>
#include <optional>

namespace kronket::sim {

/// Why a branch is simulated. It is dropped once it has none of the three.
struct Share {
    std::int64_t shots = 0;
    double probability = 0; ///< For exact averages; 0 if none is wanted, or once it is below 1e-24.
    bool followed = false;  ///< The one branch whose amplitudes are reported.
};

/// How much of the `whole` run a branch is: by its shots, or without any, by its probability.
[[nodiscard]] inline double weight_of(const Share& part, const Share& whole) {
    return whole.shots > 0 ? static_cast<double>(part.shots) / static_cast<double>(whole.shots) : part.probability;
}

/// Shares one walk between threads. Each walks all the branches with more shots than `most_shots`. Their ends, and
/// the smaller branches that leave them, are jobs, and each is done by the first thread to reach it.
struct Jobs {
    std::int64_t most_shots = 0;
    std::atomic<std::uint64_t> taken = 0;
    std::atomic<bool> abandoned = false; ///< A thread has failed.
};

struct WalkOptions {
    std::uint64_t seed = 0;
    Share share = {};
    std::int64_t max_branches = 1; ///< With a probability.
    std::size_t max_copies = std::numeric_limits<std::size_t>::max();

    /// Puts the engine back into the state that the walk began with.
    std::function<void()> restart = {};
    Jobs* jobs = nullptr;

    /// For a path that stops at barriers: called once as each branch reaches one, and not for a replay.
    std::function<void(const Path&, const Share&)> at_barrier = {};
};

/// The end of a branch, with the engine in its state.
struct Leaf {
    const Path& path;
    Share share;
    RandomStream random; ///< The branch's own.
    std::uint64_t job;   ///< In order of this, the leaves come as they do on one thread.
};

using LeafVisitor = std::function<void(Leaf&)>;

/// Keeps a copy of the state at each open fork while one fits, and otherwise replays from the nearest copy.
/// Both give the same results, bit for bit.
/// @throws ResourceError past `max_branches`.
void walk(Engine& engine, const Path& start, const WalkOptions& options, const LeafVisitor& visit);

/// Takes `path` to its end along the branch that a walk with this seed follows, and returns each outcome taken.
std::vector<std::size_t> follow(Engine& engine, Path& path, std::uint64_t seed);

} // namespace kronket::sim
