// A rotated surface code stores a qubit through depolarizing noise, and loses it the less often, the larger it is.
// The checks themselves are free of noise. The largest circuit has 97 qubits, which the stabilizer method takes.
#include <kronket/kronket.hpp>

#include <algorithm>
#include <iostream>

using namespace kronket;

namespace {

/// A parity check, at a corner between the data qubits, of which there are `distance` rows and columns.
struct Check {
    int row = 0;
    int column = 0;

    [[nodiscard]] bool is_z() const { return (row + column) % 2 == 1; }
};

/// Z checks reach the left and right edges, and X checks the top and the bottom.
std::vector<Check> checks_of(int distance) {
    std::vector<Check> checks;
    for (int row = 0; row <= distance; ++row) {
        for (int column = 0; column <= distance; ++column) {
            if (const Check check{row, column}; (check.is_z() ? row : column) % distance != 0) {
                checks.push_back(check);
            }
        }
    }
    return checks;
}

/// Check j goes into bit j, through a qubit of its own.
void measure_checks(Circuit& circuit, int distance, const std::vector<Check>& checks) {
    for (int j = 0; j < std::ssize(checks); ++j) {
        const Check& check = checks[j];
        const int probe = distance * distance + j;
        circuit.reset(probe).h(probe);
        for (int row = std::max(check.row - 1, 0); row <= std::min(check.row, distance - 1); ++row) {
            for (int column = std::max(check.column - 1, 0); column <= std::min(check.column, distance - 1); ++column) {
                circuit.apply(check.is_z() ? gates::cz() : gates::cx(), {probe, row * distance + column});
            }
        }
        circuit.h(probe).measure(probe, j);
    }
}

/// The fewest bit flips that join the failed Z checks in pairs, or to the top or the bottom edge; and whether those
/// flips change the logical qubit, which is the parity of the top row.
std::pair<int, bool> lightest_matching(std::vector<Check> failed, int distance) {
    if (failed.empty()) {
        return {0, false};
    }
    const auto [row, column] = failed.back();
    failed.pop_back();
    auto best = lightest_matching(failed, distance);
    best = {best.first + std::min(row, distance - row), best.second != (row < distance - row)};
    for (int j = 0; j < std::ssize(failed); ++j) {
        const int length = std::max(std::abs(failed[j].row - row), std::abs(failed[j].column - column));
        std::vector<Check> others = failed;
        others.erase(others.begin() + j);
        const auto [flips, changes] = lightest_matching(others, distance);
        best = std::min(best, {flips + length, changes});
    }
    return best;
}

double logical_error_rate(int distance, double noise, int shots) {
    const std::vector<Check> checks = checks_of(distance);
    const int num_checks = static_cast<int>(checks.size());
    Circuit circuit;
    const Register data = circuit.add_qubits("data", distance * distance);
    circuit.add_qubits("probes", num_checks);
    circuit.add_bits("syndrome", num_checks);
    measure_checks(circuit, distance, checks); // This turns |0...0> into a logical 0.
    for (const int qubit : data) {
        circuit.channel(Channel::depolarizing(noise), {qubit});
    }
    measure_checks(circuit, distance, checks);
    circuit.measure(Register{.size = distance}, circuit.add_bits("top", distance));

    std::int64_t lost = 0;
    for (const auto& [key, count] : Simulator().run(circuit, {.shots = shots, .seed = 1}).counts) {
        std::vector<Check> failed;
        for (int j = 0; j < num_checks; ++j) {
            if (checks[j].is_z() && key.rbegin()[j] == '1') {
                failed.push_back(checks[j]);
            }
        }
        const bool is_flipped = std::count(key.begin(), key.begin() + distance, '1') % 2 == 1;
        lost += is_flipped != lightest_matching(failed, distance).second ? count : 0;
    }
    return static_cast<double>(lost) / shots;
}

} // namespace

int main() {
    const double noise = 0.06;
    double before = noise / 2; // How often a bare qubit is flipped.
    bool falls = true;
    for (const int distance : {3, 5, 7}) {
        const double rate = logical_error_rate(distance, noise, 10'000);
        std::cout << "distance " << distance << ": logical error rate " << rate << '\n';
        falls = falls && rate > 0 && rate < before;
        before = rate;
    }
    return falls ? 0 : 1;
}
