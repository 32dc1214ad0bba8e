#include "sim/choice/method_chooser.hpp"

#include "backends/registry.hpp"
#include "backends/support/memory.hpp"
#include "backends/support/spelling.hpp"
#include "backends/support/threads.hpp"
#include "sim/mps/mps_engine.hpp"
#include "sim/mps/site_order.hpp"
#include "sim/sparse/sparse_engine.hpp"
#include "sim/stabilizer/stabilizer_engine.hpp"

#include <kronket/stopwatch.hpp>

#include <fmt/format.h>
#include <map>
#include <utility>

namespace kronket::sim {
namespace {

/// A state vector that takes less work than this is not worth avoiding.
constexpr double slight_work = 3e7;

/// What any method spends on a gate, however small the state.
constexpr double least_per_gate = 200;

/// Of the state vector's work on one core, so that it stays a few percent of its time on many.
constexpr double share_for_tries = 0.001;

/// Likewise of the least time in which a GPU starts and runs.
constexpr double most_before_a_gpu = 1e7;

double work_of_vector(const Workload& work, Precision precision, bool each_shot_alone) {
    const double repeats = each_shot_alone ? std::max<double>(1, static_cast<double>(work.shots)) : 1;
    return repeats * vector_work(work.likely_width(), std::max(work.gates, work.expanded_gates), precision);
}

bool has_only_cliffords(const Workload& work) {
    bool all = true;
    work.for_each_gate([&](const Action& action) { all = all && as_clifford(action) != nullptr; });
    return all;
}

/// Those to try before the state vector. A stabilizer state fails at no cost, so it is enough that shots may branch.
std::vector<Method> rivals_of_vector(const Workload& work, Precision precision) {
    std::vector<Method> rivals = work.methods;
    std::erase_if(rivals, [&](Method method) {
        constexpr double long_tape = 1e6; // Frames record about 100 bytes for each gate, so a late failure is dear.
        if (method == Method::stabilizer && work.branches && work.expanded_gates > long_tape &&
            !has_only_cliffords(work)) {
            return true;
        }
        const bool each_shot_alone = method == Method::stabilizer ? work.branches : work.trajectories;
        const double least = slight_work + 10 * least_per_gate * work.expanded_gates;
        return is_dense(method) || work_of_vector(work, precision, each_shot_alone) < least;
    });
    return rivals;
}

} // namespace

/// The tries at one job, and why methods have failed at it.
class MethodChooser::Tries {
public:
    Tries(MethodChooser& chooser, PlacedEngine& placed, const Job& job)
        : chooser_(chooser), placed_(placed), job_(job) {}

    /// Whether one of `methods` has done the job, in place of work that would come to `rival`. Those that fail spend
    /// about `ceiling` together, but for the stabilizer method, whose cost cannot explode.
    bool contend(std::vector<Method> methods, double ceiling, double rival) {
        constexpr double first_allowance = 1e5;
        constexpr double growth = 8;
        constexpr double last_head_start = 20; // A dense circuit outgrows a try early, before it has earned the rest.
        constexpr double lead_of_stabilizer = 1000;
        constexpr double longest_wait_for_mps = 2e11;
        const Workload& work = chooser_.work_;
        const double gates = std::max(work.expanded_gates, 1.0);
        const double all_branches = work.branches && !work.trajectories ? static_cast<double>(work.shots) + 1 : 1;
        std::erase_if(methods, [&](Method method) {
            return long_list_ || refusals_.contains(method) ||
                   (method != Method::stabilizer && ceiling < least_per_gate * gates);
        });
        spent_ = 0;
        for (double allowance = std::max(first_allowance, 20 * gates); !methods.empty(); allowance *= growth) {
            const bool is_last_turn = methods.size() == 1 || growth * allowance >= ceiling;
            const double each = (ceiling - spent_) / static_cast<double>(methods.size());
            for (const Method method : std::exchange(methods, {})) {
                Allowance allowed{is_last_turn ? each / last_head_start : allowance, gates, each, rival / 8};
                if (method == Method::stabilizer) {
                    allowed.at_first = is_last_turn ? unlimited_work : lead_of_stabilizer * allowance;
                    allowed.at_most = allowed.in_all = std::max(rival * all_branches, slight_work);
                }
                if (method == Method::mps) { // Its last doublings before the limit can take long.
                    allowed.foreseen = longest_wait_for_mps;
                }
                const Outcome outcome = attempt(method, allowed);
                if (outcome == Outcome::done || long_list_) {
                    return outcome == Outcome::done;
                }
                if (outcome == Outcome::unfinished && !is_last_turn) {
                    methods.push_back(method);
                }
            }
        }
        return false;
    }

    void refuse(Method method, std::string reason) { refusals_[method] = std::move(reason); }

    /// Throws if a method has held the state, and only its list of probabilities was too long.
    void require_short_list() const {
        if (long_list_) {
            throw ResourceError(*long_list_);
        }
    }

    [[noreturn]] void fail() const {
        std::string message = "no method can hold this circuit's state:";
        for (const Method method : chooser_.work_.methods) {
            if (const auto refusal = refusals_.find(method); refusal != refusals_.end()) {
                message += fmt::format("\n  {}: {}", to_string(method), refusal->second);
            }
        }
        if (const Workload& work = chooser_.work_; work.has_observables && work.shots > 0 && !work.branches) {
            message += "\nnote: without shots, expectations need only the qubits that they can feel";
        }
        throw ResourceError(fmt::format("{}\nnote: {} would let the mps method approximate it", message,
                                        backends::spell({"max_bond", "max_bond=N", "--max-bond N"})));
    }

private:
    enum class Outcome { done, unfinished, given_up };

    Outcome attempt(Method method, const Allowance& allowance) {
        const WorkMeter meter(allowance);
        Outcome outcome = Outcome::given_up;
        try {
            PlacedEngine placed = chooser_.start_on_host(method, false);
            job_(placed);
            placed_ = std::move(placed);
            return Outcome::done;
        } catch (const OverBudget&) {
            outcome = meter.has_reached_an_end() ? Outcome::given_up : Outcome::unfinished;
        } catch (const TooManyOutcomes& error) {
            long_list_ = error.what();
        } catch (const MethodLimit& error) {
            refuse(method, error.what());
        } catch (const NotClifford& error) {
            refuse(method, error.what());
        }
        spent_ += method == Method::stabilizer ? 0 : meter.spent();
        ProgressEstimator::current().abandon_stage();
        return outcome;
    }

    MethodChooser& chooser_;
    PlacedEngine& placed_;
    const Job& job_;
    std::map<Method, std::string> refusals_;
    std::optional<std::string> long_list_; ///< Its refusal.
    double spent_ = 0;
};

MethodChooser::MethodChooser(DevicePool& pool, Workload work) : pool_(pool), work_(std::move(work)) {
    if (pool.options().ranks.size() > 1 && choice().split == Split::state) {
        work_.methods = {work_.methods.back()};
    }
}

const Choice& MethodChooser::choice() {
    const std::scoped_lock lock(mutex_);
    if (!choice_) {
        const Stopwatch stopwatch;
        choice_ = choose(pool_, work_);
        seconds_choosing_ = stopwatch.seconds();
    }
    return *choice_;
}

void MethodChooser::run(PlacedEngine& placed, const Job& job, const FindShortcut& find_shortcut) {
    if (!is_dense(work_.methods.back())) {
        placed = start_on_host(work_.methods.back(), work_.max_bond.has_value());
        return job(placed);
    }
    if (work_.methods.size() == 1) {
        return run_on_vector(placed, job);
    }
    Tries tries(*this, placed, job);
    if (do_without_vector(tries, find_shortcut)) {
        return;
    }

    // A state vector may also need more than was likely, or less.
    const auto try_vector = [&] {
        try {
            run_on_vector(placed, job);
            return true;
        } catch (const ResourceError& error) {
            if (vector_fits(std::max(work_.bound, work_.widths.front()))) {
                throw;
            }
            tries.refuse(Method::statevector, error.what());
            ProgressEstimator::current().abandon_stage();
            placed = {};
            return false;
        }
    };
    const bool fits = (placed.engine && is_dense(placed.method)) || vector_fits(work_.likely_width());
    const std::vector others(work_.methods.begin(), work_.methods.end() - 1);
    if ((fits && try_vector()) || tries.contend(others, unlimited_work, unlimited_work) || (!fits && try_vector())) {
        return;
    }
    tries.require_short_list();
    if (!work_.max_bond) {
        tries.fail();
    }
    placed = start_on_host(Method::mps, true);
    job(placed);
}

bool MethodChooser::do_without_vector(Tries& tries, const FindShortcut& find_shortcut) {
    if (work_.keeps_state) {
        constexpr double worth_amplitudes = 2e8;
        return !vector_fits(work_.likely_width()) &&
               tries.contend({Method::sparse, Method::mps}, worth_amplitudes, unlimited_work);
    }
    const std::vector<Method> rivals = rivals_of_vector(work_, pool_.options().precision);
    const double work = work_of_vector(work_, pool_.options().precision, work_.trajectories);
    // Shots share their branches under every method, so a rival must also beat the state vector on a single one.
    const double share = std::min(share_for_tries * work, work_of_vector(work_, pool_.options().precision, false) / 8);
    // The cones of many observables take long to find, so those wait for a first try.
    const bool may_cut = find_shortcut && work > slight_work;
    const bool cuts_later = may_cut && work_.has_observables;
    auto shortcut = may_cut && !cuts_later ? find_shortcut() : std::nullopt;
    // That is so brief that it need not be known which device the state vector would have.
    if ((work_.likely_width() <= widest_on_one_device || cuts_later || shortcut) &&
        tries.contend(rivals, std::min(share, most_before_a_gpu), work)) {
        return true;
    }
    if (cuts_later) {
        shortcut = find_shortcut();
    }
    if (shortcut) {
        const double ceiling = std::min(share_for_tries * shortcut->work, shortcut->worth_trying);
        if ((ceiling > most_before_a_gpu && tries.contend(rivals, ceiling, shortcut->work)) || shortcut->take()) {
            return true;
        }
    }
    return share > most_before_a_gpu && vector_fits(work_.likely_width()) &&
           choice().devices.front().backend == Backend::cpu && tries.contend(rivals, share, work);
}

bool MethodChooser::vector_fits(int width) {
    constexpr int always_fitting = 20; // Asking the kernel would cost more than such a state does.
    if (width <= always_fitting || width > widest_on_one_device) {
        return width <= always_fitting;
    }
    const double bytes = backends::state_bytes(width, pool_.options().precision);
    const bool has_gpu = choice().devices.front().backend != Backend::cpu && width <= work_.widths.front();
    return choice().holds_vector && (has_gpu || bytes <= static_cast<double>(backends::available_host_memory()));
}

void MethodChooser::run_on_vector(PlacedEngine& placed, const Job& job) {
    const Choice& chosen = choice();
    if (!chosen.holds_vector) {
        throw ResourceError(
            fmt::format("the ranks have too little memory for {} entangled qubits", work_.widths.back()));
    }
    const Stopwatch stopwatch;
    if (placed.engine && is_dense(placed.method)) {
        placed.engine->restart();
    } else {
        placed = {};
        placed = start(pool_, chosen);
    }
    placed.seconds_starting = stopwatch.seconds();
    job(placed);
}

PlacedEngine MethodChooser::start_on_host(Method method, bool truncates) {
    static const DeviceInfo cpu = backends::describe_backend(Backend::cpu).devices.front();
    PlacedEngine placed{.device = cpu, .precision = pool_.options().precision, .method = method};
    const auto [entries, bond] = work_.limits;
    if (method == Method::stabilizer) {
        placed.engine = std::make_unique<StabilizerEngine>(work_.num_qubits, entries);
    } else if (method == Method::sparse) {
        placed.engine = std::make_unique<SparseEngine>(work_.num_qubits, entries);
    } else {
        const std::scoped_lock lock(mutex_);
        if (sites_.empty()) {
            GateGraph graph(work_.num_qubits);
            work_.for_each_gate([&](const Action& action) { graph.add(action); });
            sites_ = graph.sites();
        }
        // An exact try stops where the user is content to approximate.
        const std::int64_t max_bond = truncates ? *work_.max_bond : std::min(bond, work_.max_bond.value_or(bond));
        placed.engine =
            make_mps_engine({sites_, max_bond, truncates, entries, backends::thread_count(pool_.options().threads)});
    }
    return placed;
}

std::vector<Method> likely_methods(const Workload& work, Precision precision) {
    std::vector<Method> methods = rivals_of_vector(work, precision);
    if (!methods.empty() && methods.front() == Method::stabilizer) {
        if (has_only_cliffords(work)) {
            return {Method::stabilizer};
        }
        methods.erase(methods.begin());
    }
    if (methods.empty() || work.widths.back() <= widest_on_one_device) {
        methods.push_back(work.methods.back());
    }
    return methods;
}

} // namespace kronket::sim
