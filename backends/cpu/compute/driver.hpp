// The CPU as a compute device.
#pragma once

#include "backends/compute/driver.hpp"

namespace kronket::compute::cpu {

[[nodiscard]] std::shared_ptr<detail::Driver> make_driver();
[[nodiscard]] std::unique_ptr<detail::Routines> make_routines();
[[nodiscard]] std::unique_ptr<detail::Kernels> make_kernels();

} // namespace kronket::compute::cpu
