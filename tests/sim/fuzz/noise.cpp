// Feeds arbitrary bytes to the reader of noise files.
#include <kronket/error.hpp>
#include <kronket/noise.hpp>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    try {
        (void)kronket::NoiseModel::parse({data, size});
    } catch (const kronket::InputError&) {
        return 0;
    }
    return 0;
}
