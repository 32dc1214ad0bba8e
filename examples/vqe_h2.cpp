// Finds the ground energy of the hydrogen molecule by gradient descent, and checks it by diagonalising with Eigen.
#include <kronket/kronket.hpp>

#include <Eigen/Eigenvalues>
#include <iostream>

using namespace kronket;

namespace {

double lowest_eigenvalue(const PauliSum& hamiltonian) {
    const Operator matrix = hamiltonian.matrix(2);
    const Eigen::Matrix4d real = Eigen::Map<const Eigen::Matrix4cd>(matrix.entries().data()).real();
    return Eigen::SelfAdjointEigenSolver<Eigen::Matrix4d>(real).eigenvalues()[0];
}

} // namespace

int main() {
    // The electronic energy in hartrees, in the STO-3G basis at 0.735 angstroms, reduced to two qubits by parity.
    const auto hamiltonian = PauliSum::parse("-1.052373 II + 0.397937 IZ - 0.397937 ZI - 0.011280 ZZ + 0.180931 XX");

    Circuit ansatz(2);
    ansatz.x(0).ry(Parameter("a"), 1).cx(1, 0).ry(Parameter("b"), 0);

    const Simulator simulator;
    RunOptions options{.shots = 0, .observables = {hamiltonian}, .parameters = {{"a", 1}, {"b", 1}}, .gradient = true};
    double energy = 0;
    for (int step = 0; step < 100; ++step) {
        const Result result = simulator.run(ansatz, options);
        energy = result.expectations[0];
        for (const auto& [name, slope] : result.gradients[0]) {
            options.parameters[name] -= slope;
        }
    }

    const double exact = lowest_eigenvalue(hamiltonian);
    std::cout << "VQE reached " << energy << ", and the ground energy is " << exact << '\n';
    return std::abs(energy - exact) < 1e-9 ? 0 : 1;
}
