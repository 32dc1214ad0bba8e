// An entry is its whole key, the binary's checksum and the binary, since drivers crash on a damaged or foreign binary.
#include "backends/opencl/program_cache.hpp"

#include "backends/support/hash.hpp"

#include <kronket/error.hpp>
#include <kronket/files.hpp>

#include <cstdlib>
#include <fmt/format.h>
#include <fstream>
#include <sstream>

namespace kronket::backends::opencl {
namespace {

std::string digest(std::string_view bytes) {
    return fmt::format("{:016x}", hash_bytes(bytes));
}

std::string header(std::string_view key, std::string_view binary) {
    return fmt::format("{}\n{}\n{}\n", key.size(), key, digest(binary));
}

std::string failure_key(std::string_view key) {
    return fmt::format("failure of {}", digest(key));
}

std::filesystem::path environment_path(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

} // namespace

std::filesystem::path ProgramCache::default_folder() {
    if (std::getenv("KRONKET_CACHE_DIR") != nullptr) {
        return environment_path("KRONKET_CACHE_DIR");
    }
    if (const auto caches = environment_path("XDG_CACHE_HOME"); caches.is_absolute()) {
        return caches / "kronket";
    }
    const auto home = environment_path("HOME");
    return home.is_absolute() ? home / ".cache" / "kronket" : std::filesystem::path();
}

std::filesystem::path ProgramCache::entry(std::string_view key) const {
    return folder_ / fmt::format("opencl-{}.bin", digest(key));
}

bool ProgramCache::has(std::string_view key) const {
    std::error_code ignored;
    return !folder_.empty() && std::filesystem::is_regular_file(entry(key), ignored);
}

std::optional<ProgramCache::Binary> ProgramCache::load(std::string_view key) const {
    if (!has(key)) {
        return std::nullopt;
    }
    std::ostringstream stream;
    stream << std::ifstream(entry(key), std::ios::binary).rdbuf();
    const std::string_view contents = stream.view();
    const std::size_t header_size = header(key, "").size();
    if (contents.size() <= header_size) {
        return std::nullopt;
    }
    const auto binary = contents.substr(header_size);
    if (!contents.starts_with(header(key, binary))) {
        return std::nullopt;
    }
    return Binary(binary.begin(), binary.end());
}

void ProgramCache::store(std::string_view key, const Binary& binary) const {
    if (folder_.empty()) {
        return;
    }
    std::error_code error;
    std::filesystem::create_directories(folder_, error);
    const std::string bytes(binary.begin(), binary.end());
    try {
        save_text(header(key, bytes) + bytes, entry(key));
    } catch (const DeviceError&) { // NOLINT(bugprone-empty-catch): the program is only built again next time.
    }
}

void ProgramCache::mark_failed(std::string_view key) const {
    store(failure_key(key), {1});
}

bool ProgramCache::has_failed(std::string_view key) const {
    return has(failure_key(key)) && !has(key);
}

} // namespace kronket::backends::opencl
