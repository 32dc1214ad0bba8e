#include "sim/statevector/agenda.hpp"

#include <algorithm>
#include <array>

namespace kronket::sim {
namespace {

// A scan looks at a bounded window, which keeps planning linear in the circuit's length.
constexpr int max_skipped = 768;
constexpr std::size_t max_scanned = 4096;

/// What the tasks that were passed over forbid to later ones.
class Blocked {
public:
    explicit Blocked(Mask usable) : for_targets_{~usable, ~usable} {}

    [[nodiscard]] bool stops(const Task& task) const {
        const int kind = task.commutes ? commuting : others;
        return ((task.targets & for_targets_[kind]) | (task.reads & for_reads_[kind])) != 0;
    }

    /// Returns whether the scan should go on.
    bool skip(const Task& task) {
        block(others, task);
        if (!task.commutes) {
            block(commuting, task);
        }
        return ~for_targets_[commuting] != 0 && ++skipped_ < max_skipped;
    }

    void confine(Mask usable) {
        for_targets_[others] |= ~usable;
        for_targets_[commuting] |= ~usable;
    }

private:
    static constexpr int others = 0;
    static constexpr int commuting = 1;

    void block(int kind, const Task& task) {
        for_reads_[kind] |= task.targets;
        for_targets_[kind] |= task.targets | task.reads;
    }

    std::array<Mask, 2> for_targets_;
    std::array<Mask, 2> for_reads_{};
    int skipped_ = 0;
};

bool fits(Mask slots, const SearchLimits& limits) {
    return count_bits(slots) <= limits.size && count_bits(slots & ~limits.familiar) <= limits.strangers;
}

} // namespace

// Adds slots first come, first served. `waiting` gets the targets of the tasks that lack only a place in the set.
SlotPick Agenda::complete(Mask slots, const SearchLimits& limits, std::vector<Mask>* waiting) const {
    Blocked blocked(limits.allowed);
    int weight = 0;
    const std::size_t end = std::min(tasks_.size(), head_ + max_scanned);
    for (std::size_t index = head_; index < end; ++index) {
        const Task& task = tasks_[index];
        if (!blocked.stops(task)) {
            if ((task.targets & ~slots) == 0 || fits(slots | task.targets, limits)) {
                slots |= task.targets;
                weight += task.weight;
                continue;
            }
            if (waiting != nullptr) {
                waiting->push_back(task.targets);
            } else if (count_bits(slots) == limits.size) {
                blocked.confine(slots);
            }
        }
        if (!blocked.skip(task)) {
            break;
        }
    }
    return {slots, weight};
}

// Hill climbing with a little slack: admit a waiting task, evict members at random until it fits, and refill.
SlotPick Agenda::choose(const SearchLimits& limits) {
    std::vector<Mask> waiting;
    SlotPick current = complete(0, limits, limits.trials > 0 ? &waiting : nullptr);
    SlotPick best = current;
    for (int trial = 0; trial < limits.trials && !waiting.empty(); ++trial) {
        Mask admitted = waiting[random_() % waiting.size()];
        if (const Mask second = waiting[random_() % waiting.size()]; random_() % 4 == 0) {
            admitted |= second;
        }
        if (!fits(admitted, limits)) {
            continue;
        }
        Mask slots = current.slots | admitted;
        while (!fits(slots, limits)) {
            const Mask evictable = slots & ~admitted & (count_bits(slots) > limits.size ? slots : ~limits.familiar);
            slots ^= deposit(bit(static_cast<int>(random_() % count_bits(evictable))), evictable);
        }
        const int slack = static_cast<int>(random_() % (1 + best.weight / 8)) * (limits.trials - trial) / limits.trials;
        if (complete(slots, limits, nullptr).weight + slack >= current.weight) {
            waiting.clear();
            current = complete(slots, limits, &waiting);
            best = current.weight > best.weight ? current : best;
        }
    }
    return best;
}

std::vector<Task> Agenda::take(Mask slots) {
    std::vector<Task> taken;
    Blocked blocked(slots);
    const std::size_t end = std::min(tasks_.size(), head_ + max_scanned);
    std::size_t scanned = head_;
    std::size_t kept = head_;
    for (bool go_on = true; go_on && scanned < end; ++scanned) {
        const Task task = tasks_[scanned];
        if (blocked.stops(task)) {
            tasks_[kept++] = task;
            go_on = blocked.skip(task);
        } else {
            taken.push_back(task);
        }
    }
    // The gap is closed towards the tail, so that the cost does not depend on how many tasks follow.
    Task* const tasks = tasks_.data();
    std::move_backward(tasks + head_, tasks + kept, tasks + scanned);
    head_ += taken.size();
    return taken;
}

} // namespace kronket::sim
