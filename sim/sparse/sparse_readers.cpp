// Samples, probabilities, expectations and amplitudes of a sparse state, each as a product over its tables.
#include "sim/engine/outcome_limit.hpp"
#include "sim/engine/tally.hpp"
#include "sim/sparse/key_index.hpp"
#include "sim/sparse/sparse_engine.hpp"

#include <numeric>

namespace kronket::sim {
namespace {

/// Flips the bit of `row` at `positions[column]` for each column that is set in `key`.
void place_key(Row key, std::span<const int> positions, std::span<std::uint64_t> row) {
    for_each_bit(key, [&](std::size_t column) {
        if (positions[column] >= 0) {
            flip_bit(row, positions[column]);
        }
    });
}

KeyIndex index_of(AmplitudeTable& table) {
    WorkMeter::current().spend(table.bytes());
    KeyIndex index(table.size(), table.qubits().size());
    for (std::size_t entry = 0; entry < table.size(); ++entry) {
        index.insert(row_at(table.keys(), entry));
    }
    return index;
}

Table<double> table_marginal(AmplitudeTable& table, std::span<const int> positions, std::size_t bits) {
    const auto count = static_cast<double>(table.size());
    WorkMeter::current().spend(200 * count);
    require_room(8 * count * static_cast<double>(words_for(bits) + 1), "the list of probabilities");
    Distribution all{zero_rows(table.size(), bits), {}};
    for (std::size_t entry = 0; entry < table.size(); ++entry) {
        place_key(row_at(table.keys(), entry), positions, row_at(all.outcomes, entry));
        all.probabilities.push_back(std::norm(table.amplitudes()[entry]));
    }
    return sum_rows(std::move(all));
}

/// X^flips Z^signs on the columns of one table.
struct ColumnPaulis {
    std::vector<std::uint64_t> flips;
    std::vector<std::uint64_t> signs;
};

/// Makes `index` if it is needed and missing.
Complex table_expectation(AmplitudeTable& table, const ColumnPaulis& paulis, std::optional<KeyIndex>& index) {
    const bool flips = std::ranges::any_of(paulis.flips, std::identity());
    if (flips && !index) {
        index = index_of(table);
    }
    WorkMeter::current().spend(table.bytes() / (flips ? 1 : 6));
    const BitRows& keys = table.keys();
    std::vector<std::uint64_t> image(keys.words_per_row);
    Complex sum = 0;
    for (std::size_t entry = 0; entry < table.size(); ++entry) {
        const Row key = row_at(keys, entry);
        Mask signs = 0;
        for (std::size_t word = 0; word < key.size(); ++word) {
            signs ^= key[word] & paulis.signs[word];
            image[word] = key[word] ^ paulis.flips[word];
        }
        if (const auto partner = flips ? index->find(image) : entry) {
            const Complex term = std::conj(table.amplitudes()[*partner]) * table.amplitudes()[entry];
            sum += odd_parity(signs) ? -term : term;
        }
    }
    return sum;
}

} // namespace

SparseEngine::Selection SparseEngine::select(std::span<const int> qubits) const {
    Selection selection{std::vector<std::uint64_t>(words_for(qubits.size())), {}};
    for (int position = 0; position < std::ssize(qubits); ++position) {
        if (const auto [id, column, value] = places_[qubits[position]]; id != no_table) {
            selection.positions.try_emplace(id, tables_.at(id).qubits().size(), -1).first->second[column] = position;
        } else if (value) {
            flip_bit(selection.plain, position);
        }
    }
    return selection;
}

BitRows SparseEngine::sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) {
    const Selection selection = select(qubits);
    BitRows rows = zero_rows(shots, qubits.size());
    for (std::uint64_t shot = 0; shot < shots; ++shot) {
        xor_row(row_at(rows, shot), selection.plain);
    }
    for (const auto& [id, positions] : selection.positions) {
        AmplitudeTable& table = tables_.at(id);
        WorkMeter::current().spend(static_cast<double>(table.size() + shots * (20 + positions.size())));
        std::vector<double> sums;
        sums.reserve(table.size());
        for (const Complex amplitude : table.amplitudes()) {
            sums.push_back((sums.empty() ? 0 : sums.back()) + std::norm(amplitude));
        }
        const BitRows& keys = table.keys();
        for (std::uint64_t shot = 0; shot < shots; ++shot) {
            const auto entry = std::ranges::lower_bound(sums, random.uniform() * sums.back()) - sums.begin();
            place_key(row_at(keys, entry), positions, row_at(rows, shot));
        }
    }
    return rows;
}

Distribution SparseEngine::marginal(std::span<const int> qubits, double cutoff) {
    const Selection selection = select(qubits);
    Distribution whole{{selection.plain.size(), selection.plain}, {std::norm(factor_)}};
    for (const auto& [id, positions] : selection.positions) {
        const auto [keys, shares] = table_marginal(tables_.at(id), positions, qubits.size());
        // The likeliest first, so that those above the cutoff can be counted before they are listed.
        std::vector<std::size_t> order(shares.size());
        std::iota(order.begin(), order.end(), 0);
        const auto share_of = [&shares = shares](std::size_t j) { return shares[j]; };
        std::ranges::stable_sort(order, std::greater(), share_of);
        const auto above_cutoff = [&](double before) {
            const auto end = std::ranges::upper_bound(order, cutoff / before, std::greater(), share_of);
            return std::span(order.begin(), end);
        };
        double count = 0;
        for (const double before : whole.probabilities) {
            count += static_cast<double>(above_cutoff(before).size());
        }
        require_listable(count, qubits.size(), max_entries_);
        Distribution next{{keys.words_per_row, {}}, {}};
        for (std::size_t i = 0; i < whole.probabilities.size(); ++i) {
            for (const std::size_t j : above_cutoff(whole.probabilities[i])) {
                append_row(next.outcomes, row_at(whole.outcomes, i));
                xor_row(row_at(next.outcomes, next.probabilities.size()), row_at(keys, j));
                next.probabilities.push_back(whole.probabilities[i] * shares[j]);
            }
        }
        whole = std::move(next);
    }
    return whole;
}

std::vector<double> SparseEngine::expectations(std::span<const PauliProduct> products) {
    std::map<TableId, std::optional<KeyIndex>> indices;
    std::vector<double> values;
    for (const auto& [qubits, letters] : products) {
        Complex value = std::norm(factor_);
        std::map<TableId, ColumnPaulis> parts;
        for (std::size_t j = 0; j < qubits.size(); ++j) {
            const auto [id, column, is_one] = places_[qubits[j]];
            if (id == no_table) {
                value *= letters[j] != 'Z' ? 0 : is_one ? -1 : 1;
                continue;
            }
            auto& [flips, signs] = parts[id];
            flips.resize(words_for(tables_.at(id).qubits().size()));
            signs.resize(flips.size());
            if (letters[j] != 'Z') {
                flip_bit(flips, column);
            }
            if (letters[j] != 'X') {
                flip_bit(signs, column);
            }
            value *= letters[j] == 'Y' ? Complex(0, 1) : 1; // Y is i X Z.
        }
        for (const auto& [id, paulis] : parts) {
            value *= value == 0.0 ? 0 : table_expectation(tables_.at(id), paulis, indices[id]);
        }
        values.push_back(value.real());
    }
    return values;
}

std::vector<Complex> SparseEngine::amplitudes(const BitRows& indices) {
    const auto bit_of = [&](std::size_t row, std::size_t qubit) {
        return qubit < 64 * indices.words_per_row && get_bit(row_at(indices, row), qubit);
    };
    std::vector<Complex> values(row_count(indices), factor_);
    WorkMeter::current().spend(static_cast<double>(2 * values.size() * places_.size()));
    for (std::size_t qubit = 0; qubit < places_.size(); ++qubit) {
        for (std::size_t row = 0; row < values.size() && places_[qubit].table == no_table; ++row) {
            values[row] = bit_of(row, qubit) == places_[qubit].value ? values[row] : 0;
        }
    }
    for (auto& [id, table] : tables_) {
        const KeyIndex index = index_of(table);
        std::vector<std::uint64_t> key(words_for(table.qubits().size()));
        for (std::size_t row = 0; row < values.size(); ++row) {
            std::ranges::fill(key, 0);
            for (std::size_t column = 0; column < table.qubits().size(); ++column) {
                key[column / 64] |= Mask{bit_of(row, table.qubits()[column])} << column % 64;
            }
            const auto entry = index.find(key);
            values[row] *= entry ? table.amplitudes()[*entry] : 0;
        }
    }
    return values;
}

Complex SparseEngine::overlap(SparseEngine other) const {
    SparseEngine own = *this;
    for (const auto& [id, table] : other.tables_) {
        std::ignore = own.join(table.qubits());
    }
    Complex product = std::conj(own.factor_) * other.factor_;
    for (int qubit = 0; qubit < num_qubits(); ++qubit) {
        const Place place = own.places_[qubit];
        product *= place.table != no_table || place.value == other.places_[qubit].value ? 1 : 0;
    }
    // Each table now holds whole tables of the other state, so it is compared with just those.
    for (auto& [id, table] : own.tables_) {
        SparseEngine part = other.split_off(table.qubits());
        const std::vector<Complex> others = part.amplitudes(table.keys());
        product *= std::transform_reduce(others.begin(), others.end(), table.amplitudes().begin(), Complex(),
                                         std::plus(), [](Complex ket, Complex bra) { return std::conj(bra) * ket; });
    }
    return product;
}

} // namespace kronket::sim
