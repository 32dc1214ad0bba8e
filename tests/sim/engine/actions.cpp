#include "tests/sim/engine/actions.hpp"

#include <kronket/operator.hpp>

#include <algorithm>
#include <numbers>
#include <numeric>
#include <random>

namespace kronket::test {
namespace {

class ActionMaker {
public:
    ActionMaker(int qubits, std::uint64_t seed) : random_(seed, 0), order_(qubits) {
        std::iota(order_.begin(), order_.end(), 0);
    }

    void add_one(std::vector<Action>& actions, bool unitary) {
        std::shuffle(order_.begin(), order_.end(), random_);
        switch (below(unitary ? 16 : 18)) {
        case 0:
        case 1:
        case 2:
            return actions.push_back(matrix_on(first(1), random_unitary(1)));
        case 3:
            return actions.push_back(hadamard(order_[0]));
        case 4:
        case 5:
            return actions.push_back(with_controls(matrix_on(first(1), {0, 1, 1, 0})));
        case 6:
        case 7:
            return actions.push_back(with_controls(diagonal(first(below(3)))));
        case 8:
            return actions.push_back(with_controls(diagonal(first(below(8)))));
        case 9:
            return actions.push_back(with_controls(random_pauli_rotation()));
        case 10:
            return actions.push_back(with_controls(dense(first(1 + below(2)))));
        case 11:
            return actions.push_back(
                with_controls(below(3) == 0 ? dense(first(1 + below(5))) : dense_or_hop(first(2))));
        case 12:
            return actions.push_back(with_controls(permutation_with_phases(first(1 + below(3)))));
        case 13:
            return add_ladder(actions);
        case 14:
            return add_flips_between_rotations(actions);
        case 15:
            return add_pair_run(actions);
        default:
            return actions.push_back(with_controls(not_unitary()));
        }
    }

    /// One gate of each kind, with the same width.
    void add_wide(std::vector<Action>& actions, int width) {
        for (const auto make : {&ActionMaker::dense, &ActionMaker::diagonal, &ActionMaker::permutation_with_phases,
                                &ActionMaker::paired}) {
            std::shuffle(order_.begin(), order_.end(), random_);
            actions.push_back(with_controls((this->*make)(first(width))));
        }
    }

    Action general_pair() {
        std::shuffle(order_.begin(), order_.end(), random_);
        Operator product = Operator::identity(2);
        for (int factor = 0; factor < 3; ++factor) {
            product = dot(product, Operator::from_entries(random_unitary(2)));
        }
        return matrix_on(first(2), {product.entries().begin(), product.entries().end()});
    }

    Action nearby_flip() {
        const auto near = std::min<std::ptrdiff_t>(6, std::ssize(order_));
        std::shuffle(order_.begin(), below(12) == 0 ? order_.end() : order_.begin() + near, random_);
        Action flip = matrix_on(first(1), {0, 1, 1, 0});
        for (int next = 1 + below(2); next > 0; --next) {
            flip.controls.push_back({order_[next], below(4) != 0});
        }
        return flip;
    }

private:
    int below(int end) { return static_cast<int>(random_() % end); }
    double angle() { return below(8) == 0 ? below(8) * std::numbers::pi / 2 : 7 * random_.uniform(); }

    std::vector<int> first(int count) {
        return {order_.begin(), order_.begin() + std::min<std::ptrdiff_t>(count, std::ssize(order_))};
    }

    Action with_controls(Action action) {
        const std::size_t count = std::array{0, 0, 0, 1, 1, 1, 2, 5}[below(8)];
        for (std::size_t next = action.targets.size(); next < order_.size() && action.controls.size() < count; ++next) {
            action.controls.push_back({order_[next], below(4) != 0});
        }
        return action;
    }

    /// A product of rotations between random pairs of rows.
    std::vector<Complex> random_unitary(int qubits) {
        const int size = 1 << qubits;
        std::vector<Complex> entries(static_cast<std::size_t>(size) * size);
        for (int row = 0; row < size; ++row) {
            entries[row * size + row] = std::polar(1.0, angle());
        }
        for (int step = 0; step < size * qubits - 1; ++step) {
            const int upper = below(size);
            const int lower = upper ^ (1 + below(size - 1));
            const double turn = angle();
            const Complex sine = std::sin(turn) * std::polar(1.0, angle());
            for (int column = 0; column < size; ++column) {
                const Complex a = entries[upper * size + column];
                const Complex b = entries[lower * size + column];
                entries[upper * size + column] = std::cos(turn) * a - std::conj(sine) * b;
                entries[lower * size + column] = sine * a + std::cos(turn) * b;
            }
        }
        return entries;
    }

    Action dense(const std::vector<int>& targets) { return matrix_on(targets, random_unitary(int(targets.size()))); }

    /// On a pair, half of them keep the number of ones.
    Action dense_or_hop(const std::vector<int>& targets) {
        if (targets.size() != 2 || below(2) == 0) {
            return dense(targets);
        }
        const auto block = random_unitary(1);
        const Complex none = std::polar(1.0, angle());
        const Complex both = below(2) == 0 ? none : std::polar(1.0, angle());
        return matrix_on(targets, {none, 0, 0, 0, 0, block[0], block[1], 0, 0, block[2], block[3], 0, 0, 0, 0, both});
    }

    Action diagonal(const std::vector<int>& targets) {
        Action action = matrix_on(targets, std::vector<Complex>(std::size_t{1} << targets.size()));
        action.kind = Action::Kind::diagonal;
        std::ranges::generate(action.entries, [&] { return below(3) == 0 ? 1 : std::polar(1.0, angle()); });
        if (targets.size() == 2 && below(2) == 0) {
            action.entries = {action.entries[0], action.entries[1], action.entries[1], action.entries[0]};
        }
        return action;
    }

    Action permutation_with_phases(const std::vector<int>& targets) {
        std::vector<std::size_t> columns(std::size_t{1} << targets.size());
        std::iota(columns.begin(), columns.end(), 0);
        // One exchange, an adder's carry, or any order.
        if (const int kind = below(3); kind == 0) {
            std::swap(columns[below(int(columns.size()))], columns[below(int(columns.size()))]);
        } else if (kind == 1) {
            std::ranges::rotate(columns, columns.begin() + below(int(columns.size())));
        } else {
            std::shuffle(columns.begin(), columns.end(), random_);
        }
        std::vector<Complex> entries(columns.size() * columns.size());
        for (std::size_t row = 0; row < columns.size(); ++row) {
            entries[row * columns.size() + columns[row]] = below(2) == 0 ? 1 : std::polar(1.0, angle());
        }
        return matrix_on(targets, entries);
    }

    /// Rotations between some pairs of indices that all differ in the same bits.
    Action paired(const std::vector<int>& targets) {
        const std::size_t size = std::size_t{1} << targets.size();
        const std::size_t flipped = 1 + below(int(size) - 1);
        std::vector<Complex> entries(size * size);
        for (std::size_t row = 0; row < size; ++row) {
            if (const std::size_t other = row ^ flipped; row < other) {
                const auto block = below(int(size)) < 4 ? random_unitary(1) : std::vector<Complex>{1, 0, 0, 1};
                for (std::size_t entry = 0; entry < 4; ++entry) {
                    entries[(entry < 2 ? row : other) * size + (entry % 2 == 0 ? row : other)] = block[entry];
                }
            }
        }
        return matrix_on(targets, entries);
    }

    Action random_pauli_rotation() {
        const std::vector<int> targets = first(below(9));
        std::string paulis(targets.size(), 'Z');
        std::ranges::generate(paulis, [&] { return "XYZ"[below(3)]; });
        return pauli_rotation(targets, paulis, angle());
    }

    Action not_unitary() {
        Action action = below(2) == 0 ? diagonal(first(below(3))) : dense(first(1 + below(2)));
        action.entries[below(int(action.entries.size()))] *= 0.4 + random_.uniform();
        return action;
    }

    /// CX gates, phases, and the CX gates in reverse; sometimes with a gate in between that must stop them cancelling.
    void add_ladder(std::vector<Action>& actions) {
        const std::vector<int> qubits = first(2 + below(4));
        const auto any = [&] { return qubits[below(int(qubits.size()))]; };
        std::vector<Action> ladder;
        for (std::size_t step = 0; step < qubits.size(); ++step) {
            if (const int control = any(), target = any(); control != target) {
                ladder.push_back(controlled_x(control, target));
            }
        }
        actions.insert(actions.end(), ladder.begin(), ladder.end());
        actions.push_back(pauli_rotation({any()}, "Z", angle()));
        actions.push_back(pauli_rotation({any()}, below(4) == 0 ? "X" : "Z", angle()));
        actions.insert(actions.end(), ladder.rbegin(), ladder.rend());
    }

    void add_flips_between_rotations(std::vector<Action>& actions) {
        actions.push_back(below(2) == 0 ? hadamard(order_[0]) : dense(first(1)));
        for (int flips = 1 + below(3); flips > 0; --flips) {
            std::shuffle(order_.begin() + 1, order_.end(), random_);
            actions.push_back(with_controls(matrix_on(first(1), {0, 1, 1, 0})));
        }
        actions.push_back(below(2) == 0 ? hadamard(order_[0]) : dense(first(1)));
    }

    /// Gates on one pair: blocks to fuse, and SWAPs spelt as three CX.
    void add_pair_run(std::vector<Action>& actions) {
        std::vector<int> pair = first(2);
        const bool with_rotations = below(2) == 0;
        for (int step = 2 + below(3); step > 0 && pair.size() == 2; --step) {
            actions.push_back(controlled_x(pair[0], pair[1]));
            std::swap(pair[0], pair[1]);
            if (with_rotations) {
                actions.push_back(dense({pair[0]}));
                actions.push_back(below(2) == 0 ? dense({pair[1]}) : diagonal(pair));
            }
        }
    }

    sim::RandomStream random_;
    std::vector<int> order_;
};

} // namespace

Action matrix_on(std::vector<int> targets, std::vector<Complex> entries) {
    Action action;
    action.targets = std::move(targets);
    action.entries = std::move(entries);
    return action;
}

Action hadamard(int qubit) {
    constexpr double half = std::numbers::sqrt2 / 2;
    return matrix_on({qubit}, {half, half, half, -half});
}

Action controlled_x(int control, int target) {
    Action action = matrix_on({target}, {0, 1, 1, 0});
    action.controls.push_back({control, true});
    return action;
}

Action pauli_rotation(std::vector<int> targets, std::string paulis, double angle) {
    return {Action::Kind::pauli_rotation, std::move(targets), {}, {}, std::move(paulis), angle};
}

std::vector<Action> wide_actions(int qubits, int width, std::uint64_t seed) {
    ActionMaker maker(qubits, seed);
    std::vector<Action> actions;
    for (int round = 0; round < (width > 6 ? 1 : 5); ++round) {
        for (int count = 0; count < 5; ++count) {
            maker.add_one(actions, true);
        }
        maker.add_wide(actions, width);
    }
    return actions;
}

std::vector<Action> random_actions(int qubits, int count, std::uint64_t seed, bool unitary) {
    ActionMaker maker(qubits, seed);
    std::vector<Action> actions;
    while (std::ssize(actions) < count) {
        maker.add_one(actions, unitary);
    }
    return actions;
}

std::vector<Action> general_pair_actions(int qubits, int count, std::uint64_t seed) {
    ActionMaker maker(qubits, seed);
    std::vector<Action> actions(count);
    std::ranges::generate(actions, [&] { return maker.general_pair(); });
    return actions;
}

std::vector<Action> reversible_actions(int qubits, int count, std::uint64_t seed) {
    ActionMaker maker(qubits, seed);
    std::vector<Action> actions(count);
    std::ranges::generate(actions, [&] { return maker.nearby_flip(); });
    return actions;
}

void apply_all(sim::Engine& engine, std::span<const Action> actions) {
    for (const Action& action : actions) {
        engine.apply(action);
    }
}

std::vector<Complex> read_all(sim::Engine& engine) {
    std::vector<Complex> amplitudes(std::size_t{1} << engine.num_qubits());
    engine.dense()->read(0, amplitudes);
    return amplitudes;
}

double relative_distance(std::span<const Complex> actual, std::span<const Complex> expected) {
    double difference = actual.size() == expected.size() ? 0 : NAN;
    double norm = 0;
    for (std::size_t index = 0; index < std::min(actual.size(), expected.size()); ++index) {
        difference += std::norm(actual[index] - expected[index]);
        norm += std::norm(expected[index]);
    }
    return std::sqrt(difference / norm);
}

} // namespace kronket::test
