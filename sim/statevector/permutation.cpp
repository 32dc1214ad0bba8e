#include "sim/statevector/permutation.hpp"

#include <algorithm>

namespace kronket::sim {

std::optional<Permutation> as_permutation(std::span<const Complex> entries, int num_qubits) {
    const std::size_t size = bit(num_qubits);
    Permutation permutation{std::vector<Mask>(size), std::vector<Complex>(size)};
    for (Mask row = 0; row < size; ++row) {
        const auto own = entries.subspan(row * size, size);
        const std::size_t column = std::ranges::find_if(own, [](Complex entry) { return entry != 0.0; }) - own.begin();
        if (std::ranges::count(own, 0.0) != std::ssize(own) - 1 || permutation.factors[column] != 0.0) {
            return std::nullopt;
        }
        permutation.images[column] = row;
        permutation.factors[column] = own[column];
    }
    return permutation;
}

// The transformation-based synthesis of Miller, Maslov and Dueck: flips bring one image after another back to its
// index. Controls that are at least that index, as a number, leave the images before it alone.
std::optional<std::vector<Flip>> flips_for(std::vector<Mask> images, std::size_t most) {
    std::vector<Flip> flips;
    for (Mask index = 0; index < images.size() && flips.size() <= most; ++index) {
        while (images[index] != index) {
            const Mask lacking = index & ~images[index];
            const int target = lowest_bit(lacking != 0 ? lacking : index ^ images[index]);
            Mask controls = images[index] & ~bit(target);
            for (const int control : Bits(controls)) {
                controls ^= (controls ^ bit(control)) >= index ? bit(control) : 0;
            }
            for (Mask& image : std::span(images).subspan(index)) {
                image ^= (image & controls) == controls ? bit(target) : 0;
            }
            flips.push_back({target, controls});
        }
    }
    std::ranges::reverse(flips);
    return flips.size() <= most ? std::optional(flips) : std::nullopt;
}

} // namespace kronket::sim
