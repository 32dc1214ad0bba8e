// Write, flush, then rename.
#include "sim/files/atomic_file.hpp"

#include "backends/memory.hpp"

#include <kronket/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <random>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <utility>

namespace kronket::sim {
namespace {

constexpr const char* open_files = "/proc/self/fd";

/// A file that vanishes with its process, even one that is killed; or -1 where the system has none.
int open_unnamed([[maybe_unused]] const std::filesystem::path& folder) {
#ifdef O_TMPFILE
    if (access(open_files, F_OK) == 0) {
        return open(folder.empty() ? "." : folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    }
#endif
    return -1;
}

} // namespace

AtomicFile::AtomicFile(const std::filesystem::path& path) : name_(path) {
    struct stat old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
        check(descriptor_ >= 0);
        return;
    }
    check(!exists || access(path.c_str(), W_OK) == 0);
    std::error_code error;
    destination_ = std::filesystem::weakly_canonical(path, error);
    errno = error.value();
    check(!error);
    temporary_ = destination_.parent_path() / fmt::format(".kronket-{:08x}.part", std::random_device()());
    descriptor_ = open_unnamed(destination_.parent_path());
    is_named_ = descriptor_ < 0;
    if (is_named_) {
        descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    check(descriptor_ >= 0);
    if (exists) {
        fchmod(descriptor_, old.st_mode & 0777); // Some file systems keep no modes, which is no reason to fail.
    }
}

AtomicFile::~AtomicFile() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
    if (is_named_) {
        unlink(temporary_.c_str());
    }
}

void AtomicFile::require_room(const std::filesystem::path& path, double bytes) {
    std::error_code ignored;
    if (std::filesystem::is_other(path, ignored)) {
        return;
    }
    const AtomicFile trial(path);
    struct statvfs disk{};
    const bool known = fstatvfs(trial.descriptor_, &disk) == 0;
    const double free = static_cast<double>(disk.f_bavail) * static_cast<double>(disk.f_frsize);
    if (known && bytes > free) {
        throw DeviceError(fmt::format("cannot write {}: it needs {} of space, but the disk has {} left", path.string(),
                                      backends::format_bytes(bytes), backends::format_bytes(free)));
    }
}

void AtomicFile::write(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const auto written = ::write(descriptor_, bytes.data(), bytes.size());
        check(written >= 0 || errno == EINTR);
        bytes = bytes.subspan(written < 0 ? 0 : written);
    }
}

void AtomicFile::commit() {
    check(temporary_.empty() || fsync(descriptor_) == 0);
    if (!temporary_.empty() && !is_named_) {
        const auto unnamed = fmt::format("{}/{}", open_files, descriptor_);
        is_named_ = linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0;
        check(is_named_);
    }
    check(close(std::exchange(descriptor_, -1)) == 0);
    check(temporary_.empty() || rename(temporary_.c_str(), destination_.c_str()) == 0);
    is_named_ = false;
}

void AtomicFile::check(bool succeeded) const {
    if (!succeeded) {
        const auto reason = std::generic_category().message(errno);
        throw DeviceError(fmt::format("cannot write {}: {}", name_.string(), reason));
    }
}

} // namespace kronket::sim
