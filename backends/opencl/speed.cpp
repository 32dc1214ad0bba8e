#include "backends/opencl/speed.hpp"

#include "backends/opencl/state_programs.hpp"

#include <kronket/stopwatch.hpp>

#include <embedded/speed.cl.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace kronket::backends::opencl {
namespace {

/// Of the second of two calls, since the first also pays for the driver's preparations.
double seconds_for(const Runtime& runtime, const std::function<void()>& enqueue) {
    enqueue();
    runtime.finish();
    const Stopwatch stopwatch;
    enqueue();
    runtime.finish();
    return stopwatch.seconds();
}

} // namespace

Speed guess_speed(int index, Precision precision) {
    constexpr cl_uint intel = 0x8086;
    constexpr double megahertz = 1e6;
    const cl::Device& device = listed_device(index);
    // Intel counts each vector unit as a compute unit, where other makers count a group of them.
    const double lanes = query<CL_DEVICE_VENDOR_ID>(device) == intel ? 16 : 128;
    // Some drivers report no true clock rate.
    const double clock = std::max<cl_uint>(query<CL_DEVICE_MAX_CLOCK_FREQUENCY>(device), 1000) * megahertz;
    return {.multiply_adds = query<CL_DEVICE_MAX_COMPUTE_UNITS>(device) * lanes * clock,
            .is_guess = true,
            .unbuilt_kernels = count_unbuilt(index, precision)};
}

Speed measure_speed(int index, Precision precision) {
    constexpr std::uint64_t past_any_cache = 128 << 20;
    constexpr std::size_t items = 1 << 19;
    constexpr int steps = 512;

    Runtime& runtime = Runtime::of(index);
    const std::uint64_t bytes = std::min(past_any_cache, runtime.limits().largest_buffer_bytes);
    const Buffer from = runtime.allocate(bytes);
    const Buffer to = runtime.allocate(bytes);
    const double copying = seconds_for(
        runtime, [&] { check(runtime.queue().enqueueCopyBuffer(*from, *to, 0, 0, bytes), "copy a buffer"); });

    const auto options =
        fmt::format("-DREAL={0} -DREAL4={0}4 -DSTEPS={1}", precision == Precision::single ? "float" : "double", steps);
    cl::Kernel kernel = Runtime::kernel(runtime.program({{embedded::speed_cl}, options}), "multiply_add");
    const std::size_t group = std::bit_floor(std::min<std::size_t>(runtime.group_size(kernel), 256));
    const double computing = seconds_for(runtime, [&] { runtime.launch(kernel, items / group, group, *to); });
    return {.bytes = 2 * static_cast<double>(bytes) / copying,
            .multiply_adds = 4.0 * steps * items / computing,
            .unbuilt_kernels = count_unbuilt(index, precision)};
}

} // namespace kronket::backends::opencl
