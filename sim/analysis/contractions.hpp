// The sums over all of a state's amplitudes that overlaps and partial traces are, taken where the state lies.
// Each is in double precision if the device has it, and rounds alike on any number of threads.
#pragma once

#include "sim/engine/engine.hpp"

#include <kronket/state.hpp>

#include <algorithm>
#include <optional>

namespace kronket::sim {

/// <a|b>, for states of one width. Those that are not in the host's memory stream through it.
[[nodiscard]] Complex overlap_on_host(Engine& a, Engine& b);

/// The reduced density matrix of three or more `qubits`, likewise.
/// @throws ResourceError if it does not fit in the host's memory.
[[nodiscard]] Operator reduce_on_host(Engine& engine, const std::vector<int>& qubits);

/// The same from copies on a GPU, for states that are not locked. They give nothing unless the states are whole on one
/// GPU that has room for the copies, and wide enough to repay the start of its BLAS library.
[[nodiscard]] std::optional<Complex> overlap_on_gpu(const State& a, const State& b);
[[nodiscard]] std::optional<Operator> reduce_on_gpu(const State& state, const std::vector<int>& qubits);

/// The members of `order` that are not among `taken`.
[[nodiscard]] inline std::vector<int> without(std::vector<int> order, std::span<const int> taken) {
    std::erase_if(order, [&](int qubit) { return std::ranges::find(taken, qubit) != taken.end(); });
    return order;
}

} // namespace kronket::sim
