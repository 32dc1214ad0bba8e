// A Bell pair: the two bits always agree.
#include <kronket/kronket.hpp>

#include <iostream>

int main() {
    kronket::Circuit bell(2);
    bell.h(0).cx(0, 1).measure_all();

    const auto counts = kronket::Simulator().run(bell, {.shots = 1000, .seed = 7}).counts;
    for (const auto& [bits, count] : counts) {
        std::cout << bits << ": " << count << '\n';
    }
    return counts.size() == 2 && counts.at("00") + counts.at("11") == 1000 ? 0 : 1;
}
