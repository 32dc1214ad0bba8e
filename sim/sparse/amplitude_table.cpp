#include "sim/sparse/amplitude_table.hpp"

#include "sim/engine/work_meter.hpp"
#include "sim/sparse/key_index.hpp"

#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace kronket::sim {
namespace {

/// An amplitude is rounding if its square is below the first, or if terms have cancelled to the second's share of
/// their squares.
constexpr double least_weight = 1e-30;
constexpr double least_remainder = 1e-26;

/// The bits of a column's word that stand for one of `size` keys.
Mask keys_in_word(std::size_t word, std::size_t size) {
    return low_bits(static_cast<int>(std::min<std::size_t>(size - 64 * word, 64)));
}

/// One row of a gate's matrix times the amplitudes that it mixes, or 0 if that is only rounding.
inline Complex mixed(const Complex* row, const Complex* before, Mask count) {
    Complex sum = 0;
    double squares = 0;
    for (Mask from = 0; from < count; ++from) {
        const Complex term = row[from] * before[from];
        sum += term;
        squares += std::norm(term);
    }
    return std::norm(sum) > std::max(least_weight, least_remainder * squares) ? sum : 0;
}

/// The keys that differ only in a gate's targets, with their amplitudes side by side.
struct Groups {
    KeyIndex index; ///< Of their keys with the targets cleared.
    std::vector<Complex> amplitudes;
};

} // namespace

bool find_moves(const Action& action, std::vector<Move>& moves) {
    moves.clear();
    const Mask size = bit(static_cast<int>(action.targets.size()));
    const bool is_diagonal = action.kind == Action::Kind::diagonal;
    for (Mask to = 0; to < size; ++to) {
        int found = 0;
        for (Mask from = is_diagonal ? to : 0; from < (is_diagonal ? to + 1 : size); ++from) {
            const Complex factor = action.entries[is_diagonal ? to : to * size + from];
            if (std::norm(factor) < least_weight) {
                continue;
            }
            ++found;
            if (from != to || factor != 1.0) {
                moves.push_back({from, to, factor});
            }
        }
        if (found != 1) {
            return false;
        }
    }
    // Each value is reached from one other. They are distinct if the values that are left are those that are reached.
    std::ranges::sort(moves, {}, &Move::from);
    return std::ranges::adjacent_find(moves, {}, &Move::from) == moves.end() &&
           std::ranges::all_of(
               moves, [&](const Move& move) { return std::ranges::binary_search(moves, move.to, {}, &Move::from); });
}

const BitRows& AmplitudeTable::keys() {
    lay_out(false);
    return bits_;
}

void AmplitudeTable::lay_out(bool by_column) {
    if (by_column != by_column_) {
        WorkMeter::current().spend(200 * static_cast<double>(words_for(size()) * words_for(qubits_.size())));
        bits_ = transposed(bits_, by_column ? qubits_.size() : size());
        by_column_ = by_column;
    }
}

void AmplitudeTable::require_entries(double count, std::size_t width) const {
    const auto words = static_cast<double>(words_for(width));
    constexpr double most_indexed = 0x1p31;
    if (count * words > static_cast<double>(max_entries_) || count > most_indexed) {
        throw MethodLimit(fmt::format("the sparse method needs more than {} entries (limit entries)", max_entries_));
    }
}

void AmplitudeTable::add_column(int qubit, bool value) {
    require_entries(static_cast<double>(size()), qubits_.size() + 1);
    lay_out(true);
    qubits_.push_back(qubit);
    for (std::size_t word = 0; word < bits_.words_per_row; ++word) {
        bits_.words.push_back(value ? keys_in_word(word, size()) : 0);
    }
}

void AmplitudeTable::remove_column(int column) {
    lay_out(true);
    std::ranges::swap_ranges(row_at(bits_, qubits_.size() - 1), row_at(bits_, column));
    qubits_[column] = qubits_.back();
    qubits_.pop_back();
    bits_.words.resize(qubits_.size() * bits_.words_per_row);
}

std::optional<bool> AmplitudeTable::settled(int column) {
    lay_out(true);
    const Row words = row_at(bits_, column);
    const bool value = get_bit(words, 0);
    for (std::size_t word = 0; word < words.size(); ++word) {
        if (words[word] != (value ? keys_in_word(word, size()) : 0)) {
            return std::nullopt;
        }
    }
    return value;
}

void AmplitudeTable::absorb(AmplitudeTable& other) {
    const std::size_t width = qubits_.size() + other.qubits_.size();
    const double count = static_cast<double>(size()) * static_cast<double>(other.size());
    const double needed = count * static_cast<double>(16 + 8 * words_for(width));
    require_entries(count, width);
    WorkMeter::current().spend(1.5 * needed); // Mostly for fresh pages.
    require_room(needed, "the sparse state");
    lay_out(false);
    BitRows joined = zero_rows(size() * other.size(), width);
    std::vector<Complex> products(size() * other.size());
    std::vector<std::uint64_t> high(joined.words_per_row);
    for (std::size_t j = 0; j < other.size(); ++j) {
        std::ranges::fill(high, 0);
        for_each_bit(row_at(other.keys(), j), [&](std::size_t column) { flip_bit(high, qubits_.size() + column); });
        for (std::size_t i = 0; i < size(); ++i) {
            const auto key = row_at(joined, j * size() + i);
            xor_row(key, high);
            xor_row(key.first(bits_.words_per_row), row_at(bits_, i));
            products[j * size() + i] = amplitudes_[i] * other.amplitudes_[j];
        }
    }
    qubits_.insert(qubits_.end(), other.qubits_.begin(), other.qubits_.end());
    bits_ = std::move(joined);
    amplitudes_ = std::move(products);
    squared_norm_ *= other.squared_norm_;
}

void AmplitudeTable::permute(const Action& action, std::span<const Move> moves) {
    const bool scales = std::ranges::any_of(moves, [](const Move& move) { return move.factor != 1.0; });
    lay_out(true);
    const std::size_t words = bits_.words_per_row;
    WorkMeter::current().spend(
        static_cast<double>(words * (3 * moves.size() + action.controls.size() + (scales ? 64 : 0))));
    const auto word_of = [&](int column, std::size_t word) -> Mask& { return bits_.words[column * words + word]; };
    const auto where = [](Mask bits, bool value) { return value ? bits : ~bits; };
    std::array<Mask, 64> before{};
    for (std::size_t word = 0; word < words; ++word) {
        Mask active = keys_in_word(word, size());
        for (const auto& [column, value] : action.controls) {
            active &= where(word_of(column, word), value);
        }
        for (std::size_t j = 0; j < action.targets.size(); ++j) {
            before[j] = word_of(action.targets[j], word);
        }
        for (const auto& [from, to, factor] : moves) {
            Mask moving = active;
            for (int j = 0; j < std::ssize(action.targets); ++j) {
                moving &= where(before[j], has_bit(from, j));
            }
            for (const int j : Bits(from ^ to)) {
                word_of(action.targets[j], word) ^= moving;
            }
            for (const int key : Bits(factor == 1.0 ? 0 : moving)) {
                amplitudes_[64 * word + key] *= factor;
            }
        }
    }
    if (std::ranges::any_of(moves, [](const Move& move) { return std::abs(std::norm(move.factor) - 1) > 1e-15; })) {
        measure_norm();
    }
}

void AmplitudeTable::mix(const Action& action) {
    lay_out(false);
    const Operator matrix = gates::target_matrix(action);
    if (is_full()) {
        mix_in_place(action, matrix.entries());
    } else {
        mix_groups(action, matrix.entries());
    }
    if (size() == 0) { // The zero vector keeps one key.
        amplitudes_.resize(1);
        bits_.words.resize(bits_.words_per_row);
    }
    measure_norm();
}

/// Every key is there, so in their order the amplitudes are a plain state vector.
void AmplitudeTable::mix_in_place(const Action& action, std::span<const Complex> entries) {
    const Mask values = bit(static_cast<int>(action.targets.size()));
    WorkMeter::current().spend(300 + static_cast<double>(size() * (2 + 2 * values)));
    std::vector<std::uint64_t>& keys = bits_.words;
    if (!std::ranges::is_sorted(keys)) {
        require_room(bytes(), "the sparse state");
        std::vector<Complex> sorted(size());
        for (std::size_t entry = 0; entry < size(); ++entry) {
            sorted[std::exchange(keys[entry], entry)] = amplitudes_[entry];
        }
        amplitudes_ = std::move(sorted);
    }
    std::vector<Mask> offsets(values);
    for (Mask value = 0; value < values; ++value) {
        offsets[value] = move_bits(value, action.targets);
    }
    Mask others = (size() - 1) & ~offsets.back();
    Mask required = 0;
    for (const auto& [column, value] : action.controls) {
        others &= ~bit(column);
        required |= value ? bit(column) : 0;
    }
    std::vector<Complex> before(values);
    Mask rest = 0;
    do {
        Complex* const group = &amplitudes_[rest | required];
        std::ranges::transform(offsets, before.begin(), [&](Mask offset) { return group[offset]; });
        for (Mask to = 0; to < values; ++to) {
            group[offsets[to]] = mixed(&entries[to * values], before.data(), values);
        }
        rest = next_subset(rest, others);
    } while (rest != 0);
    std::erase_if(keys, [&](Mask key) { return amplitudes_[key] == 0.0; });
    std::erase(amplitudes_, 0.0);
}

void AmplitudeTable::mix_groups(const Action& action, std::span<const Complex> entries) {
    const Mask values = bit(static_cast<int>(action.targets.size()));
    const std::size_t words = words_for(qubits_.size());
    const auto count = static_cast<double>(size());
    WorkMeter::current().spend(300 + count * static_cast<double>(4 * words + 4 * values));
    require_room(count * static_cast<double>(16 + values * (32 + 8 * words)), "the sparse state");
    BitRows offsets = zero_rows(values, qubits_.size()); // The targets' bits for each of their values.
    for (Mask value = 0; value < values; ++value) {
        for (const int j : Bits(value)) {
            flip_bit(row_at(offsets, value), action.targets[j]);
        }
    }

    // The keys that the controls leave out move to the front, and the others into their groups.
    Groups groups{{size(), qubits_.size()}, {}};
    std::size_t kept = 0;
    for (std::size_t entry = 0; entry < size(); ++entry) {
        const auto key = row_at(bits_, entry);
        if (std::ranges::any_of(action.controls,
                                [&](auto control) { return get_bit(key, control.qubit) != control.value; })) {
            std::ranges::swap_ranges(key, row_at(bits_, kept));
            amplitudes_[kept++] = amplitudes_[entry];
            continue;
        }
        Mask value = 0;
        for (std::size_t j = 0; j < action.targets.size(); ++j) {
            value |= Mask{get_bit(key, action.targets[j])} << j;
        }
        xor_row(key, row_at(offsets, value));
        const std::size_t first = groups.index.insert(key) * values;
        if (first == groups.amplitudes.size()) {
            groups.amplitudes.resize(std::min(std::max(2 * first, size() / values * values + values), size() * values));
        }
        groups.amplitudes[first + value] = amplitudes_[entry];
    }

    const std::size_t room = std::min<std::size_t>(kept + groups.index.size() * values, max_entries_ / words);
    amplitudes_.resize(room);
    bits_.words.resize(room * words);
    for (std::size_t group = 0; group < groups.index.size(); ++group) {
        const Complex* before = &groups.amplitudes[group * values];
        for (Mask to = 0; to < values; ++to) {
            const Complex sum = mixed(&entries[to * values], before, values);
            if (sum == 0.0) {
                continue;
            }
            if (kept == room) {
                require_entries(static_cast<double>(kept + 1), qubits_.size());
            }
            for (std::size_t word = 0; word < words; ++word) {
                bits_.words[kept * words + word] = groups.index.key(group)[word] | offsets.words[to * words + word];
            }
            amplitudes_[kept++] = sum;
        }
    }
    amplitudes_.resize(kept);
    bits_.words.resize(kept * words);
}

std::array<double, 2> AmplitudeTable::shares(int column) {
    if (const auto value = settled(column)) {
        return {*value ? 0.0 : 1.0, *value ? 1.0 : 0.0};
    }
    WorkMeter::current().spend(2 * static_cast<double>(size()));
    std::array<double, 2> sums{};
    for (std::size_t entry = 0; entry < size(); ++entry) {
        sums[get_bit(row_at(bits_, column), entry) ? 1 : 0] += std::norm(amplitudes_[entry]);
    }
    return {sums[0] / (sums[0] + sums[1]), sums[1] / (sums[0] + sums[1])};
}

void AmplitudeTable::measure_norm() {
    squared_norm_ = 0;
    for (const Complex amplitude : amplitudes_) {
        squared_norm_ += std::norm(amplitude);
    }
}

double AmplitudeTable::normalise() {
    if (std::abs(squared_norm_ - 1) < 1e-13) {
        return 1;
    }
    const double norm = std::sqrt(std::exchange(squared_norm_, 1));
    for (Complex& amplitude : amplitudes_) {
        amplitude = norm > 0 ? amplitude / norm : 1;
    }
    return norm;
}

} // namespace kronket::sim
