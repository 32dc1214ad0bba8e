// Runs a batch of any size in bounded memory, a piece at a time.
#pragma once

#include "sim/choice/choice.hpp"

namespace kronket::sim {

/// The memory of the pieces that are in hand at one time, one for each worker. It is kept from call to call.
class Pieces {
public:
    explicit Pieces(BatchPlace place) : place_(std::move(place)) {}

    [[nodiscard]] const BatchPlace& place() const { return place_; }

    /// How many of `rows` rows go in a piece, if each takes so much, and `host_bytes` on the host. It does not depend
    /// on the thread count.
    [[nodiscard]] std::size_t rows_in_each(backends::BatchSize each, std::size_t host_bytes, std::size_t rows) const;

    /// Calls `work(batch, piece)` for each of `count` pieces, on several threads, and reports the progress.
    /// The error is that of the first piece that fails.
    void for_each(std::size_t count, const backends::BatchSize& size,
                  const std::function<void(backends::Batch&, std::size_t)>& work);

    void release_memory() { batches_.clear(); }

private:
    BatchPlace place_;
    backends::BatchSize size_;
    std::vector<std::unique_ptr<backends::Batch>> batches_;
};

/// `count`, rounded up to a multiple of `step`.
[[nodiscard]] constexpr std::size_t rounded_up(std::size_t count, std::size_t step) {
    return (count + step - 1) / step * step;
}

} // namespace kronket::sim
