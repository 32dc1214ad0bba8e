// Streams amplitudes in and out, with the checks that each direction needs.
#include "sim/engine/amplitudes.hpp"

#include "backends/support/memory.hpp"
#include "backends/support/text.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/engine/rows.hpp"

#include <cmath>
#include <fmt/format.h>

namespace kronket::sim {
namespace {

constexpr int stretch_qubits = 18;

} // namespace

BitRows to_rows(std::span<const BasisIndex> indices, int num_qubits) {
    BitRows rows{words_for(num_qubits), {}};
    for (const auto& index : indices) {
        const auto words = index.words();
        if (!words.empty() && 64 * std::ssize(words) - std::countl_zero(words.back()) > num_qubits) {
            const auto last =
                num_qubits <= 64 ? fmt::to_string(low_bits(num_qubits)) : fmt::format("2^{} - 1", num_qubits);
            throw InputError(fmt::format("there is no amplitude {}: with {}, the indices run from 0 to {}",
                                         index.to_string(), text::count(num_qubits, "qubit"), last));
        }
        append_row(rows, words);
        rows.words.resize(rows.words.size() + rows.words_per_row - words.size());
    }
    return rows;
}

void require_streamable(int num_qubits) {
    constexpr int widest = 44;
    if (num_qubits > widest) {
        throw ResourceError(
            fmt::format("this needs each of the 2^{} amplitudes; the limit is 2^{}", num_qubits, widest));
    }
}

void read_stretch(Engine& engine, std::uint64_t first, std::span<Complex> amplitudes) {
    if (DenseVector* vector = engine.dense()) {
        vector->read(first, amplitudes);
        return;
    }
    BitRows indices = zero_rows(amplitudes.size(), 64);
    std::iota(indices.words.begin(), indices.words.end(), first);
    std::ranges::copy(engine.amplitudes(indices), amplitudes.begin());
}

void read_stretch(Engine& engine, std::span<const int> qubits, std::uint64_t first, std::span<Complex> amplitudes) {
    if (std::ranges::equal(qubits, first_qubits(static_cast<int>(qubits.size())))) {
        read_stretch(engine, first, amplitudes);
        return;
    }
    const std::size_t bits = std::ranges::max(qubits) + 1;
    const std::size_t most_rows = std::max<std::size_t>(1, bit(stretch_qubits) / words_for(bits));
    for (std::size_t done = 0; done < amplitudes.size(); done += most_rows) {
        BitRows indices = zero_rows(std::min(amplitudes.size() - done, most_rows), bits);
        for (std::size_t row = 0; row < row_count(indices); ++row) {
            for (const int position : Bits(first + done + row)) {
                flip_bit(row_at(indices, row), qubits[position]);
            }
        }
        std::ranges::copy(engine.amplitudes(indices), amplitudes.subspan(done).begin());
    }
}

void for_each_stretch(Engine& engine, int num_qubits,
                      const std::function<void(std::uint64_t, std::span<const Complex>)>& visit) {
    require_streamable(num_qubits);
    std::vector<Complex> stretch(bit(std::min(num_qubits, stretch_qubits)));
    for (std::uint64_t first = 0; first < bit(num_qubits); first += stretch.size()) {
        ProgressReporter::poll();
        read_stretch(engine, first, stretch);
        visit(first, stretch);
    }
}

std::vector<Complex> read_all(Engine& engine) {
    return read_all(engine, first_qubits(engine.num_qubits()));
}

std::vector<Complex> read_all(Engine& engine, std::span<const int> qubits) {
    const auto width = static_cast<int>(qubits.size());
    backends::require_host_memory(std::ldexp(sizeof(Complex), width),
                                  fmt::format("a vector of 2^{} amplitudes", width));
    std::vector<Complex> amplitudes;
    amplitudes.reserve(bit(width));
    while (amplitudes.size() < bit(width)) {
        ProgressReporter::poll();
        const std::size_t first = amplitudes.size();
        amplitudes.resize(first + bit(std::min(width, stretch_qubits)));
        read_stretch(engine, qubits, first, std::span(amplitudes).subspan(first));
    }
    return amplitudes;
}

Operator density_matrix_of(Engine& engine, int num_qubits) {
    if (DensityMatrix* mixed = engine.density()) {
        return mixed->matrix(first_qubits(num_qubits));
    }
    const std::vector<Complex> amplitudes = read_all(engine, first_qubits(num_qubits));
    std::vector<Complex> entries;
    entries.reserve(bit(2 * num_qubits));
    for (const Complex ket : amplitudes) {
        for (const Complex bra : amplitudes) {
            entries.push_back(ket * std::conj(bra));
        }
    }
    return Operator::from_entries(std::move(entries));
}

void write_all(Engine& engine, std::span<const Complex> amplitudes) {
    require_vector(engine.vector_input()).load([&](std::uint64_t first, std::span<Complex> stretch) {
        // An engine may have more qubits, as one does for a gradient.
        const auto own = amplitudes.subspan(std::min<std::size_t>(first, amplitudes.size()));
        const auto end = std::copy_n(own.begin(), std::min(own.size(), stretch.size()), stretch.begin());
        std::fill(end, stretch.end(), 0.0);
    });
}

double load_normalised(Engine& engine, int num_qubits, Precision precision, std::string_view source,
                       const std::function<void(std::span<Complex>)>& next) {
    long double squared_norm = 0;
    std::uint64_t left = bit(num_qubits);
    require_vector(engine.vector_input()).load([&](std::uint64_t, std::span<Complex> stretch) {
        const auto given = stretch.first(std::min<std::uint64_t>(stretch.size(), left));
        std::ranges::fill(stretch.subspan(given.size()), 0);
        left -= given.size();
        next(given);
        for (const Complex amplitude : given) {
            squared_norm += std::norm(amplitude);
        }
    });
    const double norm = std::sqrt(static_cast<double>(squared_norm));
    if (!std::isfinite(norm)) {
        throw InputError(fmt::format("{}: it has no norm, because an amplitude is NaN, infinite or huge", source));
    }
    if (std::abs(norm - 1) > norm_to_correct) {
        throw InputError(
            fmt::format("{}: its norm is {:.6g}, but a state's must be 1; divide it by its norm", source, norm));
    }
    // A state that was saved comes back bit for bit.
    if (std::abs(norm - 1) > (precision == Precision::single ? 1e-5 : 1e-12)) {
        engine.apply(factor_action(1 / norm));
    }
    return norm;
}

double load_normalised(Engine& engine, std::span<const Complex> amplitudes, Precision precision,
                       std::string_view source) {
    const int num_qubits = qubits_for_length(amplitudes.size(), source);
    auto next = amplitudes.begin();
    return load_normalised(engine, num_qubits, precision, source, [&](std::span<Complex> stretch) {
        next = std::ranges::copy_n(next, std::ssize(stretch), stretch.begin()).in;
    });
}

void require_length(std::uint64_t length, int num_qubits, std::string_view source) {
    if (num_qubits >= 64 || length != bit(num_qubits)) {
        const auto needed = num_qubits < 64 ? fmt::to_string(bit(num_qubits)) : fmt::format("2^{}", num_qubits);
        throw InputError(fmt::format("{}: its length is {}, but the circuit has {} and needs {} amplitudes", source,
                                     length, text::count(num_qubits, "qubit"), needed));
    }
}

int qubits_for_length(std::uint64_t length, std::string_view source) {
    if (!std::has_single_bit(length)) {
        throw InputError(fmt::format("{}: its length is {}, but a state's must be a power of two", source, length));
    }
    return lowest_bit(length);
}

} // namespace kronket::sim
