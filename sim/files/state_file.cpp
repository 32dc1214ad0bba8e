// Streams states and matrices to and from .npy files.
#include "sim/files/state_file.hpp"

#include "backends/support/bits.hpp"
#include "backends/support/memory.hpp"
#include "sim/engine/amplitudes.hpp"
#include "sim/ranks/collectives.hpp"

#include <kronket/simulator.hpp>

#include <cmath>

namespace kronket {
namespace sim {
namespace {

void write_header(backends::AtomicFile& file, const std::vector<std::uint64_t>& shape, Precision precision) {
    const std::string header = npy_header(shape, precision);
    file.write(std::as_bytes(std::span(header)));
}

} // namespace

StateFile::StateFile(const std::filesystem::path& path, const Ranks& ranks)
    : StateFile(std::make_shared<InputFile>(path, InputFile::Readers::one), ranks) {}

StateFile::StateFile(std::shared_ptr<InputFile> file, const Ranks& ranks, bool takes_matrix)
    : file_(std::move(file)), name_(file_->path().string()), ranks_(ranks), bytes_(file_->reader()),
      stream_(bytes_.get()) {
    stream_.exceptions(std::ios::badbit); // Lets the file's own errors through.
    if (ranks_.rank() == 0) {
        length_ = reader_.emplace(stream_, name_, takes_matrix).size();
    }
    broadcast(ranks_, std::span(&length_, 1));
}

int StateFile::num_qubits() const {
    return qubits_for_length(length_, name_);
}

void StateFile::require_qubits(int num_qubits) const {
    require_length(length_, num_qubits, name_);
}

std::optional<Operator> StateFile::read_matrix() {
    std::array<bool, 2> form = {reader_ && reader_->is_matrix(), reader_ && reader_->is_column_major()};
    broadcast(ranks_, std::span<bool>(form));
    const auto [is_matrix, is_column_major] = form;
    if (!is_matrix) {
        return std::nullopt;
    }
    std::ignore = qubits_for_length(std::llround(std::sqrt(length_)), name_);
    backends::require_host_memory(2.0 * sizeof(Complex) * static_cast<double>(length_), name_);
    std::vector<Complex> entries(length_);
    read(entries);
    if (is_column_major) { // A density matrix's transpose is its conjugate.
        std::ranges::transform(entries, entries.begin(), [](Complex entry) { return std::conj(entry); });
    }
    return Operator::from_entries(std::move(entries));
}

double StateFile::load_into(Engine& engine, Precision precision) {
    return load_normalised(engine, num_qubits(), precision, name_, [&](std::span<Complex> stretch) { read(stretch); });
}

void StateFile::read(std::span<Complex> numbers) {
    if (reader_) {
        reader_->read(numbers);
    }
    broadcast(ranks_, numbers);
}

std::filesystem::path destination_on(const Ranks& ranks, const std::filesystem::path& path) {
    return ranks.rank() == 0 || path.empty() ? path : "/dev/null";
}

void write_state(backends::AtomicFile& file, Engine& engine, int num_qubits, Precision precision) {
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
    backends::AtomicFile::require_room(path, static_cast<double>(std::as_bytes(matrix.entries()).size()));
    backends::AtomicFile file(path);
    sim::write_header(file, {matrix.dimension(), matrix.dimension()}, Precision::double_);
    file.write(std::as_bytes(matrix.entries()));
    file.commit();
}

} // namespace kronket
