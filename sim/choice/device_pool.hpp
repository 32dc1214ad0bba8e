// The devices that a Simulator has opened.
#pragma once

#include "backends/device.hpp"

#include <kronket/options.hpp>

#include <limits>
#include <map>
#include <mutex>
#include <optional>

namespace kronket::sim {

class PlanCache;

/// Settings that only tests change.
struct Tuning {
    backends::DeviceOptions device = {}; ///< Its index and threads are replaced by the simulator's.
    std::size_t max_copies = std::numeric_limits<std::size_t>::max(); ///< Of the state, while branching.
    std::size_t parcel_bytes = 0; ///< Of each message between ranks; 0 suits the device.
    std::size_t piece_bytes = 0;  ///< Of the rows of a batch that run together; likewise.
};

/// A cache of open devices and of their plans, with the options that they serve. Thread-safe.
class DevicePool {
public:
    DevicePool(const SimulatorOptions& options, Tuning tuning);

    [[nodiscard]] const SimulatorOptions& options() const { return options_; }
    [[nodiscard]] const Tuning& tuning() const { return tuning_; }
    [[nodiscard]] const std::shared_ptr<PlanCache>& plans() const { return plans_; }

    /// @throws ResourceError if the device is missing.
    [[nodiscard]] std::shared_ptr<backends::Device> open(Backend backend, const backends::DeviceOptions& options);

    /// Of a GPU, in the simulator's precision; nothing if it cannot be used. This does not start it.
    [[nodiscard]] std::optional<backends::Speed> speed_of(Backend backend, int index);

    /// The same, once the GPU has been started and, if its own figures are not enough, timed.
    [[nodiscard]] std::optional<backends::Speed> timed_speed_of(Backend backend,
                                                                const backends::DeviceOptions& options);

    /// Counts the time that a GPU would save a job if its kernels were built, and returns the sum over the jobs so far.
    double add_saving(Backend backend, int index, double seconds);

    /// Whether a GPU starts, and has every kernel for a state of this width. Any that it lacks are built now.
    [[nodiscard]] bool works(Backend backend, const backends::DeviceOptions& options, int width);

private:
    /// What is known of one GPU.
    struct Record {
        std::optional<backends::Speed> speed;
        bool is_timed = false;
        double saving = 0; ///< In seconds.
        int widest_tried = -1;
        bool broken = false;
    };

    /// Calls `trial` with the GPU's record, unless it is broken, and says whether that succeeded.
    bool examine(Backend backend, int index, const std::function<void(Record&)>& trial);

    SimulatorOptions options_;
    Tuning tuning_;
    std::shared_ptr<PlanCache> plans_;
    std::mutex mutex_;
    std::map<std::tuple<Backend, int, int, std::string>, std::shared_ptr<backends::Device>> devices_;
    std::recursive_mutex records_mutex_; ///< A progress callback may use the simulator while kernels are built.
    std::map<std::pair<Backend, int>, Record> records_;
};

} // namespace kronket::sim
