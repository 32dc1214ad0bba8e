// The operations that are still to run, and the search for the set of slots that lets the most of them run.
// Passes and stages are both chosen with it.
#pragma once

#include "backends/support/bits.hpp"

#include <random>
#include <vector>

namespace kronket::sim {

/// The structure of an operation, without its numbers.
struct Task {
    Mask targets = 0; ///< Changed, so they must be in the set.
    Mask reads = 0;   ///< Only looked at, so such uses commute with each other.
    int weight = 0;
    std::uint32_t index = 0;
    bool commutes = false; ///< With every other such task: expectations do, and so do additions, which never meet them.

    bool operator==(const Task&) const = default;
};

struct SearchLimits {
    Mask allowed = 0;
    int size = 0;
    Mask familiar = 0; ///< At most `strangers` members may lie outside this.
    int strangers = 64;
    int trials = 0; ///< Attempts to improve on the first set found.
};

struct SlotPick {
    Mask slots = 0;
    int weight = 0; ///< Of the tasks that can run.
};

/// The list of tasks that are still to run, in the order of the circuit.
class Agenda {
public:
    explicit Agenda(std::vector<Task> tasks) : tasks_(std::move(tasks)) {}

    [[nodiscard]] bool empty() const { return head_ == tasks_.size(); }

    /// The same agenda and limits always give the same pick.
    [[nodiscard]] SlotPick choose(const SearchLimits& limits);

    /// Removes and returns, in order, the tasks that can run with their targets in `slots`.
    [[nodiscard]] std::vector<Task> take(Mask slots);

    /// Removes and returns the first task, which nothing holds back.
    [[nodiscard]] Task take_first() { return tasks_[head_++]; }

private:
    [[nodiscard]] SlotPick complete(Mask slots, const SearchLimits& limits, std::vector<Mask>* waiting) const;

    std::vector<Task> tasks_;
    std::size_t head_ = 0;
    std::minstd_rand random_;
};

} // namespace kronket::sim
