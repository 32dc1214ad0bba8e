// What a Simulator can be told. Every field has a default, and new ones only ever come at the end.
#pragma once

#include <kronket/angle.hpp>
#include <kronket/backend.hpp>
#include <kronket/basis_index.hpp>
#include <kronket/method.hpp>
#include <kronket/noise.hpp>
#include <kronket/pauli_sum.hpp>
#include <kronket/progress.hpp>
#include <kronket/ranks.hpp>
#include <kronket/starting_state.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace kronket {

struct SimulatorOptions {
    Backend backend = Backend::automatic; ///< A named one that is missing is a ResourceError, never a fallback.
    Precision precision = Precision::double_;
    int device = 0;   ///< Which device of a named back end; see list_backends().
    int threads = 0;  ///< CPU threads; 0 takes all that the process may use.
    Ranks ranks = {}; ///< The processes that share the work. Each must then make the same calls.
    Split split = Split::automatic;
};

/// `amplitudes`, `observables`, `save_state` and `density_matrix` read the state just before the final measurements.
struct RunOptions {
    std::int64_t shots = 1024;              ///< 0 samples nothing.
    std::optional<std::uint64_t> seed = {}; ///< If there is none, one is picked and reported.
    bool memory = false;                    ///< Also list each shot's outcome.

    /// Where the circuit measures midway, these and `save_state` follow one branch, which the seed picks.
    std::vector<BasisIndex> amplitudes = {};

    /// These two average exactly over up to `max_branches` branches.
    /// Under noisy trajectories, the observables are means over the shots instead.
    bool probabilities = false;
    std::vector<PauliSum> observables = {};

    Bindings parameters = {};
    bool gradient = false; ///< Differentiate each observable by every parameter.
    NoiseModel noise = {};
    Method method = Method::automatic;
    StartingState initial_state = {};      ///< A .npy file, amplitudes, a State or a density matrix.
    std::filesystem::path save_state = {}; ///< A .npy file to write.
    std::int64_t max_branches = 65536;
    CancellationToken cancellation = {};
    ProgressCallback progress = {};

    /// Lets `mps` truncate its bonds to this size, and `automatic` fall back on that if nothing holds the state
    /// exactly.
    std::optional<std::int64_t> max_bond = {};
    MethodLimits limits = {};

    /// Also give the density matrix, as an exact average over the branches. `automatic` then means `density`.
    bool density_matrix = false;
};

/// For work that follows one branch of a circuit.
struct SimulateOptions {
    std::optional<std::uint64_t> seed = {}; ///< Picks the outcomes of measurements midway.
    Bindings parameters = {};
    CancellationToken cancellation = {};
    ProgressCallback progress = {};

    /// As in RunOptions, for simulate() and validate(). A State keeps those that it was made with.
    Method method = Method::automatic;
    std::optional<std::int64_t> max_bond = {};
    MethodLimits limits = {};
};

/// What validate() compares beside the state. docs/cli.md lists the comparisons.
struct ValidateOptions {
    NoiseModel noise = {};
    std::vector<PauliSum> observables = {};
    bool gradient = false;                  ///< Of each observable, against differences.
    std::optional<std::int64_t> shots = {}; ///< To hold against exact probabilities. By default, only under noise.
    std::optional<double> tolerance = {};   ///< For every comparison that does not sample.
    std::int64_t max_branches = 65536;
};

} // namespace kronket
