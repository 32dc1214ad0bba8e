// Owning, changing and analysing a State.
#include "tests/sim/support.hpp"

#include <bit>
#include <cmath>

namespace kronket::test {
namespace {

/// The partial trace, entry by entry.
Operator reduced(const std::vector<Complex>& amplitudes, const std::vector<int>& qubits) {
    const std::size_t size = std::size_t{1} << qubits.size();
    const auto split = [&](std::size_t index) {
        std::size_t kept = 0;
        for (std::size_t j = 0; j < qubits.size(); ++j) {
            kept |= ((index >> qubits[j]) & 1) << j;
            index &= ~(std::size_t{1} << qubits[j]);
        }
        return std::pair(kept, index);
    };
    std::vector<Complex> entries(size * size);
    for (std::size_t i = 0; i < amplitudes.size(); ++i) {
        for (std::size_t j = 0; j < amplitudes.size(); ++j) {
            if (split(i).second == split(j).second) {
                entries[split(i).first * size + split(j).first] += amplitudes[i] * std::conj(amplitudes[j]);
            }
        }
    }
    return Operator::from_entries(entries);
}

std::vector<Complex> read(const AmplitudeView& view) {
    if (view.precision == Precision::single) {
        const auto* first = static_cast<const std::complex<float>*>(view.data.get());
        return {first, first + view.size};
    }
    const auto* first = static_cast<const Complex*>(view.data.get());
    return {first, first + view.size};
}

TEST_CASE("a view holds the amplitudes in order, and keeps them while the state goes on") {
    for (const auto& target : targets()) {
        for (const int qubits : {1, 3, 9, 14}) {
            INFO(target.name, ", qubits = ", qubits);
            // The last qubit is not entangled at first, and the swaps only rename.
            Circuit circuit = Circuit(qubits + 1).append(library::random(qubits, 4, qubits)).ry(0.3, qubits).gphase(1);
            for (int qubit = 0; qubit + 2 < qubits; qubit += 1 + qubit % 2) {
                circuit.swap(qubit, qubit + 2);
            }
            const Circuit more = library::random(qubits + 1, 2, 1);
            State state = simulator(target).simulate(circuit);
            const auto expected = reference(circuit);
            auto view = state.view();
            REQUIRE(view.has_value() == (target.backend != Backend::opencl));
            const bool on_host = view && target.backend == Backend::cpu;
            if (view) {
                CHECK(state.view().value_or(AmplitudeView()).data == view->data);
            }
            state.apply(more);
            if (on_host) {
                CHECK(distance(read(*view), expected) < target.tolerance);
            }
            view = state.view();
            view.reset();
            CHECK(distance(state.to_vector(), reference(circuit.append(more))) < target.tolerance);
        }
    }
}

TEST_CASE("a view needs no second state, also after a measurement, and other methods have none") {
    const Simulator on_cpu({.backend = Backend::cpu});
    State state = on_cpu.simulate(library::random(8, 4, 1));
    state.postselect(2, true);
    const auto expected = state.to_vector();
    const void* address = state.view().value_or(AmplitudeView()).data.get();
    CHECK(distance(state.to_vector(), expected) < 1e-14);
    const AmplitudeView view = state.view().value_or(AmplitudeView());
    CHECK(view.data.get() == address);
    CHECK(distance(read(view), expected) < 1e-14);
    CHECK_FALSE(on_cpu.simulate(library::ghz(3), {.method = Method::mps}).view());
}

TEST_CASE("a state outlives its simulator, takes more gates and can be cloned") {
    const Circuit first = random_circuit(5, 30, 1);
    const Circuit second = random_circuit(9, 30, 2);
    const Circuit start = Circuit(9).append(first);
    for (const auto& target : plain_targets()) {
        INFO(target.name);
        State state = simulator(target).simulate(start);
        const State before = state.clone();
        state.apply(second);
        CHECK(distance(before.to_vector(), reference(start)) < target.tolerance);
        CHECK(distance(state.to_vector(), reference(Circuit(start).append(second))) < target.tolerance);
        CHECK(std::abs(state.amplitude(300) - state.to_vector()[300]) < target.tolerance);
    }
}

TEST_CASE("apply returns the bits that were measured midway") {
    State state = Simulator().simulate(Circuit(2).x(1));
    CHECK(state.apply(Circuit(2, 2).measure(1, 1).x(1)) == std::vector<bool>{false, true});
    CHECK(state.sample(3).at("00") == 3);
}

TEST_CASE("a state refuses what it lacks, and is unchanged") {
    State state = Simulator().simulate(Circuit(2).x(0));
    CHECK_REFUSED(state.amplitude(4), InputError, "0 to 3");
    CHECK_REFUSED(state.apply(Circuit(3)), InputError, "only 2");
    CHECK_REFUSED(state.apply(Circuit(1).x(0).rx(Parameter("theta"), 0)), InputError, "theta");
    CHECK_REFUSED(state.postselect(0, false), InputError, "never 0");
    CHECK_REFUSED(state.expectation(PauliSum::parse("Z2")), InputError, "qubit 2");
    CHECK_THROWS_AS((void)state.probabilities({0, 0}), InputError);
    CHECK_THROWS_AS((void)state.bloch_vector(2), InputError);
    CHECK(state.amplitude(1) == Complex(1));
    CHECK_REFUSED(Simulator().simulate(Circuit(100)).to_vector(), ResourceError, "2^100");
}

TEST_CASE("a state that a fault stopped partway is not used again") {
    State state = Simulator().simulate(Circuit(1));
    const Circuit faulty = qasm::parse("qubit q; h q; reset q; bit c = measure q; rx(1.0 / int(c)) q;");
    CHECK_THROWS_AS(state.apply(faulty), InputError);
    CHECK_REFUSED(state.amplitude(0), InputError, "lost");
}

TEST_CASE("reduced density matrices and expectations agree with plain sums") {
    const Circuit circuit = random_circuit(7, 80, 5);
    const auto amplitudes = reference(circuit);
    const auto observable = PauliSum::parse("0.5 Y0 X3 Z6 - 1.5 Y2 + Z1 Z4 + 2 + 0.25 Y1 Y2 Y5");
    const double energy = dot(matrix_of(observable, 7), reduced(amplitudes, {0, 1, 2, 3, 4, 5, 6})).trace().real();
    for (const std::vector<int>& qubits : {std::vector{4}, {5, 1}, {6, 0, 3, 2, 4}}) {
        const Operator expected = reduced(amplitudes, qubits);
        for (const auto& target : plain_targets()) {
            INFO(target.name, ", ", qubits.size(), " qubits");
            const State state = simulator(target).simulate(circuit);
            CHECK(kronket::distance(state.reduced_density_matrix(qubits), expected) < target.tolerance);
            CHECK(std::abs(state.probabilities(qubits)[std::string(qubits.size() - 1, '0') + "1"] -
                           expected(1, 1).real()) < target.tolerance);
            CHECK(std::abs(state.expectation(observable) - energy) < target.tolerance);
        }
    }
}

TEST_CASE("entropy counts the pairs that a cut separates") {
    Circuit circuit(12);
    for (int qubit = 0; qubit < 6; ++qubit) {
        circuit.h(qubit).cx(qubit, qubit + 6).t(qubit).sx(qubit);
    }
    const State state = Simulator().simulate(circuit);
    CHECK(state.entanglement_entropy({0, 1, 2, 3, 4, 5}) == doctest::Approx(6).epsilon(1e-10));
    CHECK(state.entanglement_entropy({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) == doctest::Approx(2).epsilon(1e-10));
    CHECK(std::abs(state.entanglement_entropy({0, 6})) < 1e-10);
}

TEST_CASE("Bloch vector, fidelity and post-selection") {
    const State tilted = Simulator().simulate(Circuit(2).ry(1.0, 1).rz(0.5, 1));
    const auto [x, y, z] = tilted.bloch_vector(1);
    CHECK(std::hypot(x - std::sin(1.0) * std::cos(0.5), y - std::sin(1.0) * std::sin(0.5), z - std::cos(1.0)) < 1e-14);
    CHECK(tilted.fidelity(tilted) == doctest::Approx(1).epsilon(1e-12));
    CHECK(tilted.fidelity(Simulator({.backend = Backend::eigen}).simulate(Circuit(2).h(1).s(1))) ==
          doctest::Approx((1 + y) / 2).epsilon(1e-12));

    State pair = Simulator().simulate(Circuit(2).ry(1.0, 0).cx(0, 1));
    CHECK(pair.postselect(0, true) == doctest::Approx((1 - std::cos(1.0)) / 2).epsilon(1e-12));
    CHECK(distance(pair.to_vector(), {0, 0, 0, 1}) < 1e-14);
}

TEST_CASE("a state survives a circuit that cannot fit") {
    State state = Simulator().simulate(Circuit(50).h(0).cx(0, 1));
    Circuit wide(50);
    for (int qubit = 1; qubit < 50; ++qubit) {
        wide.cx(qubit - 1, qubit).h(qubit);
    }
    CHECK_REFUSED(state.apply(wide), ResourceError, "of memory");
    CHECK(std::norm(state.amplitude(3)) == doctest::Approx(0.5));
}

TEST_CASE("a progress callback that reads its own state does not hang or spoil it") {
    State state = Simulator().simulate(Circuit(2));
    double last = 0;
    state.apply(Circuit(2).x(0),
                {.progress = [&](const Progress& /*progress*/) { last = std::norm(state.amplitude(1)); }});
    CHECK(last == doctest::Approx(1));
}

TEST_CASE("rounding does not make the norm drift in single precision") {
    const Circuit circuit = qasm::parse(R"(OPENQASM 3; include "stdgates.inc"; qubit[3] q;
        for int i in [1:40000] { ry(0.3) q[0]; cx q[0], q[1]; rx(0.7) q[1]; cx q[1], q[2]; h q[2]; cx q[2], q[0]; })");
    const auto state =
        Simulator({.backend = Backend::cpu, .precision = Precision::single}).simulate(circuit).to_vector();
    CHECK(distance(state, Simulator().simulate(circuit).to_vector()) < 5e-5);
}

} // namespace
} // namespace kronket::test
