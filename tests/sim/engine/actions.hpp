// Actions for driving engines directly: hand-made, and random ones that reach every path of the lowering.
#pragma once

#include "sim/engine/engine.hpp"

namespace kronket::test {

[[nodiscard]] Action matrix_on(std::vector<int> targets, std::vector<Complex> entries);
[[nodiscard]] Action hadamard(int qubit);
[[nodiscard]] Action controlled_x(int control, int target);
[[nodiscard]] Action pauli_rotation(std::vector<int> targets, std::string paulis, double angle);

/// With `unitary` false, some of them shrink or stretch the state.
[[nodiscard]] std::vector<Action> random_actions(int qubits, int count, std::uint64_t seed, bool unitary = true);

/// Dense, diagonal, permuting and pairing gates on `width` qubits, with any controls, among gates of every other kind.
[[nodiscard]] std::vector<Action> wide_actions(int qubits, int width, std::uint64_t seed);

/// Unitaries without structure, each on a random pair.
[[nodiscard]] std::vector<Action> general_pair_actions(int qubits, int count, std::uint64_t seed);

/// X gates with any controls, each on qubits close to those of the one before, as in arithmetic.
[[nodiscard]] std::vector<Action> reversible_actions(int qubits, int count, std::uint64_t seed);

void apply_all(sim::Engine& engine, std::span<const Action> actions);
[[nodiscard]] std::vector<Complex> read_all(sim::Engine& engine);

/// The 2-norm of the difference, relative to the norm of `expected`.
[[nodiscard]] double relative_distance(std::span<const Complex> actual, std::span<const Complex> expected);

} // namespace kronket::test
