// Counts, probabilities, expectations and amplitudes, weighted by each branch's share.
#include "sim/run/collector.hpp"

#include "backends/device.hpp"
#include "backends/support/memory.hpp"
#include "circuits/program/program.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/amplitudes.hpp"
#include "sim/files/state_file.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace kronket::sim {

Collector::Collector(const Circuit& circuit, bool measures, bool trajectories, const RunOptions& options,
                     const NoisePlan& noise, Precision precision, std::optional<backends::AtomicFile>* saved_state)
    : options_(options), noise_(noise), saved_state_(saved_state), precision_(precision),
      num_qubits_(circuit.num_qubits()), measures_(measures && circuit.num_bits() > 0),
      num_bits_(measures_ ? circuit.num_bits() : num_qubits_),
      has_outputs_(!circuits::Program::of(circuit)->outputs.empty()), averages_shots_(trajectories),
      indices_(to_rows(options.amplitudes, num_qubits_)) {
    for (const auto& bits : circuit.bit_registers()) {
        register_sizes_.push_back(bits.size);
    }
    if (!measures_) {
        register_sizes_ = {num_qubits_};
    }
    for (const auto& observable : options.observables) {
        observable.require_width(num_qubits_);
        observables_.add(observable.terms());
    }
    if (averages_shots_ && !options.observables.empty() && options.shots == 0) {
        throw InputError("under noise, an expectation is a mean over the shots, and there are none; ask for some, or "
                         "use the density method");
    }
    if (options.memory) {
        require_room_for_shots(options.shots, num_bits_ + register_sizes_.size());
    }
    if (options.density_matrix) {
        backends::require_host_memory(3 * backends::state_bytes(2 * num_qubits_, Precision::double_),
                                      fmt::format("adding up the density matrix of {} qubits", num_qubits_));
    }
    if (!options.save_state.empty()) {
        require_streamable(num_qubits_);
        backends::AtomicFile::require_room(options.save_state, backends::state_bytes(num_qubits_, precision));
    }
}

Share Collector::share() const {
    const bool exact =
        options_.probabilities || options_.density_matrix || (!options_.observables.empty() && !averages_shots_);
    const bool asks_for_a_state = !options_.amplitudes.empty() || !options_.save_state.empty();
    return {options_.shots, exact ? 1.0 : 0.0, asks_for_a_state || (options_.shots == 0 && !exact)};
}

void Collector::read_outcomes(Engine& engine, const circuits::Execution& execution, const Share& share,
                              RandomStream& random, Counts* own) {
    const Readout readout = readout_of(execution);
    Tally<std::int64_t> counts;
    if (share.shots > 0) {
        readout.sample(engine, share.shots, random, counts);
    }
    if (own != nullptr) {
        *own = Tally(counts).finish(register_sizes_);
    }
    add_counts(execution, std::move(counts));
    if (options_.probabilities && share.probability > 0) {
        const std::scoped_lock lock(mutex_);
        probabilities_.add(readout.probabilities(engine, share.probability, negligible(precision_)));
    }
}

void Collector::visit(Engine& engine, Leaf& leaf, Counts* own) {
    const Share& share = leaf.share;
    read_outcomes(engine, leaf.path.execution(), share, leaf.random, own);
    const double weight = averages_shots_ ? static_cast<double>(share.shots) : share.probability;
    auto values = weight > 0 ? observables_.evaluate(engine) : std::vector<double>();

    const std::scoped_lock lock(mutex_);
    fidelity_ = std::min(fidelity_, engine.fidelity());
    if (!values.empty()) {
        branch_values_.push_back({{leaf.job, branch_values_.size()}, weight, std::move(values)});
    }
    if (options_.density_matrix && share.probability > 0) {
        Operator part = density_matrix_of(engine, num_qubits_);
        part = Complex(share.probability) * part;
        density_matrix_ = density_matrix_ ? *density_matrix_ + part : std::move(part);
    }
    if (share.followed) {
        read_amplitudes(engine, leaf.path);
    }
}

void Collector::add_counts(const circuits::Execution& execution, Tally<std::int64_t> counts) {
    const std::scoped_lock lock(mutex_);
    if (has_outputs_) {
        count_outputs(execution, counts);
    }
    counts_.add(std::move(counts));
}

void Collector::add_shots(const circuits::Execution& execution, std::span<const std::uint64_t> indices,
                          std::span<const Mask> index_bits, std::span<const std::uint64_t> seeds) {
    Tally<std::int64_t> counts;
    counts.add(readout_of(execution).count(indices, index_bits, seeds));
    add_counts(execution, std::move(counts));
}

void Collector::add_trajectory(std::pair<std::uint64_t, std::size_t> order, double shots,
                               std::span<const double> expectations) {
    std::vector<double> values = observables_.combine(expectations);
    const std::scoped_lock lock(mutex_);
    branch_values_.push_back({order, shots, std::move(values)});
}

Readout Collector::readout_of(const circuits::Execution& execution) const {
    return measures_ ? Readout(execution.final_measurements(), execution.bits(), num_bits_, &noise_)
                     : Readout(first_qubits(num_qubits_), &noise_);
}

/// By Welford's update, and in an order that no thread count changes.
void Collector::average_expectations(Result& result) {
    std::ranges::sort(branch_values_, {}, &BranchValues::order);
    for (std::size_t i = 0; i < options_.observables.size(); ++i) {
        double total = 0;
        double mean = 0;
        double squares = 0;
        for (const auto& [order, weight, values] : branch_values_) {
            const double deviation = values[i] - mean;
            total += weight;
            mean += deviation * (weight / total);
            squares += weight * deviation * (values[i] - mean);
        }
        result.expectations.push_back(mean);
        if (averages_shots_) {
            result.standard_errors.push_back(std::sqrt(std::max(squares, 0.0) / (total - 1) / total));
        }
    }
}

void Collector::count_outputs(const circuits::Execution& execution, Tally<std::int64_t> counts) {
    Counts totals = std::move(counts).finish({});
    const auto [zero_key, words, keys, shots] = Tally<std::int64_t>::members(totals);
    for (std::size_t row = 0; row < shots.size(); ++row) {
        // Where nothing is measured, the keys are of the qubits.
        const auto bits =
            measures_ ? std::span<const std::uint64_t>(keys).subspan(row * words, words) : execution.bits();
        outputs_.add({execution.outputs(bits), shots[row]});
    }
}

void Collector::read_amplitudes(Engine& engine, const Path& path) {
    if (!options_.amplitudes.empty()) {
        amplitudes_ = engine.amplitudes(indices_);
    }
    if (!options_.save_state.empty()) {
        write_state(saved_state_->emplace(options_.save_state), engine, num_qubits_, precision_);
    }
    followed_by_chance_ =
        (path.met_chance() || averages_shots_) && (!options_.save_state.empty() || !amplitudes_.empty());
}

void Collector::finish(Result& result) {
    result.counts = std::move(counts_).finish(register_sizes_);
    result.outputs = std::move(outputs_).finish();
    if (options_.memory) {
        result.memory = list_shots(result.counts, options_.shots, result.seed);
    }
    result.probabilities = std::move(probabilities_).finish(register_sizes_, negligible(precision_));
    average_expectations(result);
    result.amplitudes = std::move(amplitudes_);
    result.density_matrix = std::move(density_matrix_);
    if (options_.max_bond) {
        result.fidelity = fidelity_;
    }
    if (followed_by_chance_) {
        result.warnings.push_back(
            fmt::format("{}, so the state reported is that of one branch, picked by the seed {}",
                        averages_shots_ ? "there is noise" : "the circuit measures or resets midway", result.seed));
    }
}

} // namespace kronket::sim
