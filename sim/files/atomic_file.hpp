// Writes a file so that a failure or an interruption leaves the old one whole.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace kronket::sim {

/// Collects the bytes in a temporary file beside the destination, and removes them unless commit() is reached.
/// A link is followed; a pipe or a device, which cannot be replaced, is written directly.
/// Each member throws DeviceError, with the system's reason, if it fails.
class AtomicFile {
public:
    explicit AtomicFile(const std::filesystem::path& path);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    /// Finds, before any long work and without writing, whether a file of this size could be put there.
    static void require_room(const std::filesystem::path& path, double bytes);

    void write(std::span<const std::byte> bytes);
    void commit();

private:
    void check(bool succeeded) const;

    std::filesystem::path name_; ///< As the user gave it.
    std::filesystem::path destination_;
    std::filesystem::path temporary_;
    int descriptor_ = -1;
    bool is_named_ = false; ///< Whether `temporary_` exists.
};

} // namespace kronket::sim
