#include "sim/statevector/lowering.hpp"

#include "sim/statevector/permutation.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace kronket::sim {
namespace {

using namespace std::complex_literals;
using Kind = Operation::Kind;

/// A diagonal with more phases than this costs less as one table.
constexpr std::ptrdiff_t max_phases = 4;

/// Whether every entry is zero for which `may_be_nonzero(row, column)` is false.
template <typename Pattern>
bool has_pattern(std::span<const Complex> entries, std::size_t num_targets, Pattern may_be_nonzero) {
    for (Mask index = 0; index < entries.size(); ++index) {
        if (entries[index] != 0.0 && !may_be_nonzero(index >> num_targets, index & (bit(int(num_targets)) - 1))) {
            return false;
        }
    }
    return true;
}

constexpr Mask swap_two_bits(Mask index) {
    return (index >> 1) | ((index & 1) << 1);
}

Operator to_operator(std::span<const Complex> entries) {
    return Operator::from_entries({entries.begin(), entries.end()});
}

/// The gate that turns X or Y into Z.
const Operator& to_z_basis(char pauli) {
    static const Operator from_y = dot(hadamard(), Operator{{1, 0}, {0, -1i}});
    return pauli == 'X' ? hadamard() : from_y;
}

} // namespace

Operation expectation_of(const PauliProduct& product, const QubitMap& map, std::size_t result) {
    Operation expectation{.kind = Kind::expectation, .result = result};
    for (std::size_t index = 0; index < product.qubits.size(); ++index) {
        const char pauli = product.paulis[index];
        const Qubit& qubit = map.qubits[product.qubits[index]];
        if (qubit.slot != Qubit::outside) {
            expectation.targets |= pauli != 'Z' ? bit(qubit.slot) : 0;
            expectation.control.mask |= pauli != 'X' ? bit(qubit.slot) : 0;
            continue;
        }
        const auto [zero, one] = qubit.vector;
        const Complex coherence = 2.0 * std::conj(zero) * one;
        const double polarisation = std::norm(zero) - std::norm(one);
        expectation.factor *= pauli == 'Z' ? polarisation : (pauli == 'X' ? coherence.real() : coherence.imag());
    }
    // Each Y is i X Z, and with an odd number of them the sum is imaginary.
    expectation.factor *= (count_bits(expectation.targets & expectation.control.mask) + 1) % 4 < 2 ? 1 : -1;
    return expectation;
}

// A control that is known to be 0 or 1 is settled here, and entangles nothing. False if one of those fails.
bool Lowering::settle_controls(const Action& action) {
    open_controls_.clear();
    for (const auto& control : action.controls) {
        const Qubit& qubit = map_.qubits[control.qubit];
        if (qubit.slot != Qubit::outside || (qubit.vector[0] != 0.0 && qubit.vector[1] != 0.0)) {
            open_controls_.push_back(control);
        } else if (qubit.vector[control.value ? 1 : 0] == 0.0) {
            return false;
        }
    }
    return true;
}

Condition Lowering::open_condition() {
    Condition control;
    for (const auto& [qubit, value] : open_controls_) {
        const Mask slot = bit(slot_of(qubit));
        control = control & Condition{slot, value ? slot : 0};
    }
    return control;
}

void Lowering::apply_row_matrix(const Action& operands, bool diagonal, std::size_t number) {
    if (!settle_controls(operands)) {
        return;
    }
    Operation operation{
        .kind = diagonal ? Kind::row_parity : Kind::row_matrix, .control = open_condition(), .result = number};
    for (const int qubit : operands.targets) {
        (diagonal ? operation.inputs : operation.targets) |= bit(slot_of(qubit));
    }
    queue_.push(std::move(operation));
}

void Lowering::apply(const Action& action) {
    if (!settle_controls(action) || (open_controls_.empty() && apply_outside(action))) {
        return;
    }
    const Condition control = open_condition();
    if (action.targets.size() == 1) {
        lower_one_qubit(action.targets[0], control, gates::one_qubit_matrix(action));
    } else if (action.kind == Action::Kind::pauli_rotation) {
        lower_pauli_rotation(action, control);
    } else if (action.kind == Action::Kind::diagonal) {
        lower_diagonal(action.targets, control, action.entries);
    } else {
        lower_matrix(action.targets, control, action.entries);
    }
}

// With too many flips, all but the last Pauli are turned into Z, which costs nothing if the next
// gate is the rotation about that very product.
void Lowering::expect(const PauliProduct& product, std::size_t result, int widest) {
    if (Operation expectation = expectation_of(product, map_, result); count_bits(expectation.targets) <= widest) {
        queue_.push(std::move(expectation));
        return;
    }
    const auto turned = std::string_view(product.paulis).substr(0, product.paulis.size() - 1);
    change_basis(product.qubits, turned, false);
    queue_.push(
        expectation_of({product.qubits, std::string(turned.size(), 'Z') + product.paulis.back()}, map_, result));
    change_basis(product.qubits, turned, true);
}

void Lowering::add_product(int selector, const PauliTerm& term) {
    const Mask half = bit(slot_of(selector));
    Operation addition{.kind = Kind::addition, .targets = half, .inputs = half, .factor = term.coefficient};
    for (std::size_t j = 0; j < term.qubits.size(); ++j) {
        const Mask slot = bit(slot_of(term.qubits[j]));
        addition.targets |= term.paulis[j] != 'Z' ? slot : 0;
        addition.control.mask |= term.paulis[j] != 'X' ? slot : 0;
        addition.factor *= term.paulis[j] == 'Y' ? 1i : 1.0; // Y is i X Z.
    }
    queue_.push(std::move(addition));
}

void Lowering::collapse(int qubit, bool outcome, double factor) {
    Qubit& measured = map_.qubits[qubit];
    queue_.scale(factor);
    if (measured.slot == Qubit::outside) {
        queue_.scale(measured.vector[outcome ? 1 : 0]);
    } else {
        const Mask slot = bit(measured.slot);
        queue_.phase({slot, outcome ? 0 : slot}, 0);
        if (outcome) {
            queue_.flip(measured.slot, {});
        }
        map_.held_slots &= ~slot;
        if (collapsed_) {
            collapsed_ = *collapsed_ & Condition{slot, outcome ? slot : 0};
        }
    }
    measured = {.vector = {outcome ? 0.0 : 1.0, outcome ? 1.0 : 0.0}};
}

void Lowering::join(int qubit) {
    queue_.push({.kind = Kind::join, .targets = bit(slot_of(qubit))});
}

void Lowering::join_all() {
    for (int qubit = 0; qubit < std::ssize(map_.qubits); ++qubit) {
        join(qubit);
    }
}

void Lowering::restart(QubitMap map) {
    map_ = std::move(map);
    queue_ = {};
    collapsed_ = Condition();
}

OperationQueue::Batch Lowering::take_batch() {
    collapsed_ = Condition();
    return queue_.take();
}

// Every gate that changes a slot asks for it here.
int Lowering::slot_of(int qubit) {
    collapsed_.reset();
    Qubit& joining = map_.qubits[qubit];
    if (joining.slot != Qubit::outside) {
        return joining.slot;
    }
    const int slot = lowest_bit(~map_.held_slots);
    if (slot >= max_slots) {
        throw ResourceError(fmt::format("no memory can hold more than {} entangled qubits", max_slots));
    }
    const auto [zero, one] = joining.vector;
    if (one == 0.0) {
        queue_.scale(zero);
    } else {
        queue_.matrix1(slot, {}, Operator{{zero, -std::conj(one)}, {one, std::conj(zero)}});
    }
    map_.held_slots |= bit(slot);
    joining = {.slot = slot};
    return slot;
}

std::array<int, max_slots> Lowering::slots_of(std::span<const int> qubits) {
    std::array<int, max_slots> slots{};
    std::ranges::transform(qubits, slots.begin(), [&](int qubit) { return slot_of(qubit); });
    return slots;
}

bool Lowering::apply_outside(const Action& action) {
    if (action.targets.size() != 1 || map_.qubits[action.targets[0]].slot != Qubit::outside) {
        return false;
    }
    auto& vector = map_.qubits[action.targets[0]].vector;
    const auto matrix = gates::one_qubit_matrix(action);
    const Complex zero = matrix[0] * vector[0] + matrix[1] * vector[1];
    const Complex one = matrix[2] * vector[0] + matrix[3] * vector[1];
    const double length = std::sqrt(std::norm(zero) + std::norm(one));
    if (std::abs(length - 1) < 1e-15) {
        vector = {zero, one};
        return true;
    }
    queue_.scale(length);
    if (length != 0) {
        vector = {zero / length, one / length};
    }
    return true;
}

void Lowering::lower_matrix(std::span<const int> targets, Condition control, std::span<const Complex> entries) {
    const std::size_t count = targets.size();
    if (count == 1) {
        lower_one_qubit(targets[0], control, entries);
    } else if (has_pattern(entries, count, [](Mask row, Mask column) { return row == column; })) {
        std::vector<Complex> diagonal(bit(int(count)));
        for (std::size_t index = 0; index < diagonal.size(); ++index) {
            diagonal[index] = entries[index * (diagonal.size() + 1)];
        }
        lower_diagonal(targets, control, diagonal);
    } else if (count == 2 &&
               has_pattern(entries, count, [](Mask row, Mask column) { return row == swap_two_bits(column); })) {
        lower_swap(targets[0], targets[1], control);
        lower_diagonal(targets, control, std::array{entries[0], entries[6], entries[9], entries[15]});
    } else if (!lower_blocks(targets, control, entries) && !lower_pairs(targets, control, entries) &&
               !lower_permutation(targets, control, entries)) {
        const auto slots = slots_of(targets);
        const auto order = backends::old_indices(low_bits(int(count)), slots);
        std::vector<Complex> ordered;
        ordered.reserve(entries.size());
        for (const Mask row : order) {
            for (const Mask column : order) {
                ordered.push_back(entries[row << count | column]);
            }
        }
        queue_.push({.kind = Kind::dense,
                     .targets = move_bits(order.size() - 1, slots),
                     .control = control,
                     .matrix = Operator::from_entries(std::move(ordered))});
    }
}

void Lowering::lower_one_qubit(int target, Condition control, std::span<const Complex> entries) {
    if (entries[1] == 0.0 && entries[2] == 0.0) {
        lower_diagonal({&target, 1}, control, std::array{entries[0], entries[3]});
        return;
    }
    const int slot = slot_of(target);
    if (control.mask == 0 || entries[0] != 0.0 || entries[3] != 0.0) {
        queue_.matrix1(slot, control, to_operator(entries));
    } else if (entries[1] == 1.0 && entries[2] == 1.0 && queue_.completes_swap(slot, control)) {
        const auto other = std::ranges::find(map_.qubits, lowest_bit(control.mask), &Qubit::slot);
        std::swap(map_.qubits[target], *other);
    } else {
        queue_.flip(slot, control);
        lower_diagonal({&target, 1}, control, std::array{entries[1], entries[2]});
    }
}

// A matrix that never changes one of its qubits is two smaller ones, controlled by that qubit.
bool Lowering::lower_blocks(std::span<const int> targets, Condition control, std::span<const Complex> entries) {
    const int count = static_cast<int>(targets.size());
    for (int kept = 0; kept < count; ++kept) {
        if (!has_pattern(entries, count, [&](Mask row, Mask column) { return !has_bit(row ^ column, kept); })) {
            continue;
        }
        std::vector<int> others(targets.begin(), targets.end());
        others.erase(others.begin() + kept);
        const Mask slot = bit(slot_of(targets[kept]));
        const Mask kept_bits = bit(kept) | bit(kept + count);
        // The block for 1 comes last, since a CX that completes a SWAP relabels its control.
        std::vector<Complex> block(entries.size() / 4);
        for (const bool value : {false, true}) {
            for (Mask index = 0; index < block.size(); ++index) {
                block[index] = entries[deposit(index, ~kept_bits) | (value ? kept_bits : 0)];
            }
            lower_matrix(others, control & Condition{slot, value ? slot : 0}, block);
        }
        return true;
    }
    return false;
}

// A matrix that mixes each index only with its opposite in some bits, as an excitation does, acts on one qubit once
// CX gates have folded those bits into it.
bool Lowering::lower_pairs(std::span<const int> targets, Condition control, std::span<const Complex> entries) {
    const std::size_t count = targets.size();
    Mask flipped = 0;
    if (count < 3 || !has_pattern(
                         entries, count,
                         [&](Mask row, Mask column) {
                             flipped = flipped == 0 ? row ^ column : flipped;
                             return row == column || (row ^ column) == flipped;
                         })) {
        return false;
    }
    const auto slots = slots_of(targets);
    const int pivot = lowest_bit(flipped);
    const Mask others = flipped & ~bit(pivot);
    const auto fold = [&] {
        for (const int other : Bits(others)) {
            queue_.flip(slots[other], {bit(slots[pivot]), bit(slots[pivot])});
        }
    };
    std::vector<Complex> folded(entries.size());
    for (Mask index = 0; index < folded.size(); ++index) {
        const Mask row_bits = has_bit(index >> count, pivot) ? others << count : 0;
        folded[index] = entries[index ^ row_bits ^ (has_bit(index, pivot) ? others : 0)];
    }
    fold();
    lower_matrix(targets, control, folded);
    fold();
    return true;
}

// A matrix with one entry in each column is a diagonal, and then X gates with controls, if few enough will do.
bool Lowering::lower_permutation(std::span<const int> targets, Condition control, std::span<const Complex> entries) {
    const int count = static_cast<int>(targets.size());
    const std::size_t most_flips = bit(count);
    const auto permutation = count > 2 ? as_permutation(entries, count) : std::nullopt;
    const auto flips = permutation ? flips_for(permutation->images, most_flips) : std::nullopt;
    if (!flips) {
        return false;
    }
    lower_diagonal(targets, control, permutation->factors);
    const auto slots = slots_of(targets);
    for (const auto& [target, controls] : *flips) {
        const Mask ones = move_bits(controls, slots);
        queue_.flip(slots[target], control & Condition{ones, ones});
    }
    return true;
}

void Lowering::lower_diagonal(std::span<const int> targets, Condition control, std::span<const Complex> entries) {
    if (std::ranges::all_of(entries, [&](Complex entry) { return entry == entries[0]; })) {
        queue_.phase(control, entries[0]);
        return;
    }
    const auto slots = slots_of(targets);
    const Mask all = move_bits(entries.size() - 1, slots);
    // With the first entry taken out of all, the others often become 1. A tiny one would make them huge.
    const Complex first = std::norm(entries[0]) > 0.25 ? entries[0] : 1.0;
    if (std::ssize(entries) - std::ranges::count(entries, first) > max_phases) {
        Operation diagonal{.kind = Kind::diagonal, .inputs = all, .control = control};
        for (const Mask index : backends::old_indices(entries.size() - 1, slots)) {
            diagonal.table.push_back(entries[index]);
        }
        queue_.push(std::move(diagonal));
        return;
    }
    queue_.phase(control, first);
    if (control.mask == 0 && entries.size() == 4 && entries[0] == first && entries[3] == first &&
        entries[1] == entries[2] && std::norm(entries[1]) > 0.25) {
        queue_.parity(all, entries[1] / first);
        return;
    }
    for (Mask index = 0; index < entries.size(); ++index) {
        if (entries[index] != first) {
            queue_.phase(control & Condition{all, move_bits(index, slots)}, entries[index] / first);
        }
    }
}

void Lowering::lower_pauli_rotation(const Action& action, Condition control) {
    Mask slots = 0;
    for (const int qubit : action.targets) {
        slots |= bit(slot_of(qubit));
    }
    change_basis(action.targets, action.paulis, false);
    queue_.phase(control, std::polar(1.0, -action.angle / 2));
    const Complex odd = std::polar(1.0, action.angle);
    if (control.mask == 0 || slots == 0) {
        queue_.parity(slots, odd);
    } else {
        // A parity takes no control, so it is gathered on one of its qubits.
        const int gathered = lowest_bit(slots);
        const auto gather = [&] {
            for (const int slot : Bits(slots & ~bit(gathered))) {
                queue_.flip(gathered, {bit(slot), bit(slot)});
            }
        };
        gather();
        queue_.phase(control & Condition{bit(gathered), bit(gathered)}, odd);
        gather();
    }
    change_basis(action.targets, action.paulis, true);
}

void Lowering::change_basis(std::span<const int> qubits, std::string_view paulis, bool back) {
    for (std::size_t index = 0; index < paulis.size(); ++index) {
        if (paulis[index] != 'Z') {
            const Operator& change = to_z_basis(paulis[index]);
            queue_.matrix1(slot_of(qubits[index]), {}, back ? change.adjoint() : change);
        }
    }
}

void Lowering::lower_swap(int first, int second, Condition control) {
    if (control.mask == 0) {
        std::swap(map_.qubits[first], map_.qubits[second]);
        return;
    }
    const int a = slot_of(first);
    const int b = slot_of(second);
    queue_.flip(a, {bit(b), bit(b)});
    queue_.flip(b, control & Condition{bit(a), bit(a)});
    queue_.flip(a, {bit(b), bit(b)});
}

} // namespace kronket::sim
