// Sends each gate to a table, joining tables and releasing qubits as it goes.
#include "sim/sparse/sparse_engine.hpp"

#include "sim/engine/actions.hpp"

#include <cmath>

namespace kronket::sim {

void SparseEngine::apply(const Action& action) {
    WorkMeter::current().spend(150);
    if (action.kind == Action::Kind::pauli_rotation) {
        apply_rotation(action);
    } else {
        apply_matrix(action);
    }
    WorkMeter::current().run_gates(1);
}

/// Between two ladders of controlled Paulis, which only permute, a rotation acts on one qubit.
void SparseEngine::apply_rotation(const Action& rotation) {
    const std::size_t flipping = rotation.paulis.find_first_not_of('Z');
    const bool is_diagonal = flipping == std::string::npos;
    const std::size_t pivot = is_diagonal ? 0 : flipping;
    const int qubit = rotation.targets[pivot];
    const auto ladder = [&] {
        for (std::size_t j = 0; j < rotation.targets.size(); ++j) {
            if (j != pivot) {
                apply_matrix(is_diagonal ? pauli_action('X', qubit, {{rotation.targets[j]}})
                                         : pauli_action(rotation.paulis[j], rotation.targets[j], {{qubit}}));
            }
        }
    };
    const auto matrix = gates::one_qubit_matrix({rotation.kind, {}, {}, {}, {rotation.paulis[pivot]}, rotation.angle});
    ladder();
    apply_matrix(matrix_action({matrix.begin(), matrix.end()}, {qubit}, rotation.controls));
    ladder();
}

void SparseEngine::apply_matrix(const Action& action) {
    const auto is_plain = [&](int qubit) { return places_[qubit].table == no_table; };
    if (std::ranges::any_of(action.controls, [&](auto control) {
            return is_plain(control.qubit) && places_[control.qubit].value != control.value;
        })) {
        return;
    }
    gate_ = action;
    std::erase_if(gate_.controls, [&](auto control) { return is_plain(control.qubit); });
    const bool permutes = find_moves(gate_, moves_);
    if (permutes && moves_.empty()) {
        return;
    }
    if (gate_.controls.empty() && std::ranges::all_of(gate_.targets, is_plain) && (permutes || gate_.targets.empty())) {
        factor_ *= permutes ? 1 : gate_.entries.front();
        move_plain_qubits(gate_.targets);
        return;
    }

    const TableId id = join(operands_of(gate_));
    AmplitudeTable& table = tables_.at(id);
    for (int& target : gate_.targets) {
        target = places_[target].column;
    }
    for (auto& control : gate_.controls) {
        control.qubit = places_[control.qubit].column;
    }
    if (permutes) {
        table.permute(gate_, moves_);
    } else {
        table.mix(gate_);
    }
    factor_ *= table.normalise();
    if (table.size() == 1) {
        release(id, std::vector(table.qubits()));
    } else if (permutes) {
        release(id, action.targets);
    }
}

void SparseEngine::move_plain_qubits(std::span<const int> targets) {
    Mask value = 0;
    for (std::size_t j = 0; j < targets.size(); ++j) {
        value |= Mask{places_[targets[j]].value} << j;
    }
    if (const auto move = std::ranges::find(moves_, value, &Move::from); move != moves_.end()) {
        factor_ *= move->factor;
        for (int j = 0; j < std::ssize(targets); ++j) {
            places_[targets[j]].value = has_bit(move->to, j);
        }
    }
}

SparseEngine::TableId SparseEngine::join(std::span<const int> qubits) {
    const auto width_at = [&](int qubit) {
        return places_[qubit].table == no_table ? 0 : tables_.at(places_[qubit].table).qubits().size();
    };
    TableId id = places_[std::ranges::max(qubits, {}, width_at)].table;
    if (id == no_table) {
        id = next_table_++;
    }
    AmplitudeTable& table = tables_.try_emplace(id, max_entries_).first->second;
    for (const int qubit : qubits) {
        const Place place = places_[qubit];
        const auto first_new = static_cast<int>(table.qubits().size());
        if (place.table == no_table) {
            table.add_column(qubit, place.value);
        } else if (place.table != id) {
            table.absorb(tables_.at(place.table));
            tables_.erase(place.table);
        }
        for (int column = first_new; column < std::ssize(table.qubits()); ++column) {
            places_[table.qubits()[column]] = {id, column};
        }
    }
    return id;
}

SparseEngine SparseEngine::split_off(std::span<const int> qubits) {
    SparseEngine part(static_cast<int>(qubits.size()), max_entries_);
    for (int j = 0; j < part.num_qubits(); ++j) {
        const Place place = part.places_[j] = places_[qubits[j]];
        if (place.table != no_table) {
            part.tables_.insert(tables_.extract(place.table));
            part.tables_.at(place.table).rename(place.column, j);
        }
    }
    return part;
}

void SparseEngine::release(TableId id, std::span<const int> qubits) {
    AmplitudeTable& table = tables_.at(id);
    for (const int qubit : qubits) {
        const int column = places_[qubit].column;
        if (const auto value = table.settled(column)) {
            places_[table.qubits().back()].column = column;
            places_[qubit] = {.value = *value};
            table.remove_column(column);
        }
    }
    if (table.qubits().empty()) {
        factor_ *= table.amplitudes().front();
        tables_.erase(id);
    }
}

std::array<double, 2> SparseEngine::weights(int qubit) {
    const auto [id, column, value] = places_[qubit];
    const auto shares =
        id == no_table ? std::array{value ? 0.0 : 1.0, value ? 1.0 : 0.0} : tables_.at(id).shares(column);
    return {std::norm(factor_) * shares[0], std::norm(factor_) * shares[1]};
}

void SparseEngine::collapse(int qubit, bool outcome, double weight) {
    factor_ /= std::sqrt(weight);
    const auto [id, column, value] = places_[qubit];
    if (id == no_table) {
        return;
    }
    AmplitudeTable& table = tables_.at(id);
    if (table.settled(column) != outcome) {
        table.mix(diagonal_action({outcome ? 0.0 : 1.0, outcome ? 1.0 : 0.0}, {column}));
        factor_ *= table.normalise();
    }
    release(id, std::vector(table.qubits()));
}

double SparseEngine::bytes() const {
    auto total = static_cast<double>(places_.size() * sizeof(Place));
    for (const auto& [id, table] : tables_) {
        total += sizeof(table) + table.bytes();
    }
    return total;
}

} // namespace kronket::sim
