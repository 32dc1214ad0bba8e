// The OpenCL runtime's errors, and its program cache in bad conditions.
#include "backends/opencl/runtime.hpp"

#include "backends/opencl/speed.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/targets.hpp"

#include <kronket/error.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <fstream>
#include <future>

using namespace kronket;
using namespace kronket::backends::opencl;
using doctest::Contains;
namespace fs = std::filesystem;

namespace {

fs::path first_file(const test::Scratch& folder) {
    return *fs::directory_iterator(folder.path());
}

/// Builds and runs a kernel that writes `value`, in a new runtime, as a new process would.
int answer(const fs::path& cache, int value) {
    Runtime runtime(Runtime::of(0).device(), Runtime::of(0).info(), ProgramCache(cache));
    const auto program = runtime.program(
        {{"kernel void answer(global int* out)", "{ *out = VALUE; }"}, "-DVALUE=" + std::to_string(value)});
    auto kernel = Runtime::kernel(program, "answer");
    const Buffer buffer = runtime.allocate(sizeof(int));
    runtime.launch(kernel, 1, 1, *buffer);
    int result = 0;
    runtime.read(*buffer, 0, sizeof result, &result);
    return result;
}

} // namespace

TEST_CASE("the cache returns only what was stored whole under the same key") {
    const test::Scratch folder;
    const ProgramCache cache(folder.path());
    const ProgramCache::Binary binary = {0, 10, 13, 255, 7};
    CHECK_FALSE(cache.load("key"));
    cache.store("key", binary);
    CHECK(cache.load("key") == binary);
    CHECK_FALSE(cache.load("other"));

    const fs::path file = first_file(folder);
    for (auto position = fs::file_size(file); position-- > 0;) {
        std::fstream(file).seekp(static_cast<std::streamoff>(position)).put('?');
        CHECK_FALSE(cache.load("key"));
        cache.store("key", binary);
        fs::resize_file(file, position);
        CHECK_FALSE(cache.load("key"));
        cache.store("key", binary);
    }
    CHECK(folder.file_count() == 1);
}

TEST_CASE("readers never meet a half-written entry") {
    const test::Scratch folder;
    const ProgramCache cache(folder.path());
    const ProgramCache::Binary binary(1 << 16, 42);
    const auto misses = [&] {
        int count = 0;
        for (int round = 0; round < 30; ++round) {
            cache.store("key", binary);
            count += cache.load("key") == binary ? 0 : 1;
        }
        return count;
    };
    auto other = std::async(std::launch::async, misses);
    CHECK(misses() == 0);
    CHECK(other.get() == 0);
    CHECK(folder.file_count() == 1);
}

TEST_CASE("programs are cached by their options, and survive a bad cache") {
    if (!test::available(Backend::opencl)) {
        return;
    }
    const test::Scratch folder;
    CHECK(answer(folder.path(), 7) == 7);
    REQUIRE(folder.file_count() == 1);
    const fs::path file = first_file(folder);

    const auto long_ago = fs::last_write_time(file) - std::chrono::hours(1);
    fs::last_write_time(file, long_ago);
    CHECK(answer(folder.path(), 7) == 7);
    CHECK(fs::last_write_time(file) == long_ago);

    const auto size = fs::file_size(file);
    fs::resize_file(file, size - 100);
    CHECK(answer(folder.path(), 7) == 7);
    CHECK(fs::file_size(file) > size - 100);

    // Nothing can be created under a file, even by root.
    CHECK(answer(file / "unwritable", 7) == 7);
    CHECK(answer("", 7) == 7);
    CHECK(answer(folder.path(), 8) == 8);
    CHECK(folder.file_count() == 2);
}

TEST_CASE("failures name their cause") {
    if (!test::available(Backend::opencl)) {
        return;
    }
    Runtime& runtime = Runtime::of(0);
    CHECK(&runtime == &Runtime::of(0));
    CHECK_THROWS_WITH_AS((void)Runtime::of(99), Contains("no opencl device 99"), ResourceError);
    CHECK_THROWS_WITH_AS((void)runtime.program({.sources = {"kernel void f() { misspelt = 1; }"}}),
                         Contains("misspelt"), DeviceError);
    CHECK_THROWS_WITH_AS((void)runtime.allocate(runtime.limits().largest_buffer_bytes + 1), Contains("largest"),
                         ResourceError);
    CHECK_THROWS_AS(check(CL_MEM_OBJECT_ALLOCATION_FAILURE, "launch"), ResourceError);
    CHECK_THROWS_AS(check(CL_INVALID_VALUE, "launch"), DeviceError);
}

TEST_CASE("a small device without doubles refuses what it cannot do") {
    if (!test::available(Backend::opencl)) {
        return;
    }
    constexpr std::uint64_t mebibyte = 1 << 20;
    DeviceInfo info = Runtime::of(0).info();
    info.has_double = false;
    info.memory_bytes = 64 * mebibyte;
    Runtime runtime(Runtime::of(0).device(), info, ProgramCache(""));

    CHECK_THROWS_AS((void)runtime.program({.sources = {"kernel void f(global double* x) { *x = 1; }"}}), DeviceError);
    {
        const Buffer held = runtime.allocate(40 * mebibyte);
        CHECK_THROWS_WITH_AS((void)runtime.allocate(40 * mebibyte), Contains("24 MiB free"), ResourceError);
    }
    CHECK(runtime.available_memory() == info.memory_bytes);
}

TEST_CASE("a device's speed can be measured in each precision that it has") {
    if (!test::available(Backend::opencl)) {
        return;
    }
    for (const Precision precision : {Precision::single, Precision::double_}) {
        if (precision == Precision::single || Runtime::of(0).info().has_double) {
            const backends::Speed speed = measure_speed(0, precision);
            CHECK(std::isnormal(speed.bytes));
            CHECK(std::isnormal(speed.multiply_adds));
        }
    }
}
