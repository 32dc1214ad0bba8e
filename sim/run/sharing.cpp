// Results as bytes for another rank of the same build, and the statistics of pooled shots.
#include "sim/run/sharing.hpp"

#include "sim/engine/tally.hpp"
#include "sim/ranks/collectives.hpp"
#include "sim/run/readout.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/complex.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <cmath>
#include <sstream>

// Otherwise cereal would take an OutcomeMap for a std::map.
template <typename Archive, typename Value>
struct cereal::specialize<Archive, kronket::OutcomeMap<Value>, cereal::specialization::non_member_serialize> {};

namespace kronket {

// Each of these names every field, so a new one does not compile until it travels too.

template <typename Archive>
void serialize(Archive& archive, DeviceInfo& device) {
    auto& [backend, index, name, memory_bytes, has_double, is_gpu] = device;
    archive(backend, index, name, memory_bytes, has_double, is_gpu);
}

template <typename Archive>
void serialize(Archive& archive, Timings& seconds) {
    auto& [setup, plan, simulate, sample] = seconds;
    archive(setup, plan, simulate, sample);
}

template <typename Archive, typename Value>
void serialize(Archive& archive, OutcomeMap<Value>& map) {
    std::apply(std::ref(archive), sim::Tally<Value>::members(map));
}

template <typename Archive>
void serialize(Archive& archive, OutputValue& output) {
    auto& [value] = output;
    archive(value);
}

template <typename Archive>
void serialize(Archive& archive, OutputCount& output) {
    auto& [values, count] = output;
    archive(values, count);
}

template <typename Archive>
void save(Archive& archive, const Operator& matrix) {
    archive(std::vector(matrix.entries().begin(), matrix.entries().end()));
}

template <typename Archive>
void load(Archive& archive, Operator& matrix) {
    std::vector<Complex> entries;
    archive(entries);
    matrix = Operator::from_entries(std::move(entries));
}

template <typename Archive>
void serialize(Archive& archive, Result& result) {
    auto& [num_qubits, device, precision, seed, shots, counts, memory, amplitudes, probabilities, expectations,
           standard_errors, gradients, warnings, passes, seconds, ranks, split, exchanges, outputs, method, fidelity,
           density_matrix] = result;
    archive(num_qubits, device, precision, seed, shots, counts, memory, amplitudes, probabilities, expectations,
            standard_errors, gradients, warnings, passes, seconds, ranks, split, exchanges, outputs, method, fidelity,
            density_matrix);
}

namespace sim {
namespace {

Counts pooled_counts(std::span<Result> parts) {
    using Counter = Tally<std::int64_t>;
    Counter tally;
    for (Result& part : parts) {
        auto [zero_key, words_per_key, keys, values] = Counter::members(part.counts);
        tally.add({{words_per_key, std::move(keys)}, std::move(values)});
    }
    Counts counts = std::move(tally).finish({});
    std::get<0>(Counter::members(counts)) = std::get<0>(Counter::members(parts.front().counts));
    return counts;
}

std::vector<OutputCount> pooled_outputs(std::span<Result> parts) {
    OutputTally tally;
    for (Result& part : parts) {
        for (OutputCount& entry : part.outputs) {
            tally.add(std::move(entry));
        }
    }
    return std::move(tally).finish();
}

/// Chan's rule for the mean and the spread of two samples together.
void pool_means(Result& whole, const Result& part) {
    const auto before = static_cast<double>(whole.shots);
    const auto added = static_cast<double>(part.shots);
    const double total = before + added;
    const auto squares = [](double error, double shots) { return shots > 1 ? error * error * shots * (shots - 1) : 0; };
    for (std::size_t i = 0; i < whole.standard_errors.size(); ++i) {
        const double gap = part.expectations[i] - whole.expectations[i];
        const double all_squares = squares(whole.standard_errors[i], before) + squares(part.standard_errors[i], added) +
                                   gap * gap * before * added / total;
        whole.expectations[i] += gap * added / total;
        whole.standard_errors[i] = std::sqrt(all_squares / (total - 1) / total);
    }
}

/// Rank 0 keeps the seed, and all that is exact. The others only sample, each from a seed of its own.
RunOptions part_for(const Ranks& ranks, RunOptions part, bool trajectories) {
    // A new option does not compile until it is named here.
    auto& [shots, seed, memory, amplitudes, probabilities, observables, parameters, gradient, noise, method,
           initial_state, save_state, max_branches, cancellation, progress, max_bond, limits, density_matrix] = part;
    memory = false;
    shots = static_cast<std::int64_t>(taken_before(ranks.rank() + 1, ranks.size(), shots) -
                                      taken_before(ranks.rank(), ranks.size(), shots));
    if (ranks.rank() > 0) {
        seed = RandomStream(*seed, ~static_cast<std::uint64_t>(ranks.rank()))();
        amplitudes.clear();
        save_state.clear();
        probabilities = gradient = density_matrix = false;
        if (!trajectories) {
            observables.clear();
        }
    }
    return part;
}

} // namespace

std::uint64_t taken_before(int rank, int ranks, std::uint64_t total) {
    return total / ranks * rank + std::min<std::uint64_t>(rank, total % ranks);
}

std::vector<std::vector<Result>> gather_results(const Ranks& ranks, std::vector<Result> own) {
    std::vector<std::vector<Result>> all;
    if (ranks.size() == 1) {
        all.push_back(std::move(own));
        return all;
    }
    std::ostringstream sent;
    cereal::BinaryOutputArchive{sent}(own);
    for (std::string& bytes : RanksAccess::group(ranks)->gather(std::move(sent).str())) {
        std::istringstream received(std::move(bytes));
        cereal::BinaryInputArchive{received}(all.emplace_back());
    }
    return all;
}

Result share_shots(const Ranks& ranks, const Circuit& circuit, const RunOptions& options, bool trajectories,
                   const std::function<Result(const RunOptions&)>& run) {
    if (options.memory) {
        require_room_for_shots(options.shots, std::max(circuit.num_bits(), circuit.num_qubits()));
    }
    std::vector<Result> own;
    if (const RunOptions part = part_for(ranks, options, trajectories); ranks.rank() == 0 || part.shots > 0) {
        own.push_back(run(part));
    }
    std::vector<Result> parts;
    for (auto& results : gather_results(ranks, std::move(own))) {
        std::ranges::move(results, std::back_inserter(parts));
    }
    Result& whole = parts.front();
    whole.counts = pooled_counts(parts);
    whole.outputs = pooled_outputs(parts);
    for (const Result& part : std::span(parts).subspan(1)) {
        // A new field does not compile until it is named here. Of those that are not pooled, rank 0's value stands.
        const auto& [num_qubits, device, precision, seed, shots, counts, memory, amplitudes, probabilities,
                     expectations, standard_errors, gradients, warnings, passes, seconds, rank_count, split, exchanges,
                     outputs, method, fidelity, density_matrix] = part;
        pool_means(whole, part);
        whole.shots += shots;
        whole.passes += passes;
        whole.fidelity = std::min(whole.fidelity, fidelity);
    }
    if (options.memory) {
        whole.memory = list_shots(whole.counts, whole.shots, whole.seed);
    }
    return std::move(whole);
}

} // namespace sim
} // namespace kronket
