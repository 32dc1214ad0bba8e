#include "sim/mps/readers.hpp"

#include "backends/support/threads.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/outcome_limit.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <map>
#include <numeric>

namespace kronket::sim::mps {
namespace {

/// The place of each site among `sites`, or -1, up to the last of them.
std::vector<int> positions_of(std::span<const int> sites) {
    std::vector<int> positions(std::ranges::max(sites) + 1, -1);
    for (int position = 0; position < std::ssize(sites); ++position) {
        positions[sites[position]] = position;
    }
    return positions;
}

/// Whatever lies left of the centre acts as a measurement of its left bond. These are that bond's values in some shots.
std::vector<Index> draw_left_bond(const Tensor& centre, std::size_t shots, RandomStream& random) {
    std::vector<Index> values(shots);
    if (centre.left() > 1) {
        Eigen::VectorXd sums = centre.wide().rowwise().squaredNorm();
        std::partial_sum(sums.begin(), sums.end(), sums.begin());
        std::ranges::generate(values, [&] {
            return std::lower_bound(sums.begin(), sums.end(), random.uniform() * sums[sums.size() - 1]) - sums.begin();
        });
    }
    return values;
}

/// Draws the sites from the centre on, into the rows from `first` to `end`. Shots that have agreed so far share a row
/// of `states`: the state that their outcomes leave on the next bond.
void sample_batch(const Chain& chain, std::span<const int> positions, RandomStream random, BitRows& rows,
                  std::uint64_t first, std::uint64_t end) {
    const Tensor& centre = chain[chain.centre()];
    Matrix states = Matrix::Identity(centre.left(), centre.left());
    std::vector<Index> state_of = draw_left_bond(centre, end - first, random);
    std::vector<double> weights;                 // Of each branch: a state with the value 0, and then each with 1.
    std::vector<Index> successors;               // Likewise.
    std::vector<std::pair<Index, double>> taken; // Each branch that goes on, and what normalises it.
    for (int site = chain.centre(); site < std::ssize(positions); ++site) {
        const Index count = states.rows();
        const Tensor both(product_of(states, chain[site].wide()), count);
        const Matrix& branches = both.tall();
        weights.assign(2 * count, 0);
        for (Index column = 0; column < branches.cols(); ++column) {
            std::transform(weights.begin(), weights.end(), &branches(0, column), weights.begin(),
                           [](double sum, Complex entry) { return sum + std::norm(entry); });
        }
        successors.assign(weights.size(), -1);
        taken.clear();
        const int position = positions[site];
        for (std::size_t shot = 0; shot < state_of.size(); ++shot) {
            const Index zero = state_of[shot];
            const auto value = Index{random.uniform() * (weights[zero] + weights[zero + count]) >= weights[zero]};
            if (position >= 0) {
                row_at(rows, first + shot)[position / 64] |= static_cast<Mask>(value) << position % 64;
            }
            const Index branch = zero + value * count;
            // Across a bond of one, nothing depends on the outcomes so far.
            Index& successor = successors[branches.cols() == 1 ? 0 : branch];
            if (successor < 0) {
                successor = std::ssize(taken);
                taken.emplace_back(branch, 1 / std::sqrt(weights[branch]));
            }
            state_of[shot] = successor;
        }
        states.resize(std::ssize(taken), branches.cols());
        for (Index column = 0; column < branches.cols(); ++column) {
            std::ranges::transform(taken, &states(0, column), [from = &branches(0, column)](const auto& branch) {
                return from[branch.first] * branch.second;
            });
        }
    }
}

} // namespace

BitRows sample(Chain& chain, std::span<const int> sites, std::uint64_t shots, RandomStream& random, int threads) {
    constexpr std::uint64_t batch = 252; // With a power of two, the columns would evict each other from the cache.
    constexpr double worth_threads = 1e6;
    chain.move_centre(std::ranges::min(sites));
    const std::vector<int> positions = positions_of(sites);
    double work = 0;
    for (int site = chain.centre(); site < std::ssize(positions); ++site) {
        work += static_cast<double>(shots) * (10 + static_cast<double>(chain[site].tall().size()) / 3);
    }
    WorkMeter::current().spend(work);
    BitRows rows = zero_rows(shots, sites.size());
    const std::uint64_t seed = random();
    backends::parallel_for(work > worth_threads ? threads : 1, shots, batch,
                           [&](std::uint64_t first, std::uint64_t end) {
                               ProgressReporter::poll();
                               sample_batch(chain, positions, {seed, first}, rows, first, end);
                           });
    return rows;
}

/// Each outcome so far leaves a mixed state on the next bond, which is held as a matrix whose rows are its parts.
Distribution marginal(Chain& chain, std::span<const int> sites, double cutoff, std::int64_t max_entries) {
    const std::vector<int> positions = positions_of(sites);
    chain.move_centre(std::ranges::min(sites));
    const Index first_bond = chain[chain.centre()].left();
    BitRows outcomes = zero_rows(1, sites.size());
    std::vector<Matrix> states = {Matrix::Identity(first_bond, first_bond)};
    for (int site = chain.centre(); site < std::ssize(positions) && !states.empty(); ++site) {
        const auto count = static_cast<double>(states.size());
        require_listable(count, sites.size(), max_entries);
        require_room(2 * count * static_cast<double>(64 + 16 * states.front().rows() * chain[site].right()),
                     "the list of probabilities");
        BitRows next_outcomes{outcomes.words_per_row, {}};
        std::vector<Matrix> next_states;
        for (std::size_t row = 0; row < states.size(); ++row) {
            const Matrix state = std::move(states[row]);
            const Tensor both(times(state, chain[site].wide()), state.rows());
            if (positions[site] < 0) {
                append_row(next_outcomes, row_at(outcomes, row));
                next_states.push_back(factor(both.tall()).rest);
                continue;
            }
            for (int value = 0; value < 2; ++value) {
                if (both.slice(value).squaredNorm() >= cutoff) {
                    append_row(next_outcomes, row_at(outcomes, row));
                    row_at(next_outcomes, next_states.size())[positions[site] / 64] |= Mask(value)
                                                                                       << positions[site] % 64;
                    next_states.emplace_back(both.slice(value));
                }
            }
        }
        outcomes = std::move(next_outcomes);
        states = std::move(next_states);
    }
    Distribution distribution{std::move(outcomes), {}};
    for (const Matrix& state : states) {
        distribution.probabilities.push_back(state.squaredNorm());
    }
    return distribution;
}

double expectation(Chain& chain, const PauliProduct& product) {
    std::map<int, char> letters;
    for (std::size_t j = 0; j < product.qubits.size(); ++j) {
        letters[product.qubits[j]] = product.paulis[j];
    }
    const int first = letters.empty() ? chain.centre() : letters.begin()->first;
    const int last = letters.empty() ? first : letters.rbegin()->first;
    chain.move_centre(std::clamp(chain.centre(), first, last));
    Matrix overlap = Matrix::Identity(chain[first].left(), chain[first].left());
    for (int site = first; site <= last; ++site) {
        Tensor image(times(overlap, chain[site].wide()), overlap.rows());
        if (const auto letter = letters.find(site); letter != letters.end()) {
            image.apply(gates::one_qubit_matrix(pauli_action(letter->second, 0)));
        }
        overlap = times(chain[site].tall().adjoint(), image.tall());
    }
    return overlap.trace().real();
}

Complex overlap(const Chain& bra, const Chain& ket) {
    Matrix so_far = Matrix::Ones(1, 1);
    for (int site = 0; site < bra.size(); ++site) {
        so_far = times(bra[site].tall().adjoint(), Tensor(times(so_far, ket[site].wide()), so_far.rows()).tall());
    }
    return so_far(0, 0);
}

Complex amplitude(const Chain& chain, const std::vector<bool>& values) {
    Matrix row = Matrix::Ones(1, 1);
    for (int site = 0; site < chain.size(); ++site) {
        row = times(row, chain[site].slice(values[site] ? 1 : 0));
    }
    return row(0, 0);
}

} // namespace kronket::sim::mps
