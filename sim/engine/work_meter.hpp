// Counts an engine's work, so that a method can be tried and given up without looking at a clock.
#pragma once

#include <kronket/error.hpp>

#include <limits>

namespace kronket::sim {

/// The refusal of a method whose state has outgrown a limit, or the memory. Another method may do better.
class MethodLimit : public ResourceError {
public:
    using ResourceError::ResourceError;
};

/// The refusal of a list of probabilities, which is as long by any method.
class TooManyOutcomes : public MethodLimit {
public:
    using MethodLimit::MethodLimit;
};

/// @throws MethodLimit if the host lacks `bytes` for `what`.
void require_room(double bytes, std::string_view what);

/// The end of a try that has used up its allowance. It never reaches a user.
class OverBudget : public std::exception {};

inline constexpr double unlimited_work = std::numeric_limits<double>::infinity();

/// The work that one try may do. A unit takes about a nanosecond.
struct Allowance {
    double at_first = unlimited_work; ///< Before any gate has run. It grows with the share of the gates that have.
    double gates = 1;                 ///< Along one branch.
    double at_most = unlimited_work;  ///< Until one branch has reached its end.
    double in_all = unlimited_work;

    /// The try is refused if at its recent pace the other gates would take more than this. That is judged once it has
    /// spent `first_look`, and whenever that has doubled.
    double foreseen = unlimited_work;
    double first_look = 2e9;
};

/// A count of the work of the thread that made it, for as long as it lives.
class WorkMeter {
public:
    explicit WorkMeter(const Allowance& allowance = {});
    WorkMeter(const WorkMeter&) = delete;
    WorkMeter& operator=(const WorkMeter&) = delete;
    ~WorkMeter();

    /// This thread's newest meter; if it has none, one without a limit.
    [[nodiscard]] static WorkMeter& current();

    /// Comes before the work, and polls the ProgressReporter now and then.
    /// @throws OverBudget, MethodLimit or Cancelled.
    void spend(double work);

    void run_gates(double count) { gates_ += count; }

    /// A branch has reached its end, so the method is likely to hold the others too.
    void reach_an_end() { has_reached_an_end_ = true; }

    [[nodiscard]] bool has_reached_an_end() const { return has_reached_an_end_; }
    [[nodiscard]] double spent() const { return spent_; }

private:
    void look_ahead(double work);

    WorkMeter* outer_;
    Allowance allowance_;
    double spent_ = 0;
    double gates_ = 0;
    double gates_halfway_ = 0; ///< To the next look ahead.
    double since_poll_ = 0;
    bool has_reached_an_end_ = false;
};

} // namespace kronket::sim
