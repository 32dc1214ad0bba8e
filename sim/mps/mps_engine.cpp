// Turns qubits into sites, and keeps from the queue the gates that need no factorisation.
#include "sim/mps/mps_engine.hpp"

#include "sim/engine/actions.hpp"
#include "sim/mps/gate_queue.hpp"
#include "sim/mps/readers.hpp"
#include "sim/mps/site_order.hpp"

#include <cmath>

namespace kronket::sim {
namespace {

class MpsEngine final : public ValueEngine<MpsEngine> {
public:
    explicit MpsEngine(const MpsOptions& options)
        : options_(options), sites_(options.sites),
          chain_(std::max(static_cast<int>(sites_.size()), 1), {options.max_bond, options.truncates}),
          queue_(chain_.size()) {}

    [[nodiscard]] int num_qubits() const override { return static_cast<int>(sites_.size()); }

    void apply(const Action& action) override {
        constexpr std::size_t longest_queue = 1 << 17;
        WorkMeter::current().spend(200);
        gate_ = action;
        renumber(gate_, sites_);
        if (is_swap(action)) {
            std::swap(sites_[action.targets[0]], sites_[action.targets[1]]);
        } else if (resolve_controls()) {
            if (!gate_.controls.empty() || gate_.targets.size() > 1 || queue_.waits_on(gate_.targets.front())) {
                queue_.push(gate_);
                if (queue_.size() >= longest_queue) {
                    finish();
                }
                return;
            }
            chain_.apply(gates::one_qubit_matrix(gate_), gate_.targets.front());
        }
        WorkMeter::current().run_gates(1);
    }

    void finish() override { queue_.run(chain_); }

    std::array<double, 2> weights(int qubit) override {
        finish();
        const int site = sites_[qubit];
        if (const auto value = chain_.settled(site)) {
            const double all = chain_[chain_.centre()].tall().squaredNorm();
            return {*value ? 0 : all, *value ? all : 0};
        }
        chain_.move_centre(site);
        return {chain_[site].slice(0).squaredNorm(), chain_[site].slice(1).squaredNorm()};
    }

    void collapse(int qubit, bool outcome, double weight) override {
        finish();
        const double scale = 1 / std::sqrt(weight);
        if (chain_.settled(sites_[qubit]) == outcome) {
            chain_.apply(gates::Matrix2{scale, 0, 0, scale}, chain_.centre());
        } else {
            chain_.apply(gates::Matrix2{outcome ? 0 : scale, 0, 0, outcome ? scale : 0}, sites_[qubit]);
        }
    }

    BitRows sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) override {
        finish();
        return mps::sample(chain_, sites_of(qubits), shots, random, options_.threads);
    }

    Distribution marginal(std::span<const int> qubits, double cutoff) override {
        finish();
        return mps::marginal(chain_, sites_of(qubits), cutoff, options_.max_entries);
    }

    std::vector<double> expectations(std::span<const PauliProduct> products) override {
        finish();
        // In the order of their sites, so that the centre crosses the chain once.
        std::vector<std::pair<std::vector<int>, std::size_t>> order;
        for (const auto& product : products) {
            order.emplace_back(sites_of(product.qubits), order.size());
        }
        std::ranges::sort(order, {}, [](const auto& entry) {
            return std::pair(entry.first.empty() ? 0 : std::ranges::min(entry.first), entry.second);
        });
        std::vector<double> values(products.size());
        for (auto& [sites, number] : order) {
            values[number] = mps::expectation(chain_, {std::move(sites), products[number].paulis});
        }
        return values;
    }

    std::vector<Complex> amplitudes(const BitRows& indices) override {
        finish();
        std::vector<Complex> amplitudes;
        for (std::size_t row = 0; row < row_count(indices); ++row) {
            std::vector<bool> values(chain_.size());
            for_each_bit(row_at(indices, row), [&](std::size_t qubit) { values[sites_[qubit]] = true; });
            amplitudes.push_back(mps::amplitude(chain_, values));
        }
        return amplitudes;
    }

    double fidelity() override {
        finish();
        return chain_.fidelity();
    }

    void restart() override { *this = MpsEngine(options_); }
    [[nodiscard]] double bytes() const { return chain_.bytes(); }

    Complex overlap(MpsEngine& ket) {
        constexpr std::int64_t room_to_reorder = 1024;
        finish();
        ket.finish();
        require_room(ket.bytes(), "a copy of the state");
        mps::Chain chain = ket.chain_;
        chain.set_limit({std::max(chain.limit().size, room_to_reorder)});
        std::vector<int> goals(sites_.size()); // Of the qubit at each of its sites.
        for (int qubit = 0; qubit < num_qubits(); ++qubit) {
            goals[ket.sites_[qubit]] = sites_[qubit];
        }
        Eigen::Matrix4cd swap = Eigen::Matrix4cd::Identity();
        swap.row(1).swap(swap.row(2));
        for (int next = 1; next < num_qubits(); ++next) {
            for (int site = next; site > 0 && goals[site - 1] > goals[site]; --site) {
                std::swap(goals[site - 1], goals[site]);
                chain.apply(swap, site - 1);
            }
        }
        return mps::overlap(chain_, chain);
    }

private:
    /// Drops the gate's controls whose values are known, and gives it a target if it has none.
    /// Returns whether it acts at all.
    bool resolve_controls() {
        bool acts = true;
        std::erase_if(gate_.controls, [&](Action::Control control) {
            const auto value = queue_.waits_on(control.qubit) ? std::nullopt : chain_.settled(control.qubit);
            acts = acts && value != !control.value;
            return value.has_value();
        });
        if (gate_.targets.empty()) {
            const Complex factor = gate_.entries.front();
            if (gate_.controls.empty()) {
                gate_ = diagonal_action({factor, factor}, {chain_.centre()});
            } else {
                const auto [site, value] = gate_.controls.back();
                gate_.controls.pop_back();
                gate_ = diagonal_action({value ? 1 : factor, value ? factor : 1}, {site}, gate_.controls);
            }
        }
        return acts;
    }

    [[nodiscard]] std::vector<int> sites_of(std::span<const int> qubits) const {
        std::vector<int> sites(qubits.size());
        std::ranges::transform(qubits, sites.begin(), [&](int qubit) { return sites_[qubit]; });
        return sites;
    }

    MpsOptions options_;
    std::vector<int> sites_; ///< Of each qubit.
    mps::Chain chain_;
    mps::GateQueue queue_;
    Action gate_; ///< Kept between gates for its memory.
};

} // namespace

std::unique_ptr<Engine> make_mps_engine(const MpsOptions& options) {
    return std::make_unique<MpsEngine>(options);
}

Complex overlap_of_chains(Engine& bra, Engine& ket) {
    auto& left = dynamic_cast<MpsEngine&>(bra);
    auto& right = dynamic_cast<MpsEngine&>(ket);
    left.finish();
    right.finish();
    // The smaller is put in the other's order.
    return right.bytes() <= left.bytes() ? left.overlap(right) : std::conj(right.overlap(left));
}

} // namespace kronket::sim
