// The members of StartingState, and the check of a density matrix.
#include <kronket/starting_state.hpp>
#include <kronket/state.hpp>

#include <Eigen/Cholesky>
#include <fmt/format.h>

namespace kronket {
namespace {

void require_density_matrix(const Operator& matrix) {
    constexpr double rounding = 1e-6; // It may have been computed in single precision.
    const auto side = static_cast<Eigen::Index>(matrix.dimension());
    const Eigen::Map<const Eigen::MatrixXcd> transposed(matrix.entries().data(), side, side);
    if (const double skew = (transposed - transposed.adjoint()).norm(); !(skew < 10 * rounding)) {
        throw InputError(fmt::format("a density matrix is Hermitian, but this one is {:.3g} from its adjoint", skew));
    }
    // The whole of a wide matrix would take far longer to factorise than to simulate.
    const Eigen::Index block = std::min<Eigen::Index>(side, 1 << 10);
    bool is_positive = transposed.norm() <= transposed.trace().real() + 10 * rounding;
    for (Eigen::Index first = 0; is_positive && first < side; first += block) {
        Eigen::MatrixXcd shifted = transposed.block(first, first, block, block);
        shifted.diagonal().array() += rounding;
        is_positive = Eigen::LLT<Eigen::MatrixXcd>(shifted).info() == Eigen::Success;
    }
    if (!is_positive) {
        throw InputError("a density matrix has no negative eigenvalue, but this one has");
    }
}

} // namespace

StartingState::StartingState(std::vector<Complex> amplitudes)
    : amplitudes_(std::make_shared<std::vector<Complex>>(std::move(amplitudes))) {}

StartingState::StartingState(const State& state) : StartingState(state.to_vector()) {}

StartingState::StartingState(Operator density_matrix) : matrix_(std::make_shared<Operator>(std::move(density_matrix))) {
    require_density_matrix(*matrix_);
}

} // namespace kronket
