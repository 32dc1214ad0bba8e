#include "backends/opencl/state_programs.hpp"

#include "backends/gpu/driver.hpp"

#include <embedded/arguments.cl.hpp>
#include <embedded/batch_kernels.cl.hpp>
#include <embedded/common.cl.hpp>
#include <embedded/dialect.cl.hpp>
#include <embedded/pass_entry.cl.hpp>
#include <embedded/pass_kernel.cl.hpp>
#include <embedded/primitive_kernels.cl.hpp>
#include <embedded/register_ops.cl.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace kronket::backends::opencl {
namespace {

std::size_t group_limit(const Runtime& runtime, const cl::Program& program, std::span<const char* const> names) {
    std::size_t limit = 256;
    for (const char* name : names) {
        limit = std::min(limit, runtime.group_size(Runtime::kernel(program, name)));
    }
    return std::bit_floor(limit);
}

} // namespace

// A GPU has the registers for 256 bytes of amplitudes a thread. A CPU has not, and compiles less code sooner.
int register_qubits(const DeviceInfo& device, Precision precision) {
    return device.is_gpu ? lowest_bit(256 / amplitude_bytes(precision)) : 3;
}

std::vector<Recipe> state_recipes(const DeviceInfo& device, Precision precision, bool segmented) {
    using namespace embedded;
    const auto options = fmt::format("-DKRONKET_DOUBLE={:d} -DREGISTER_QUBITS={} -DSEGMENTED={:d}",
                                     precision == Precision::double_, register_qubits(device, precision), segmented);
    std::vector<Recipe> recipes;
    for (int kind = 0; kind <= gpu::Arguments<float>::PRODUCT_KERNEL; ++kind) {
        recipes.push_back({{dialect_cl, arguments_cl, common_cl, register_ops_cl, pass_kernel_cl, pass_entry_cl},
                           fmt::format("{} -DPASS_KIND={}", options, kind)});
    }
    recipes.push_back({{dialect_cl, arguments_cl, common_cl, primitive_kernels_cl, batch_kernels_cl}, options});
    return recipes;
}

std::span<const char* const> primitive_names() {
#define KRONKET_NAME(name) #name,
    static constexpr std::array names = {KRONKET_PRIMITIVE_KERNELS(KRONKET_NAME)};
#undef KRONKET_NAME
    return names;
}

StatePrograms build_programs(Runtime& runtime, Precision precision, bool segmented) {
    const auto recipes = state_recipes(runtime.info(), precision, segmented);
    const cl::Program primitives = runtime.program(recipes.back());
    const cl::Program plain = runtime.program(recipes[gpu::Arguments<float>::PLAIN_KERNEL]);
    return {recipes, primitives, lowest_bit(group_limit(runtime, plain, std::array{"pass"})),
            static_cast<int>(group_limit(runtime, primitives, primitive_names()))};
}

int count_unbuilt(int index, Precision precision) {
    const ProgramCache cache(ProgramCache::default_folder());
    const DeviceInfo info = list_devices().at(index);
    return static_cast<int>(std::ranges::count_if(state_recipes(info, precision, false), [&](const Recipe& recipe) {
        return !cache.has(recipe.key(listed_device(index), info));
    }));
}

void retry_failed_builds(Runtime& runtime) {
    for (const Precision precision : {Precision::single, Precision::double_}) {
        for (const bool segmented : {false, true}) {
            for (const Recipe& recipe : state_recipes(runtime.info(), precision, segmented)) {
                if (runtime.has_failed(recipe)) {
                    std::ignore = runtime.program(recipe);
                }
            }
        }
    }
}

} // namespace kronket::backends::opencl
