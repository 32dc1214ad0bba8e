// The conversions of <kronket/eigen.hpp>.
#include <kronket/eigen.hpp>
#include <kronket/simulator.hpp>

#include <doctest/doctest.h>

using namespace kronket;

TEST_CASE("operators keep their rows and columns") {
    const Operator matrix{{1, Complex(0, 2)}, {3, 4}};
    CHECK(to_eigen(matrix)(0, 1) == Complex(0, 2));
    CHECK(to_operator(to_eigen(matrix)) == matrix);
    CHECK(to_operator(to_eigen(matrix).adjoint()) == matrix.adjoint());
    CHECK(to_operator(Eigen::Matrix2f{{1, 2}, {3, 4}}) == Operator{{1, 2}, {3, 4}});
    CHECK_THROWS_WITH_AS((void)to_operator(Eigen::MatrixXd::Zero(2, 8)), doctest::Contains("2 by 8"), InputError);
    CHECK_THROWS_AS((void)to_operator(Eigen::MatrixXd::Zero(3, 3)), InputError);
}

TEST_CASE("states keep the order of their amplitudes") {
    const Eigen::Vector4cd amplitudes(0.6, Complex(0, 0.8), 0, 0);
    State state = Simulator().prepare(to_amplitudes(amplitudes));
    state.apply(Circuit(2).cx(0, 1));
    CHECK((to_eigen(state) - to_eigen(gates::cx()) * amplitudes).norm() < 1e-15);
    CHECK(to_amplitudes(amplitudes.transpose()) == to_amplitudes(amplitudes));
    CHECK_THROWS_AS((void)to_amplitudes(Eigen::MatrixXd::Zero(2, 2)), InputError);
}
