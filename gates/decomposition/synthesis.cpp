// Plain, exact decompositions. They aim at being right for every gate, and not at few gates.
#include "gates/decomposition/synthesis.hpp"

#include "backends/support/bits.hpp"

#include <algorithm>
#include <numbers>
#include <span>

namespace kronket::gates {
namespace {

using std::numbers::pi;
using Controls = std::vector<Action::Control>;

void rotate(std::string_view name, double angle, std::vector<int> qubits, const Controls& controls,
            const PieceSink& sink) {
    if (angle != 0) {
        sink({name, angle, std::move(qubits), controls});
    }
}

void one_qubit(const Matrix2& m, int target, const Controls& controls, const PieceSink& sink) {
    constexpr double root_half = std::numbers::sqrt2 / 2;
    if (m == Matrix2{0, 1, 1, 0} || m == Matrix2{root_half, root_half, root_half, -root_half}) {
        sink({m[0] == 0.0 ? "x" : "h", {}, {target}, controls});
        return;
    }
    // m is exp(i phase) u1(after) ry(theta) u1(before). The last angle comes from the larger entries.
    const double theta = 2 * std::atan2(std::abs(m[2]), std::abs(m[0]));
    const double phase = std::arg(m[0]);
    const double after = m[2] == 0.0 ? 0 : std::arg(m[2]) - phase;
    const double before = theta < pi / 2 ? std::arg(m[3]) - phase - after : std::arg(-m[1]) - phase;
    rotate("u1", before, {target}, controls, sink);
    rotate("ry", theta, {target}, controls, sink);
    rotate("u1", after, {target}, controls, sink);
    rotate("gphase", phase, {}, controls, sink);
}

/// `m` on the basis states `zero` and `zero` with bit `position` set.
void two_level(const Action& action, Mask zero, int position, const Matrix2& m, const PieceSink& sink) {
    Controls controls = action.controls;
    for (int j = 0; j < std::ssize(action.targets); ++j) {
        if (j != position) {
            controls.push_back({action.targets[j], has_bit(zero, j)});
        }
    }
    one_qubit(m, action.targets[position], controls, sink);
}

void diagonal(const Action& action, std::span<const Complex> entries, const PieceSink& sink) {
    if (action.targets.empty()) {
        rotate("gphase", std::arg(entries[0]), {}, action.controls, sink);
    }
    for (Mask index = 0; index + 1 < entries.size(); index += 2) {
        two_level(action, index, 0, {entries[index], 0, 0, entries[index + 1]}, sink);
    }
}

/// Rotations between neighbours in Gray code order, which differ in one bit, make the adjoint diagonal.
/// So they are, in that order and followed by the inverse of that diagonal, the matrix itself.
void dense(const Action& action, const PieceSink& sink) {
    const std::size_t size = bit(static_cast<int>(action.targets.size()));
    const auto gray = [](Mask index) { return index ^ (index >> 1); };
    Action adjoint = action;
    invert(adjoint);
    std::vector<Complex>& rest = adjoint.entries;
    for (std::size_t step = 0; step + 1 < size; ++step) {
        const Mask column = gray(step);
        for (std::size_t row = size - 1; row > step; --row) {
            const Mask upper = gray(row - 1);
            const Mask lower = gray(row);
            const Complex a = rest[upper * size + column];
            const Complex b = rest[lower * size + column];
            if (std::abs(b) < 1e-15) {
                continue;
            }
            const double norm = std::hypot(std::abs(a), std::abs(b));
            Matrix2 turn = {std::conj(a) / norm, std::conj(b) / norm, -b / norm, a / norm};
            for (std::size_t j = 0; j < size; ++j) {
                const Complex first = rest[upper * size + j];
                rest[upper * size + j] = turn[0] * first + turn[1] * rest[lower * size + j];
                rest[lower * size + j] = turn[2] * first + turn[3] * rest[lower * size + j];
            }
            if (upper > lower) {
                std::ranges::reverse(turn);
            }
            two_level(action, upper & lower, lowest_bit(upper ^ lower), turn, sink);
        }
    }
    std::vector<Complex> phases(size);
    for (std::size_t j = 0; j < size; ++j) {
        phases[j] = std::conj(rest[j * size + j]);
    }
    diagonal(action, phases, sink);
}

void pauli_rotation(const Action& action, const PieceSink& sink) {
    const int last = action.targets.back();
    std::vector<Piece> to_parity;
    for (std::size_t j = action.targets.size(); j-- > 0;) {
        const int qubit = action.targets[j];
        if (action.paulis[j] == 'Y') {
            to_parity.push_back({"sdg", {}, {qubit}});
        }
        if (action.paulis[j] != 'Z') {
            to_parity.push_back({"h", {}, {qubit}});
        }
        if (qubit != last) {
            to_parity.push_back({"x", {}, {last}, {{qubit, true}}});
        }
    }
    std::ranges::for_each(to_parity, sink);
    sink({"rz", action.angle, {last}, action.controls});
    std::ranges::reverse(to_parity);
    for (Piece& piece : to_parity) {
        piece.name = piece.name == "sdg" ? "s" : piece.name;
        sink(piece);
    }
}

std::vector<int> joined(std::span<const int> controls, int target) {
    std::vector<int> qubits(controls.begin(), controls.end());
    qubits.push_back(target);
    return qubits;
}

void controlled_x(std::span<const int> controls, int target, const PieceSink& sink);

/// The four quarters add up only where both halves of the controls flip the target.
void controlled_rz(double angle, std::span<const int> controls, int target, const PieceSink& sink) {
    if (controls.size() < 2) {
        sink({controls.empty() ? "rz" : "crz", angle, joined(controls, target)});
        return;
    }
    const std::size_t half = controls.size() / 2;
    for (int quarter = 0; quarter < 4; ++quarter) {
        sink({"rz", quarter % 2 == 0 ? angle / 4 : -angle / 4, {target}});
        controlled_x(quarter % 2 == 0 ? controls.first(half) : controls.subspan(half), target, sink);
    }
}

/// A phase where all the qubits are 1.
void controlled_phase(double angle, std::span<const int> qubits, const PieceSink& sink) {
    for (; qubits.size() > 2; angle /= 2) {
        const int last = qubits.back();
        qubits = qubits.first(qubits.size() - 1);
        controlled_rz(angle, qubits, last, sink);
    }
    sink({qubits.empty() ? "gphase" : qubits.size() == 1 ? "u1" : "cu1", angle, {qubits.begin(), qubits.end()}});
}

void controlled_x(std::span<const int> controls, int target, const PieceSink& sink) {
    if (controls.size() <= 2) {
        sink({controls.empty() ? "x" : controls.size() == 1 ? "cx" : "ccx", {}, joined(controls, target)});
        return;
    }
    sink({"h", {}, {target}});
    controlled_phase(pi, joined(controls, target), sink);
    sink({"h", {}, {target}});
}

} // namespace

void decompose(const Action& action, const PieceSink& sink) {
    if (action.kind == Action::Kind::pauli_rotation) {
        pauli_rotation(action, sink);
    } else if (action.kind == Action::Kind::diagonal) {
        diagonal(action, action.entries, sink);
    } else if (action.targets.size() == 1) {
        two_level(action, 0, 0, one_qubit_matrix(action), sink);
    } else {
        dense(action, sink);
    }
}

void remove_controls(const Piece& piece, const PieceSink& sink) {
    if (piece.controls.empty()) {
        sink(piece);
        return;
    }
    std::vector<int> controls;
    std::vector<Piece> flips;
    for (const Action::Control& control : piece.controls) {
        controls.push_back(control.qubit);
        if (!control.value) {
            flips.push_back({"x", {}, {control.qubit}});
        }
    }
    std::ranges::for_each(flips, sink);
    if (piece.name == "gphase" || piece.name == "u1") {
        controls.insert(controls.end(), piece.qubits.begin(), piece.qubits.end());
        controlled_phase(*piece.angle, controls, sink);
    } else if (piece.name == "x") {
        controlled_x(controls, piece.qubits[0], sink);
    } else if (piece.name == "rz") {
        controlled_rz(*piece.angle, controls, piece.qubits[0], sink);
    } else if (piece.name == "ry") {
        sink({"rx", pi / 2, piece.qubits});
        controlled_rz(*piece.angle, controls, piece.qubits[0], sink);
        sink({"rx", -pi / 2, piece.qubits});
    } else {
        sink({"ry", pi / 4, piece.qubits});
        controlled_x(controls, piece.qubits[0], sink);
        sink({"ry", -pi / 4, piece.qubits});
    }
    std::ranges::for_each(flips, sink);
}

} // namespace kronket::gates
