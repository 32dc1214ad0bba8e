#include "sim/batch/table_cache.hpp"

#include "backends/support/memory.hpp"

#include <kronket/stopwatch.hpp>

#include <cmath>

namespace kronket::sim {
namespace {

/// Each round has a plan of its own. And alone, a qubit that nothing entangles costs nothing, but in a batch it doubles
/// the state, which outweighs what a batch saves unless that state is small.
bool suits_a_batch(const Footprint& footprint, std::size_t rounds) {
    constexpr std::size_t small_width = 11;
    return footprint.size * rounds <= Footprint::largest &&
           footprint.qubits.size() <= std::max(small_width, footprint.linked_qubits.size() + 1);
}

} // namespace

Evaluation blank_evaluation(int num_qubits, std::size_t parameters, std::size_t observables,
                            const EvaluateOptions& options) {
    const std::size_t rows = options.rows.value_or(0);
    const std::size_t derivatives = options.gradient ? parameters * (options.weights.empty() ? observables : 1) : 0;
    const double per_amplitude = (options.probabilities ? 1 : 0) + (options.states ? 2 : 0);
    const double numbers = static_cast<double>(observables + derivatives) + std::ldexp(per_amplitude, num_qubits);
    // Asking for the free memory takes longer than a small table does.
    if (const double bytes = sizeof(double) * numbers * static_cast<double>(rows); bytes > 0x1p26) {
        backends::require_host_memory(bytes, "the table of results");
    }
    const auto amplitudes = [&](bool wanted) { return wanted && rows > 0 ? rows << num_qubits : 0; };
    return {.rows = rows,
            .expectations = std::vector<double>(rows * observables),
            .gradients = std::vector<double>(rows * derivatives),
            .probabilities = std::vector<double>(amplitudes(options.probabilities)),
            .states = std::vector<Complex>(amplitudes(options.states))};
}

std::optional<Evaluation> TableCache::evaluate(DevicePool& pool, const Choice& choice, const Circuit& circuit,
                                               std::span<const double> values, const std::vector<PauliSum>& observables,
                                               const EvaluateOptions& options, double* seconds_starting) {
    std::ranges::for_each(observables, [&](const PauliSum& sum) { sum.require_width(circuit.num_qubits()); });
    std::list<Entry> taken = take(
        circuit, {observables, options.gradient, !options.weights.empty(), options.probabilities || options.states});
    auto& [program, request, traced, runner] = taken.front();
    std::optional<Evaluation> found;
    const std::size_t rounds = request.gradient && !request.weighted ? observables.size() : 1;
    if (traced && suits_a_batch(traced->footprint, rounds)) {
        const auto gates = static_cast<double>(traced->gates.size() * choice.work.rows * rounds);
        const Stopwatch starting;
        auto place = place_batch(pool, choice, width_of(*traced, request), gates * (request.gradient ? 2 : 1));
        if (seconds_starting != nullptr) {
            *seconds_starting += starting.seconds();
        }
        if (place && BatchPlanner::make_room(place->shape.shape, traced->footprint.widest_matrix)) {
            found = blank_evaluation(circuit.num_qubits(), traced->parameters.size(), observables.size(), options);
            if (!runner || runner->place().device != place->device || runner->place().threads != place->threads) {
                runner.emplace(*traced, request, *place);
            }
            runner->run(values, options.weights, *found);
        }
    }
    put_back(std::move(taken));
    return found;
}

std::list<TableCache::Entry> TableCache::take(const Circuit& circuit, TableRequest request) {
    auto program = circuits::Program::of(circuit);
    std::list<Entry> taken;
    {
        const std::scoped_lock lock(mutex_);
        const auto known = std::ranges::find_if(
            entries_, [&](const Entry& entry) { return entry.program == program && entry.request == request; });
        if (known != entries_.end()) {
            taken.splice(taken.end(), entries_, known);
            return taken;
        }
    }
    taken.push_back({std::move(program), std::move(request), TracedCircuit::of(circuit)});
    return taken;
}

void TableCache::put_back(std::list<Entry> taken) {
    // A training step often alternates between a circuit's values and its gradients.
    constexpr std::size_t with_memory = 2;
    constexpr std::size_t most = 8;
    const std::scoped_lock lock(mutex_);
    entries_.splice(entries_.begin(), taken);
    if (entries_.size() > most) {
        entries_.pop_back();
    }
    for (std::size_t age = 0; Entry & entry : entries_) {
        if (age++ >= with_memory && entry.runner) {
            entry.runner->release_memory();
        }
    }
}

} // namespace kronket::sim
