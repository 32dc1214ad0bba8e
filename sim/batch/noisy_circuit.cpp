#include "sim/batch/noisy_circuit.hpp"

#include "sim/engine/actions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kronket::sim {
namespace {

using ChannelKind = gates::ChannelForm::Kind;

double chance_of_striking(const gates::ChannelForm& channel) {
    return std::reduce(channel.odds.begin() + 1, channel.odds.end());
}

} // namespace

gates::Matrix2 to_matrix2(const Operator& matrix) {
    return {matrix(0, 0), matrix(0, 1), matrix(1, 0), matrix(1, 1)};
}

std::size_t pick_by_weight(std::span<const double> weights, double share) {
    double left = share * std::reduce(weights.begin(), weights.end());
    std::size_t picked = 0;
    for (std::size_t j = 0; j < weights.size() && left >= 0; ++j) {
        picked = weights[j] > 0 ? j : picked;
        left -= weights[j];
    }
    return picked;
}

bool NoisyCircuit::add(const Action& action) {
    footprint_.add(action);
    gates_.push_back(action);
    return footprint_.size <= Footprint::largest;
}

bool NoisyCircuit::add(const gates::ChannelForm& channel, const std::vector<int>& qubits) {
    footprint_.qubits.insert(qubits.begin(), qubits.end());
    footprint_.size += qubits.size();
    if (channel.kind == ChannelKind::kraus) {
        kraus_strikes_ += chance_of_striking(channel);
    } else {
        const bool mixes = channel.kind == ChannelKind::depolarizing;
        pauli_departures_ += 1 - (mixes ? channel.odds.front() : std::ranges::max(channel.odds));
    }
    channels_.push_back({&channel, qubits, sites_, gates_.size()});
    sites_ += qubits.size();
    hazards_.push_back(hazard() - std::log1p(-std::min(chance_of_striking(channel), 1 - 0x1p-53)));
    return footprint_.size <= Footprint::largest &&
           (channel.kind != ChannelKind::kraus || (qubits.size() == 1 && channel.operators.size() <= most_operators));
}

int NoisyCircuit::entangled_width() const {
    Lowering lowering(footprint_.qubits.empty() ? 0 : *footprint_.qubits.rbegin() + 1);
    for (auto gate = gates_.begin(); gate != gates_.end() && count_bits(lowering.map().held_slots) < width(); ++gate) {
        lowering.apply(*gate);
        if (lowering.queue().is_full()) {
            std::ignore = lowering.queue().take();
        }
    }
    return count_bits(lowering.map().held_slots);
}

void NoisyCircuit::plan(BatchPlanner& planner) const {
    // Each undecided strike runs its pass again, so passes are kept too short to have many.
    constexpr double most_undecided = 0.5;
    double undecided = 0;
    std::size_t next = 0;
    const auto apply_up_to = [&](std::size_t end) {
        for (; next < end; ++next) {
            planner.apply(gates_[next]);
        }
    };
    for (const auto& [form, qubits, first_site, after] : channels_) {
        apply_up_to(after);
        const bool is_kraus = form->kind == ChannelKind::kraus;
        for (std::size_t site = first_site; const int qubit : qubits) {
            planner.apply(qubit,
                          fixed_gate(is_kraus ? to_matrix2(form->operators.front()) : pauli_matrix('I'), site++));
        }
        undecided += is_kraus ? chance_of_striking(*form) : 0;
        if (undecided > most_undecided) {
            planner.flush();
            undecided = 0;
        }
    }
    apply_up_to(gates_.size());
}

std::vector<Strike> NoisyCircuit::draw(RandomStream& random) const {
    std::vector<Strike> strikes;
    for (double passed = 0;;) {
        const auto hazard = std::ranges::upper_bound(hazards_, passed - std::log(random.uniform()));
        if (hazard == hazards_.end()) {
            return strikes;
        }
        passed = *hazard;
        const auto& [form, qubits, first_site, after] = channels_[hazard - hazards_.begin()];
        if (form->kind == ChannelKind::kraus) {
            strikes.push_back({first_site, {}, form, random.uniform()});
            continue;
        }
        const std::size_t error = 1 + pick_by_weight(std::span(form->odds).subspan(1), random.uniform());
        for (std::size_t j = 0; j < qubits.size(); ++j) {
            const char letter = form->kind == ChannelKind::pauli ? form->paulis[error][j] : "IXYZ"[random() % 4];
            if (letter != 'I') {
                strikes.push_back({first_site + j, pauli_matrix(letter)});
            }
        }
    }
}

} // namespace kronket::sim
