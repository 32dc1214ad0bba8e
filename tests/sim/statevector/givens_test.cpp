// The factoring of a matrix on two qubits, held against the op's definition.
#include "sim/statevector/givens.hpp"
#include "tests/sim/engine/actions.hpp"

#include <kronket/operator.hpp>

#include <doctest/doctest.h>

namespace kronket::test {
namespace {

std::vector<Complex> matrix_of(const sim::GivensForm& form) {
    std::vector<Complex> entries(16);
    for (std::size_t column = 0; column < 4; ++column) {
        std::array<Complex, 4> amplitudes{};
        amplitudes[column] = form.scale;
        for (std::size_t index = 0; const auto& [first, second, scales] : backends::givens_steps) {
            const Complex twist = form.coefficients[index++];
            const Complex shears = form.coefficients[index++];
            const Complex twisted = Complex(scales ? twist.real() : 1, twist.imag()) * amplitudes[second];
            amplitudes[second] = twisted + shears.imag() * amplitudes[first];
            amplitudes[first] += shears.real() * twisted;
        }
        const auto [low, high] = form.phases;
        const std::array<Complex, 4> last = {1, low, high, low * high * form.coefficients.back()};
        for (std::size_t row = 0; row < 4; ++row) {
            entries[4 * row + column] = last[row] * amplitudes[row];
        }
    }
    return entries;
}

TEST_CASE("nearly every general unitary has a Givens form, which is exact to rounding and leaves pure phases") {
    int factored = 0;
    for (const Action& action : general_pair_actions(2, 1000, 1)) {
        if (const auto form = sim::as_givens(action.entries)) {
            ++factored;
            CHECK(relative_distance(matrix_of(*form), action.entries) < 2e-15);
            CHECK(std::abs(std::abs(form->phases[0] * form->phases[1]) - 1) < 1e-14);
        }
    }
    CHECK(factored > 950);
}

TEST_CASE("a matrix that rotations would give less exactly has no Givens form") {
    std::vector<Complex> entries = general_pair_actions(2, 1, 1).front().entries;
    REQUIRE(sim::as_givens(entries));
    entries[6] *= 1 + 1e-12;
    CHECK_FALSE(sim::as_givens(entries));

    const Operator slight{{1, -1e-9}, {1e-9, 1}};
    CHECK_FALSE(sim::as_givens(kron_2x2(slight, slight).entries()));
}

} // namespace
} // namespace kronket::test
