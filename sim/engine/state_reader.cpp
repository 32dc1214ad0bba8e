// The readers of amplitudes and expectations.
#include "sim/engine/state_reader.hpp"

#include <algorithm>
#include <map>

namespace kronket::sim {

StateReader::Address StateReader::address_of(std::span<const std::uint64_t> row, int first, int end) const {
    Address address;
    for (int qubit = first; qubit < end; ++qubit) {
        const bool one = qubit / 64 < std::ssize(row) && has_bit(row[qubit / 64], qubit % 64);
        if (const Mask stored = stored_bit(qubit); stored != 0) {
            address.index |= one ? stored : 0;
        } else {
            address.factor *= vector(qubit)[one ? 1 : 0];
        }
    }
    return address;
}

std::vector<Complex> StateReader::amplitudes(const BitRows& indices) const {
    std::vector<std::uint64_t> stored;
    std::vector<Complex> factors;
    for (std::size_t word = 0; word < indices.words.size(); word += indices.words_per_row) {
        const Address address = address_of({&indices.words[word], indices.words_per_row}, 0, num_qubits());
        stored.push_back(address.index);
        factors.push_back(address.factor * state_.scale());
    }
    std::vector<Complex> amplitudes(stored.size());
    state_.storage().gather(stored, amplitudes);
    std::ranges::transform(amplitudes, factors, amplitudes.begin(), std::multiplies());
    return amplitudes;
}

void StateReader::read(std::uint64_t first, std::span<Complex> amplitudes) const {
    constexpr std::size_t chunk_size = 1 << 18;
    // An address is the combination of its halves', so the low ones come from a table.
    const int low_qubits = std::min({num_qubits(), 10, static_cast<int>(std::bit_width(amplitudes.size()))});
    std::vector<Address> low(bit(low_qubits));
    for (std::uint64_t index = 0; index < low.size(); ++index) {
        low[index] = address_of({&index, 1}, 0, low_qubits);
    }
    std::vector<std::uint64_t> stored;
    std::vector<Complex> factors;
    for (std::size_t done = 0; done < amplitudes.size(); done += chunk_size) {
        state_.context()->poll();
        const auto chunk = amplitudes.subspan(done, std::min(chunk_size, amplitudes.size() - done));
        stored.resize(chunk.size());
        factors.resize(chunk.size());
        Address high;
        for (std::size_t offset = 0; offset < chunk.size(); ++offset) {
            const std::uint64_t index = first + done + offset;
            const std::uint64_t low_index = index & low_bits(low_qubits);
            if (offset == 0 || low_index == 0) {
                high = address_of({&index, 1}, low_qubits, num_qubits());
                high.factor *= state_.scale();
            }
            stored[offset] = high.index | low[low_index].index;
            factors[offset] = high.factor * low[low_index].factor;
        }
        state_.storage().gather(stored, chunk);
        std::ranges::transform(chunk, factors, chunk.begin(), std::multiplies());
    }
}

void StateReader::export_to(void* buffer) const {
    std::vector<int> positions(num_qubits());
    for (int qubit = 0; qubit < num_qubits(); ++qubit) {
        positions[qubit] = lowest_bit(stored_bit(qubit));
    }
    state_.storage().export_to(buffer, positions, state_.scale());
    state_.storage().finish();
}

std::vector<double> StateReader::expectations(std::span<const PauliProduct> products) const {
    // Products that flip the same stored bits differ only in signs, and share one sweep of the state.
    struct Sweep {
        std::vector<std::size_t> members;
        std::vector<Mask> signs;
    };
    std::map<Mask, Sweep> sweeps;
    std::vector<Complex> factors;
    for (const PauliProduct& product : products) {
        Mask flip = 0;
        Mask signs = 0;
        Complex factor = std::norm(state_.scale());
        for (std::size_t index = 0; index < product.qubits.size(); ++index) {
            const char pauli = product.paulis[index];
            const Mask stored = stored_bit(product.qubits[index]);
            flip |= pauli != 'Z' ? stored : 0;
            signs |= pauli != 'X' ? stored : 0;
            if (stored != 0) {
                factor *= pauli == 'Y' ? Complex(0, 1) : 1;
                continue;
            }
            const auto [zero, one] = vector(product.qubits[index]);
            const Complex coherence = 2.0 * std::conj(zero) * one;
            const double polarisation = std::norm(zero) - std::norm(one);
            factor *= pauli == 'Z' ? polarisation : (pauli == 'X' ? coherence.real() : coherence.imag());
        }
        if (factor != 0.0) {
            sweeps[flip].members.push_back(factors.size());
            sweeps[flip].signs.push_back(signs);
        }
        factors.push_back(factor);
    }
    std::vector<double> values(products.size());
    for (const auto& [flip, sweep] : sweeps) {
        state_.context()->poll();
        std::vector<Complex> sums(sweep.signs.size());
        state_.storage().correlate(state_.layout().width(), flip, sweep.signs, sums);
        for (std::size_t index = 0; index < sums.size(); ++index) {
            values[sweep.members[index]] = (factors[sweep.members[index]] * sums[index]).real();
        }
    }
    return values;
}

} // namespace kronket::sim
