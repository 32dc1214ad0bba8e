// A plain density matrix, on which each gate and each channel acts by its definition.
#include "backends/support/memory.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/reference/reference_engine.hpp"

#include <Eigen/Core>
#include <cmath>
#include <fmt/format.h>

namespace kronket::sim {
namespace {

/// A Kraus operator, as the gates of which it is the product, and the weight of its term.
struct KrausTerm {
    std::vector<Action> factors;
    double weight = 1;
};

std::vector<Action> paulis_on(std::string_view letters, std::span<const int> qubits) {
    std::vector<Action> factors;
    for (std::size_t j = 0; j < letters.size(); ++j) {
        if (letters[j] != 'I') {
            factors.push_back(pauli_action(letters[j], qubits[j]));
        }
    }
    return factors;
}

/// The matrix lies column by column in a state vector of twice as many qubits, so a gate on the low ones multiplies it
/// from the left.
class ReferenceDensity final : public Engine, public MixedState, public DensityMatrix {
public:
    explicit ReferenceDensity(int num_qubits) : num_qubits_(num_qubits), columns_(2 * num_qubits) {}

    [[nodiscard]] int num_qubits() const override { return num_qubits_; }
    void finish() override {}
    [[nodiscard]] EngineStatistics statistics() const override { return {}; }
    MixedState* mixed() override { return this; }
    DensityMatrix* density() override { return this; }

    /// K rho adjoint(K) is K adjoint(K rho), since rho is Hermitian.
    void apply(const Action& action) override {
        ProgressReporter::poll();
        apply_plainly(action, columns_);
        rho().adjointInPlace();
        apply_plainly(action, columns_);
        ProgressEstimator::current().run_queued();
    }

    void apply_channel(const gates::ChannelForm& channel, const std::vector<int>& qubits) override {
        std::vector<KrausTerm> terms;
        switch (channel.kind) {
        case gates::ChannelForm::Kind::depolarizing:
            depolarize(channel.odds[1], qubits);
            return;
        case gates::ChannelForm::Kind::pauli:
            for (std::size_t term = 0; term < channel.paulis.size(); ++term) {
                terms.push_back({paulis_on(channel.paulis[term], qubits), channel.odds[term]});
            }
            break;
        case gates::ChannelForm::Kind::kraus:
            for (const Operator& kraus : channel.operators) {
                terms.push_back({{matrix_action({kraus.entries().begin(), kraus.entries().end()}, qubits)}});
            }
            break;
        }
        apply_sum(terms);
    }

    void reset(int qubit) override {
        apply_sum({{{matrix_action({1, 0, 0, 0}, {qubit})}}, {{matrix_action({0, 1, 0, 0}, {qubit})}}});
    }

    std::array<double, 2> weights(int qubit) override { return roots_of_diagonal()->weights(qubit); }

    void collapse(int qubit, bool outcome, double weight) override {
        const double kept = 1 / std::sqrt(weight);
        apply(diagonal_action({outcome ? 0 : kept, outcome ? kept : 0}, {qubit}));
    }

    BitRows sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) override {
        return roots_of_diagonal()->sample(qubits, shots, random);
    }

    Distribution marginal(std::span<const int> qubits, double cutoff) override {
        return roots_of_diagonal()->marginal(qubits, cutoff);
    }

    /// The trace of P rho.
    std::vector<double> expectations(std::span<const PauliProduct> products) override {
        std::vector<double> values;
        for (const auto& [qubits, paulis] : products) {
            ReferenceDensity product = *this;
            for (const Action& factor : paulis_on(paulis, qubits)) {
                apply_plainly(factor, product.columns_);
            }
            values.push_back(product.rho().trace().real());
        }
        return values;
    }

    void load_matrix(const Operator& matrix, double factor) override {
        rho() = factor * Eigen::Map<const Eigen::MatrixXcd>(matrix.entries().data(), side(), side()).transpose();
    }

    Operator matrix(std::span<const int> qubits) override {
        std::vector<Complex> entries;
        const Mask size = bit(static_cast<int>(qubits.size()));
        for (Mask row = 0; row < size; ++row) {
            for (Mask column = 0; column < size; ++column) {
                entries.push_back(
                    columns_.amplitudes()[move_bits(row, qubits) | move_bits(column, qubits) << num_qubits_]);
            }
        }
        return Operator::from_entries(std::move(entries));
    }

    void restart() override { *this = ReferenceDensity(num_qubits_); }
    std::unique_ptr<Engine> clone() override { return copy(); }
    std::unique_ptr<Snapshot> snapshot() override {
        return std::make_unique<CopySnapshot<ReferenceDensity>>(*this, copy());
    }
    void assign(const ReferenceDensity& source) { columns_ = source.columns_; }

    /// A channel works with three more matrices.
    static void require_room_for(int num_qubits) {
        backends::require_host_memory(std::ldexp(4.0 * sizeof(Complex), 2 * num_qubits),
                                      fmt::format("the reference's density matrix of {} qubits", num_qubits));
    }

private:
    /// These probabilities are not squares, so their rounding errors are not either.
    static constexpr double rounding = 1e-15;

    [[nodiscard]] Eigen::Index side() const { return Eigen::Index{1} << num_qubits_; }
    Eigen::Map<Eigen::MatrixXcd> rho() { return {columns_.amplitudes().data(), side(), side()}; }

    std::unique_ptr<ReferenceDensity> copy() {
        require_room_for(num_qubits_);
        return std::make_unique<ReferenceDensity>(*this);
    }

    void apply_sum(const std::vector<KrausTerm>& terms) {
        const ReferenceDensity before = *this;
        rho().setZero();
        for (const auto& [factors, weight] : terms) {
            ReferenceDensity term = before;
            for (const Action& factor : factors) {
                term.apply(factor);
            }
            rho() += weight * term.rho();
        }
    }

    /// A qubit is mixed fully by each Pauli with the same odds.
    void depolarize(double probability, std::span<const int> qubits) {
        ReferenceDensity mixed = *this;
        for (const int qubit : qubits) {
            std::vector<KrausTerm> terms;
            for (const char* letter : {"I", "X", "Y", "Z"}) {
                terms.push_back({paulis_on(letter, {&qubit, 1}), 0.25});
            }
            mixed.apply_sum(terms);
        }
        rho() = (1 - probability) * rho() + probability * mixed.rho();
    }

    /// A pure state with the same probabilities.
    std::unique_ptr<Engine> roots_of_diagonal() {
        auto pure = make_reference_engine(num_qubits_);
        pure->dense()->load([&](std::uint64_t first, std::span<Complex> roots) {
            for (auto index = static_cast<Eigen::Index>(first); Complex & root : roots) {
                const double probability = rho()(index, index).real();
                root = probability < rounding ? 0 : std::sqrt(probability);
                ++index;
            }
        });
        return pure;
    }

    int num_qubits_;
    backends::eigen::StateVector columns_;
};

} // namespace

std::unique_ptr<Engine> make_reference_density(int num_qubits) {
    ReferenceDensity::require_room_for(num_qubits);
    return std::make_unique<ReferenceDensity>(num_qubits);
}

} // namespace kronket::sim
