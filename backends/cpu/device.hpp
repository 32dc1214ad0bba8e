// The CPU as a device.
#pragma once

#include "backends/device.hpp"

namespace kronket::backends::cpu {

[[nodiscard]] const Provider& provider();

} // namespace kronket::backends::cpu
