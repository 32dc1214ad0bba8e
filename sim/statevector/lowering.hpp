// Lowers gates on qubits to operations on slots, and keeps the qubits that need no slot.
#pragma once

#include "sim/engine/engine.hpp"
#include "sim/statevector/operation_queue.hpp"

#include <span>

namespace kronket::sim {

/// A qubit is a slot of the state vector or, until something entangles it, a unit 2-vector outside it.
struct Qubit {
    static constexpr int outside = -1;

    int slot = outside;
    std::array<Complex, 2> vector = {1.0, 0.0};
};

/// Where every qubit is. A slot that no qubit holds is in |0>.
struct QubitMap {
    std::vector<Qubit> qubits;
    Mask held_slots = 0;
};

/// The operation that reads a product's expectation into `result`. The qubits outside the state go into its factor.
[[nodiscard]] Operation expectation_of(const PauliProduct& product, const QubitMap& map, std::size_t result);

/// The translator from gates to a queue of operations.
class Lowering {
public:
    explicit Lowering(int num_qubits) : map_{std::vector<Qubit>(num_qubits)} {}

    /// @throws ResourceError if more than max_slots qubits become entangled.
    void apply(const Action& action);

    /// For a batch: each row's matrix of this number on the one target of `operands`, under its controls. If it is
    /// `diagonal`, there may be any number of targets, whose parity picks the entry.
    void apply_row_matrix(const Action& operands, bool diagonal, std::size_t number);

    /// Takes the expectation of a product between two gates, with at most `widest` targets. Everything in the queue
    /// must be unitary.
    void expect(const PauliProduct& product, std::size_t result, int widest);

    /// As Engine::add_products(), for one term.
    void add_product(int selector, const PauliTerm& term);

    /// Projects `qubit` on `outcome` and scales by `factor`. The qubit gives up its slot.
    void collapse(int qubit, bool outcome, double factor);

    /// Gives a qubit that has no slot another unit vector.
    void replace_outside(int qubit, const std::array<Complex, 2>& vector) { map_.qubits[qubit].vector = vector; }

    /// Gives a qubit, or every qubit, a slot that is in memory.
    void join(int qubit);
    void join_all();

    [[nodiscard]] const QubitMap& map() const { return map_; }

    /// Starts afresh from `map`, with an empty queue.
    void restart(QubitMap map);

    [[nodiscard]] OperationQueue& queue() { return queue_; }

    /// Empties the queue.
    [[nodiscard]] OperationQueue::Batch take_batch();

    /// The outcomes of the slots that have collapsed since then, or nothing if a slot may have changed in another way.
    [[nodiscard]] const std::optional<Condition>& collapsed() const { return collapsed_; }

private:
    [[nodiscard]] bool settle_controls(const Action& action);
    [[nodiscard]] Condition open_condition();
    int slot_of(int qubit);
    std::array<int, max_slots> slots_of(std::span<const int> qubits);
    [[nodiscard]] bool apply_outside(const Action& action);
    void lower_matrix(std::span<const int> targets, Condition control, std::span<const Complex> entries);
    void lower_one_qubit(int target, Condition control, std::span<const Complex> entries);
    [[nodiscard]] bool lower_blocks(std::span<const int> targets, Condition control, std::span<const Complex> entries);
    [[nodiscard]] bool lower_pairs(std::span<const int> targets, Condition control, std::span<const Complex> entries);
    [[nodiscard]] bool lower_permutation(std::span<const int> targets, Condition control,
                                         std::span<const Complex> entries);
    void lower_diagonal(std::span<const int> targets, Condition control, std::span<const Complex> entries);
    void lower_pauli_rotation(const Action& action, Condition control);
    void change_basis(std::span<const int> qubits, std::string_view paulis, bool back);
    void lower_swap(int first, int second, Condition control);

    QubitMap map_;
    OperationQueue queue_;
    std::optional<Condition> collapsed_ = Condition();
    std::vector<Action::Control> open_controls_; ///< Scratch space.
};

} // namespace kronket::sim
