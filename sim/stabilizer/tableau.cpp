#include "sim/stabilizer/tableau.hpp"

#include "sim/engine/work_meter.hpp"

#include <fmt/format.h>

namespace kronket::sim {
namespace {

bool odd_overlap(Row a, Row b) {
    Mask overlap = 0;
    for (std::size_t word = 0; word < a.size(); ++word) {
        overlap ^= a[word] & b[word];
    }
    return odd_parity(overlap);
}

} // namespace

PauliString& PauliString::operator*=(const PauliString& right) {
    phase = (phase + right.phase + (odd_overlap(z(), right.x()) ? 2 : 0)) % 4;
    xor_row(words, right.words);
    return *this;
}

std::optional<std::size_t> PauliString::first_flip() const {
    const Row flips = x();
    const auto word = std::ranges::find_if(flips, std::identity());
    return word == flips.end() ? std::nullopt
                               : std::optional<std::size_t>(64 * (word - flips.begin()) + lowest_bit(*word));
}

void OutcomeSpace::complete(BitRows& columns) const {
    for (const auto& [position, offset, of] : parities) {
        const auto column = row_at(columns, position);
        std::ranges::fill(column, offset ? ~Mask{0} : 0);
        for_each_bit(of, [&](std::size_t other) { xor_row(column, row_at(columns, other)); });
    }
}

double Tableau::bytes(int num_qubits) {
    return 2.0 * num_qubits * static_cast<double>(sizeof(PauliString) + 16 * words_for(num_qubits));
}

Tableau::Tableau(int num_qubits) {
    WorkMeter::current().spend(bytes(num_qubits));
    // Finding the outcomes takes up to three quarters as much again.
    require_room(1.75 * bytes(num_qubits), fmt::format("a stabilizer state of {} qubits", num_qubits));
    rows_.assign(2 * static_cast<std::size_t>(num_qubits), PauliString(num_qubits));
    for (int qubit = 0; qubit < num_qubits; ++qubit) {
        flip_bit(rows_[x_generator(qubit)].x(), qubit);
        flip_bit(rows_[z_generator(qubit)].z(), qubit);
    }
}

void Tableau::apply(const Clifford& gate, std::span<const int> operands) {
    WorkMeter::current().spend(static_cast<double>(200 + 2 * gate.images.size() * words_for(num_qubits())));
    while (scratch_.size() < gate.images.size()) {
        scratch_.emplace_back(num_qubits());
    }
    auto product = scratch_.begin();
    for (const auto& [generator, phase, factors] : gate.images) {
        *product = rows_[placed(factors.front(), operands)];
        product->phase = (product->phase + phase) % 4;
        for (const int factor : std::span(factors).subspan(1)) {
            *product *= rows_[placed(factor, operands)];
        }
        ++product;
    }
    product = scratch_.begin();
    for (const auto& image : gate.images) {
        std::swap(rows_[placed(image.generator, operands)], *product++);
    }
}

int Tableau::expectation(std::span<const int> qubits, std::string_view paulis) const {
    PauliString product(num_qubits());
    WorkMeter::current().spend(static_cast<double>(50 + qubits.size() * product.words.size()));
    for (std::size_t j = 0; j < qubits.size(); ++j) {
        product.phase += paulis[j] == 'Y' ? 1 : 0; // Y is i X Z.
        if (paulis[j] != 'Z') {
            product *= rows_[x_generator(qubits[j])];
        }
        if (paulis[j] != 'X') {
            product *= rows_[z_generator(qubits[j])];
        }
    }
    return product.first_flip() ? 0 : 1 - product.phase;
}

/// It anticommutes with P if adjoint(U) P U flips `qubit`.
std::string Tableau::generator(int qubit) const {
    std::string letters;
    for (int other = 0; other < num_qubits(); ++other) {
        const bool x = get_bit(rows_[z_generator(other)].x(), qubit);
        const bool z = get_bit(rows_[x_generator(other)].x(), qubit);
        letters += (x ? "XY" : "IZ")[z ? 1 : 0];
    }
    return letters;
}

/// Gates that leave |0...0> alone go before U, until the measured Pauli flips just one qubit there, the pivot.
/// A Hadamard and perhaps an X on the pivot then make the outcome certain.
void Tableau::collapse(int qubit, bool outcome) {
    const PauliString& measured = rows_[z_generator(qubit)];
    const auto found = measured.first_flip();
    if (!found) {
        return;
    }
    const std::size_t pivot = *found;
    PauliString others = measured;
    flip_bit(others.x(), pivot);
    const std::size_t first = pivot / 64;
    std::size_t end = others.x().size();
    while (end > first && others.x()[end - 1] == 0) {
        --end;
    }
    const Row targets = others.x().subspan(first, end - first);
    WorkMeter::current().spend(static_cast<double>(rows_.size() * (8 + targets.size())));

    const bool needs_s =
        get_bit(measured.z(), pivot) != odd_overlap(measured.z().subspan(first, targets.size()), targets);
    const bool needs_x = ((measured.phase + (needs_s ? 1 : 0)) % 4 == 2) != outcome;
    for (PauliString& row : rows_) {
        const bool x = get_bit(row.x(), pivot);
        const bool z_before = get_bit(row.z(), pivot);
        // A CX from the pivot to each target, then S, which takes X to i X Z.
        const bool z = (z_before != odd_overlap(row.z().subspan(first, targets.size()), targets)) != (x && needs_s);
        if (x) {
            xor_row(row.x().subspan(first, targets.size()), targets);
            row.phase = (row.phase + (needs_s ? 1 : 0) + (z != needs_x ? 2 : 0)) % 4;
        }
        if (x != z) {
            flip_bit(row.x(), pivot);
        }
        if (x != z_before) {
            flip_bit(row.z(), pivot);
        }
    }
}

/// By elimination: a product of the measured Paulis that flips nothing in |0...0> has a certain value.
OutcomeSpace Tableau::outcomes(std::span<const int> qubits) const {
    struct Reduced {
        PauliString product;
        std::vector<std::uint64_t> of;
    };
    std::vector<std::optional<Reduced>> by_first_flip(num_qubits());
    OutcomeSpace space;
    for (std::size_t position = 0; position < qubits.size(); ++position) {
        Reduced row{rows_[z_generator(qubits[position])], std::vector<std::uint64_t>(words_for(position + 1))};
        std::size_t steps = 1;
        auto flip = row.product.first_flip();
        for (; flip && by_first_flip[*flip]; flip = row.product.first_flip(), ++steps) {
            const auto& [product, of] = *by_first_flip[*flip];
            row.product *= product;
            xor_row(std::span(row.of).first(of.size()), of);
        }
        WorkMeter::current().spend(static_cast<double>(steps * (10 + row.product.words.size())));
        if (flip) {
            flip_bit(row.of, position);
            by_first_flip[*flip] = std::move(row);
            space.free.push_back(position);
        } else {
            space.parities.push_back({position, row.product.phase == 2, std::move(row.of)});
        }
    }
    return space;
}

} // namespace kronket::sim
