// What a Simulator reports.
#pragma once

#include <kronket/angle.hpp>
#include <kronket/backend.hpp>
#include <kronket/method.hpp>
#include <kronket/operator.hpp>
#include <kronket/outcomes.hpp>
#include <kronket/outputs.hpp>
#include <kronket/ranks.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kronket {

/// Wall time. Like every count of passes, it is a diagnostic, outside the compatibility promise.
struct Timings {
    double setup = 0;    ///< Starting the device, allocating, and loading any initial state.
    double plan = 0;     ///< In the planner.
    double simulate = 0; ///< The rest, until the device has finished.
    double sample = 0;   ///< Reading results from finished states.
};

/// What was not asked for is empty.
struct Result {
    int num_qubits = 0;
    DeviceInfo device = {};
    Precision precision = Precision::double_;
    std::uint64_t seed = 0; ///< Repeats this result.
    std::int64_t shots = 0;
    Counts counts = {}; ///< A circuit that measures nothing is sampled on all its qubits.
    std::vector<std::string> memory = {};
    std::vector<Complex> amplitudes = {}; ///< In the order asked for, as are the next lists.
    Probabilities probabilities = {};     ///< Without those below 1e-24, or 1e-12 in single precision.
    std::vector<double> expectations = {};
    std::vector<double> standard_errors = {}; ///< Under noisy trajectories. NaN for a single shot.
    std::vector<Bindings> gradients = {};
    std::vector<std::string> warnings = {};
    std::uint64_t passes = 0;
    Timings seconds = {};
    int ranks = 1;
    Split split = Split::automatic;        ///< What several ranks shared out.
    std::uint64_t exchanges = 0;           ///< Of qubits between the ranks. A diagnostic, as `passes` is.
    std::vector<OutputCount> outputs = {}; ///< Of the `output` variables, if there are any; the commonest first.
    Method method = Method::statevector;   ///< The one that was used; never `automatic`.

    /// With `max_bond`: an estimate of the squared overlap with the exact state, from the weight that was dropped.
    /// It is that of the worst branch.
    std::optional<double> fidelity = {};
    std::optional<Operator> density_matrix = {};
};

/// One thing that a method has computed, held against the Eigen reference. docs/cli.md defines each distance.
struct Comparison {
    std::string quantity; ///< "state", "density matrix", "probabilities", "counts", "expectations" or "gradients".
    Method method = Method::statevector;
    std::string reference; ///< "state vector", "density matrix" or "differences".
    double distance = 0;
    double tolerance = 0;   ///< What rounding, or chance, may explain.
    std::int64_t shots = 0; ///< If the quantity is sampled.

    [[nodiscard]] bool passed() const { return distance <= tolerance; }
};

/// The distance, the tolerance and the method are those of the first comparison that fails, or else of the first.
struct Validation {
    double distance = 0;
    double tolerance = 0;
    DeviceInfo device = {};
    std::uint64_t seed = 0;
    Method method = Method::statevector;
    std::vector<Comparison> comparisons = {};
    std::vector<std::string> warnings = {};

    [[nodiscard]] bool passed() const { return distance <= tolerance; }
};

struct CircuitInfo {
    int num_qubits = 0;
    int num_bits = 0;
    int entangled_qubits = 0; ///< Only these take memory.
    std::uint64_t depth = 0;
    std::map<std::string, std::uint64_t> gate_counts = {}; ///< By the name called; also "measure" and "reset".
    bool measures_midway = false;

    /// False if the path depends on a measurement or a parameter without a value. The depth and the gate counts
    /// then take each statement once, and the passes are those of one possible path.
    bool exact = true;
    double memory_bytes = 0;                  ///< Of the state. A double, because it may pass 2^64.
    std::optional<std::uint64_t> passes = {}; ///< As planned for `device`. None past 63 entangled qubits.
    DeviceInfo device = {};

    /// With the state split between this many ranks. The last two are 0 where there is no plan.
    int ranks = 1;
    double memory_bytes_per_rank = 0;
    std::uint64_t exchanges = 0;
    double bytes_sent_per_rank = 0;

    /// What a run with the default options would try, in order. The figures above are those of a state vector.
    std::vector<Method> methods = {};
};

} // namespace kronket
