// Tables with an entry for each value of some bits, built one bit at a time.
#pragma once

#include <algorithm>
#include <vector>

namespace kronket {

/// Appends each entry again, as `step` changes it.
template <typename Entry, typename Step>
void double_table(std::vector<Entry>& table, Step step) {
    const std::size_t size = table.size();
    table.resize(2 * size);
    std::transform(table.data(), table.data() + size, table.data() + size, step);
}

} // namespace kronket
