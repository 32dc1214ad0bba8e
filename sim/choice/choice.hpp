// The one place that picks a call's device, memory, ranks and workers. MethodChooser picks its method.
#pragma once

#include "sim/choice/neighbourhood.hpp"
#include "sim/choice/workload.hpp"

namespace kronket::sim {

/// No device has the memory for more qubits than this.
inline constexpr int widest_on_one_device = 44;

/// A device of a named back end.
struct DeviceName {
    Backend backend = Backend::cpu;
    int index = 0;
};

/// How a workload will run.
struct Choice {
    Workload work;
    std::vector<DeviceName> devices = {}; ///< To try in order, since other programs may hold a GPU's memory.
    Neighbourhood neighbourhood = {};     ///< Its threads are those of each engine.
    Split split = Split::automatic;       ///< What several ranks share out.
    Ranks state_ranks = {};               ///< That each state is split between.
    int row_workers = 1;                  ///< Threads that take rows of a sweep, each with its own engine.
    int shot_workers = 1;                 ///< Threads that take trajectories of each run, likewise.
    std::size_t max_copies = 0;           ///< Of the state, while branching.
    bool holds_vector = true; ///< False if another method is named, or the ranks have no room for a state vector.
    bool has_device = true;   ///< The Eigen reference has none: it is one engine, whole, on the host.
};

/// An engine, and where it runs.
struct PlacedEngine {
    std::unique_ptr<Engine> engine = {};
    DeviceInfo device = {};
    Precision precision = Precision::double_;
    Ranks ranks = {}; ///< That the state is split between.
    Method method = Method::statevector;
    double seconds_starting = 0;
};

/// No device runs batches of wider states, so none is started to be asked.
inline constexpr int widest_batch = 22;

/// Where the rows of a batch run.
struct BatchPlace {
    std::shared_ptr<backends::Device> device;
    Precision precision = Precision::double_;
    backends::BatchShape shape;
    int threads = 1;
};

/// About how long one core takes over a state vector, in the units of the WorkMeter.
[[nodiscard]] double vector_work(int width, double gates, Precision precision);

/// Every rank of the pool calls this, unless the work is only planned.
[[nodiscard]] Choice choose(DevicePool& pool, Workload work);

/// One engine of the last method, which is dense, with its memory reserved. Each of the choice's `state_ranks` calls
/// this.
/// @throws ResourceError if the device is missing, or too small for what the work is sure to need.
[[nodiscard]] PlacedEngine start(DevicePool& pool, const Choice& choice);

/// The device for rows of this width with so many `gates` between them, in a call for which `choice` was made.
/// Nothing if they must run one by one.
/// @throws ResourceError if a named device is missing.
[[nodiscard]] std::optional<BatchPlace> place_batch(DevicePool& pool, const Choice& choice, int width, double gates);

} // namespace kronket::sim
