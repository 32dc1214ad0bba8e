#include "sim/statevector/fusion.hpp"

#include <algorithm>
#include <utility>

namespace kronket::sim {
namespace {

using Kind = Operation::Kind;

bool is_fusable(const Operation& operation) {
    return operation.kind <= Kind::diagonal;
}

/// The 4x4 matrix of an operation that stays within `pair`.
Operator matrix_on(Mask pair, const Operation& operation) {
    static const Operator identity = Operator::identity(1);
    static const Operator pauli_x{{0, 1}, {1, 0}};
    if (operation.kind == Kind::dense) {
        return *operation.matrix;
    }
    const Mask target = extract(operation.targets, pair);
    std::vector<Complex> entries(16);
    if (target != 0) {
        const Operator& gate = operation.kind == Kind::flip ? pauli_x : *operation.matrix;
        Operator wide = target == 1 ? kron_2x2(identity, gate) : kron_2x2(gate, identity);
        if (operation.control.mask == 0) {
            return wide;
        }
        entries.assign(wide.entries().begin(), wide.entries().end());
    }
    for (Mask row = 0; row < 4; ++row) {
        const Mask index = deposit(row, pair);
        const bool acts = operation.kind == Kind::parity ? odd_parity(index & operation.control.mask)
                                                         : operation.control.holds(index);
        if (!acts) {
            entries[4 * row + (row ^ target)] = 0;
            entries[5 * row] = 1;
        } else if (target == 0) {
            entries[5 * row] = operation.factor;
        }
    }
    return Operator::from_entries(std::move(entries));
}

/// The fuser of runs of operations on one pair of slots.
class PairFusion {
public:
    explicit PairFusion(std::vector<Operation>& operations) : operations_(operations) {}

    void add(std::size_t index) {
        const Operation& operation = operations_[index];
        const Mask support = operation.support();
        const bool fusable = is_fusable(operation);
        if (fusable && count_bits(support) == 1) {
            loose_[lowest_bit(support)].push_back(index);
        } else if (fusable && count_bits(support) == 2) {
            Block& block = blocks_[lowest_bit(support)];
            if (block.pair != support) {
                close(support);
                block.pair = support;
            }
            for (const int slot : Bits(support)) {
                pair_of_[slot] = support;
                absorb_loose(block, slot);
            }
            block.members.push_back(index);
        } else {
            close(support);
            for (const int slot : Bits(support)) {
                loose_[slot].clear();
            }
        }
    }

    /// Ends the blocks that hold any of `slots`.
    void close(Mask slots) {
        for (const int slot : Bits(slots)) {
            const Mask pair = pair_of_[slot];
            if (pair == 0) {
                continue;
            }
            Block& block = blocks_[lowest_bit(pair)];
            if (is_worth_fusing(block)) {
                fuse(block);
            }
            block.pair = 0;
            block.members.clear();
            for (const int member : Bits(pair)) {
                pair_of_[member] = 0;
            }
        }
    }

private:
    struct Block {
        Mask pair = 0;
        std::vector<std::size_t> members;
    };

    void absorb_loose(Block& block, int slot) {
        block.members.insert(block.members.end(), loose_[slot].begin(), loose_[slot].end());
        loose_[slot].clear();
    }

    [[nodiscard]] bool is_worth_fusing(const Block& block) const {
        int cost = 0;
        for (const std::size_t index : block.members) {
            // Phases merge by themselves, and would lose their freedom to run outside the tile.
            cost += operations_[index].targets != 0 ? operations_[index].cost() : 0;
        }
        return cost >= dense_cost(2);
    }

    void fuse(Block& block) {
        // Nothing else touches the pair between the members, so the product may stand at the last two-slot one.
        const std::size_t place = block.members.back();
        for (const int slot : Bits(block.pair)) {
            absorb_loose(block, slot);
        }
        Operator product = matrix_on(block.pair, operations_[block.members.front()]);
        for (const std::size_t index : std::span(block.members).subspan(1)) {
            product = dot(matrix_on(block.pair, operations_[index]), product);
        }
        for (const std::size_t index : block.members) {
            operations_[index].kind = Kind::removed;
        }
        operations_[place] = {.kind = Kind::dense, .targets = block.pair, .matrix = std::move(product)};
    }

    std::vector<Operation>& operations_;
    std::array<Block, max_slots> blocks_; ///< Each open block, under its lower slot.
    std::array<Mask, max_slots> pair_of_{};
    std::array<std::vector<std::size_t>, max_slots> loose_; ///< One-slot operations since the last wider one.
};

/// Calls `visit(row, column, entry)` for the entries of an operation's matrix on `slots` that may not be zero.
template <typename Visit>
void for_each_entry(const Operation& operation, Mask slots, Visit visit) {
    const Mask targets = extract(operation.targets, slots);
    for (Mask row = 0; row < bit(count_bits(slots)); ++row) {
        const Mask index = deposit(row, slots);
        if (operation.kind == Kind::parity) {
            visit(row, row, odd_parity(index & operation.control.mask) ? operation.factor : 1);
        } else if (!operation.control.holds(index)) {
            visit(row, row, 1);
        } else if (operation.matrix) {
            const std::size_t size = operation.matrix->dimension();
            const Complex* entry = &operation.matrix->entries()[extract(row, targets) * size];
            for (Mask step = 0, column = 0; step < size; ++step, column = next_subset(column, targets)) {
                visit(row, (row & ~targets) | column, entry[step]);
            }
        } else {
            visit(row, row ^ targets,
                  operation.inputs != 0 ? operation.table[extract(index, operation.inputs)] : operation.factor);
        }
    }
}

/// The fuser of dense operations with the narrower ones next to them.
class DenseFusion {
public:
    DenseFusion(std::vector<Operation>& operations, int widest) : operations_(operations), widest_(widest) {}

    void add(std::size_t index) {
        Operation& operation = operations_[index];
        if (operation.support() == 0) {
            return;
        }
        if (Operation* last = last_on(operation.support()); last != nullptr && can_take(*last, operation)) {
            *last = product(operation, *last);
            operation = {};
            return;
        }
        while (Operation* earlier = next_to_take(operation)) {
            for (const int slot : Bits(earlier->support())) {
                history_[slot].pop_back();
            }
            operation = product(operation, *earlier);
            *earlier = {};
        }
        for (const int slot : Bits(operation.support())) {
            history_[slot].push_back(&operation);
        }
    }

private:
    [[nodiscard]] bool can_take(const Operation& dense, const Operation& other) const {
        const int width = count_bits(dense.targets);
        return dense.is_plain_dense() && width > 2 && width <= widest_ && is_fusable(other) &&
               (other.support() & ~dense.targets) == 0;
    }

    /// The operation that is the last on each of `slots`, if that is one and the same.
    [[nodiscard]] Operation* last_on(Mask slots) const {
        const auto last = [&](int slot) { return history_[slot].empty() ? nullptr : history_[slot].back(); };
        Operation* found = last(lowest_bit(slots));
        for (const int slot : Bits(slots)) {
            found = last(slot) == found ? found : nullptr;
        }
        return found;
    }

    [[nodiscard]] Operation* next_to_take(const Operation& dense) const {
        for (const int slot : Bits(dense.targets)) {
            Operation* last = last_on(bit(slot));
            if (last != nullptr && can_take(dense, *last) && last_on(last->support()) == last) {
                return last;
            }
        }
        return nullptr;
    }

    std::vector<Operation>& operations_;
    int widest_;
    std::array<std::vector<Operation*>, max_slots> history_; ///< The operations on each slot, in order.
};

void drop_removed(std::vector<Operation>& operations) {
    std::erase_if(operations, [](const Operation& operation) { return operation.kind == Kind::removed; });
}

} // namespace

Operation product(const Operation& second, const Operation& first) {
    const Mask slots = first.support() | second.support();
    const std::size_t size = bit(count_bits(slots));
    // Whichever is narrower is multiplied in entry by entry; for the first, that takes transposes.
    const bool transposed = count_bits(first.targets) < count_bits(second.targets);
    const std::size_t across = transposed ? size : 1;
    const std::size_t down = transposed ? 1 : size;
    std::vector<Complex> wider(size * size);
    std::vector<Complex> entries(size * size);
    for_each_entry(transposed ? second : first, slots,
                   [&](Mask row, Mask column, Complex entry) { wider[row * size + column] = entry; });
    for_each_entry(transposed ? first : second, slots, [&](Mask row, Mask column, Complex entry) {
        const std::size_t to = (transposed ? column : row) * down;
        const std::size_t from = (transposed ? row : column) * down;
        for (std::size_t step = 0; step < size * across; step += across) {
            entries[to + step] += entry * wider[from + step];
        }
    });
    return {.kind = Kind::dense, .targets = slots, .matrix = Operator::from_entries(std::move(entries))};
}

void fuse(std::vector<Operation>& operations, int width) {
    PairFusion pairs(operations);
    for (std::size_t index = 0; index < operations.size(); ++index) {
        pairs.add(index);
    }
    pairs.close(low_bits(max_slots));
    drop_removed(operations);

    // A product on the host must cost much less than its factor would on the state.
    const int widest = std::min(6, (width - 6) / 2);
    if (widest < 3 || std::ranges::none_of(
                          operations,
                          [&](const Operation& operation) {
                              return operation.kind == Kind::dense && count_bits(operation.targets) > 2;
                          })) {
        return;
    }
    DenseFusion dense(operations, widest);
    for (std::size_t index = 0; index < operations.size(); ++index) {
        dense.add(index);
    }
    drop_removed(operations);
}

} // namespace kronket::sim
