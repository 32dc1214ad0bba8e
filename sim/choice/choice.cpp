#include "sim/choice/choice.hpp"

#include "backends/registry.hpp"
#include "backends/support/memory.hpp"
#include "backends/support/spelling.hpp"
#include "sim/choice/gpu_choice.hpp"
#include "sim/density/density_engine.hpp"
#include "sim/engine/actions.hpp"
#include "sim/ranks/collectives.hpp"
#include "sim/reference/reference_engine.hpp"
#include "sim/statevector/statevector_engine.hpp"

#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace kronket::sim {
namespace {

/// The devices to try if each rank holds `width` qubits, and does this `share` of the rows and trajectories.
std::vector<DeviceName> devices_for(DevicePool& pool, const Choice& choice, int width, double share = 1) {
    const SimulatorOptions& asked = pool.options();
    const Neighbourhood& neighbourhood = choice.neighbourhood;
    const bool alone = asked.ranks.size() == 1;
    if (asked.backend != Backend::automatic) {
        const auto listed = alone ? BackendInfo() : backends::describe_backend(asked.backend);
        return {{asked.backend, neighbourhood.device_in_turn(listed.devices, asked.device)}};
    }
    const Workload& work = choice.work;
    const double repeats = static_cast<double>(work.rows) * static_cast<double>(work.trajectories ? work.shots : 1);
    const double gates = work.gates * std::max(repeats * share, 1.0);
    std::vector<DeviceName> devices = gpus_for(pool, neighbourhood, width, gates);
    devices.push_back({Backend::cpu});
    return devices;
}

backends::DeviceOptions options_for(const Choice& choice, DeviceName name) {
    backends::DeviceOptions options = choice.neighbourhood.device;
    options.index = name.index;
    return options;
}

std::shared_ptr<backends::Device> open(DevicePool& pool, const Choice& choice, DeviceName name) {
    return pool.open(name.backend, options_for(choice, name));
}

std::shared_ptr<SplitDevice> open_split(DevicePool& pool, const Choice& choice, DeviceName name) {
    return std::make_shared<SplitDevice>(RanksAccess::group(pool.options().ranks), open(pool, choice, name),
                                         choice.neighbourhood.size, pool.tuning().parcel_bytes);
}

/// What the rank with the least memory can use.
std::uint64_t memory_of_each_rank(DevicePool& pool, const Choice& choice, DeviceName name) {
    if (!choice.has_device) {
        const std::uint64_t own = share_of_host(backends::available_host_memory(), choice.neighbourhood.size);
        return RanksAccess::group(pool.options().ranks)->least(own);
    }
    return open_split(pool, choice, name)->available_memory();
}

/// Whether each rank must hold the state by another method, since the ranks together have no room for a state vector.
bool needs_no_vector(DevicePool& pool, const Choice& choice) {
    const Workload& work = choice.work;
    if (is_dense(work.methods.front()) || !is_dense(work.methods.back())) {
        return !is_dense(work.methods.back());
    }
    const SimulatorOptions& asked = pool.options();
    const int width = work.widths.back() - (asked.split == Split::shots ? 0 : rank_qubits(asked.ranks.size()));
    return backends::state_bytes(std::max(width, 0), asked.precision) >
           static_cast<double>(memory_of_each_rank(pool, choice, devices_for(pool, choice, width).front()));
}

/// Gives each rank a whole state of its own if that suits the work and fits, and says whether it has.
bool share_out_shots(DevicePool& pool, Choice& choice) {
    constexpr int narrow = 14; // Up to this width, an exchange costs more in waiting than it saves.
    const SimulatorOptions& asked = pool.options();
    const Workload& work = choice.work;
    const int width = work.widths.front();
    const int ranks = asked.ranks.size();
    // Shots are work in themselves if each takes its own path, or if drawing them costs more than the state does.
    const bool many_shots =
        (work.branches && work.shots >= ranks) || static_cast<double>(work.shots) >= std::ldexp(1.0, width - 3);
    const bool many = work.rows == 1 ? many_shots : std::cmp_greater_equal(work.rows, ranks);
    const bool forced = asked.split == Split::shots || !choice.has_device;
    if (!work.divisible || asked.split == Split::state || (!forced && !many && width > narrow)) {
        return false;
    }
    const double needed =
        backends::state_bytes(forced ? work.widths.back() : std::max(width, work.bound), asked.precision);
    double available = 0;
    for (const DeviceName name : devices_for(pool, choice, width, 1.0 / ranks)) {
        available = static_cast<double>(memory_of_each_rank(pool, choice, name));
        // Branches are slow without room for a copy.
        if (needed * (forced ? 1 : 2) <= available) {
            // Left to themselves, the ranks of a machine would each count on the same free memory for their copies.
            const double copies =
                std::max(0.875 * (available / backends::state_bytes(width, asked.precision) - 1), 0.0);
            choice.max_copies = std::min(choice.max_copies, static_cast<std::size_t>(copies));
            choice.devices = {name};
            return true;
        }
        if (!forced) {
            return false;
        }
    }
    throw ResourceError(fmt::format("to share out the shots, each rank needs {} for a whole state, but one has {} "
                                    "available; try {}",
                                    backends::format_bytes(needed), backends::format_bytes(available),
                                    backends::spell({"Split::state", "Split::state", "--split state"})));
}

/// Small states do better side by side, a thread each, than with all threads on each in turn. On a GPU too, since
/// there the host's share of the work is the larger.
void assign_workers(Choice& choice, std::size_t rows) {
    constexpr int widest = 18;
    constexpr double least_gates = 1e5; // In all the trajectories of a run, to repay an engine for each thread.
    constexpr int least_shots = 4;      // For each thread.
    const Workload& work = choice.work;
    if (std::max(work.widths.front(), work.bound) > widest || choice.devices.size() > 1 ||
        choice.split == Split::state || !choice.has_device) {
        return;
    }
    int& threads = choice.neighbourhood.device.threads;
    const bool shares_shots =
        work.trajectories && !work.in_order && static_cast<double>(work.shots) * work.gates >= least_gates;
    const int most = static_cast<int>(std::clamp<std::size_t>(rows, 1, threads));
    const std::int64_t for_each_row = shares_shots ? (threads + most - 1) / most : 1;
    choice.row_workers = most;
    choice.shot_workers = static_cast<int>(std::clamp<std::int64_t>(work.shots / least_shots, 1, for_each_row));
    threads = choice.row_workers * choice.shot_workers > 1 ? 1 : threads;
}

/// The result of `allocate()`, whose refusal speaks of the width of a pure state.
auto take_memory(const Workload& work, auto allocate) {
    try {
        return allocate();
    } catch (const ResourceError& error) {
        if (work.methods.back() != Method::density) {
            throw;
        }
        throw ResourceError(fmt::format("{} (the density method holds n qubits as a state of 2n)", error.what()));
    }
}

/// The engine that holds the amplitudes of a pure state.
PlacedEngine start_pure(DevicePool& pool, const Choice& choice, DeviceName name, int num_qubits, int width) {
    const Precision precision = pool.options().precision;
    const bool splits = choice.split == Split::state;
    if (!choice.has_device) {
        if (splits) {
            throw ResourceError(fmt::format("the eigen back end cannot split a state; use another, or {}",
                                            backends::spell({"Split::shots", "Split::shots", "--split shots"})));
        }
        if (name.index != 0) {
            throw ResourceError(fmt::format("the eigen back end has no device {}, only device 0", name.index));
        }
        return {take_memory(choice.work, [&] { return make_reference_engine(num_qubits, precision); }),
                backends::describe_backend(name.backend).devices.front(), precision};
    }
    const int planned_ranks = choice.work.planned_ranks;
    const auto split = splits ? open_split(pool, choice, name) : nullptr;
    const StateVectorOptions options{.device = splits ? split : open(pool, choice, name),
                                     .precision = precision,
                                     .plans = pool.plans(),
                                     .rank_qubits = rank_qubits(std::max(planned_ranks, choice.state_ranks.size())),
                                     .split = split,
                                     .plan_only = planned_ranks > 0};
    auto engine = make_statevector_engine(num_qubits, options);
    if (!options.plan_only) {
        take_memory(choice.work, [&] { engine->dense()->reserve(first_qubits(width)); });
    }
    if (splits) {
        require_alike(choice.state_ranks, *split, precision, std::max(width - options.rank_qubits, 0));
    }
    return {std::move(engine), options.device->info(), precision, choice.state_ranks};
}

PlacedEngine start_on(DevicePool& pool, const Choice& choice, DeviceName name, int width) {
    const Workload& work = choice.work;
    if (work.methods.back() != Method::density) {
        return start_pure(pool, choice, name, work.num_qubits, width);
    }
    PlacedEngine placed = start_pure(pool, choice, name, 2 * work.num_qubits, width);
    placed.engine = std::make_unique<DensityEngine>(std::move(placed.engine), placed.precision);
    placed.method = Method::density;
    return placed;
}

} // namespace

double vector_work(int width, double gates, Precision precision) {
    constexpr int widest_counted = 500; // Far past any memory, and short of infinity.
    constexpr double per_byte = 0.4;
    constexpr double per_byte_and_gate = 0.007;
    constexpr double per_gate = 300;
    const double bytes = backends::state_bytes(std::min(width, widest_counted), precision);
    return bytes * (per_byte + per_byte_and_gate * gates) + per_gate * gates;
}

Choice choose(DevicePool& pool, Workload work) {
    const SimulatorOptions& asked = pool.options();
    const bool has_device = asked.backend != Backend::eigen;
    Choice choice{.work = std::move(work), .max_copies = pool.tuning().max_copies};
    if (choice.work.planned_ranks > 0) {
        // Unless a GPU is named, none is started for a plan.
        const bool has_planner = asked.backend != Backend::automatic && has_device;
        choice.devices = {{has_planner ? asked.backend : Backend::cpu, asked.device}};
        choice.neighbourhood.device = pool.tuning().device;
        choice.neighbourhood.device.threads = asked.threads;
        return choice;
    }
    choice.has_device = has_device;
    choice.neighbourhood = neighbourhood_of(pool);
    const int ranks = asked.ranks.size();
    if (ranks > 1 ? needs_no_vector(pool, choice) : !is_dense(choice.work.methods.back())) {
        choice.split = ranks > 1 ? Split::shots : Split::automatic;
        choice.devices = {{Backend::cpu}};
        choice.holds_vector = false;
    } else if (ranks > 1 && share_out_shots(pool, choice)) {
        choice.split = Split::shots;
    } else {
        choice.split = ranks > 1 ? Split::state : Split::automatic;
        choice.state_ranks = asked.ranks;
        choice.devices = devices_for(pool, choice, choice.work.widths.front() - rank_qubits(ranks));
    }
    assign_workers(choice, (choice.work.rows + ranks - 1) / ranks);
    return choice;
}

PlacedEngine start(DevicePool& pool, const Choice& choice) {
    std::exception_ptr refusal;
    for (const int width : choice.work.widths) {
        for (const DeviceName name : choice.devices) {
            // Only `auto` lists GPUs before another device. Ranks have already agreed that theirs work.
            const bool is_optional = name.backend != choice.devices.back().backend && pool.options().ranks.size() == 1;
            if (is_optional && !pool.works(name.backend, options_for(choice, name), width)) {
                continue;
            }
            try {
                return together(choice.state_ranks, [&] { return start_on(pool, choice, name, width); });
            } catch (const ResourceError&) {
                refusal = std::current_exception();
            } catch (const DeviceError&) {
                if (name.backend == choice.devices.back().backend) {
                    throw;
                }
            }
        }
    }
    std::rethrow_exception(refusal);
}

std::optional<BatchPlace> place_batch(DevicePool& pool, const Choice& choice, int width, double gates) {
    const SimulatorOptions& asked = pool.options();
    if (!choice.has_device || choice.split == Split::state || width > widest_batch) {
        return std::nullopt;
    }
    // A row that is itself one of a sweep has only its share of the threads.
    Neighbourhood neighbourhood = choice.neighbourhood;
    neighbourhood.device.threads *= choice.shot_workers * (choice.work.trajectories ? 1 : choice.row_workers);
    const bool is_free = asked.backend == Backend::automatic && asked.ranks.size() == 1;
    const auto gpus = is_free ? gpus_for(pool, neighbourhood, width, gates, true) : std::vector<DeviceName>();
    const auto has_room = [&](DeviceName name) {
        try {
            const auto gpu = open(pool, choice, name);
            const auto shape = gpu->batch_shape(asked.precision);
            return shape && gpu->available_memory() >= shape->streams * shape->piece_bytes &&
                   pool.works(name.backend, options_for(choice, name), width);
        } catch (const ResourceError&) {
            return false;
        } catch (const DeviceError&) {
            return false;
        }
    };
    const auto gpu = std::ranges::find_if(gpus, has_room);
    auto device = open(pool, choice, gpu != gpus.end() ? *gpu : choice.devices.back());
    auto shape = device->batch_shape(asked.precision);
    if (!shape || width > shape->widest) {
        return std::nullopt;
    }
    shape->piece_bytes = pool.tuning().piece_bytes != 0 ? pool.tuning().piece_bytes : shape->piece_bytes;
    return BatchPlace{std::move(device), asked.precision, *shape, neighbourhood.device.threads};
}

} // namespace kronket::sim
