// Shor's algorithm factors 21: phase estimation finds the period of the powers of 2, and that gives away the factors.
#include <kronket/kronket.hpp>

#include <iostream>
#include <numeric>
#include <utility>

using namespace kronket;

namespace {

constexpr int number = 21;
constexpr int base = 2;
constexpr int width = 5;
constexpr int digits = 2 * width;

/// |x> to |base x mod number>, as a matrix. The states from `number` on stay as they are.
Gate multiplication() {
    const int size = 1 << width;
    std::vector<Complex> entries(static_cast<std::size_t>(size) * size);
    for (int x = 0; x < size; ++x) {
        entries[(x < number ? base * x % number : x) * size + x] = 1;
    }
    return gates::unitary(Operator::from_entries(entries));
}

/// The last denominator below `number` in the continued fraction of `outcome` / 2^digits.
int denominator_of(int outcome) {
    int denominator = 1;
    int before = 0;
    for (int rest = 1 << digits; outcome != 0; rest = std::exchange(outcome, rest % outcome)) {
        const int next = rest / outcome * denominator + before;
        if (next >= number) {
            break;
        }
        before = std::exchange(denominator, next);
    }
    return denominator;
}

/// A proper factor if `period` is even and good for one, and else 1.
int factor_from(int period) {
    int root = 1;
    for (int step = 0; step < period / 2; ++step) {
        root = root * base % number;
    }
    const bool is_useful = period % 2 == 0 && root * root % number == 1 && root != 1 && root != number - 1;
    return is_useful ? std::gcd(root - 1, number) : 1;
}

} // namespace

int main() {
    Circuit circuit = library::phase_estimation(digits, multiplication(), Circuit(width).x(0));
    circuit.measure(Register{.size = digits}, circuit.add_bits("phase", digits));

    const int shots = 1000;
    int factor = 1;
    std::int64_t successes = 0;
    for (const auto& [outcome, count] : Simulator().run(circuit, {.shots = shots, .seed = 1}).counts.to_integers()) {
        if (const int found = factor_from(denominator_of(static_cast<int>(outcome))); found > 1) {
            factor = found;
            successes += count;
        }
    }
    std::cout << number << " = " << factor << " * " << number / factor << ", from " << successes << " of " << shots
              << " shots\n";
    // The phase is a random sixth, and only 1/6 and 5/6 show the whole period.
    return factor == 7 && successes > shots / 4 && successes < shots * 2 / 5 ? 0 : 1;
}
