// Groups operations into passes and stages. It sees only their structure; the binder supplies the numbers.
#pragma once

#include "sim/statevector/growth.hpp"
#include "sim/statevector/operation.hpp"

#include <optional>

namespace kronket::sim {

/// Which bit of an amplitude's index each slot is. A slot that has not joined is |0> and has no position.
struct Layout {
    Mask joined = 0;
    std::array<int, 64> position{};

    /// On a split state, the slots that pick a rank. Their positions are the highest of the 64, and no pass moves them.
    Mask remote = 0;

    /// Slots 0 to width - 1, in order.
    [[nodiscard]] static Layout in_order(int width);

    [[nodiscard]] int width() const { return count_bits(joined); }
    [[nodiscard]] Mask held() const { return joined | remote; }
    [[nodiscard]] Mask slots_at(Mask positions) const;

    bool operator==(const Layout&) const = default;
};

[[nodiscard]] std::vector<Task> tasks_of(std::span<const Operation> operations);

/// The slots in memory once `operations` have run.
[[nodiscard]] Mask slots_after(std::span<const Operation> operations, const Layout& layout);

/// How many trials a search may take, so that it costs a small share of a pass over `width` qubits.
[[nodiscard]] int trials_for(int width, int most);

struct PlannedStage {
    Mask slots = 0;
    std::vector<Task> tasks;
    bool fuses = false; ///< Whether its dense operations should become one.
};

struct PlannedPass {
    int filled_width = 0;
    Mask tile = 0; ///< Slots.
    Layout before; ///< With the slots that join in this pass.
    Layout after;
    std::vector<PlannedStage> stages;
};

/// The grouper of tasks into passes. It hands out one at a time, so that a device can run it while the next is planned.
class Planner {
public:
    /// No task may be wider than the shape allows, and the layout must be wide enough for the widest.
    Planner(std::vector<Task> tasks, const Layout& layout, const backends::Shape& shape);

    [[nodiscard]] int final_width() const { return growth_.final_width(); }
    [[nodiscard]] bool done() const { return !upcoming_ && agenda_.empty(); }
    [[nodiscard]] PlannedPass next();

private:
    struct Selection {
        Mask slots = 0;
        std::vector<Task> tasks;
    };

    [[nodiscard]] Selection select(Mask previous_tile);
    [[nodiscard]] Mask fill_tile(Mask slots) const;
    void bring_forward(Mask tile, Mask wanted);
    [[nodiscard]] std::vector<PlannedStage> plan_stages(std::vector<Task> tasks, Mask tile) const;

    Layout layout_;
    bool stays_; ///< If all tasks commute, no slot moves, so that passes of expectations need not write.
    Growth growth_;
    Agenda agenda_;
    backends::Shape shape_;
    std::optional<Selection> upcoming_;
    int typical_weight_ = 0;
};

} // namespace kronket::sim
