#include "sim/stabilizer/clifford.hpp"

#include "backends/support/bits.hpp"
#include "sim/engine/actions.hpp"

#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <optional>

namespace kronket::sim {
namespace {

constexpr double clifford_tolerance = 1e-12;
constexpr int widest_clifford_matrix = 6;
constexpr std::array<Complex, 4> powers_of_i = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};

std::optional<int> as_power_of_i(Complex value) {
    for (int power = 0; power < 4; ++power) {
        if (std::abs(value - powers_of_i[power]) < clifford_tolerance) {
            return power;
        }
    }
    return std::nullopt;
}

/// A generator P that anticommutes with the axis Q becomes P (cos(angle) - i sin(angle) Q).
std::optional<Clifford> from_rotation(const Action& rotation) {
    const auto quarter_turns = as_power_of_i(std::polar(1.0, rotation.angle));
    if (!quarter_turns) {
        return std::nullopt;
    }
    Clifford::Image turn{.phase = 3 * *quarter_turns};
    for (int j = 0; j < std::ssize(rotation.paulis) && *quarter_turns % 2 == 1; ++j) {
        if (rotation.paulis[j] != 'Z') {
            turn.factors.push_back(x_generator(j));
        }
        if (rotation.paulis[j] != 'X') {
            turn.factors.push_back(z_generator(j));
        }
        turn.phase += rotation.paulis[j] == 'Y' ? 1 : 0;
    }
    Clifford clifford;
    for (int generator = 0; generator < 2 * std::ssize(rotation.paulis); ++generator) {
        if (*quarter_turns != 0 && rotation.paulis[generator / 2] != "XZ"[generator % 2]) {
            auto& image = clifford.images.emplace_back(generator, turn.phase % 4, turn.factors);
            image.factors.insert(image.factors.begin(), generator);
        }
    }
    return clifford;
}

/// The matrix as i^phase X^flips Z^signs, if it is one.
std::optional<Clifford::Image> as_pauli(const Operator& matrix) {
    const Mask size = matrix.dimension();
    Mask flips = 0;
    while (flips + 1 < size && std::abs(matrix(flips, 0)) < 0.5) {
        ++flips;
    }
    const auto phase = as_power_of_i(matrix(flips, 0));
    if (!phase) {
        return std::nullopt;
    }
    Clifford::Image image{.phase = *phase};
    Mask signs = 0;
    for (int j = 0; j < matrix.num_qubits(); ++j) {
        if (has_bit(flips, j)) {
            image.factors.push_back(x_generator(j));
        }
        if ((matrix(flips ^ bit(j), bit(j)) / powers_of_i[*phase]).real() < 0) {
            signs |= bit(j);
            image.factors.push_back(z_generator(j));
        }
    }
    for (Mask row = 0; row < size; ++row) {
        for (Mask column = 0; column < size; ++column) {
            const Complex entry =
                (row ^ column) != flips ? 0 : powers_of_i[(*phase + 2 * count_bits(column & signs)) % 4];
            if (std::abs(matrix(row, column) - entry) > clifford_tolerance) {
                return std::nullopt;
            }
        }
    }
    return image;
}

std::optional<Clifford> from_matrix(const Action& action) {
    const std::vector<int> operands = operands_of(action);
    const auto width = static_cast<int>(operands.size());
    if (width > widest_clifford_matrix) {
        return std::nullopt;
    }
    const Operator gate = gates::to_operator(action, operands);
    const Operator inverse = gate.adjoint();
    if (std::abs(dot(inverse, gate)(0, 0) - 1.0) > clifford_tolerance) {
        return std::nullopt;
    }
    Clifford clifford;
    for (int generator = 0; generator < 2 * width; ++generator) {
        const Operator pauli = gates::to_operator(pauli_action("XZ"[generator % 2], generator / 2), width);
        auto image = as_pauli(dot(inverse, dot(pauli, gate)));
        if (!image) {
            return std::nullopt;
        }
        image->generator = generator;
        if (image->phase != 0 || image->factors != std::vector{generator}) {
            clifford.images.push_back(std::move(*image));
        }
    }
    return clifford;
}

/// All that matters of a gate but its qubits.
void spell_gate(const Action& action, std::vector<double>& key) {
    key = {static_cast<double>(action.kind), static_cast<double>(action.targets.size()),
           static_cast<double>(action.controls.size())};
    for (const auto& control : action.controls) {
        key.push_back(control.value ? 1 : 0);
    }
    if (action.kind == Action::Kind::pauli_rotation) {
        key.push_back(action.angle);
        key.insert(key.end(), action.paulis.begin(), action.paulis.end());
        return;
    }
    for (const Complex entry : action.entries) {
        key.push_back(entry.real());
        key.push_back(entry.imag());
    }
}

} // namespace

std::shared_ptr<const Clifford> as_clifford(const Action& action) {
    constexpr std::size_t most_known = 1024;
    thread_local std::map<std::vector<double>, std::shared_ptr<const Clifford>> known;
    thread_local std::vector<double> key;
    spell_gate(action, key);
    if (const auto found = known.find(key); found != known.end()) {
        return found->second;
    }
    const bool is_rotation = action.kind == Action::Kind::pauli_rotation && action.controls.empty();
    auto clifford = is_rotation ? from_rotation(action) : from_matrix(action);
    if (!clifford) {
        return nullptr;
    }
    if (known.size() == most_known) {
        known.clear();
    }
    return known[key] = std::make_shared<const Clifford>(std::move(*clifford));
}

std::shared_ptr<const Clifford> require_clifford(const Action& action) {
    auto clifford = as_clifford(action);
    if (!clifford) {
        const auto qubits = operands_of(action);
        throw NotClifford(fmt::format("the stabilizer method takes only Clifford gates and Pauli noise, but an "
                                      "operation on qubit{} {} is neither",
                                      qubits.size() == 1 ? "" : "s", fmt::join(qubits, ", ")));
    }
    return clifford;
}

} // namespace kronket::sim
