// The readers of measurement outcomes: weights, samples and exact distributions.
#include "backends/support/memory.hpp"
#include "sim/engine/rows.hpp"
#include "sim/statevector/state_reader.hpp"

#include "sim/engine/progress_reporter.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>

namespace kronket::sim {
namespace {

/// At most 2^this many sums come to the host at once.
constexpr int host_qubits = 18;
constexpr int min_block_qubits = 8;
constexpr int draw_qubits = 17;

/// Turns each index into a row whose column j is its bit `sources[j]`, a byte of the index at a time.
BitRows to_rows(std::vector<std::uint64_t> indices, std::span<const Mask> sources) {
    const std::size_t words = words_for(sources.size());
    const std::size_t bytes =
        (std::bit_width(std::reduce(sources.begin(), sources.end(), Mask{0}, std::bit_or())) + 7) / 8;
    std::vector<std::array<std::uint64_t, 256>> tables(words * bytes);
    for (std::size_t column = 0; column < sources.size(); ++column) {
        for (const int position : Bits(sources[column])) {
            auto& table = tables[column / 64 * bytes + position / 8];
            for (Mask byte = bit(position % 8); byte < table.size(); byte = (byte + 1) | bit(position % 8)) {
                table[byte] |= bit(static_cast<int>(column % 64));
            }
        }
    }
    // In place and backwards, so that no row overwrites an index that is still to be read.
    const std::size_t count = indices.size();
    indices.resize(count * words);
    for (std::size_t row = count; row-- > 0;) {
        const std::uint64_t index = indices[row];
        for (std::size_t word = 0; word < words; ++word) {
            std::uint64_t columns = 0;
            for (std::size_t byte = 0; byte < bytes; ++byte) {
                columns |= tables[word * bytes + byte][(index >> (8 * byte)) & 255];
            }
            indices[row * words + word] = columns;
        }
    }
    return {words, std::move(indices)};
}

void require_room(double outcomes, std::size_t columns) {
    // Generous, as the list is copied while it grows and each outcome becomes a key of text afterwards.
    const double bytes = outcomes * static_cast<double>(96 + columns);
    backends::require_host_memory(bytes, "the list of outcomes");
}

/// A lower bound on the outcomes that one of this probability leaves, once independent qubits have split it.
double fewest_outcomes(double probability, std::span<const std::array<Complex, 2>> vectors, double cutoff) {
    std::vector<double> ratios;
    for (const auto& [zero, one] : vectors) {
        const double likelier = std::max(std::norm(zero), std::norm(one));
        probability *= likelier;
        ratios.push_back(std::min(std::norm(zero), std::norm(one)) / likelier);
    }
    std::ranges::sort(ratios, std::greater());
    double outcomes = probability >= cutoff ? 1 : 0;
    for (const double ratio : ratios) {
        probability *= ratio;
        outcomes *= probability >= cutoff ? 2 : 1;
    }
    return outcomes;
}

/// Splits each outcome by the value of an independent qubit.
Distribution split(const Distribution& whole, std::size_t column, const std::array<Complex, 2>& vector, double cutoff) {
    Distribution parts{{whole.outcomes.words_per_row, {}}, {}};
    for (std::size_t row = 0; row < whole.probabilities.size(); ++row) {
        for (const std::size_t value : {0, 1}) {
            const double probability = whole.probabilities[row] * std::norm(vector[value]);
            if (probability < cutoff) {
                continue;
            }
            append_row(parts.outcomes, row_at(whole.outcomes, row));
            if (value == 1) {
                flip_bit(row_at(parts.outcomes, parts.probabilities.size()), column);
            }
            parts.probabilities.push_back(probability);
        }
    }
    return parts;
}

} // namespace

std::array<double, 2> StateReader::weights(int qubit, Condition where) const {
    const Layout& layout = state_.layout();
    if ((where.value & ~layout.held()) != 0) {
        return {};
    }
    const Condition indices = where.within(layout.held()).moved(layout.position);
    if (const Mask stored = stored_bit(qubit); stored != 0) {
        return state_.weights(indices, stored);
    }
    const double total = state_.weight(indices);
    return {total * std::norm(vector(qubit)[0]), total * std::norm(vector(qubit)[1])};
}

// The host shares the shots between blocks of the state by their weights, and the device finishes each within its
// block.
std::vector<std::uint64_t> StateReader::draw_indices(std::uint64_t shots, RandomStream& random) const {
    const int width = state_.layout().width();
    const Mask positions = move_bits(state_.layout().held(), state_.layout().position);
    const int block_qubits = std::min(width, std::max(min_block_qubits, count_bits(positions) - host_qubits));
    const Mask block_bits = positions & ~low_bits(block_qubits);
    std::vector<double> blocks(bit(count_bits(block_bits)));
    state_.storage().weights(width, block_bits, 0, blocks);
    const double total = std::accumulate(blocks.begin(), blocks.end(), 0.0);
    if (!(total > 0) || !std::isfinite(total)) {
        throw DeviceError(fmt::format("cannot sample a state whose squared norm is {}", total));
    }
    while (blocks.back() == 0) {
        blocks.pop_back();
    }

    // Normalised sums of exponential gaps are uniform numbers that come out already sorted. They wait in the place
    // of their indices, since touching fresh memory is a large part of the cost.
    std::vector<std::uint64_t> indices(shots);
    double reach = 0;
    for (std::uint64_t& waiting : indices) {
        reach -= std::log(random.uniform());
        waiting = std::bit_cast<std::uint64_t>(reach);
    }
    const double unit = total / (reach - std::log(random.uniform()));
    std::size_t block = 0;
    Mask block_start = 0;
    double start = 0;
    std::vector<backends::Draw> draws;
    for (std::size_t done = 0; done < shots; done += draws.size()) {
        ProgressReporter::poll();
        draws.resize(std::min<std::size_t>(shots - done, bit(draw_qubits)));
        const auto part = std::span(indices).subspan(done, draws.size());
        for (std::size_t shot = 0; shot < part.size(); ++shot) {
            const double point = std::bit_cast<double>(part[shot]) * unit;
            while (block + 1 < blocks.size() && point >= start + blocks[block]) {
                start += blocks[block++];
                block_start = next_subset(block_start, block_bits);
            }
            draws[shot] = {block_start >> block_qubits, point - start};
        }
        state_.storage().locate(block_qubits, draws, part);
    }
    return indices;
}

BitRows StateReader::sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) const {
    std::vector<Mask> sources(qubits.size());
    std::ranges::transform(qubits, sources.begin(), [&](int qubit) { return stored_bit(qubit); });
    const bool any_stored = std::ranges::any_of(sources, [](Mask source) { return source != 0; });
    BitRows rows =
        to_rows(shots > 0 && any_stored ? draw_indices(shots, random) : std::vector<std::uint64_t>(shots), sources);
    for (std::size_t column = 0; column < qubits.size(); ++column) {
        const auto [zero, one] = vector(qubits[column]);
        if (sources[column] != 0 || one == 0.0) {
            continue;
        }
        const double chance = std::norm(one) / (std::norm(zero) + std::norm(one));
        for (std::uint64_t shot = 0; shot < shots; ++shot) {
            if (zero == 0.0 || random.uniform() < chance) {
                flip_bit(row_at(rows, shot), column);
            }
        }
    }
    return rows;
}

Distribution StateReader::marginal(std::span<const int> qubits, double cutoff) const {
    Mask kept = 0;
    for (const int qubit : qubits) {
        kept |= stored_bit(qubit);
    }
    Distribution distribution;
    std::vector<std::uint64_t> packed;
    std::vector<double> sums(bit(std::min(count_bits(kept), host_qubits)));
    for (std::uint64_t first = 0; first < bit(count_bits(kept)); first += sums.size()) {
        ProgressReporter::poll();
        state_.storage().weights(state_.layout().width(), kept, first, sums);
        for (std::size_t offset = 0; offset < sums.size(); ++offset) {
            if (const double probability = sums[offset] * std::norm(state_.scale()); probability >= cutoff) {
                packed.push_back(first + offset);
                distribution.probabilities.push_back(probability);
            }
        }
        require_room(static_cast<double>(packed.size()), qubits.size());
    }
    std::vector<Mask> sources(qubits.size());
    std::ranges::transform(qubits, sources.begin(), [&](int qubit) { return extract(stored_bit(qubit), kept); });
    distribution.outcomes = to_rows(std::move(packed), sources);
    std::vector<std::size_t> columns;
    std::vector<std::array<Complex, 2>> vectors;
    for (std::size_t column = 0; column < qubits.size(); ++column) {
        if (sources[column] == 0 && vector(qubits[column])[1] != 0.0) {
            columns.push_back(column);
            vectors.push_back(vector(qubits[column]));
        }
    }
    const auto& probabilities = distribution.probabilities;
    const double fewest = probabilities.empty() ? 0 : fewest_outcomes(std::ranges::max(probabilities), vectors, cutoff);
    require_room(fewest, qubits.size());
    for (std::size_t index = 0; index < columns.size(); ++index) {
        ProgressReporter::poll();
        require_room(2 * static_cast<double>(probabilities.size()), qubits.size());
        distribution = split(distribution, columns[index], vectors[index], cutoff);
    }
    return distribution;
}

} // namespace kronket::sim
