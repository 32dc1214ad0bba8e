// Decimal text for indices of any width.
#include <kronket/basis_index.hpp>

#include <kronket/error.hpp>

#include <fmt/format.h>
#include <ranges>

namespace kronket {

using Wide = unsigned __int128;

BasisIndex::BasisIndex(std::uint64_t index, bool negative) : words_(index == 0 ? 0 : 1, index) {
    if (negative) {
        throw InputError(fmt::format("the index of an amplitude cannot be negative, but it is -{}", -index));
    }
}

BasisIndex BasisIndex::parse(std::string_view decimal) {
    if (decimal.empty() || decimal.find_first_not_of("0123456789") != std::string_view::npos) {
        throw InputError(
            fmt::format("'{}' is not the index of an amplitude: write a whole number in decimal", decimal));
    }
    BasisIndex index(0);
    for (const char digit : decimal) {
        Wide carry = digit - '0';
        for (auto& word : index.words_) {
            carry += Wide{word} * 10;
            word = static_cast<std::uint64_t>(carry);
            carry >>= 64;
        }
        if (carry != 0) {
            index.words_.push_back(static_cast<std::uint64_t>(carry));
        }
    }
    return index;
}

std::string BasisIndex::to_string() const {
    std::string digits;
    for (auto rest = words_; !rest.empty();) {
        Wide remainder = 0;
        for (auto& word : std::views::reverse(rest)) {
            remainder = remainder << 64 | word;
            word = static_cast<std::uint64_t>(remainder / 10);
            remainder %= 10;
        }
        digits += static_cast<char>('0' + remainder);
        if (rest.back() == 0) {
            rest.pop_back();
        }
    }
    return digits.empty() ? "0" : std::string(digits.rbegin(), digits.rend());
}

} // namespace kronket
