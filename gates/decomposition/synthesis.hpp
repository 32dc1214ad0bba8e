// Breaks any unitary action into elementary gates, so that it can be written as OpenQASM.
#pragma once

#include "gates/action.hpp"

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace kronket::gates {

/// A gate of the table, under extra controls.
struct Piece {
    std::string_view name;
    std::optional<double> angle = {};
    std::vector<int> qubits = {};
    std::vector<Action::Control> controls = {};
};

using PieceSink = std::function<void(const Piece&)>;

/// Into x, h, s, sdg, ry, rz, u1 and gphase, global phase included. The only rz of a Pauli rotation has its angle.
/// A matrix on k qubits takes about 2 * 4^k pieces.
void decompose(const Action& action, const PieceSink& sink);

/// Such a piece into gphase and the gates of the first qelib1.inc, with no extra controls and no extra qubits.
void remove_controls(const Piece& piece, const PieceSink& sink);

} // namespace kronket::gates
