#include "sim/batch/pieces.hpp"

#include "sim/engine/progress_reporter.hpp"

#include <algorithm>

namespace kronket::sim {

std::size_t Pieces::rows_in_each(backends::BatchSize each, std::size_t host_bytes, std::size_t rows) const {
    constexpr std::size_t least_numbers = 1 << 16; // That are worth a stream of their own.
    const backends::BatchShape& shape = place_.shape;
    const std::size_t numbers = bit(each.width) + 4 * each.matrices + each.sums;
    const std::size_t fitting =
        shape.piece_bytes / (backends::amplitude_bytes(place_.precision) * numbers + host_bytes);
    const std::size_t share = shape.streams > 0 ? std::max(rows / shape.streams + 1, least_numbers / numbers) : rows;
    const std::size_t most = std::max(fitting / shape.row_multiple, std::size_t{1}) * shape.row_multiple;
    return std::min(most, rounded_up(std::min(rows, share), shape.row_multiple));
}

void Pieces::for_each(std::size_t count, const backends::BatchSize& size,
                      const std::function<void(backends::Batch&, std::size_t)>& work) {
    if (size.rows > size_.rows || size.width != size_.width || size.matrices != size_.matrices ||
        size.sums != size_.sums) {
        batches_.clear();
        size_ = size;
    }
    const int most = place_.shape.streams > 0 ? std::min(place_.threads, place_.shape.streams) : place_.threads;
    const std::size_t workers = std::min<std::size_t>(most, count);
    batches_.resize(std::max(batches_.size(), workers));

    for_each_in_order(static_cast<int>(workers), count, [&](int worker, std::size_t piece) {
        if (!batches_[worker]) {
            batches_[worker] = place_.device->allocate_batch(place_.precision, size_);
        }
        work(*batches_[worker], piece);
    });
}

} // namespace kronket::sim
