// Feeds arbitrary bytes to the reader of .npy files.
#include "sim/files/npy.hpp"

#include <kronket/error.hpp>

#include <sstream>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    try {
        std::istringstream stream(std::string(data, size));
        kronket::sim::NpyReader reader(stream, "fuzz.npy");
        for (std::uint64_t left = reader.size(); left > 0;) {
            std::vector<kronket::Complex> numbers(std::min<std::uint64_t>(left, 100));
            reader.read(numbers);
            left -= numbers.size();
        }
    } catch (const kronket::InputError&) {
        return 0;
    }
    return 0;
}
