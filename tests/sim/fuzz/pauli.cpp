// Feeds arbitrary bytes to the reader of Pauli sums.
#include <kronket/error.hpp>
#include <kronket/pauli_sum.hpp>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    try {
        kronket::PauliSum::parse({data, size}).require_width(4);
    } catch (const kronket::InputError&) {
        return 0;
    }
    return 0;
}
