// Collects operations, simplifying each against the ones just before it.
#pragma once

#include "sim/statevector/operation.hpp"

#include <vector>

namespace kronket::sim {

[[nodiscard]] const Operator& hadamard();

/// The operations that wait to be planned.
class OperationQueue {
public:
    void phase(Condition where, Complex factor);
    void parity(Mask slots, Complex factor);
    void flip(int target, Condition control);
    void matrix1(int target, Condition control, Operator matrix);
    void push(Operation operation);

    /// Multiplies the whole state.
    void scale(Complex factor) { factor_ *= factor; }
    [[nodiscard]] Complex factor() const { return factor_; }

    /// If this flip would be the third of a SWAP, takes back the other two; the caller relabels the slots instead.
    [[nodiscard]] bool completes_swap(int target, Condition control);

    [[nodiscard]] std::span<const Operation> operations() const { return operations_; }

    /// Operations are planned a batch at a time, so that a long circuit takes no more memory than a short one.
    [[nodiscard]] bool is_full() const { return operations_.size() >= 1 << 14 || wide_entries_ >= 1 << 18; }

    struct Batch {
        std::vector<Operation> operations;
        Complex factor = 1;
    };

    /// Empties the queue.
    [[nodiscard]] Batch take();

private:
    /// A phase, if the matrix is diagonal and has no control.
    [[nodiscard]] Operation one_qubit(int target, Condition control, Operator matrix);
    [[nodiscard]] Operation* last_alone_on(int slot);
    [[nodiscard]] bool cancel_flip(int target, int control);
    [[nodiscard]] bool turn_flips_into_phases(int target);
    void remove(std::uint32_t index);

    std::vector<Operation> operations_;
    std::array<std::vector<std::uint32_t>, max_slots> history_; ///< The operations on each slot, in order.
    std::size_t wide_entries_ = 0;                              ///< Of the dense matrices and the tables.
    Complex factor_ = 1;
};

} // namespace kronket::sim
