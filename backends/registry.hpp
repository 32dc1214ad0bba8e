// Finds and opens the devices of each back end.
#pragma once

#include "backends/device.hpp"

#include <memory>
#include <string>

namespace kronket::backends {

/// The devices of cpu, cuda, opencl or eigen, or why there are none. Loads only that back end.
[[nodiscard]] BackendInfo describe_backend(Backend backend);

/// Starts a device of cpu, cuda or opencl.
/// @throws ResourceError if there is no such back end or device here.
[[nodiscard]] std::shared_ptr<Device> open_device(Backend backend, const DeviceOptions& options);

/// Of a device of cuda or opencl, by its own figures. It is not started.
/// @throws Error if the device cannot be used.
[[nodiscard]] Speed speed_of(Backend backend, int index, Precision precision);

/// The CPU instruction sets that this build and this machine share, the best first.
[[nodiscard]] std::vector<std::string> instruction_sets();

} // namespace kronket::backends
