// What `kronket devices` finds.
#pragma once

#include <kronket/backend.hpp>

namespace kronket::cli {

/// Every back end, with a small circuit run on each GPU. One that fails is left out, and has a line in `problem`.
[[nodiscard]] std::vector<BackendInfo> tried_backends();

} // namespace kronket::cli
