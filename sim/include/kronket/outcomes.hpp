// Measurement outcomes with a count or a probability each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kronket {

namespace sim {
template <typename Value>
class Tally;
}

/// A value, such as a count, for each outcome.
/// Reads like a const std::map<std::string, Value>, but keeps its keys as packed bits and spells them on demand.
/// A key holds every classical register, the last declared leftmost, with bit 0 of each on its right: "01 110".
template <typename Value>
class OutcomeMap {
public:
    using key_type = std::string;
    using mapped_type = Value;
    using value_type = std::pair<const std::string, Value>;
    using size_type = std::size_t;

    /// Gives each entry by value, in key order.
    class const_iterator {
    public:
        using iterator_category = std::bidirectional_iterator_tag;
        using value_type = OutcomeMap::value_type;
        using difference_type = std::ptrdiff_t;
        using reference = const value_type; // Const, so that `auto& [key, value]` binds to it.
        struct pointer {
            value_type entry;
            const value_type* operator->() const { return &entry; }
        };

        const_iterator() = default;
        reference operator*() const { return {map_->key_at(position_), map_->values_[position_]}; }
        pointer operator->() const { return {**this}; }
        const_iterator& operator++() { return *this = {map_, position_ + 1}; }
        const_iterator& operator--() { return *this = {map_, position_ - 1}; }
        const_iterator operator++(int) { return std::exchange(*this, {map_, position_ + 1}); }
        const_iterator operator--(int) { return std::exchange(*this, {map_, position_ - 1}); }
        bool operator==(const const_iterator&) const = default;

    private:
        friend OutcomeMap;
        const_iterator(const OutcomeMap* map, std::size_t position) : map_(map), position_(position) {}

        const OutcomeMap* map_ = nullptr;
        std::size_t position_ = 0;
    };
    using iterator = const_iterator;

    OutcomeMap() = default;

    /// @throws InputError unless the keys are all of 0s, 1s and spaces, and spelt alike.
    explicit OutcomeMap(const std::map<std::string, Value>& entries);

    [[nodiscard]] const_iterator begin() const { return {this, 0}; }
    [[nodiscard]] const_iterator end() const { return {this, size()}; }
    [[nodiscard]] std::size_t size() const { return values_.size(); }
    [[nodiscard]] bool empty() const { return values_.empty(); }

    [[nodiscard]] const_iterator find(std::string_view key) const { return {this, position_of(key)}; }
    [[nodiscard]] bool contains(std::string_view key) const { return find(key) != end(); }
    [[nodiscard]] std::size_t count(std::string_view key) const { return contains(key) ? 1 : 0; }

    /// @throws std::out_of_range if the outcome is not here, as std::map does.
    [[nodiscard]] Value at(std::string_view key) const;

    /// Zero if the outcome is not here.
    /// @throws InputError if `key` is not spelt like this map's keys.
    [[nodiscard]] Value operator[](std::string_view key) const;

    /// The `count` entries of greatest value, the greatest first; ties are in key order.
    [[nodiscard]] std::vector<std::pair<std::string, Value>> likeliest(std::size_t count) const;

    /// Over these bits alone, such as a Register's, with `bits[0]` on the right of each key.
    /// @throws InputError if a key has no such bit.
    [[nodiscard]] OutcomeMap marginal(const std::vector<int>& bits) const;

    /// With each key as the number whose bit j is the circuit's bit j.
    /// @throws InputError if one does not fit in 64 bits.
    [[nodiscard]] std::map<std::uint64_t, Value> to_integers() const;

    /// On one line: `{00: 494, 11: 506}`.
    friend std::ostream& operator<<(std::ostream& stream, const OutcomeMap& outcomes) { return outcomes.print(stream); }

    operator std::map<std::string, Value>() const { return {begin(), end()}; }
    bool operator==(const OutcomeMap&) const = default;

private:
    friend sim::Tally<Value>;

    [[nodiscard]] std::string key_at(std::size_t position) const;
    [[nodiscard]] std::size_t position_of(std::string_view key) const;
    [[nodiscard]] bool is_key(std::string_view key) const;
    std::ostream& print(std::ostream& stream) const;

    std::string zero_key_; ///< The key in which every bit is 0.
    std::size_t words_per_key_ = 1;
    std::vector<std::uint64_t> keys_;
    std::vector<Value> values_;
};

using Counts = OutcomeMap<std::int64_t>;
using Probabilities = OutcomeMap<double>;

extern template class OutcomeMap<std::int64_t>;
extern template class OutcomeMap<double>;

/// A table of 0s and 1s with a row for each shot. Column j is bit j, which is j places from the right of a key.
struct Samples {
    std::size_t shots = 0;
    std::size_t bits = 0;
    std::vector<std::uint8_t> values = {}; ///< Row-major.
};

/// The shots of `counts` in a random order, which for a result's seed is that of its `memory`.
/// @throws ResourceError if they do not fit.
[[nodiscard]] Samples to_samples(const Counts& counts, std::uint64_t seed);

} // namespace kronket
