// Arithmetic on Pauli sums, held to that of their matrices.
#include <kronket/error.hpp>
#include <kronket/gate.hpp>
#include <kronket/pauli_sum.hpp>

#include <doctest/doctest.h>

#include <sstream>

namespace kronket::test {
namespace {

TEST_CASE("sums and products of Pauli sums have the sums and products of their matrices") {
    const PauliSum a = PauliSum::parse("0.5 X0 Y1 - Z1 + 0.25 Y0 Z2 + 2 Z0 X1");
    const PauliSum b = PauliSum::parse("0.3 X1 Y2 + Z0 + 0.7 Y0 + 0.1 X0");
    const Operator left = a.matrix(3);
    const Operator right = b.matrix(3);
    CHECK(PauliSum::parse("YX").matrix(2) == kron(gates::y(), gates::x()));
    CHECK(distance((2.0 * a - b * b + 1).matrix(3), 2.0 * left - dot(right, right) + Operator::identity(3)) < 1e-14);
    CHECK(distance((3 - a / 4).matrix(3), 3.0 * Operator::identity(3) - 0.25 * left) < 1e-14);
    CHECK(distance((a * a * a).matrix(3), dot(left, dot(left, left))) < 1e-13);
    CHECK(PauliSum::parse("XX") * PauliSum::parse("YY") == PauliSum::parse("-ZZ"));
    CHECK(PauliSum::parse("XY") * PauliSum::parse("YX") == PauliSum::parse("ZZ"));
    CHECK_THROWS_WITH_AS(static_cast<void>(a * b), doctest::Contains("not Hermitian"), InputError);
    CHECK_THROWS_AS(static_cast<void>(PauliSum::parse("1e-20 X0") * PauliSum::parse("Z0")), InputError);
    CHECK_THROWS_AS(static_cast<void>(a / 0), InputError);
}

TEST_CASE("Pauli sums simplify, compare as observables, and keep their width") {
    const PauliSum sum = PauliSum::parse("Z1 X0 + Y2") + PauliSum::parse("X0 Z1 - Y2");
    CHECK(sum.simplified().terms() == std::vector<PauliTerm>{{2, "XZ", {0, 1}}});
    CHECK(sum == PauliSum::parse("2 ZX"));
    CHECK(sum != PauliSum::parse("2 XZ"));
    CHECK_THROWS_AS((-PauliSum::parse("ZZ") + 1).require_width(3), InputError);
    CHECK_THROWS_AS(static_cast<void>(PauliSum::parse("ZZ") + PauliSum::parse("ZZZ")), InputError);
}

TEST_CASE("a printed Pauli sum reads back exactly") {
    for (const PauliSum& sum : {PauliSum(), PauliSum() + 1, PauliSum() - 2.5, PauliSum::parse("-Z0 X3 + 1e-30 Y1") / 3,
                                PauliSum::parse("Z0") - 1, 1 - PauliSum::parse("X2"), -PauliSum::parse("Z0")}) {
        std::ostringstream stream;
        stream << sum;
        CHECK(PauliSum::parse(stream.str()) == sum);
    }
}

} // namespace
} // namespace kronket::test
