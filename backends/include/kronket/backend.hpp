// The choices of where and how precisely to compute.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kronket {

using Complex = std::complex<double>;

/// `automatic` picks by the circuit's size; `eigen` is the slow, independent reference.
enum class Backend { automatic, cpu, cuda, opencl, eigen };

/// complex64 or complex128.
enum class Precision { single, double_ };

/// The names that the command line uses: "auto", "cpu", ... and "single", "double".
[[nodiscard]] std::string_view to_string(Backend backend);
[[nodiscard]] std::string_view to_string(Precision precision);

/// The description of one CPU or GPU.
struct DeviceInfo {
    Backend backend = Backend::cpu;
    int index = 0; ///< Picks this device within its back end.
    std::string name = {};
    std::uint64_t memory_bytes = 0;
    bool has_double = true;
    bool is_gpu = false;
};

/// The description of one back end on this machine.
struct BackendInfo {
    Backend backend = Backend::cpu;
    std::vector<DeviceInfo> devices = {};
    std::string problem = {}; ///< Why there are no devices, or why one is left out.
};

/// Every back end, with its devices or the reason it has none. Loads the GPU drivers, which can take a second.
[[nodiscard]] std::vector<BackendInfo> list_backends();

} // namespace kronket
