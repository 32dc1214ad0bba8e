// How much of the host's memory may be used, and how to word a size.
#pragma once

#include <cstdint>
#include <string>

namespace kronket::backends {

/// The bytes that this process can still take, within any container and address-space limit.
[[nodiscard]] std::uint64_t available_host_memory();

/// "64 GiB". A double, because the size of a state that is refused may pass 2^64.
[[nodiscard]] std::string format_bytes(double bytes);

} // namespace kronket::backends
