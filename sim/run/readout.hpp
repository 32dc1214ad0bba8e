// Turns the final measurements of a finished state into keys.
#pragma once

#include "circuits/execution/execution.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/tally.hpp"
#include "sim/run/noise_plan.hpp"

namespace kronket::sim {

/// The final measurements of a branch: which qubit goes to which bit, and with what errors.
class Readout {
public:
    /// `bits` are those already recorded, of `num_bits` in all. `noise` may be null.
    Readout(std::span<const circuits::Measurement> measurements, std::span<const std::uint64_t> bits, int num_bits,
            const NoisePlan* noise = nullptr);

    /// Measures `qubits[j]` into bit j.
    explicit Readout(std::span<const int> qubits, const NoisePlan* noise = nullptr);

    void sample(Engine& engine, std::int64_t shots, RandomStream& random, Tally<std::int64_t>& counts) const;

    /// The keys of shots that fell on these indices, in which qubit q is the bit `index_bits[q]`, or is 0.
    /// Each shot has a seed for its readout errors.
    [[nodiscard]] Table<std::int64_t> count(std::span<const std::uint64_t> indices, std::span<const Mask> index_bits,
                                            std::span<const std::uint64_t> seeds) const;

    /// The probability of each key, times `weight`. Those below `cutoff` before weighting are left out.
    [[nodiscard]] Table<double> probabilities(Engine& engine, double weight, double cutoff) const;

private:
    /// Neighbouring bits of an engine's row that stay neighbours in the key, within one word of each.
    struct Stretch {
        std::size_t from;
        std::size_t to;
        int length;
    };

    [[nodiscard]] BitRows to_keys(BitRows rows) const;
    void misread_key(std::span<std::uint64_t> key, RandomStream& random) const;

    std::vector<int> qubits_; ///< Distinct.
    std::vector<Stretch> stretches_;
    std::vector<std::uint64_t> recorded_;
    std::vector<std::pair<int, ReadoutError>> misreadings_; ///< By bit.
};

/// Each shot's key, in a random order.
[[nodiscard]] std::vector<std::string> list_shots(const Counts& counts, std::int64_t shots, std::uint64_t seed);

/// @throws ResourceError if that list cannot fit in memory, with keys of this length.
void require_room_for_shots(std::int64_t shots, std::size_t key_length);

/// @throws InputError if `shots` is negative.
void require_shots(std::int64_t shots);

} // namespace kronket::sim
