// Parses and writes the .npy header, and converts the numbers that follow it.
#include "sim/files/npy.hpp"

#include "backends/support/numbers.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kronket::sim {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

template <typename Number>
double decode(const char* bytes) {
    Number number{};
    std::memcpy(&number, bytes, sizeof number);
    return static_cast<double>(number);
}

struct Dtype {
    std::string_view name;
    std::size_t parts;
    std::size_t part_bytes;
    double (*decode)(const char*);
};

template <typename Number>
constexpr Dtype type(std::string_view name, std::size_t parts = 1) {
    return {name, parts, sizeof(Number), decode<Number>};
}

constexpr std::array types = {type<double>("c16", 2),    type<float>("c8", 2),      type<double>("f8"),
                              type<float>("f4"),         type<std::int64_t>("i8"),  type<std::int32_t>("i4"),
                              type<std::int16_t>("i2"),  type<std::int8_t>("i1"),   type<std::uint64_t>("u8"),
                              type<std::uint32_t>("u4"), type<std::uint16_t>("u2"), type<std::uint8_t>("u1"),
                              type<std::uint8_t>("b1")};

std::string_view skip(std::string_view text, std::string_view characters) {
    return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

} // namespace

NpyReader::NpyReader(std::istream& stream, std::string name, bool takes_matrix)
    : stream_(stream), name_(std::move(name)) {
    std::string start(magic.size(), '\0');
    stream_.read(start.data(), std::ssize(start));
    if (start != magic) {
        fail(start.starts_with("PK") ? "this is an .npz archive; save one array with numpy.save"
                                     : "this is not a NumPy .npy file; numpy.save writes one");
    }
    const int version = static_cast<unsigned char>(read_header_bytes(2)[0]);
    if (version < 1 || version > 3) {
        fail(fmt::format("its .npy version is {}, but only 1, 2 and 3 are known", version));
    }
    std::size_t length = 0;
    int shift = 0;
    for (const char byte : read_header_bytes(version == 1 ? 2 : 4)) {
        length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
        shift += 8;
    }
    constexpr std::size_t longest_header = 1 << 20;
    if (length > longest_header) {
        fail(fmt::format("its header claims to be {} bytes long", length));
    }
    const std::string header = read_header_bytes(length);
    parse_type(field(header, "descr"));
    parse_shape(field(header, "shape"), takes_matrix);
    is_column_major_ = is_matrix_ && field(header, "fortran_order").starts_with("True");
}

void NpyReader::read(std::span<Complex> numbers) {
    constexpr std::size_t batch = 1 << 14;
    const std::size_t stride = parts_ * part_bytes_;
    std::vector<char> bytes(std::min(numbers.size(), batch) * stride);
    while (!numbers.empty()) {
        const std::size_t count = std::min(numbers.size(), batch);
        if (!stream_.read(bytes.data(), static_cast<std::streamsize>(count * stride))) {
            fail(fmt::format("the file is cut short: it holds {} of its {} numbers", done_ + stream_.gcount() / stride,
                             size_));
        }
        for (std::size_t part = 0; swapped_ && part < count * parts_; ++part) {
            std::ranges::reverse(std::span(bytes).subspan(part * part_bytes_, part_bytes_));
        }
        for (std::size_t i = 0; i < count; ++i) {
            const char* number = &bytes[i * stride];
            numbers[i] = {decode_(number), parts_ == 2 ? decode_(number + part_bytes_) : 0};
        }
        done_ += count;
        numbers = numbers.subspan(count);
    }
    if (done_ == size_ && stream_.peek() != std::istream::traits_type::eof()) {
        fail(fmt::format("more data follows its {} numbers; save one array to a file", size_));
    }
}

void NpyReader::fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", name_, cause));
}

std::string NpyReader::read_header_bytes(std::size_t count) {
    std::string bytes(count, '\0');
    if (!stream_.read(bytes.data(), std::ssize(bytes))) {
        fail("the file is cut short, within its header");
    }
    return bytes;
}

/// The header is a Python dictionary; this is the text from the value of `key` on.
std::string_view NpyReader::field(std::string_view header, std::string_view key) const {
    const auto colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos) {
        fail(fmt::format("its header has no '{}'", key));
    }
    return skip(header.substr(colon + 1), " ");
}

void NpyReader::parse_type(std::string_view text) {
    text = skip(text, "'\"");
    text = text.substr(0, text.find_first_of("'\""));
    const auto found = std::ranges::find(types, skip(text, "<>|="), &Dtype::name);
    if (found == types.end()) {
        fail(fmt::format("its type is '{:.20}'; save it as complex128, complex64, float64 or float32", text));
    }
    parts_ = found->parts;
    part_bytes_ = found->part_bytes;
    decode_ = found->decode;
    swapped_ = (text[0] == '<' || text[0] == '>') && text[0] != native_order;
}

void NpyReader::parse_shape(std::string_view text, bool takes_matrix) {
    const auto close = text.find(')');
    if (!text.starts_with('(') || close == std::string_view::npos) {
        fail("its header has a malformed shape");
    }
    size_ = 1;
    for (auto rest = skip(text.substr(1, close - 1), " "); !rest.empty(); rest = skip(rest, ", ")) {
        const auto length = backends::take_number<std::uint64_t>(rest);
        if (!length) {
            fail("its header has a malformed shape");
        }
        if (*length != 1 && size_ != 1) {
            const bool is_square = *length == size_ && !is_matrix_ && size_ < std::uint64_t{1} << 32;
            if (!is_square || !takes_matrix) {
                fail(fmt::format("its shape is {:.60}, but a state is a vector; flatten it{}",
                                 text.substr(0, close + 1),
                                 is_square ? ", or name the density method if it is a density matrix" : ""));
            }
            is_matrix_ = true;
        }
        size_ *= *length;
    }
}

std::string npy_header(std::span<const std::uint64_t> shape, Precision precision) {
    auto text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", native_order,
                            precision == Precision::single ? "c8" : "c16", fmt::join(shape, ", "),
                            shape.size() == 1 ? "," : "");
    // The numbers start at a multiple of 64 bytes, after the magic, the version and the length.
    constexpr std::size_t preamble = magic.size() + 4;
    text.append(63 - (preamble + text.size()) % 64, ' ').push_back('\n');
    return std::string(magic) +
           std::string{1, 0, static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)} + text;
}

} // namespace kronket::sim
