// Streams states and matrices to and from .npy files.
#include "sim/files/state_file.hpp"

#include "backends/bits.hpp"
#include "gates/text.hpp"
#include "sim/amplitudes.hpp"
#include "sim/distributed/together.hpp"

#include <kronket/simulator.hpp>

#include <fmt/format.h>

namespace kronket {
namespace sim {
namespace {

std::ifstream open_for_reading(const std::filesystem::path& path) {
    std::ifstream stream(path, std::ios::binary);
    if (stream.peek(); !stream.is_open() || stream.bad()) {
        const auto reason = std::generic_category().message(errno);
        throw InputError(fmt::format("cannot read {}: {}", path.string(), reason));
    }
    return stream;
}

void write_header(AtomicFile& file, const std::vector<std::uint64_t>& shape, Precision precision) {
    const std::string header = npy_header(shape, precision);
    file.write(std::as_bytes(std::span(header)));
}

} // namespace

StateFile::StateFile(const std::filesystem::path& path, const Ranks& ranks) : name_(path.string()), ranks_(ranks) {
    if (ranks_.rank() == 0) {
        stream_ = open_for_reading(path);
        length_ = reader_.emplace(stream_, name_).size();
    }
    broadcast(ranks_, std::span(&length_, 1));
}

int StateFile::num_qubits() const {
    return qubits_for_length(length_, name_);
}

void StateFile::require_qubits(int num_qubits) const {
    if (num_qubits >= 64 || length_ != bit(num_qubits)) {
        const auto needed = num_qubits < 64 ? fmt::to_string(bit(num_qubits)) : fmt::format("2^{}", num_qubits);
        throw InputError(fmt::format("{}: its length is {}, but the circuit has {} and needs {} amplitudes", name_,
                                     length_, text::count(num_qubits, "qubit"), needed));
    }
}

double StateFile::load_into(Engine& engine, Precision precision) {
    return load_normalised(engine, num_qubits(), precision, name_, [&](std::span<Complex> stretch) {
        if (reader_) {
            reader_->read(stretch);
        }
        broadcast(ranks_, stretch);
    });
}

std::filesystem::path destination_on(const Ranks& ranks, const std::filesystem::path& path) {
    return ranks.rank() == 0 || path.empty() ? path : "/dev/null";
}

void write_state(AtomicFile& file, Engine& engine, int num_qubits, Precision precision) {
    for_each_stretch(engine, num_qubits, [&](std::uint64_t first, std::span<const Complex> stretch) {
        if (first == 0) {
            write_header(file, {bit(num_qubits)}, precision);
        }
        if (precision == Precision::single) {
            const std::vector<std::complex<float>> narrow(stretch.begin(), stretch.end());
            file.write(std::as_bytes(std::span(narrow)));
        } else {
            file.write(std::as_bytes(stretch));
        }
    });
}

} // namespace sim

void save_matrix(const Operator& matrix, const std::filesystem::path& path) {
    sim::AtomicFile file(path);
    sim::write_header(file, {matrix.dimension(), matrix.dimension()}, Precision::double_);
    file.write(std::as_bytes(matrix.entries()));
    file.commit();
}

} // namespace kronket
