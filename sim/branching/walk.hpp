// Visits every branch of a circuit that a result depends on, simulating each once.
#pragma once

#include "sim/branching/path.hpp"

#include <limits>
#include <optional>

namespace kronket::sim {

/// Why a branch is simulated. It is dropped once it has none of the three.
struct Share {
    std::int64_t shots = 0;
    double probability = 0; ///< For exact averages; 0 if none is wanted, or once it is below 1e-24.
    bool followed = false;  ///< The one branch whose amplitudes are reported.
};

struct WalkOptions {
    std::uint64_t seed = 0;
    Share share = {};
    std::int64_t max_branches = 1; ///< With a probability.
    std::size_t max_copies = std::numeric_limits<std::size_t>::max();

    /// Puts the engine back into the state that the walk began with.
    std::function<void()> restart = {};
};

/// Called at the end of each branch, with the engine in its state and the branch's own random stream.
using LeafVisitor = std::function<void(const Path&, const Share&, RandomStream&)>;

/// Keeps a copy of the state at each open fork while one fits, and otherwise replays from the nearest copy.
/// Both give the same results, bit for bit.
/// @throws ResourceError past `max_branches`.
void walk(Engine& engine, const Path& start, const WalkOptions& options, const LeafVisitor& visit);

/// Takes `path` to its end along the branch that a walk with this seed follows, and returns each outcome taken.
std::vector<std::size_t> follow(Engine& engine, Path& path, std::uint64_t seed);

/// `seed`, or a fresh one below 2^53, which any JSON reader keeps whole.
[[nodiscard]] std::uint64_t choose_seed(std::optional<std::uint64_t> seed);

} // namespace kronket::sim
