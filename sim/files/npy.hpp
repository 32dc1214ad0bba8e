// NumPy's .npy format, streamed.
#pragma once

#include <kronket/backend.hpp>

#include <cstdint>
#include <istream>
#include <span>
#include <string>

namespace kronket::sim {

/// A reader of an .npy file.
/// It takes a vector of complex, real or whole numbers in either byte order, under a header of version 1, 2 or 3.
/// Each member throws an InputError that names the file and what is wrong with it.
class NpyReader {
public:
    /// Reads the header. With `takes_matrix`, the array may also be a square.
    NpyReader(std::istream& stream, std::string name, bool takes_matrix = false);

    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] bool is_matrix() const { return is_matrix_; }
    [[nodiscard]] bool is_column_major() const { return is_column_major_; }

    /// The next numbers. After the last, it checks that the file ends there.
    void read(std::span<Complex> numbers);

private:
    [[noreturn]] void fail(std::string_view cause) const;
    [[nodiscard]] std::string read_header_bytes(std::size_t count);
    [[nodiscard]] std::string_view field(std::string_view header, std::string_view key) const;
    void parse_type(std::string_view text);
    void parse_shape(std::string_view text, bool takes_matrix);

    std::istream& stream_;
    std::string name_;
    std::uint64_t size_ = 0;
    std::uint64_t done_ = 0;
    std::size_t parts_ = 1; ///< 2 for a complex type.
    std::size_t part_bytes_ = 0;
    bool swapped_ = false;
    bool is_matrix_ = false;
    bool is_column_major_ = false;
    double (*decode_)(const char*) = nullptr;
};

/// The header of a row-major array of complex numbers in this machine's byte order.
[[nodiscard]] std::string npy_header(std::span<const std::uint64_t> shape, Precision precision);

} // namespace kronket::sim
