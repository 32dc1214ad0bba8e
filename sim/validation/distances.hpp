// How far a result lies from the reference's.
#pragma once

#include "sim/choice/choice.hpp"
#include "sim/validation/expected.hpp"

#include <cmath>

namespace kronket::sim {

/// The larger, or NaN if either is.
[[nodiscard]] inline double worse(double a, double b) {
    return a >= b || std::isnan(a) ? a : b;
}

/// The 2-norm of the difference between two states or two density matrices. A stabilizer state has no phase, so there
/// it is the 2-norm of the parts of the reference's state that each of its generators rejects.
[[nodiscard]] double distance_of_states(const PlacedEngine& placed, const Expected& expected);

/// The largest difference for any outcome.
[[nodiscard]] double distance_of_probabilities(const Probabilities& found, const Probabilities& expected);

/// How far samples lie from what they estimate, and how far a correct run strays less than once in a billion.
struct Deviation {
    double distance = 0;
    double tolerance = 0;
};

/// In standard deviations, for the outcome or the single bit whose frequency is the least likely.
[[nodiscard]] Deviation deviation_of_counts(const Result& found, const Probabilities& expected);

/// Of means over the shots, as a share of the observable's size_of(), for the one that is nearest to failing.
[[nodiscard]] Deviation deviation_of_means(const Result& found, std::span<const double> expected,
                                           std::span<const PauliSum> observables);

} // namespace kronket::sim
