// The kernels' arguments as C++ types, in each precision.
#pragma once

#include <bit>
#include <cstdint>

namespace kronket::backends::gpu {

using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

template <typename Real>
struct Arguments {
    using real = Real;
#include "backends/gpu/arguments.cl"
};

static_assert(std::endian::native == std::endian::little, "the pass kernel reads two Places at a time");
static_assert(sizeof(Arguments<double>::PassLaunch) + 64 <= 32764);

} // namespace kronket::backends::gpu
