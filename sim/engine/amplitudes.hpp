// Moves amplitudes between an engine and the caller, a stretch at a time.
#pragma once

#include "sim/engine/engine.hpp"

#include <kronket/basis_index.hpp>

namespace kronket::sim {

/// @throws InputError if a state of `num_qubits` lacks one of them.
[[nodiscard]] BitRows to_rows(std::span<const BasisIndex> indices, int num_qubits);

/// @throws ResourceError if there are too many amplitudes ever to get through.
void require_streamable(int num_qubits);

/// The amplitudes from index `first` on.
void read_stretch(Engine& engine, std::uint64_t first, std::span<Complex> amplitudes);

/// The same where every other qubit is 0, and bit j of an index is `qubits[j]`.
void read_stretch(Engine& engine, std::span<const int> qubits, std::uint64_t first, std::span<Complex> amplitudes);

/// Calls `visit(first, amplitudes)` for consecutive stretches of the first 2^num_qubits amplitudes.
void for_each_stretch(Engine& engine, int num_qubits,
                      const std::function<void(std::uint64_t, std::span<const Complex>)>& visit);

/// Calls `visit` with the amplitudes that two states of one width have at each index.
template <typename Visit>
void for_each_pair(Engine& a, Engine& b, Visit visit) {
    std::vector<Complex> others;
    for_each_stretch(a, a.num_qubits(), [&](std::uint64_t first, std::span<const Complex> stretch) {
        others.resize(stretch.size());
        read_stretch(b, first, others);
        for (std::size_t i = 0; i < stretch.size(); ++i) {
            visit(stretch[i], others[i]);
        }
    });
}

/// @throws ResourceError if they do not fit in the host's memory.
[[nodiscard]] std::vector<Complex> read_all(Engine& engine);
[[nodiscard]] std::vector<Complex> read_all(Engine& engine, std::span<const int> qubits);

/// The density matrix of the first `num_qubits`, where every other qubit is 0, for a pure state too.
[[nodiscard]] Operator density_matrix_of(Engine& engine, int num_qubits);

/// How far from 1 the norm of a given state may be.
inline constexpr double norm_to_correct = 1e-3;

/// Replaces a state vector, leaving its qubits in order, on which the shots that a seed draws depend.
void write_all(Engine& engine, std::span<const Complex> amplitudes);

/// Loads the first 2^num_qubits amplitudes from `next`, which fills consecutive stretches, and corrects their norm.
/// Returns the norm that they had.
/// @throws InputError, which names `source`, if that is far from 1.
double load_normalised(Engine& engine, int num_qubits, Precision precision, std::string_view source,
                       const std::function<void(std::span<Complex>)>& next);
double load_normalised(Engine& engine, std::span<const Complex> amplitudes, Precision precision,
                       std::string_view source);

/// @throws InputError, which names `source`, unless `length` is 2^num_qubits.
void require_length(std::uint64_t length, int num_qubits, std::string_view source);

/// The n for which `length` is 2^n.
/// @throws InputError, which names `source`, if there is none.
[[nodiscard]] int qubits_for_length(std::uint64_t length, std::string_view source);

} // namespace kronket::sim
