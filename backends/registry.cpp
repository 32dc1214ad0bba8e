#include "backends/registry.hpp"

#include "backends/cpu/device.hpp"
#include "backends/cpu/kernels.hpp"
#include "backends/support/memory.hpp"
#include "backends/support/module.hpp"

#include <kronket/error.hpp>

#include <array>
#include <fmt/format.h>

namespace kronket {
namespace backends {
namespace {

const Provider& provider_of(Backend backend) {
    if (backend == Backend::cpu) {
        return cpu::provider();
    }
    enter_gpu_driver();
    return *reinterpret_cast<const Provider* (*)()>(module_symbol(to_string(backend), "kronket_provider"))();
}

} // namespace

BackendInfo describe_backend(Backend backend) {
    if (backend == Backend::eigen) {
        return {backend, {{backend, 0, "Eigen reference", available_host_memory()}}};
    }
    try {
        return {backend, provider_of(backend).devices()};
    } catch (const Error& error) {
        return {backend, {}, error.what()};
    }
}

std::shared_ptr<Device> open_device(Backend backend, const DeviceOptions& options) {
    try {
        return provider_of(backend).open(options);
    } catch (const ResourceError& error) {
        throw ResourceError(fmt::format("cannot use the {} back end: {}", to_string(backend), error.what()));
    }
}

Speed speed_of(Backend backend, int index, Precision precision) {
    return provider_of(backend).speed(index, precision);
}

std::vector<std::string> instruction_sets() {
    std::vector<std::string> names;
    for (const auto& set : cpu::supported_instruction_sets()) {
        names.push_back(set.name);
    }
    return names;
}

} // namespace backends

std::vector<BackendInfo> list_backends() {
    std::vector<BackendInfo> all;
    for (const Backend backend : {Backend::cpu, Backend::cuda, Backend::opencl, Backend::eigen}) {
        all.push_back(backends::describe_backend(backend));
    }
    return all;
}

std::string_view to_string(Backend backend) {
    constexpr std::array names = {"auto", "cpu", "cuda", "opencl", "eigen"};
    return names.at(static_cast<std::size_t>(backend));
}

std::string_view to_string(Precision precision) {
    return precision == Precision::single ? "single" : "double";
}

} // namespace kronket
