// The members of SlotState that move slots to and from the rank's bits.
#include "sim/statevector/exchange_planner.hpp"
#include "sim/statevector/slot_state.hpp"

#include <cmath>

namespace kronket::sim {

void SlotState::run_in_rounds(std::span<Operation> operations) {
    using Kind = Operation::Kind;
    ExchangePlanner planner(operations, layout_, context_->rank_qubits);
    while (!planner.done()) {
        const Round round = timed(context_->plan_seconds, [&] { return planner.next(layout_); });
        std::vector<Operation> work;
        if ((round.arriving & layout_.remote) != 0) {
            exchange(round.leaving, round.arriving);
        } else {
            work = spread(round.leaving, round.arriving);
        }
        if (std::ranges::any_of(round.tasks, &Task::commutes)) {
            // Spreading is not unitary, so no expectation may overtake it.
            run_on_slice(work);
            work.clear();
        }
        for (const Task& task : round.tasks) {
            if (Operation& operation = operations[task.index]; operation.kind != Kind::join || task.targets != 0) {
                work.push_back(std::move(operation));
            }
        }
        for (const int slot : Bits(round.joining)) {
            work.push_back({.kind = Kind::join, .targets = bit(slot)});
        }
        run_on_slice(work);
    }
}

void SlotState::exchange(Mask leaving, Mask arriving) {
    std::vector<std::array<int, 2>> pairs;
    layout_.joined ^= leaving | arriving;
    layout_.remote ^= leaving | arriving;
    for (const int slot : Bits(leaving)) {
        int& inside = layout_.position[slot];
        int& outside = layout_.position[lowest_bit(arriving)];
        pairs.push_back({inside, outside});
        std::swap(inside, outside);
        arriving &= arriving - 1;
    }
    const double bytes = backends::state_bytes(layout_.width(), context_->precision);
    ++context_->exchanges;
    context_->bytes_sent += bytes - std::ldexp(bytes, -count_bits(leaving));
    if (!context_->plan_only) {
        reserve_slice(layout_.width());
        split_->exchange(layout_.width(), pairs);
    }
}

// Ranks that differ in a vacant bit hold the same slice. Each keeps the half in which the leaving slot equals that
// bit, and moves it to where the position is 0, which makes the position a fresh slot. Returns the work that does so.
std::vector<Operation> SlotState::spread(Mask leaving, Mask arriving) {
    using Kind = Operation::Kind;
    std::vector<Operation> work;
    for (const int slot : Bits(leaving)) {
        const Mask old = bit(slot);
        const Mask fresh = bit(lowest_bit(arriving));
        arriving ^= fresh;
        layout_.joined ^= old | fresh;
        layout_.position[lowest_bit(fresh)] = layout_.position[slot];
        add_remote(slot);
        work.push_back({.kind = Kind::phase, .control = {old | fresh, old}, .factor = 0});
        work.push_back({.kind = Kind::phase, .control = {old | fresh, fresh}, .factor = 0});
        work.push_back({.kind = Kind::flip, .targets = fresh, .control = {old, old}});
    }
    return work;
}

void SlotState::add_remote(int slot) {
    layout_.position[slot] = SplitStorage::first_position(context_->rank_qubits) + count_bits(layout_.remote);
    layout_.remote |= bit(slot);
    announce_remote();
}

void SlotState::announce_remote() {
    if (split_ != nullptr) {
        split_->occupy(count_bits(layout_.remote));
    }
}

} // namespace kronket::sim
