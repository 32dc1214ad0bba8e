// Well-known circuits.
#include <kronket/library.hpp>

#include "backends/support/bits.hpp"
#include "circuits/program/budget.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <random>
#include <set>

namespace kronket::library {
namespace {

using std::numbers::pi;

void require_between(std::string_view what, long long value, long long lowest, long long highest) {
    if (value < lowest || value > highest) {
        throw InputError(fmt::format("{} must be from {} to {}, not {}", what, lowest, highest, value));
    }
}

/// An empty circuit, once it is clear that `gates` gates are within the default limits.
Circuit start(int num_qubits, double gates) {
    if (num_qubits < 1) {
        throw InputError(fmt::format("this circuit needs at least 1 qubit, not {}", num_qubits));
    }
    circuits::Budget({}).expect_gates(gates);
    return Circuit(num_qubits);
}

/// Changes the sign of one basis state.
void flip_sign(Circuit& circuit, std::uint64_t state) {
    Gate gate = gates::gphase(pi);
    for (int qubit = circuit.num_qubits(); qubit-- > 0;) {
        gate = has_bit(state, qubit) ? gate.controlled() : gate.negatively_controlled();
    }
    circuit.apply(gate, circuit.qubit_registers().front());
}

/// exp(-i `term` `fraction` `time`).
void rotate(Circuit& circuit, const PauliTerm& term, const Angle& time, double fraction) {
    if (term.qubits.empty()) {
        circuit.gphase(-term.coefficient * fraction * time);
    } else {
        circuit.pauli_rotation(std::string(term.paulis.rbegin(), term.paulis.rend()),
                               2 * term.coefficient * fraction * time, term.qubits);
    }
}

/// Adds one step of a product formula, which lasts for `fraction` of `time`.
void evolve(Circuit& circuit, const std::vector<PauliTerm>& terms, const Angle& time, double fraction, int order) {
    if (order > 2) { // Suzuki's five steps, whose errors of the next order cancel.
        const double outer = 1 / (4 - std::pow(4, 1.0 / (order - 1)));
        for (const double part : {outer, outer, 1 - 4 * outer, outer, outer}) {
            evolve(circuit, terms, time, fraction * part, order - 2);
        }
        return;
    }
    for (const PauliTerm& term : terms) {
        rotate(circuit, term, time, fraction / order);
    }
    for (auto term = terms.rbegin(); order == 2 && term != terms.rend(); ++term) {
        rotate(circuit, *term, time, fraction / order);
    }
}

} // namespace

Circuit ghz(int num_qubits) {
    Circuit circuit = start(num_qubits, num_qubits);
    circuit.h(0);
    for (int qubit = 1; qubit < num_qubits; ++qubit) {
        circuit.cx(qubit - 1, qubit);
    }
    return circuit;
}

Circuit qft(int num_qubits) {
    Circuit circuit = start(num_qubits, 0.5 * num_qubits * num_qubits);
    for (int target = num_qubits; target-- > 0;) {
        circuit.h(target);
        for (int control = target; control-- > 0;) {
            circuit.cp(std::ldexp(pi, control - target), control, target);
        }
    }
    for (int qubit = 0; qubit < num_qubits / 2; ++qubit) {
        circuit.swap(qubit, num_qubits - 1 - qubit);
    }
    return circuit;
}

Circuit grover(int num_qubits, const std::vector<std::uint64_t>& marked, int iterations) {
    require_between("the number of qubits to search", num_qubits, 1, 63);
    const std::set<std::uint64_t> states(marked.begin(), marked.end());
    if (states.empty() || *states.rbegin() > low_bits(num_qubits)) {
        throw InputError(fmt::format("the search needs marked states from 0 to {}", low_bits(num_qubits)));
    }
    const auto count = static_cast<double>(states.size());
    const double step = std::asin(std::sqrt(std::ldexp(count, -num_qubits)));
    const double rounds = iterations >= 0 ? iterations : std::floor(pi / (4 * step));
    Circuit circuit = start(num_qubits, rounds * (count + 2 * num_qubits + 2));
    circuit.h(Register{.size = num_qubits});
    for (int round = 0; round < rounds; ++round) {
        for (const std::uint64_t state : states) {
            flip_sign(circuit, state);
        }
        circuit.h(Register{.size = num_qubits});
        flip_sign(circuit, 0);
        circuit.gphase(pi);
        circuit.h(Register{.size = num_qubits});
    }
    return circuit;
}

Circuit phase_estimation(int num_digits, const Gate& unitary, const Circuit& prepare) {
    require_between("the number of digits", num_digits, 1, 52);
    if (prepare.num_qubits() != unitary.num_qubits()) {
        throw InputError(fmt::format("the gate acts on {} qubits, but the circuit that prepares them on {}",
                                     unitary.num_qubits(), prepare.num_qubits()));
    }
    Circuit circuit(num_digits + unitary.num_qubits());
    std::vector<int> operands = Register{.first = num_digits, .size = unitary.num_qubits()};
    circuit.append(prepare, operands);
    circuit.h(Register{.size = num_digits});
    operands.insert(operands.begin(), 0);
    for (int digit = 0; digit < num_digits; ++digit) {
        operands.front() = digit;
        circuit.apply(unitary.power(std::ldexp(1, digit)).controlled(), operands);
    }
    return circuit.append(qft(num_digits).inverse());
}

/// From the highest qubit down, each shares the weight between its 0 and its 1, by an ry whose angle the qubits above
/// it pick. Between two changes of basis, that is a diagonal gate. One more diagonal then gives every amplitude its
/// phase.
Circuit prepare_state(const std::vector<Complex>& amplitudes) {
    if (amplitudes.size() < 2 || !std::has_single_bit(amplitudes.size())) {
        throw InputError(fmt::format("a state needs 2^n amplitudes, with n at least 1, but has {}", amplitudes.size()));
    }
    const int num_qubits = std::countr_zero(amplitudes.size());
    std::vector<double> moduli;
    std::vector<Complex> phases;
    for (const Complex amplitude : amplitudes) {
        moduli.push_back(std::abs(amplitude));
        phases.push_back(std::polar(1.0, amplitude == 0.0 ? 0 : std::arg(amplitude)));
    }
    std::vector<std::vector<Complex>> turns(num_qubits);
    for (std::vector<Complex>& entries : turns) {
        for (std::size_t j = 0; j < moduli.size() / 2; ++j) {
            const Complex turn = std::polar(1.0, std::atan2(moduli[2 * j + 1], moduli[2 * j]));
            entries.insert(entries.end(), {turn, std::conj(turn)});
            moduli[j] = std::hypot(moduli[2 * j], moduli[2 * j + 1]);
        }
        moduli.resize(moduli.size() / 2);
    }
    if (!(std::abs(moduli.front() - 1) <= 1e-3)) {
        throw InputError(fmt::format("the norm of a state must be 1, but it is {}", moduli.front()));
    }
    Circuit circuit(num_qubits);
    for (int qubit = num_qubits; qubit-- > 0;) {
        const Register above{.first = qubit, .size = num_qubits - qubit};
        circuit.h(qubit).diagonal(std::move(turns[qubit]), above).h(qubit).sdg(qubit);
    }
    return circuit.diagonal(std::move(phases), Register{.size = num_qubits});
}

Circuit time_evolution(int num_qubits, const PauliSum& hamiltonian, const Angle& time, int steps, int order) {
    require_between("the number of steps", steps, 1, std::numeric_limits<int>::max());
    if (order != 1 && (order < 2 || order > 20 || order % 2 != 0)) {
        throw InputError(
            fmt::format("the order of a product formula must be 1, or even and at most 20, not {}", order));
    }
    const double sweeps = order == 1 ? 1 : 2 * std::pow(5, order / 2.0 - 1);
    const Circuit empty = start(num_qubits, sweeps * steps * static_cast<double>(hamiltonian.terms().size()));
    hamiltonian.require_width(num_qubits);
    Circuit step = empty;
    evolve(step, hamiltonian.terms(), time, 1.0 / steps, order);
    Circuit circuit = empty;
    for (int count = 0; count < steps; ++count) {
        circuit.append(step);
    }
    return circuit;
}

Circuit random(int num_qubits, int depth, std::uint64_t seed) {
    require_between("the depth", depth, 0, std::numeric_limits<int>::max());
    Circuit circuit = start(num_qubits, 1.5 * num_qubits * depth);
    // The standard fixes this generator's numbers, but not those of its distributions or its shuffle.
    std::mt19937_64 generator(seed);
    const auto uniform = [&] { return std::ldexp(static_cast<double>(generator() >> 11), -53); };
    std::vector<int> order = circuit.qubit_registers().front();
    for (int layer = 0; layer < depth; ++layer) {
        for (int qubit = 0; qubit < num_qubits; ++qubit) {
            const double theta = std::acos(1 - 2 * uniform());
            const double phi = 2 * pi * uniform();
            circuit.u(theta, phi, 2 * pi * uniform(), qubit);
            std::swap(order[qubit], order[generator() % (qubit + 1)]);
        }
        for (int pair = 0; pair + 1 < num_qubits; pair += 2) {
            circuit.cx(order[pair], order[pair + 1]);
        }
    }
    return circuit;
}

} // namespace kronket::library
