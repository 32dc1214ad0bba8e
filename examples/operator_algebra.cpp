// Builds operators from gates, checks identities between them, and repeats the algebra on a device.
#include <kronket/kronket.hpp>

#include <iostream>

using namespace kronket;

int main() {
    bool all_hold = true;
    const auto check = [&](const char* identity, double difference) {
        std::cout << identity << ", to " << difference << '\n';
        all_hold = all_hold && difference < 1e-12;
    };

    const Operator h = gates::h();
    const Operator x = gates::x();
    const Operator y = gates::y();
    const Operator z = gates::z();
    check("H X H = Z", distance(dot(h, dot(x, h)), z));
    check("X Y - Y X = 2i Z", distance(dot(x, y) - dot(y, x), Complex(0, 2) * z));
    check("SWAP = (II + XX + YY + ZZ) / 2",
          distance(0.5 * (Operator::identity(2) + kron(x, x) + kron(y, y) + kron(z, z)), gates::swap()));

    // In a product the right factor acts first, and in a Kronecker product it takes the low qubits.
    Circuit ghz(3);
    ghz.h(0).cx(0, 1).cx(0, 2);
    const Operator cx = x.controlled();
    const Operator by_hand = dot(cx.embedded({0, 2}, 3), kron(gates::id(), dot(cx, kron(gates::id(), h))));
    check("the GHZ circuit is the product of its gates", distance(ghz.to_operator(), by_hand));
    check("the simulator finds the same matrix", distance(Simulator().unitary_of(ghz), by_hand));

    const compute::Device device(Backend::automatic);
    std::cout << "on " << device.info().name << ":\n";
    const DeviceOperator qft = library::qft(6).to_operator(device);
    const DeviceOperator twice = dot(qft, qft);
    check("QFT^4 = I", distance(dot(twice, twice), DeviceOperator::identity(6, device)));
    const DeviceOperator u = random_unitary(6, 7, device);
    check("a change of basis keeps the trace", std::abs(dot(u.adjoint(), dot(qft, u)).trace() - qft.trace()));
    return all_hold ? 0 : 1;
}
