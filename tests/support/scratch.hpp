// Files that a test makes and throws away.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace kronket::test {

/// A new, empty folder, which is removed with all it holds.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    [[nodiscard]] std::filesystem::path path(std::string_view name = {}) const { return folder_ / name; }

    /// Returns the file's path.
    std::filesystem::path write(std::string_view name, std::string_view bytes) const;
    [[nodiscard]] std::string read(std::string_view name) const;
    [[nodiscard]] std::ptrdiff_t file_count() const;

private:
    std::filesystem::path folder_;
};

} // namespace kronket::test
