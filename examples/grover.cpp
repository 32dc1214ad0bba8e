// Grover's search for one item among 1024.
#include <kronket/kronket.hpp>

#include <iostream>

using namespace kronket;

int main() {
    const Circuit search = library::grover(10, {0b1100101001});
    const auto [bits, count] = Simulator().run(search, {.shots = 1000, .seed = 1}).counts.likeliest(1).front();
    std::cout << "found " << bits << " in " << count << " of 1000 shots\n";
    return bits == "1100101001" && count > 990 ? 0 : 1;
}
