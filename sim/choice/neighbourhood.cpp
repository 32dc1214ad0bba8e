#include "sim/choice/neighbourhood.hpp"

#include "backends/registry.hpp"
#include "backends/support/threads.hpp"
#include "sim/ranks/collectives.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>

namespace kronket::sim {
namespace {

/// This rank among those that have the same `trait`.
struct Standing {
    int position = 0;
    int count = 0;
};

Standing standing_by(Group& group, const std::string& trait) {
    const auto traits = group.gather(trait);
    return {static_cast<int>(std::count(traits.begin(), traits.begin() + group.rank(), trait)),
            static_cast<int>(std::ranges::count(traits, trait))};
}

/// The cores that the launcher has bound this process to, as bytes.
std::string bound_cores() {
#ifdef __linux__
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    return {reinterpret_cast<const char*>(&cores), sizeof cores};
#else
    return {};
#endif
}

/// Ranks must lay out their slices alike, so on unlike processors all take the best instruction set that all have.
std::string common_instruction_set(Group& group) {
    const auto own = backends::instruction_sets();
    const auto lists = group.gather(fmt::format(",{},", fmt::join(own, ",")));
    const auto common = std::ranges::find_if(own, [&](const std::string& name) {
        return std::ranges::all_of(
            lists, [&](const std::string& list) { return list.find(fmt::format(",{},", name)) != std::string::npos; });
    });
    return common != own.end() ? *common : "";
}

} // namespace

int Neighbourhood::device_in_turn(std::vector<DeviceInfo> devices, int first) const {
    std::erase_if(devices, [&](const DeviceInfo& other) { return other.index < first; });
    if (devices.empty()) {
        return first; // Opening it will say what is wrong.
    }
    std::erase_if(devices, [model = devices.front().name](const DeviceInfo& other) { return other.name != model; });
    return devices[position % devices.size()].index;
}

Neighbourhood neighbourhood_of(const DevicePool& pool) {
    const SimulatorOptions& asked = pool.options();
    backends::DeviceOptions device = pool.tuning().device;
    device.threads = backends::thread_count(asked.threads);
    if (asked.ranks.size() == 1) {
        return {.device = device};
    }
    Group& group = *RanksAccess::group(asked.ranks);
    const auto choices =
        fmt::format("{} {} {}", to_string(asked.backend), to_string(asked.precision), static_cast<int>(asked.split));
    if (standing_by(group, choices).count != group.size()) {
        throw InputError("every rank must ask for the same back end, precision and split");
    }
    const auto machine = fmt::format("{} ", group.communicator().machine());
    const Standing neighbours = standing_by(group, machine);
    const int on_these_cores = standing_by(group, machine + bound_cores()).count;
    if (asked.threads == 0 && !backends::thread_count_is_set()) {
        device.threads =
            std::max(1, std::min(device.threads / on_these_cores, backends::cpu_quota() / neighbours.count));
    }
    if (device.instruction_set.empty()) {
        device.instruction_set = common_instruction_set(group);
    }
    return {neighbours.position, neighbours.count, device};
}

void require_alike(const Ranks& ranks, const backends::Device& device, Precision precision, int width) {
    const backends::Shape shape = device.shape(precision, width);
    const auto sizes = fmt::format("{} {} {} {} {}", shape.tile_qubits, shape.stage_qubits, shape.streaming_qubits,
                                   shape.lane_qubits, shape.min_width);
    if (standing_by(*RanksAccess::group(ranks), sizes).count != ranks.size()) {
        throw ResourceError(fmt::format("the {} devices of the ranks are too unlike to share a state; give each "
                                        "rank one of the same model",
                                        to_string(device.info().backend)));
    }
}

} // namespace kronket::sim
