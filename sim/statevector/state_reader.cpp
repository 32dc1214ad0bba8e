// The readers of amplitudes and expectations.
#include "sim/statevector/state_reader.hpp"

#include "backends/cpu/storage.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <algorithm>
#include <map>
#include <utility>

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
        ProgressReporter::poll();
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

std::vector<int> StateReader::stored_order() const {
    std::vector<int> order = first_qubits(num_qubits());
    // The subtraction wraps round for a qubit that is not in memory, which so comes last.
    std::ranges::stable_sort(order, {}, [&](int qubit) { return stored_bit(qubit) - 1; });
    return order;
}

BlockReader StateReader::block_reader(std::span<const int> qubits) const {
    std::vector<std::uint64_t> offsets = {0};
    std::vector<Complex> factors = {1};
    for (const int qubit : qubits) {
        const Mask stored = stored_bit(qubit);
        const auto [zero, one] = stored != 0 ? std::array<Complex, 2>{1, 1} : vector(qubit);
        for (std::size_t index = 0, count = offsets.size(); index < count; ++index) {
            offsets.push_back(offsets[index] | stored);
            factors.push_back(factors[index] * one);
            factors[index] *= zero;
        }
    }
    if (std::ranges::all_of(factors, [](Complex factor) { return factor == 1.0; })) {
        factors.clear();
    }
    const Mask inside = move_bits(offsets.size() - 1, qubits);
    return [*this, &storage = state_.storage(), offsets, factors, inside](Mask others, std::span<Complex> block) {
        Address origin{.factor = state_.scale()};
        for (const int qubit : Bits(low_bits(num_qubits()) & ~inside)) {
            const Address address = address_of({&others, 1}, qubit, qubit + 1);
            origin = {origin.index | address.index, origin.factor * address.factor};
        }
        // So few at a time that the storage starts no threads of its own.
        std::array<std::uint64_t, 512> indices;
        const std::size_t count = std::min(indices.size(), offsets.size());
        for (std::size_t done = 0; done < offsets.size(); done += count) {
            std::ranges::transform(std::span(offsets).subspan(done, count), indices.begin(),
                                   [first = origin.index](Mask offset) { return first | offset; });
            storage.gather(std::span(indices).first(count), block.subspan(done, count));
        }
        std::ranges::transform(factors, block, block.begin(), std::multiplies());
        return origin.factor;
    };
}

std::optional<Complex> StateReader::overlap(const StateReader& ket) const {
    backends::cpu::StoredVector left{state_.storage(), {}};
    backends::cpu::StoredVector right{ket.state_.storage(), {}};
    for (int qubit = 0; qubit < num_qubits(); ++qubit) {
        if (stored_bit(qubit) == 0 || ket.stored_bit(qubit) == 0) {
            return std::nullopt;
        }
        left.positions.push_back(lowest_bit(stored_bit(qubit)));
        right.positions.push_back(lowest_bit(ket.stored_bit(qubit)));
    }
    const auto sum = backends::cpu::overlap(left, right);
    return sum ? std::optional(*sum * std::conj(state_.scale()) * ket.state_.scale()) : std::nullopt;
}

void StateReader::export_to(void* buffer, std::span<const int> order) const {
    std::vector<int> positions(order.size());
    std::ranges::transform(order, positions.begin(), [&](int qubit) { return lowest_bit(stored_bit(qubit)); });
    state_.storage().export_to(buffer, positions, state_.scale());
    state_.storage().finish();
}

std::vector<double> StateReader::expectations(std::span<const PauliProduct> products) const {
    const int widest = state_.widest_expectation();
    OperationQueue::Batch narrow;
    std::vector<std::size_t> narrow_products;
    std::map<Mask, std::vector<Operation>> wide;
    for (std::size_t index = 0; index < products.size(); ++index) {
        Operation expectation = expectation_of(products[index], map_, index);
        // A slot that has not joined is |0>, where X and Y have the mean 0.
        if (expectation.factor == 0.0 || (expectation.targets & ~state_.layout().held()) != 0) {
            continue;
        }
        if (count_bits(expectation.targets) > widest) {
            wide[expectation.targets].push_back(std::move(expectation));
        } else {
            narrow_products.push_back(std::exchange(expectation.result, narrow_products.size()));
            narrow.operations.push_back(std::move(expectation));
        }
    }
    std::vector<double> values(products.size());
    state_.run(std::move(narrow));
    for (auto index = narrow_products.begin(); const double value : state_.take_expectations(narrow_products.size())) {
        values[*index++] = value;
    }
    for (const auto& [flips, expectations] : wide) {
        expect_wide(expectations, values);
    }
    return values;
}

void StateReader::expect_wide(std::span<const Operation> expectations, std::span<double> values) const {
    ProgressReporter::poll();
    const Layout& layout = state_.layout();
    std::vector<Mask> signs;
    for (const Operation& expectation : expectations) {
        signs.push_back(move_bits(expectation.control.mask & layout.held(), layout.position));
    }
    std::vector<Complex> sums(signs.size());
    state_.storage().expectations(layout.width(), move_bits(expectations.front().targets, layout.position), signs,
                                  sums);
    for (auto sum = sums.begin(); const Operation& expectation : expectations) {
        values[expectation.result] =
            expectation.factor.real() * std::norm(state_.scale()) * (sum->real() + sum->imag());
        ++sum;
    }
}

} // namespace kronket::sim
