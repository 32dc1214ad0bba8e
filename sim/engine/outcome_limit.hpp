// The bound on a list of probabilities, for engines whose states can have more outcomes than any memory holds.
#pragma once

#include "sim/engine/rows.hpp"
#include "sim/engine/work_meter.hpp"

#include <fmt/format.h>

namespace kronket::sim {

/// Pays for a list of `count` outcomes of `bits` each.
/// @throws TooManyOutcomes if they are more than `max_entries`, and MethodLimit if they do not fit.
inline void require_listable(double count, std::size_t bits, std::int64_t max_entries) {
    if (count > static_cast<double>(max_entries)) {
        throw TooManyOutcomes(
            fmt::format("the list of probabilities has more than {} outcomes (limit entries); measure "
                        "fewer qubits, or sample with shots",
                        max_entries));
    }
    const double bytes = 8 * count * static_cast<double>(words_for(bits) + 1);
    require_room(bytes, "the list of probabilities");
    WorkMeter::current().spend(bytes);
}

} // namespace kronket::sim
