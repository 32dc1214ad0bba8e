#include "sim/statevector/planner.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace kronket::sim {
namespace {

/// A state this many qubits short of its final width costs too little to be worth holding back.
constexpr int cheap_doublings = 6;

/// Moves expectations and additions as late as they can go, so that the gates between them come together, and so do
/// they.
void delay_commuting(std::vector<Task>& tasks) {
    std::vector<Task> ordered;
    std::vector<Task> delayed;
    Task all_delayed;
    for (const Task& task : tasks) {
        if (task.commutes) {
            all_delayed = {all_delayed.targets | task.targets, all_delayed.reads | task.reads};
            delayed.push_back(task);
            continue;
        }
        if ((task.targets & all_delayed.reads) != 0 || ((task.targets | task.reads) & all_delayed.targets) != 0) {
            std::ranges::copy(std::exchange(delayed, {}), std::back_inserter(ordered));
            all_delayed = {};
        }
        ordered.push_back(task);
    }
    std::ranges::copy(delayed, std::back_inserter(ordered));
    tasks = std::move(ordered);
}

} // namespace

std::vector<Task> tasks_of(std::span<const Operation> operations) {
    std::vector<Task> tasks;
    tasks.reserve(operations.size());
    for (const Operation& operation : operations) {
        // Phases fit in any pass, so they do not count towards choosing one.
        tasks.push_back(
            {operation.targets, operation.reads(), operation.targets != 0 ? operation.cost() : 0,
             static_cast<std::uint32_t>(tasks.size()),
             operation.kind == Operation::Kind::expectation || operation.kind == Operation::Kind::addition});
    }
    return tasks;
}

Mask slots_after(std::span<const Operation> operations, const Layout& layout) {
    Mask slots = layout.joined;
    for (const Operation& operation : operations) {
        slots |= operation.targets;
    }
    return slots;
}

int trials_for(int width, int most) {
    return width < 14 ? 0 : static_cast<int>(std::min<Mask>(most, bit(width - 14) * 8));
}

Layout Layout::in_order(int width) {
    Layout layout{low_bits(width)};
    std::iota(layout.position.begin(), layout.position.begin() + width, 0);
    return layout;
}

Mask Layout::slots_at(Mask positions) const {
    Mask slots = 0;
    for (const int slot : Bits(joined)) {
        slots |= has_bit(positions, position[slot]) ? bit(slot) : 0;
    }
    return slots;
}

Planner::Planner(std::vector<Task> tasks, const Layout& layout, const backends::Shape& shape)
    : layout_(layout), stays_(std::ranges::all_of(tasks, &Task::commutes)), growth_(tasks, layout.joined),
      agenda_(std::move(tasks)), shape_(shape), typical_weight_(4 * shape_.tile_qubits) {
    const int free_width = std::max(shape_.tile_qubits, final_width() - cheap_doublings);
    while (!growth_.is_complete() && count_bits(growth_.allowed()) < free_width) {
        growth_.admit_next();
    }
}

PlannedPass Planner::next() {
    const Mask streaming = low_bits(shape_.streaming_qubits);
    Selection selection = upcoming_ ? std::move(*upcoming_) : select(layout_.slots_at(streaming));
    upcoming_.reset();

    PlannedPass pass;
    pass.filled_width = layout_.width();
    for (const int slot : Bits(selection.slots & ~layout_.joined)) {
        layout_.position[slot] = layout_.width();
        layout_.joined |= bit(slot);
    }
    pass.before = layout_;
    pass.tile = fill_tile(selection.slots);
    pass.stages = plan_stages(std::move(selection.tasks), pass.tile);
    if (!agenda_.empty() && !stays_) {
        upcoming_ = select(pass.tile);
        bring_forward(pass.tile, upcoming_->slots);
    }
    pass.after = layout_;
    return pass;
}

// The streaming positions are in every tile, and only the previous pass can change who sits there.
Planner::Selection Planner::select(Mask previous_tile) {
    const int streaming = std::min(shape_.streaming_qubits, layout_.width());
    SearchLimits limits{
        .size = shape_.tile_qubits, .familiar = previous_tile, .strangers = shape_.tile_qubits - streaming};
    SlotPick pick;
    for (;; growth_.admit_next()) {
        // A pass before a doubling costs half as much as one after it, so it pays if it is about half full.
        const int worthwhile = std::max(1, typical_weight_ * 2 / 5);
        if (!growth_.is_complete() && growth_.available_weight() < worthwhile) {
            continue;
        }
        limits.allowed = growth_.allowed();
        const int reachable = std::min(count_bits(limits.allowed), layout_.width() + limits.strangers);
        // A GPU runs a pass while the next is planned. While the state is narrow it would wait, so search less.
        const int idling = layout_.width() < final_width() ? std::max(0, shape_.lead_qubits) : 0;
        limits.trials = trials_for(reachable - shape_.lead_qubits - idling - 2, 2048);
        pick = agenda_.choose(limits);
        if (growth_.is_complete() || pick.weight >= worthwhile) {
            break;
        }
    }
    Selection selection{0, agenda_.take(pick.slots)};
    for (const Task& task : selection.tasks) {
        selection.slots |= task.targets;
    }
    growth_.mark_done(selection.tasks);
    typical_weight_ = (3 * typical_weight_ + std::min(pick.weight, 2 * typical_weight_)) / 4;
    return selection;
}

// Spare room goes to the lowest positions: they must stream, and more of them make longer runs in memory.
Mask Planner::fill_tile(Mask slots) const {
    Mask positions = move_bits(slots, layout_.position);
    for (int size = count_bits(slots); size < std::min(shape_.tile_qubits, layout_.width()); ++size) {
        positions |= positions + 1;
    }
    return layout_.slots_at(positions);
}

// Has the write-back move the tile's wanted slots to its lowest positions, disturbing as few as it can.
void Planner::bring_forward(Mask tile, Mask wanted) {
    wanted &= tile;
    const int count = count_bits(wanted);
    Mask positions = deposit(low_bits(std::max(count, shape_.streaming_qubits)), move_bits(tile, layout_.position));
    // With room to spare, the very lowest are left alone: on a CPU they are lanes, which cost a swap to change.
    const Mask settled = move_bits(wanted, layout_.position);
    while (count_bits(positions) > count) {
        positions ^= bit(lowest_bit(positions & ~settled));
    }
    const Mask front = layout_.slots_at(positions);
    Mask leaving = front & ~wanted;
    for (const int slot : Bits(wanted & ~front)) {
        std::swap(layout_.position[slot], layout_.position[lowest_bit(leaving)]);
        leaving &= leaving - 1;
    }
}

std::vector<PlannedStage> Planner::plan_stages(std::vector<Task> tasks, Mask tile) const {
    // Fusing before the tiles are chosen would take more passes.
    const auto dense_count =
        std::ranges::count_if(tasks, [](const Task& task) { return task.weight >= dense_cost(2); });
    const auto count = std::ranges::count_if(tasks, &Task::targets);
    const bool fuses = shape_.fused_qubits > 2 && 4 * dense_count > 3 * count &&
                       count_bits(tile) >= shape_.fused_qubits + shape_.spare_qubits;
    Agenda agenda(std::move(tasks));
    // A first stage that leaves the streaming qubits alone can take its amplitudes as they come from memory.
    SearchLimits limits{.allowed = fuses ? tile : tile & ~layout_.slots_at(low_bits(shape_.streaming_qubits)),
                        .size =
                            std::min(fuses ? std::min(shape_.fused_qubits, shape_.stage_qubits) : shape_.stage_qubits,
                                     count_bits(tile) - shape_.lane_qubits),
                        .trials = trials_for(layout_.width() - shape_.lead_qubits - 4, 128)};
    std::vector<PlannedStage> stages;
    for (; !agenda.empty(); limits.allowed = tile) {
        PlannedStage stage{0, agenda.take(agenda.choose(limits).slots), fuses};
        if (stage.tasks.empty() && limits.allowed == tile) {
            stage.tasks.push_back(agenda.take_first()); // It is too wide to share a stage.
        }
        for (const Task& task : stage.tasks) {
            stage.slots |= task.targets;
        }
        if (!fuses && std::ranges::any_of(stage.tasks, &Task::commutes)) {
            delay_commuting(stage.tasks);
        }
        if (!stage.tasks.empty()) {
            stages.push_back(std::move(stage));
        }
    }
    return stages;
}

} // namespace kronket::sim
