#include "sim/batch/trajectories.hpp"

#include "sim/engine/progress_reporter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace kronket::sim {
namespace {

constexpr std::size_t all_gates = std::numeric_limits<std::size_t>::max();

} // namespace

Trajectories::Trajectories(BatchPlan plan, std::size_t sites) : plan_(std::move(plan)), places_(sites) {
    for (std::size_t matrix = 0; matrix < plan_.gates.size(); ++matrix) {
        for (std::size_t position = 0; position < plan_.gates[matrix].size(); ++position) {
            if (const auto site = plan_.gates[matrix][position].site) {
                places_[*site] = {matrix, position};
            }
        }
    }
}

void Trajectories::run(backends::Batch& batch, std::span<std::vector<Strike>> rows, backends::Rows spare,
                       const std::function<void(double)>& report) const {
    std::vector<backends::RowPatch> patches;
    std::vector<Question> open; // The first undecided strike of each row that has one.
    const auto ask_from = [&](std::size_t row, Strike* first, std::vector<Question>& questions) {
        Strike* const end = rows[row].data() + rows[row].size();
        if (Strike* const strike = std::ranges::find_if(first, end, &Strike::undecided); strike != end) {
            questions.push_back({row, strike});
        }
    };
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::ranges::sort(rows[row], {}, [&](const Strike& strike) { return places_[strike.site]; });
        for (const Strike& strike : rows[row]) {
            const std::size_t matrix = places_[strike.site].first;
            if (patches.empty() || patches.back().row != row || patches.back().matrix != matrix) {
                patches.push_back(patch_for(row, rows[row], matrix, all_gates));
            }
        }
        ask_from(row, rows[row].data(), open);
    }
    batch.start(plan_.recipe, std::vector<double>(rows.size()), rows.size());
    batch.patch(patches);

    for (double done = 0; const BatchPlan::Step& step : plan_.steps) {
        report(done++ / static_cast<double>(plan_.steps.size()));
        const auto is_due = [&](const Question& question) {
            return places_[question.strike->site].first < step.matrices.first + step.matrices.count;
        };
        while (true) {
            ProgressReporter::poll();
            std::vector<Question> asked;
            std::size_t copies = 0;
            std::erase_if(open, [&](const Question& question) {
                const bool is_asked =
                    is_due(question) && (copies += question.strike->undecided->operators.size()) <= spare.count;
                if (is_asked) {
                    asked.push_back(question);
                }
                return is_asked;
            });
            if (asked.empty()) {
                break;
            }
            decide(batch, step, asked, rows, spare.first);
            std::ranges::for_each(asked,
                                  [&](const Question& question) { ask_from(question.row, question.strike, open); });
        }
        batch.run(step.pass, {0, rows.size()});
    }
}

/// The product of a matrix's first `end` gates, with the row's decided strikes in their places.
backends::RowPatch Trajectories::patch_for(std::size_t row, std::span<const Strike> strikes, std::size_t matrix,
                                           std::size_t end) const {
    auto strike =
        std::ranges::lower_bound(strikes, matrix, {}, [&](const Strike& one) { return places_[one.site].first; });
    gates::Matrix2 product = pauli_matrix('I');
    const std::span gates = plan_.gates[matrix];
    for (const RowGate& gate : gates.first(std::min(end, gates.size()))) {
        const bool is_struck = strike != strikes.end() && gate.site == strike->site;
        product = product_of(is_struck && strike->undecided == nullptr ? strike->matrix : gate.factor.even, product);
        strike += is_struck ? 1 : 0;
    }
    return {product, row, matrix};
}

void Trajectories::decide(backends::Batch& batch, const BatchPlan::Step& step, std::span<const Question> questions,
                          std::span<const std::vector<Strike>> rows, std::size_t first_spare) const {
    std::vector<backends::RowFork> forks;
    std::vector<backends::RowPatch> patches;
    for (const auto& [row, strike] : questions) {
        const auto [matrix, position] = places_[strike->site];
        const gates::Matrix2 before = patch_for(row, rows[row], matrix, position).entries;
        for (const Operator& kraus : strike->undecided->operators) {
            patches.push_back({product_of(to_matrix2(kraus), before), first_spare + forks.size(), matrix});
            forks.push_back({row, matrix});
        }
    }
    batch.fork(forks, first_spare, step.pass, step.matrices);
    batch.patch(patches);
    batch.run(step.pass, {first_spare, forks.size()});
    std::vector<double> norms(forks.size());
    batch.norms(step.pass.width, first_spare, norms);

    patches.clear();
    for (std::size_t next = 0; const auto& [row, strike] : questions) {
        const gates::ChannelForm& channel = *std::exchange(strike->undecided, nullptr);
        const auto weights =
            std::span(norms).subspan(std::exchange(next, next + channel.operators.size()), channel.operators.size());
        const double total = std::reduce(weights.begin(), weights.end());
        if (!std::isnormal(total)) {
            throw DeviceError("the state's norm is zero or not a number");
        }
        // Part of the first operator's chance was drawn already, by the shots that the channel did not strike.
        std::vector<double> odds(weights.begin(), weights.end());
        odds.front() = std::max(0.0, odds.front() - channel.odds.front() * total);
        const std::size_t picked = pick_by_weight(odds, strike->uniform);
        strike->jumps = picked != 0;
        // A power of two brings the norm back near 1, and adds no rounding.
        const double factor = std::ldexp(1.0, -std::ilogb(weights[picked] * std::norm(step.scale)) / 2);
        strike->matrix = product_of({factor, 0, 0, factor}, to_matrix2(channel.operators[picked]));
        patches.push_back(patch_for(row, rows[row], places_[strike->site].first, all_gates));
    }
    batch.patch(patches);
}

} // namespace kronket::sim
