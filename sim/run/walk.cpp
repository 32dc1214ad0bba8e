// A depth-first walk over branches, on an explicit stack.
#include "sim/run/walk.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <random>

namespace kronket::sim {
namespace {

/// An outcome that is taken, with its share. Each branch draws from a stream of its own, so no result depends on the
/// order in which branches are visited.
struct Branch {
    std::size_t outcome = 0;
    Share share;
    std::uint64_t stream = 0;
};

/// The outcomes that keep some of the parent's share, the heaviest first.
std::vector<Branch> split(std::span<const double> odds, const Branch& parent, std::uint64_t seed) {
    RandomStream random(seed, parent.stream);
    const std::uint64_t first_stream = random();
    double pointer = random.uniform();
    std::vector<double> remaining(odds.size());
    std::partial_sum(odds.rbegin(), odds.rend(), remaining.rbegin());

    std::vector<Branch> branches;
    Share left = parent.share;
    for (std::size_t outcome = 0; outcome < odds.size(); ++outcome) {
        if (odds[outcome] <= 0) {
            continue;
        }
        const double chance = odds[outcome] / remaining[outcome];
        const double probability = parent.share.probability * odds[outcome];
        pointer -= odds[outcome];
        Share share{left.shots, probability < negligible(Precision::double_) ? 0 : probability, left.followed};
        if (chance < 1) {
            share.shots = left.shots == 0 ? 0 : std::binomial_distribution<std::int64_t>(left.shots, chance)(random);
            share.followed = left.followed && pointer < 0;
        }
        left.shots -= share.shots;
        left.followed = left.followed && !share.followed;
        if (share.shots > 0 || share.probability > 0 || share.followed) {
            branches.push_back({outcome, share, first_stream + outcome});
        }
    }
    std::ranges::sort(branches, std::greater(), [](const Branch& branch) {
        return std::tuple(branch.share.probability, branch.share.shots, branch.outcome);
    });
    return branches;
}

/// One depth-first walk. The lighter outcomes of a fork go first, and the fork closes as its heaviest begins.
/// So however deep the circuit, about log2(shots) forks are open at once.
class Walker {
public:
    Walker(Engine& engine, const Path& start, const WalkOptions& options)
        : engine_(engine), start_(start), options_(options), max_copies_(options.max_copies), path_(start),
          current_{.share = options.share} {}

    void run(const LeafVisitor& visit) {
        for (bool is_mine = true;; is_mine = take_next_branch()) {
            const Stop stop = is_mine ? descend() : Stop::dropped;
            if (stop == Stop::fork) {
                open_fork();
                continue;
            }
            if (stop == Stop::end && (!is_shared(current_.share) || claim_job())) {
                Leaf leaf{path_, current_.share, RandomStream(options_.seed, current_.stream), jobs_met_};
                visit(leaf);
            }
            if (forks_.empty() || (options_.jobs != nullptr && options_.jobs->abandoned)) {
                return;
            }
            return_to_last_fork();
        }
    }

private:
    enum class Stop { fork, end, dropped };

    struct Fork {
        Path path;
        std::vector<Branch> branches; ///< Those not yet taken.
        std::size_t depth;            ///< The length of `route_` on arriving.
        std::unique_ptr<Snapshot> copy;
        bool shared; ///< Every thread passes it.
    };

    [[nodiscard]] bool is_shared(const Share& share) const {
        return options_.jobs != nullptr && share.shots > options_.jobs->most_shots;
    }

    /// Every thread meets the same jobs in the same order.
    bool claim_job() {
        std::uint64_t job = jobs_met_++;
        return options_.jobs->taken.compare_exchange_strong(job, jobs_met_);
    }

    /// Passes every branch point at which only one outcome matters.
    Stop descend(bool is_replay = false) {
        while (path_.advance(engine_, current_.share.shots <= 1 && current_.share.probability == 0)) {
            if (path_.is_at_barrier() && !is_replay) {
                options_.at_barrier(path_, current_.share);
            }
            branches_ = split(path_.odds(), current_, options_.seed);
            if (branches_.empty()) {
                return Stop::dropped;
            }
            if (branches_.size() > 1) {
                // A copy would run the queue. Running it in any case keeps the passes, and so the rounding, the same.
                engine_.finish();
                return Stop::fork;
            }
            take(branches_.front());
        }
        return Stop::end;
    }

    void take(const Branch& branch) {
        current_ = branch;
        path_.take(engine_, branch.outcome);
    }

    void open_fork() {
        const auto exact =
            std::ranges::count_if(branches_, [](const Branch& branch) { return branch.share.probability > 0; });
        exact_branches_ += std::max<std::int64_t>(exact - 1, 0);
        if (exact_branches_ > options_.max_branches) {
            throw ResourceError(fmt::format("exact probabilities and expectations need more than {} branches (limit "
                                            "branches); raise the limit, sample with shots instead, or use the "
                                            "density method for noise and resets",
                                            options_.max_branches));
        }
        forks_.push_back({path_, std::move(branches_), route_.size(), copy_state(), is_shared(current_.share)});
    }

    std::unique_ptr<Snapshot> copy_state() {
        try {
            if (!spare_copies_.empty()) {
                auto copy = std::move(spare_copies_.back());
                spare_copies_.pop_back();
                copy->retake();
                return copy;
            }
            if (copies_ < max_copies_) {
                auto copy = engine_.snapshot();
                ++copies_;
                return copy;
            }
        } catch (const ResourceError&) {
            max_copies_ = copies_;
        }
        return nullptr;
    }

    /// Whether this thread is to go on from there.
    bool take_next_branch() {
        Fork& fork = forks_.back();
        route_.resize(fork.depth);
        route_.push_back(fork.branches.back());
        fork.branches.pop_back();
        const bool starts_a_job = fork.shared && !is_shared(route_.back().share);
        if (fork.branches.empty()) {
            if (fork.copy) {
                spare_copies_.push_back(std::move(fork.copy));
            }
            forks_.pop_back();
        }
        take(route_.back());
        ProgressEstimator::current().set_weight(weight_of(current_.share, options_.share));
        return !starts_a_job || claim_job();
    }

    /// A replay repeats the very calls that led there the first time, since every draw comes out the same.
    void return_to_last_fork() {
        ProgressEstimator::current().set_weight(0);
        const auto saved =
            std::find_if(forks_.rbegin(), forks_.rend(), [](const Fork& fork) { return fork.copy != nullptr; });
        std::size_t depth = 0;
        if (saved != forks_.rend()) {
            saved->copy->restore();
            path_ = saved->path;
            depth = saved->depth;
        } else {
            options_.restart();
            path_ = start_;
            current_ = {.share = options_.share};
            replay_to_fork();
        }
        for (; depth < forks_.back().depth; ++depth) {
            take(route_[depth]);
            replay_to_fork();
        }
    }

    void replay_to_fork() {
        if (descend(true) != Stop::fork) {
            throw DeviceError("the device gave another result when a branch was simulated again");
        }
    }

    Engine& engine_;
    const Path& start_;
    const WalkOptions& options_;
    std::size_t max_copies_;
    std::size_t copies_ = 0;
    std::int64_t exact_branches_ = 1;
    std::uint64_t jobs_met_ = 0;

    Path path_;
    Branch current_;
    std::vector<Branch> branches_; ///< At the branch point that `path_` stands at.
    std::vector<Branch> route_;    ///< What was taken at each fork on the way here, open or closed.
    std::vector<Fork> forks_;
    std::vector<std::unique_ptr<Snapshot>> spare_copies_;
};

} // namespace

void walk(Engine& engine, const Path& start, const WalkOptions& options, const LeafVisitor& visit) {
    Walker(engine, start, options).run(visit);
}

std::vector<std::size_t> follow(Engine& engine, Path& path, std::uint64_t seed) {
    std::vector<std::size_t> outcomes;
    for (Branch branch{.share = {.followed = true}}; path.advance(engine);) {
        branch = split(path.odds(), branch, seed).front();
        path.take(engine, branch.outcome);
        outcomes.push_back(branch.outcome);
    }
    engine.finish();
    return outcomes;
}

} // namespace kronket::sim
