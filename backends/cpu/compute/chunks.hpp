// Shares a range among threads in chunks whose bounds do not depend on the thread count, so that rounding does not.
#pragma once

#include "backends/compute/driver.hpp"

#include <algorithm>
#include <vector>

namespace kronket::compute::cpu {

using detail::Index;

/// Elements that stay in the first-level cache, and that a float can sum with little loss.
inline constexpr Index chunk_elements = 2048;

/// Calls `body(first, count)`, which must not throw, for each chunk of `length`.
template <class Body>
void for_each_chunk(Index length, Index chunk, const Body& body) {
    constexpr Index chunks_worth_threads = 16;
    const Index chunks = detail::divide_up(length, chunk);
#pragma omp parallel for schedule(static) if (chunks >= chunks_worth_threads)
    for (Index index = 0; index < chunks; ++index) {
        body(index * chunk, std::min(chunk, length - index * chunk));
    }
}

/// What `body(first, count)` returns for each chunk, in order.
template <class Result, class Body>
[[nodiscard]] std::vector<Result> map_chunks(Index length, const Body& body) {
    std::vector<Result> results(detail::divide_up(length, chunk_elements));
    for_each_chunk(length, chunk_elements,
                   [&](Index first, Index count) { results[first / chunk_elements] = body(first, count); });
    return results;
}

} // namespace kronket::compute::cpu
