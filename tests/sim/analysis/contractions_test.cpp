// Fidelities and reduced density matrices of states that are wide enough for many blocks, and for a GPU's BLAS.
#include "sim/analysis/contractions.hpp"
#include "sim/analysis/eigenvalues.hpp"
#include "sim/validation/distances.hpp"
#include "tests/sim/support.hpp"

#include <Eigen/Eigenvalues>

#include <numeric>
#include <random>

namespace kronket::test {
namespace {

constexpr int contracted_width = 17;

/// Entangles all but the `idle` qubits, in an order that the seed decides, and so stores them in that order.
Circuit scrambled(int seed, const std::vector<int>& idle = {}) {
    Circuit circuit(contracted_width);
    int previous = -1;
    for (int step = 0; step < 2 * contracted_width; ++step) {
        const int qubit = (seed * step + seed) % contracted_width;
        circuit.ry(0.1 + 0.01 * step, qubit).rz(0.05 * qubit, qubit);
        if (std::ranges::find(idle, qubit) == idle.end()) {
            if (previous >= 0) {
                circuit.crx(0.4, previous, qubit);
            }
            previous = qubit;
        }
    }
    return circuit;
}

/// One entry of the partial trace.
Complex traced(const std::vector<Complex>& amplitudes, const std::vector<int>& qubits, Mask row, Mask column) {
    const Mask others = (amplitudes.size() - 1) & ~move_bits(low_bits(static_cast<int>(qubits.size())), qubits);
    const Mask left = move_bits(row, qubits);
    const Mask right = move_bits(column, qubits);
    Complex sum = 0;
    Mask rest = 0;
    do {
        sum += amplitudes[rest | left] * std::conj(amplitudes[rest | right]);
        rest = next_subset(rest, others);
    } while (rest != 0);
    return sum;
}

State vector_of(const Simulator& simulator, const Circuit& circuit) {
    return simulator.simulate(circuit, {.method = Method::statevector});
}

TEST_CASE("the fidelity of wide states does not depend on how or where they are stored") {
    for (const std::vector<int>& idle : {std::vector<int>{}, {0, 3, 9, 10, 11, 12, 16}}) {
        const Circuit first = scrambled(3);
        const Circuit second = scrambled(10, idle);
        const auto x = reference(first);
        const auto y = reference(second);
        const double expected = std::norm(std::inner_product(x.begin(), x.end(), y.begin(), Complex(), std::plus(),
                                                             [](Complex a, Complex b) { return std::conj(a) * b; }));
        REQUIRE(expected > 0.01);
        const State on_cpu = vector_of(Simulator({.backend = Backend::cpu}), second);
        for (const auto& target : plain_targets()) {
            INFO(target.name, ", ", idle.size(), " idle");
            const State a = vector_of(simulator(target), first);
            const State b = vector_of(simulator(target), second);
            CHECK(std::abs(a.fidelity(b) - expected) < target.tolerance);
            CHECK(std::abs(b.fidelity(a) - expected) < target.tolerance);
            CHECK(std::abs(a.fidelity(on_cpu) - expected) < target.tolerance);
            CHECK(std::abs(a.fidelity(a) - 1) < target.tolerance);
            CHECK(sim::overlap_on_gpu(a, b).has_value() == (target.backend != Backend::cpu));
        }
    }
}

TEST_CASE("the fidelity is right for every order of the qubits in memory, on each instruction set") {
    std::mt19937_64 random(1);
    for (const int width : {1, 3, 6, 9, 16}) {
        const auto x = reference(library::random(width, 4, 1));
        const Circuit circuit = library::random(width, 4, 2);
        const auto y = reference(circuit);
        std::vector<int> order = Register{.size = width};
        for (int round = 0; round < 12; ++round) {
            // Swaps only rename qubits. Those of the lowest few meet every way in which the lanes can differ.
            Circuit swaps(width);
            std::shuffle(order.begin(), order.begin() + std::min(width, 2 * round), random);
            for (int qubit = 0; qubit < width; ++qubit) {
                if (order[qubit] != qubit) {
                    swaps.swap(qubit, order[qubit]);
                }
            }
            const Simulator eigen({.backend = Backend::eigen});
            State swapped = eigen.prepare(y);
            swapped.apply(swaps);
            const double expected = eigen.prepare(x).fidelity(swapped);
            for (const auto& target : targets()) {
                if (target.backend == Backend::cpu) {
                    INFO(target.name, ", ", width, " qubits, round ", round);
                    State ket = simulator(target).prepare(y);
                    ket.apply(swaps);
                    const double found = simulator(target).prepare(x).fidelity(ket);
                    CHECK(std::abs(std::sqrt(found) - std::sqrt(expected)) < target.tolerance);
                }
            }
        }
    }
}

TEST_CASE("the eigenvalues of density matrices of any rank are Eigen's") {
    for (const Eigen::Index size : {1, 2, 8, 64, 128, 256}) {
        for (const Eigen::Index rank : {Eigen::Index{0}, Eigen::Index{1}, Eigen::Index{3}, size}) {
            INFO("size ", size, ", rank ", rank);
            const Eigen::MatrixXcd factor = Eigen::MatrixXcd::Random(size, rank);
            Eigen::MatrixXcd matrix = factor * factor.adjoint();
            matrix(0, 0) += 1;
            matrix /= matrix.trace();
            const auto same = Operator::from_entries({matrix.data(), matrix.data() + matrix.size()});
            const std::vector<double> found = sim::eigenvalues_of(same, 3);
            using Precise = std::complex<long double>;
            const Eigen::SelfAdjointEigenSolver<Eigen::MatrixX<Precise>> solver(matrix.cast<Precise>(),
                                                                                Eigen::EigenvaluesOnly);
            const Eigen::VectorXd expected = solver.eigenvalues().cast<double>();
            CHECK((Eigen::Map<const Eigen::VectorXd>(found.data(), size) - expected).norm() < 1e-14);
            CHECK(found == sim::eigenvalues_of(same, 1));
        }
    }
}

TEST_CASE("reduced density matrices of wide states agree with plain sums") {
    for (const std::vector<int>& idle : {std::vector<int>{}, {2, 7, 8, 16}}) {
        const Circuit circuit = scrambled(5, idle);
        const auto amplitudes = reference(circuit);
        for (const auto& target : plain_targets()) {
            for (const std::vector<int>& qubits :
                 {std::vector{9, 0, 4}, {16, 2, 11, 5, 1}, {4, 9, 13, 1, 2, 16, 0}, {3, 14, 7, 0, 12, 6, 10, 15, 8}}) {
                INFO(target.name, ", ", idle.size(), " idle, ", qubits.size(), " kept");
                const State state = vector_of(simulator(target), circuit);
                const Operator matrix = state.reduced_density_matrix(qubits);
                double worst = 0;
                for (Mask entry = 0; entry < matrix.entries().size(); entry += matrix.dimension() / 4 - 1) {
                    const Complex expected =
                        traced(amplitudes, qubits, entry >> qubits.size(), entry & (matrix.dimension() - 1));
                    worst = sim::worse(worst, std::abs(matrix.entries()[entry] - expected));
                }
                CHECK(worst < target.tolerance);
                CHECK(std::abs(matrix.trace() - 1.0) < target.tolerance);
                CHECK(distance(state.to_vector(), amplitudes) < target.tolerance);
            }
            const State state = vector_of(simulator(target), circuit);
            CHECK(sim::reduce_on_gpu(state, {0, 1, 2, 3, 4}).has_value() == (target.backend != Backend::cpu));
        }
    }
}

TEST_CASE("fidelities and reduced density matrices round alike on any number of threads") {
    const auto analyse = [](int threads) {
        const Simulator cpu({.backend = Backend::cpu, .precision = Precision::single, .threads = threads});
        const State state = vector_of(cpu, scrambled(3));
        std::vector<Complex> numbers = {state.fidelity(vector_of(cpu, scrambled(7)))};
        for (const std::vector<int>& qubits : {std::vector{8, 1, 13, 4}, {8, 1, 13, 4, 0, 16, 7, 2}}) {
            const Operator matrix = state.reduced_density_matrix(qubits);
            std::ranges::copy(matrix.entries(), std::back_inserter(numbers));
        }
        return numbers;
    };
    CHECK((analyse(1) == analyse(3)));
}

} // namespace
} // namespace kronket::test
