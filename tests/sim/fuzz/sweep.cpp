// Feeds arbitrary bytes to the reader of sweeps.
#include "sim/files/sweep_file.hpp"

#include <kronket/error.hpp>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    try {
        (void)kronket::sim::parse_sweep({data, size}, "fuzz.csv");
    } catch (const kronket::InputError&) {
        return 0;
    }
    return 0;
}
