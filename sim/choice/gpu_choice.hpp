// Which GPUs the automatic back end tries.
#pragma once

#include "sim/choice/choice.hpp"

namespace kronket::sim {

/// The GPUs that can hold a state of this width and precision, in the order listed.
[[nodiscard]] std::vector<DeviceInfo> suitable_gpus(const BackendInfo& backend, int width, Precision precision);

/// The GPUs of one back end that should finish these gates before the CPU would, the quickest first. The first is known
/// to work. Of several ranks, each calls this, and either all get one GPU or none does.
/// In a `batch`, many states share each launch, so even the narrowest can keep a GPU busy.
[[nodiscard]] std::vector<DeviceName> gpus_for(DevicePool& pool, const Neighbourhood& neighbourhood, int width,
                                               double gates, bool batch = false);

} // namespace kronket::sim
