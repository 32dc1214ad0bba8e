// Between a Gate and a program's call of it, for gates that are made of other gates too.
#pragma once

#include "circuits/program/block.hpp"

#include <kronket/limits.hpp>

#include <string>
#include <vector>

namespace kronket::circuits {

[[nodiscard]] Callee callee_of(const Gate& gate);
[[nodiscard]] Gate gate_of(const Callee& callee, std::vector<Angle> values);

/// One gate that does all the gates of `block`, which are on plain qubits and have numbers or inputs for their values.
/// Each distinct formula becomes one of its parameters.
/// @throws ResourceError if that nests gates more deeply than `limits` allow.
[[nodiscard]] Gate define_gate(std::string name, int num_qubits, const Block& block, const Limits& limits);

} // namespace kronket::circuits
