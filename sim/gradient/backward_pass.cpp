#include "sim/gradient/backward_pass.hpp"

#include "gates/pauli/terms.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace kronket::sim {
namespace {

/// A product at one place in the pass.
using PointKey = std::tuple<std::size_t, std::string, std::vector<int>>;

/// The identity adds nothing to a derivative.
std::vector<PauliTerm> without_identity(std::vector<PauliTerm> terms) {
    terms = gates::without_rounding(std::move(terms));
    std::erase_if(terms, [](const PauliTerm& term) { return term.qubits.empty(); });
    return terms;
}

} // namespace

void BackwardPass::expect(std::vector<PauliTerm> generator) {
    generators_.push_back({actions_.size(), without_identity(std::move(generator))});
}

std::vector<BackwardPass::Block> BackwardPass::blocks(std::size_t width) const {
    std::vector<Block> blocks;
    std::map<int, std::size_t> open; // The block that each qubit's next gate is in.
    for (std::size_t index = actions_.size(); index-- > 0;) {
        const auto qubits = operands_of(actions_[index]);
        if (qubits.empty() || qubits.size() > width) {
            std::ranges::for_each(qubits, [&](int qubit) { open.erase(qubit); });
            continue;
        }
        if (!open.contains(qubits.front()) || !open.contains(qubits.back()) ||
            open[qubits.front()] != open[qubits.back()]) {
            open[qubits.front()] = open[qubits.back()] = blocks.size();
            blocks.push_back({qubits, {}});
        }
        blocks[open[qubits.front()]].actions.push_back(index);
    }
    return blocks;
}

void BackwardPass::gather_generators() {
    std::vector<std::optional<Generator>> moved(generators_.size());
    for (const std::size_t width : {2, 1}) {
        for (const Block& block : blocks(width)) {
            ProgressReporter::poll();
            gather_in(block, moved);
        }
    }
    for (std::size_t index = 0; index < moved.size(); ++index) {
        generators_[index] = std::move(moved[index]).value_or(generators_[index]);
    }
}

void BackwardPass::gather_in(const Block& block, std::vector<std::optional<Generator>>& moved) const {
    const auto& [qubits, actions] = block;
    std::vector<std::pair<std::size_t, Generator>> at_end;
    std::set<PointKey> apart;
    std::set<PointKey> together;
    Operator rest = Operator::identity(static_cast<int>(qubits.size()));
    for (const std::size_t action : actions) {
        rest = dot(rest, gates::to_operator(actions_[action], qubits));
        for (const Generator& generator : std::ranges::equal_range(generators_, action, {}, &Generator::before)) {
            const auto index = static_cast<std::size_t>(&generator - generators_.data());
            if (moved[index]) {
                return; // With a wider block.
            }
            const Operator later = dot(rest, dot(gates::to_matrix(generator.terms, qubits), rest.adjoint()));
            at_end.emplace_back(index,
                                Generator{actions.front() + 1, without_identity(gates::to_terms(later, qubits))});
            for (const PauliTerm& term : generator.terms) {
                apart.emplace(action, term.paulis, term.qubits);
            }
            for (const PauliTerm& term : at_end.back().second.terms) {
                together.emplace(0, term.paulis, term.qubits);
            }
        }
    }
    // Products on a pair cost more than those on one qubit, so they must be fewer.
    if (together.size() + qubits.size() - 1 <= apart.size()) {
        for (auto& [index, generator] : at_end) {
            moved[index] = std::move(generator);
        }
    }
}

std::vector<double> BackwardPass::run(Engine& engine, int selector) const {
    std::map<PointKey, std::size_t> numbers;
    for (const auto& [before, terms] : generators_) {
        for (const PauliTerm& term : terms) {
            numbers.try_emplace({before, term.paulis, term.qubits});
        }
    }
    std::vector<ExpectationPoint> points;
    for (auto& [key, number] : numbers) {
        const auto& [before, paulis, qubits] = key;
        number = points.size();
        points.push_back({before, {qubits, paulis + 'Y'}});
        points.back().product.qubits.push_back(selector);
    }
    const auto values = engine.expectations_along(actions_, points);

    std::vector<double> sums;
    for (const auto& [before, terms] : generators_) {
        double& sum = sums.emplace_back();
        for (const PauliTerm& term : terms) {
            sum += term.coefficient * values[numbers.at({before, term.paulis, term.qubits})];
        }
    }
    return sums;
}

} // namespace kronket::sim
