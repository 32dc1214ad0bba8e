// Samples in bounded batches, places each qubit's value in its bit, and applies readout error.
#include "sim/run/readout.hpp"

#include "backends/support/memory.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/engine/rows.hpp"

#include <fmt/format.h>
#include <ranges>
#include <unordered_map>

namespace kronket::sim {
namespace {

std::vector<circuits::Measurement> in_order(std::span<const int> qubits) {
    std::vector<circuits::Measurement> measurements;
    for (const int qubit : qubits) {
        measurements.push_back({qubit, static_cast<int>(measurements.size())});
    }
    return measurements;
}

/// Shots are independent, so every order of them is equally likely.
template <typename Shot>
void shuffle_shots(std::vector<Shot>& shots, std::uint64_t seed) {
    constexpr std::uint64_t stream_of_no_branch = ~std::uint64_t{0};
    std::ranges::shuffle(shots, RandomStream(seed, stream_of_no_branch));
}

/// Splits each probability between its key and the one with that bit misread.
Table<double> misread(Table<double> table, int position, ReadoutError misreading, double cutoff) {
    backends::require_host_memory(64.0 * static_cast<double>(table.keys.words.size()), "the list of probabilities");
    const auto& keys = table.keys;
    Distribution spread{keys, {}};
    for (std::size_t row = 0; row < table.values.size(); ++row) {
        const double moved = table.values[row] * misreading[get_bit(row_at(keys, row), position) ? 1 : 0];
        table.values[row] -= moved;
        if (moved >= cutoff) {
            append_row(spread.outcomes, row_at(keys, row));
            flip_bit(row_at(spread.outcomes, row_count(spread.outcomes) - 1), position);
            spread.probabilities.push_back(moved);
        }
    }
    spread.probabilities.insert(spread.probabilities.begin(), table.values.begin(), table.values.end());
    return sum_rows(std::move(spread));
}

} // namespace

Readout::Readout(std::span<const circuits::Measurement> measurements, std::span<const std::uint64_t> bits, int num_bits,
                 const NoisePlan* noise)
    : recorded_(bits.begin(), bits.end()) {
    recorded_.resize(words_for(num_bits));
    std::unordered_map<int, std::size_t> columns;
    for (const auto& measurement : measurements) {
        const auto [column, is_new] = columns.try_emplace(measurement.qubit, qubits_.size());
        if (is_new) {
            qubits_.push_back(measurement.qubit);
        }
        const std::size_t from = column->second;
        const std::size_t to = measurement.bit;
        Stretch* last = stretches_.empty() || from % 64 == 0 || to % 64 == 0 ? nullptr : &stretches_.back();
        if (last != nullptr && last->from + last->length == from && last->to + last->length == to) {
            ++last->length;
        } else {
            stretches_.push_back({from, to, 1});
        }
        if (const auto wrong = noise != nullptr ? noise->misreading(measurement.qubit) : ReadoutError{};
            wrong != ReadoutError{}) {
            misreadings_.emplace_back(measurement.bit, wrong);
        }
    }
}

Readout::Readout(std::span<const int> qubits, const NoisePlan* noise)
    : Readout(in_order(qubits), {}, static_cast<int>(qubits.size()), noise) {}

void Readout::sample(Engine& engine, std::int64_t shots, RandomStream& random, Tally<std::int64_t>& counts) const {
    if (qubits_.empty()) {
        counts.add({{recorded_.size(), recorded_}, {shots}});
        return;
    }
    constexpr std::size_t words_per_batch = 1 << 21;
    const auto batch = static_cast<std::int64_t>(std::max<std::size_t>(1, words_per_batch / recorded_.size()));
    for (; shots > 0; shots -= batch) {
        ProgressReporter::poll();
        BitRows keys = to_keys(engine.sample(qubits_, std::min(shots, batch), random));
        for (std::size_t row = 0; !misreadings_.empty() && row < row_count(keys); ++row) {
            misread_key(row_at(keys, row), random);
        }
        counts.add(count_rows(std::move(keys)));
        ProgressEstimator::current().take_shots(std::min(shots, batch));
    }
}

Table<std::int64_t> Readout::count(std::span<const std::uint64_t> indices, std::span<const Mask> index_bits,
                                   std::span<const std::uint64_t> seeds) const {
    if (qubits_.empty()) {
        return {{recorded_.size(), recorded_}, {std::ssize(indices)}};
    }
    BitRows rows = zero_rows(indices.size(), qubits_.size());
    for (std::size_t row = 0; row < indices.size(); ++row) {
        for (std::size_t column = 0; column < qubits_.size(); ++column) {
            if ((indices[row] & index_bits[qubits_[column]]) != 0) {
                flip_bit(row_at(rows, row), column);
            }
        }
    }
    BitRows keys = to_keys(std::move(rows));
    for (std::size_t row = 0; row < indices.size() && !misreadings_.empty(); ++row) {
        RandomStream random(seeds[row], 0);
        misread_key(row_at(keys, row), random);
    }
    return count_rows(std::move(keys));
}

void Readout::misread_key(std::span<std::uint64_t> key, RandomStream& random) const {
    for (const auto& [position, misreading] : misreadings_) {
        if (random.uniform() < misreading[get_bit(key, position) ? 1 : 0]) {
            flip_bit(key, position);
        }
    }
}

Table<double> Readout::probabilities(Engine& engine, double weight, double cutoff) const {
    if (qubits_.empty()) {
        return {{recorded_.size(), recorded_}, {weight}};
    }
    Distribution distribution = engine.marginal(qubits_, cutoff);
    distribution.outcomes = to_keys(std::move(distribution.outcomes));
    Table<double> table = sum_rows(std::move(distribution));
    for (const auto& [position, misreading] : misreadings_) {
        ProgressReporter::poll();
        table = misread(std::move(table), position, misreading, cutoff);
    }
    for (double& probability : table.values) {
        probability *= weight;
    }
    return table;
}

BitRows Readout::to_keys(BitRows rows) const {
    if (rows.words_per_row == 1 && recorded_.size() == 1) { // In place, for a million shots' sake.
        for (auto& word : rows.words) {
            std::uint64_t key = recorded_.front();
            for (const auto& [from, to, length] : stretches_) {
                key |= ((word >> from) & low_bits(length)) << to;
            }
            word = key;
        }
        return rows;
    }
    backends::require_host_memory(8.0 * static_cast<double>(row_count(rows) * recorded_.size()),
                                  "the list of outcomes");
    BitRows keys{recorded_.size(), {}};
    keys.words.reserve(row_count(rows) * recorded_.size());
    for (std::size_t row = 0; row < row_count(rows); ++row) {
        append_row(keys, recorded_);
        for (const auto& [from, to, length] : stretches_) {
            row_at(keys, row)[to / 64] |= ((row_at(rows, row)[from / 64] >> from % 64) & low_bits(length)) << to % 64;
        }
    }
    return keys;
}

std::vector<std::string> list_shots(const Counts& counts, std::int64_t shots, std::uint64_t seed) {
    std::vector<std::string> keys;
    keys.reserve(shots);
    for (const auto& [key, count] : counts) {
        keys.insert(keys.end(), count, key);
    }
    shuffle_shots(keys, seed);
    return keys;
}

void require_room_for_shots(std::int64_t shots, std::size_t key_length) {
    backends::require_host_memory(static_cast<double>(sizeof(std::string) + key_length) * static_cast<double>(shots),
                                  "the list of each shot's outcome");
}

void require_shots(std::int64_t shots) {
    if (shots < 0) {
        throw InputError(fmt::format("the number of shots cannot be negative, but it is {}", shots));
    }
}

} // namespace kronket::sim

kronket::Samples kronket::to_samples(const Counts& counts, std::uint64_t seed) {
    Samples samples;
    std::vector<std::uint8_t> outcomes;
    for (const auto& [key, count] : counts) {
        samples.shots += count;
        for (const char digit : std::views::reverse(key)) {
            if (digit != ' ') {
                outcomes.push_back(digit == '1' ? 1 : 0);
            }
        }
    }
    samples.bits = counts.empty() ? 0 : outcomes.size() / counts.size();
    sim::require_room_for_shots(static_cast<std::int64_t>(samples.shots), samples.bits);
    std::vector<const std::uint8_t*> rows;
    rows.reserve(samples.shots);
    for (const std::uint8_t* row = outcomes.data(); const auto& [key, count] : counts) {
        rows.insert(rows.end(), count, row);
        row += samples.bits;
    }
    sim::shuffle_shots(rows, seed);
    samples.values.reserve(samples.shots * samples.bits);
    for (const std::uint8_t* row : rows) {
        samples.values.insert(samples.values.end(), row, row + samples.bits);
    }
    return samples;
}
