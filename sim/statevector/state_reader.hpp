// Reads a state in terms of its qubits, wherever the lowering and the planner have put them.
#pragma once

#include "sim/engine/engine.hpp"
#include "sim/statevector/lowering.hpp"
#include "sim/statevector/slot_state.hpp"

namespace kronket::sim {

/// A view of a state with no operation waiting. The methods are those of Engine.
class StateReader {
public:
    StateReader(const QubitMap& map, SlotState& state) : map_(map), state_(state) {}

    /// Of the part of the state in which the slots meet `where`. Only that part is read.
    [[nodiscard]] std::array<double, 2> weights(int qubit, Condition where = {}) const;

    [[nodiscard]] BitRows sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) const;
    [[nodiscard]] Distribution marginal(std::span<const int> qubits, double cutoff) const;
    [[nodiscard]] std::vector<double> expectations(std::span<const PauliProduct> products) const;
    [[nodiscard]] std::vector<Complex> amplitudes(const BitRows& indices) const;
    void read(std::uint64_t first, std::span<Complex> amplitudes) const;
    [[nodiscard]] std::vector<int> stored_order() const;
    [[nodiscard]] BlockReader block_reader(std::span<const int> qubits) const;
    [[nodiscard]] std::optional<Complex> overlap(const StateReader& ket) const;

    /// Every qubit must be in memory.
    void export_to(void* buffer, std::span<const int> order) const;

private:
    /// The bit of a stored index that `qubit` is; 0 if it is not in memory, and then its vector says all.
    [[nodiscard]] Mask stored_bit(int qubit) const {
        const int slot = map_.qubits[qubit].slot;
        const Layout& layout = state_.layout();
        return slot != Qubit::outside && has_bit(layout.held(), slot) ? bit(layout.position[slot]) : 0;
    }

    [[nodiscard]] const std::array<Complex, 2>& vector(int qubit) const { return map_.qubits[qubit].vector; }
    [[nodiscard]] int num_qubits() const { return static_cast<int>(map_.qubits.size()); }

    /// Where a basis state's amplitude is stored, and what the qubits outside multiply it by.
    struct Address {
        std::uint64_t index = 0;
        Complex factor = 1;
    };

    /// For the qubits from `first` to before `end`, taking the others as absent.
    [[nodiscard]] Address address_of(std::span<const std::uint64_t> row, int first, int end) const;
    [[nodiscard]] std::vector<std::uint64_t> draw_indices(std::uint64_t shots, RandomStream& random) const;

    /// For expectations that no stage can hold. They flip the same slots, and so share a trip through memory.
    void expect_wide(std::span<const Operation> expectations, std::span<double> values) const;

    const QubitMap& map_;
    SlotState& state_;
};

} // namespace kronket::sim
