#include "sim/statevector/preparation.hpp"

#include "backends/support/doubling.hpp"
#include "sim/engine/actions.hpp"

#include <algorithm>
#include <cmath>

namespace kronket::sim {
namespace {

/// Each entry of a table pays for this many visits to an amplitude. A state's preparation needs four.
constexpr double visits_per_entry = 6;

/// The state is copied a few times on its way to the device.
constexpr std::size_t widest_preparation = 22;

} // namespace

bool Preparation::takes(const Action& action, Lowering& lowering) {
    const bool is_table = action.kind == Action::Kind::diagonal && action.targets.size() > 1;
    if (is_table && take_diagonal(action, lowering.map())) {
        return true;
    }
    if (qubits_.empty()) {
        return false;
    }
    if (action.targets.size() == 1 && action.controls.empty()) {
        if (place_of(action.targets[0]) == std::ssize(qubits_)) {
            return false;
        }
        if (pay(static_cast<double>(amplitudes_.size()))) {
            apply_one_qubit(action);
            return true;
        }
    }
    release(lowering);
    return is_table && take_diagonal(action, lowering.map());
}

// Each qubit starts as |+>, so that the diagonal has the amplitudes themselves. One that is always 0 stays |0>, and so
// takes no memory.
void Preparation::release(Lowering& lowering) {
    if (qubits_.empty()) {
        return;
    }
    Mask spread = 0;
    for (Mask index = 0; index < amplitudes_.size(); ++index) {
        spread |= amplitudes_[index] != 0.0 ? index : 0;
    }
    for (std::size_t place = 0; place < qubits_.size(); ++place) {
        const double one = has_bit(spread, static_cast<int>(place)) ? std::sqrt(0.5) : 0;
        lowering.replace_outside(qubits_[place], {one != 0 ? one : 1, one});
    }
    const double factor = std::sqrt(std::ldexp(1.0, count_bits(spread)));
    std::ranges::transform(amplitudes_, amplitudes_.begin(), [&](Complex amplitude) { return factor * amplitude; });
    lowering.apply(diagonal_action(std::move(amplitudes_), std::move(qubits_)));
    *this = {};
}

bool Preparation::take_diagonal(const Action& action, const QubitMap& map) {
    const auto is_outside = [&](int qubit) { return map.qubits[qubit].slot == Qubit::outside; };
    if (!std::ranges::all_of(action.targets, is_outside)) {
        return false;
    }
    std::vector<int> fresh = operands_of(action);
    const std::size_t width = fresh.size();
    const std::size_t known = std::erase_if(fresh, [&](int qubit) { return place_of(qubit) < std::ssize(qubits_); });
    if (known < qubits_.size() || width > widest_preparation || !std::ranges::all_of(fresh, is_outside) ||
        (qubits_.empty() && !action.controls.empty())) {
        return false;
    }
    const auto entries = static_cast<double>(action.entries.size());
    const double growth = fresh.empty() ? 0 : std::ldexp(1.0, static_cast<int>(width));
    if (!pay(growth + entries - visits_per_entry * entries)) {
        return false;
    }
    for (const int qubit : fresh) {
        add_qubit(qubit, map);
    }
    std::vector<Mask> indices = {0};
    for (const auto& [qubit, value] : action.controls) {
        indices[0] |= value ? bit(place_of(qubit)) : 0;
    }
    for (const int qubit : action.targets) {
        double_table(indices, [step = bit(place_of(qubit))](Mask index) { return index | step; });
    }
    for (std::size_t entry = 0; entry < indices.size(); ++entry) {
        amplitudes_[indices[entry]] *= action.entries[entry];
    }
    return true;
}

bool Preparation::pay(double amplitudes) {
    const bool can = amplitudes <= credit_;
    credit_ -= can ? amplitudes : 0;
    return can;
}

// The number of qubits, for one that is not among them.
int Preparation::place_of(int qubit) const {
    return static_cast<int>(std::ranges::find(qubits_, qubit) - qubits_.begin());
}

// It becomes the lowest bit, where the next gates' tables have it too.
void Preparation::add_qubit(int qubit, const QubitMap& map) {
    const auto [zero, one] = map.qubits[qubit].vector;
    amplitudes_.resize(2 * amplitudes_.size());
    for (std::size_t index = amplitudes_.size() / 2; index-- > 0;) {
        amplitudes_[2 * index + 1] = one * amplitudes_[index];
        amplitudes_[2 * index] = zero * amplitudes_[index];
    }
    qubits_.insert(qubits_.begin(), qubit);
}

void Preparation::apply_one_qubit(const Action& action) {
    const auto matrix = gates::one_qubit_matrix(action);
    const Mask target = bit(place_of(action.targets[0]));
    for (Mask index = 0; index < amplitudes_.size(); index = ((index | target) + 1) & ~target) {
        const Complex zero = amplitudes_[index];
        const Complex one = amplitudes_[index | target];
        amplitudes_[index] = matrix[0] * zero + matrix[1] * one;
        amplitudes_[index | target] = matrix[2] * zero + matrix[3] * one;
    }
}

} // namespace kronket::sim
