// Keeps built OpenCL programs on disk.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace kronket::backends::opencl {

/// A folder of built programs, and of marks for those that failed, which any number of threads and processes may
/// share. Nothing here fails: a damaged entry is a miss, and one that cannot be written is dropped.
class ProgramCache {
public:
    using Binary = std::vector<unsigned char>;

    /// $KRONKET_CACHE_DIR, or else kronket/ in $XDG_CACHE_HOME or ~/.cache. Empty if there is none.
    [[nodiscard]] static std::filesystem::path default_folder();

    /// An empty path turns the cache off.
    explicit ProgramCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// `key` holds everything that the binary depends on.
    [[nodiscard]] std::optional<Binary> load(std::string_view key) const;
    void store(std::string_view key, const Binary& binary) const;

    /// Whether there is an entry, which this does not read.
    [[nodiscard]] bool has(std::string_view key) const;

    /// The mark stands until a binary is stored under its key.
    void mark_failed(std::string_view key) const;
    [[nodiscard]] bool has_failed(std::string_view key) const;

private:
    [[nodiscard]] std::filesystem::path entry(std::string_view key) const;

    std::filesystem::path folder_;
};

} // namespace kronket::backends::opencl
