// Converts between packed keys and their spelling.
#include <kronket/outcomes.hpp>

#include "sim/engine/rows.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <ostream>
#include <ranges>

namespace kronket {

template <typename Value>
OutcomeMap<Value>::OutcomeMap(const std::map<std::string, Value>& entries) {
    if (entries.empty()) {
        return;
    }
    zero_key_ = entries.begin()->first;
    std::ranges::replace_if(zero_key_, [](char digit) { return digit != ' '; }, '0');
    sim::BitRows rows = sim::zero_rows(entries.size(), std::ranges::count(zero_key_, '0'));
    for (const auto& [key, value] : entries) {
        if (!is_key(key)) {
            throw InputError(fmt::format("'{}' cannot be an outcome here: the keys look like '{}'", key, zero_key_));
        }
        for (std::size_t next = 0; const char digit : std::views::reverse(key)) {
            if (digit == '1') {
                sim::flip_bit(sim::row_at(rows, size()), next);
            }
            next += digit == ' ' ? 0 : 1;
        }
        values_.push_back(value);
    }
    words_per_key_ = rows.words_per_row;
    keys_ = std::move(rows.words);
}

template <typename Value>
std::string OutcomeMap<Value>::key_at(std::size_t position) const {
    const auto row = sim::Row(keys_).subspan(position * words_per_key_, words_per_key_);
    std::string key = zero_key_;
    std::size_t next = 0;
    for (char& digit : std::views::reverse(key)) {
        if (digit != ' ') {
            digit = sim::get_bit(row, next++) ? '1' : '0';
        }
    }
    return key;
}

template <typename Value>
bool OutcomeMap<Value>::is_key(std::string_view key) const {
    return std::ranges::equal(key, zero_key_, {}, [](char digit) { return digit == '1' ? '0' : digit; });
}

template <typename Value>
std::size_t OutcomeMap<Value>::position_of(std::string_view key) const {
    // Keys of one shape sort as text just as they do as numbers, so any text can be searched for.
    const auto found = std::partition_point(values_.begin(), values_.end(),
                                            [&](const Value& value) { return key_at(&value - values_.data()) < key; });
    const auto position = static_cast<std::size_t>(found - values_.begin());
    return position < size() && key_at(position) == key ? position : size();
}

template <typename Value>
Value OutcomeMap<Value>::at(std::string_view key) const {
    const std::size_t position = position_of(key);
    if (position == size()) {
        throw std::out_of_range(fmt::format("the outcome '{}' is not among the {} that occurred", key, size()));
    }
    return values_[position];
}

template <typename Value>
Value OutcomeMap<Value>::operator[](std::string_view key) const {
    if (!empty() && !is_key(key)) {
        throw InputError(fmt::format("'{}' cannot be an outcome here: the keys look like '{}'", key, zero_key_));
    }
    const std::size_t position = position_of(key);
    return position == size() ? 0 : values_[position];
}

template <typename Value>
std::vector<std::pair<std::string, Value>> OutcomeMap<Value>::likeliest(std::size_t count) const {
    std::vector<std::size_t> order(size());
    std::iota(order.begin(), order.end(), 0);
    count = std::min(count, size());
    std::ranges::partial_sort(order, order.begin() + count, {},
                              [&](std::size_t position) { return std::pair(-values_[position], position); });
    std::vector<std::pair<std::string, Value>> entries;
    entries.reserve(count);
    for (const std::size_t position : std::span(order).first(count)) {
        entries.emplace_back(key_at(position), values_[position]);
    }
    return entries;
}

template <typename Value>
OutcomeMap<Value> OutcomeMap<Value>::marginal(const std::vector<int>& bits) const {
    const auto width = std::ranges::count(zero_key_, '0');
    for (const int index : bits) {
        if (index < 0 || (index >= width && !empty())) {
            throw InputError(
                fmt::format("bit {} is outside the outcomes, whose keys look like '{}'", index, zero_key_));
        }
    }
    OutcomeMap part;
    part.zero_key_.assign(bits.size(), '0');
    part.words_per_key_ = sim::words_for(bits.size());
    std::map<std::vector<std::uint64_t>, Value> sums; // The highest word comes first, so they sort as keys do.
    for (std::size_t position = 0; position < size(); ++position) {
        const auto row = sim::Row(keys_).subspan(position * words_per_key_, words_per_key_);
        std::vector<std::uint64_t> words(part.words_per_key_);
        for (std::size_t j = 0; j < bits.size(); ++j) {
            words[words.size() - 1 - j / 64] |= sim::get_bit(row, bits[j]) ? bit(static_cast<int>(j % 64)) : 0;
        }
        sums[std::move(words)] += values_[position];
    }
    for (const auto& [words, value] : sums) {
        part.keys_.insert(part.keys_.end(), words.rbegin(), words.rend());
        part.values_.push_back(value);
    }
    return part;
}

template <typename Value>
std::map<std::uint64_t, Value> OutcomeMap<Value>::to_integers() const {
    std::map<std::uint64_t, Value> numbered;
    for (std::size_t position = 0; position < size(); ++position) {
        const auto row = sim::Row(keys_).subspan(position * words_per_key_, words_per_key_);
        if (std::ranges::any_of(row.subspan(1), [](std::uint64_t word) { return word != 0; })) {
            throw InputError("an outcome does not fit in a 64-bit integer; take the marginal of fewer bits first");
        }
        numbered.emplace_hint(numbered.end(), row.front(), values_[position]);
    }
    return numbered;
}

template <typename Value>
std::ostream& OutcomeMap<Value>::print(std::ostream& stream) const {
    stream << '{';
    for (std::size_t position = 0; position < size(); ++position) {
        stream << (position == 0 ? "" : ", ") << key_at(position) << ": " << values_[position];
    }
    return stream << '}';
}

template class OutcomeMap<std::int64_t>;
template class OutcomeMap<double>;

} // namespace kronket
