// The members of State that describe its observables, its parts and its overlap with another.
#include <kronket/state.hpp>

#include "gates/operators/checks.hpp"
#include "gates/pauli/terms.hpp"
#include "sim/access.hpp"
#include "sim/analysis/contractions.hpp"
#include "sim/analysis/eigenvalues.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/observable_set.hpp"
#include "sim/mps/mps_engine.hpp"
#include "sim/ranks/collectives.hpp"
#include "sim/sparse/sparse_engine.hpp"

#include <fmt/format.h>
#include <functional>
#include <numeric>

namespace kronket {
namespace {

using sim::Access;

/// Up to this many qubits, their 4^k expectations cost less than a product of the amplitudes.
std::size_t widest_by_expectations(const State& state) {
    const auto engine = Access::lock(state);
    // Expectations cost nothing for the qubits outside a vector, but a product has to visit all their amplitudes.
    if (sim::HostVector* vector = engine->host_vector(); vector != nullptr && vector->stores_all()) {
        return 2;
    }
    const bool has_few_amplitudes =
        engine->dense() != nullptr || (state.method() != Method::stabilizer && state.num_qubits() <= 20);
    return has_few_amplitudes ? 4 : 10;
}

Operator reduce_by_expectations(sim::Engine& engine, const std::vector<int>& qubits) {
    auto terms = gates::all_terms(qubits);
    sim::ObservableSet set;
    for (const auto& term : terms) {
        set.add({&term, 1});
    }
    const auto values = set.evaluate(engine);
    for (std::size_t i = 0; i < terms.size(); ++i) {
        terms[i].coefficient = std::ldexp(values[i], -static_cast<int>(qubits.size()));
    }
    return gates::to_matrix(terms, qubits);
}

/// The other methods list their amplitudes one by one, which for a wide state would never end.
void require_few_amplitudes(const State& state) {
    constexpr int widest = 30;
    if (!sim::is_dense(state.method()) && state.num_qubits() > widest) {
        throw InputError(
            fmt::format("the {} method cannot give so wide a density matrix for a state of more than {} qubits",
                        to_string(state.method()), widest));
    }
}

/// <bra|ket>, over the basis states that `bra` has.
Complex overlap_on_support(sim::Engine& bra, sim::Engine& ket) {
    constexpr double rounding = 1e-30;
    const sim::BitRows support = bra.marginal(sim::first_qubits(bra.num_qubits()), rounding).outcomes;
    const std::vector<Complex> bras = bra.amplitudes(support);
    const std::vector<Complex> kets = ket.amplitudes(support);
    return std::transform_reduce(bras.begin(), bras.end(), kets.begin(), Complex(), std::plus(),
                                 [](Complex x, Complex y) { return std::conj(x) * y; });
}

/// `overlap(a, b)`; or, if `a` has too many amplitudes for that, the same up to conjugation from the other side.
template <typename Engine, typename Overlap>
Complex from_either_side(Engine& a, Engine& b, Overlap overlap) {
    try {
        return overlap(a, b);
    } catch (const ResourceError&) {
        return overlap(b, a);
    }
}

/// <a|b> or its conjugate.
Complex overlap_of(const sim::PlacedEngine& a, const sim::PlacedEngine& b) {
    if (a.method == b.method && a.method == Method::mps) {
        return sim::overlap_of_chains(*a.engine, *b.engine);
    }
    if (a.method == b.method && a.method == Method::sparse) {
        return from_either_side(dynamic_cast<sim::SparseEngine&>(*a.engine),
                                dynamic_cast<sim::SparseEngine&>(*b.engine), std::mem_fn(&sim::SparseEngine::overlap));
    }
    const int widest_streamed = a.method == b.method ? 36 : 24;
    if (a.engine->num_qubits() <= widest_streamed || (a.method == b.method && a.ranks.size() > 1)) {
        return sim::overlap_on_host(*a.engine, *b.engine);
    }
    try {
        return b.method == Method::sparse ? from_either_side(*b.engine, *a.engine, overlap_on_support)
                                          : from_either_side(*a.engine, *b.engine, overlap_on_support);
    } catch (const ResourceError&) {
        if (constexpr int slow_but_possible = 30; a.engine->num_qubits() <= slow_but_possible) {
            return sim::overlap_on_host(*a.engine, *b.engine);
        }
        throw ResourceError(fmt::format("a state of the {} method and one of the {} method both have too many "
                                        "amplitudes for a fidelity; make both with the mps or the sparse method",
                                        to_string(a.method), to_string(b.method)));
    }
}

} // namespace

double State::expectation(const PauliSum& observable) const {
    return sim::together(Access::ranks(*this), [&] {
        observable.require_width(num_qubits());
        sim::ObservableSet set;
        set.add(observable.terms());
        return set.evaluate(*Access::lock(*this)).front();
    });
}

std::array<double, 3> State::bloch_vector(int qubit) const {
    const Operator matrix = reduced_density_matrix({qubit});
    return {2 * matrix(1, 0).real(), 2 * matrix(1, 0).imag(), (matrix(0, 0) - matrix(1, 1)).real()};
}

Operator State::reduced_density_matrix(const std::vector<int>& qubits) const {
    return sim::together(Access::ranks(*this), [&] {
        gates::require_placement(qubits, static_cast<int>(qubits.size()), num_qubits());
        if (method() == Method::density && qubits.size() > 2) {
            return Access::lock(*this)->density()->matrix(qubits);
        }
        if (qubits.size() <= widest_by_expectations(*this)) {
            return reduce_by_expectations(*Access::lock(*this), qubits);
        }
        require_few_amplitudes(*this);
        auto matrix = sim::reduce_on_gpu(*this, qubits);
        return matrix ? std::move(*matrix) : sim::reduce_on_host(*Access::lock(*this), qubits);
    });
}

double State::entanglement_entropy(const std::vector<int>& qubits) const {
    gates::require_placement(qubits, static_cast<int>(qubits.size()), num_qubits());
    // Both sides of a pure state have the same entropy, and the narrower costs less.
    const auto rest = sim::without(sim::first_qubits(num_qubits()), qubits);
    const Operator matrix = reduced_density_matrix(rest.size() < qubits.size() ? rest : qubits);

    const int threads = [&] {
        const auto engine = Access::lock(*this);
        return engine->host_vector() != nullptr ? engine->host_vector()->threads() : 1;
    }();
    double entropy = 0;
    for (const double probability : sim::eigenvalues_of(matrix, threads)) {
        entropy -= probability > 0 && probability < 1 ? probability * std::log2(probability) : 0;
    }
    return entropy;
}

double State::fidelity(const State& other) const {
    return sim::together(Access::ranks(*this), [&] {
        gates::require_same_qubits("fidelity", num_qubits(), other.num_qubits());
        if (method() == Method::stabilizer || other.method() == Method::stabilizer) {
            throw InputError("the stabilizer method cannot give a fidelity, since it has no amplitudes");
        }
        if (const auto overlap = sim::overlap_on_gpu(*this, other)) {
            return std::norm(*overlap);
        }
        // The two are locked in a fixed order, so that threads which compare them both ways round cannot deadlock.
        const auto [low, high] = std::minmax({this, &other}, std::less<>());
        const auto low_engine = Access::lock(*low);
        std::optional<sim::LockedEngine> high_engine;
        if (low != high) {
            high_engine.emplace(Access::data(*high));
        }

        // That order may differ between ranks, which must all read the same state first.
        return std::norm(overlap_of(data_->placed, other.data_->placed));
    });
}

} // namespace kronket
