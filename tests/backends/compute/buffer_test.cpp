// Buffers, views, and the errors of the compute layer.
#include "tests/backends/compute/support.hpp"

#include <future>

using namespace kronket;
using namespace kronket::compute;
using namespace kronket::test;
using doctest::Contains;

static_assert(!std::is_copy_constructible_v<Buffer<float>>);
static_assert(!std::is_convertible_v<VectorView<const float>, VectorView<float>>);

TEST_CASE("a buffer starts as zeros, and its views outlive it") {
    for_each_device<int>([](const Device& device) {
        const auto matrix = Buffer<std::int16_t>(device, 15).slice(3, 12).matrix(4, 3);
        CHECK(matrix.device() == Device(device.info().backend));
        matrix.row(1).assign(std::vector<std::int16_t>{1, 2, 3});
        copy(matrix.row(1), matrix.row(3));
        copy(matrix.row(1), matrix.row(1));
        CHECK(matrix.entries().to_vector() == std::vector<std::int16_t>{0, 0, 0, 1, 2, 3, 0, 0, 0, 1, 2, 3});
    });
}

TEST_CASE("a buffer that cannot fit is refused, and the device goes on working") {
    for_each_device<float>([](const Device& device) {
        CHECK_THROWS_WITH_AS(Buffer<float>(device, std::size_t{1} << 42), Contains("16 TiB"), ResourceError);
        CHECK_THROWS_AS(Buffer<ComplexFloat>(device, std::size_t{1} << 62), ResourceError);
        CHECK_THROWS_WITH_AS(Buffer<float>(device, -1), Contains("-1"), InputError);
        CHECK_THROWS_WITH_AS(Device(device.info().backend, 99), Contains("99"), ResourceError);
        if (!device.info().has_double) {
            CHECK_THROWS_WITH_AS(Buffer<double>(device, 1), Contains("Precision::single"), ResourceError);
        }
        CHECK(sum(Buffer<float>(device, {1, 2})) == 3);
    });
}

TEST_CASE("threads may share a device") {
    for_each_device<float>([](const Device& device) {
        const auto mistakes = [&](int value) {
            int count = 0;
            for (int round = 0; round < 50; ++round) {
                const Buffer<float> values(device, 1000);
                fill(value, values);
                count += sum(values) == 1000 * value && asum(values) == 1000 * value ? 0 : 1;
            }
            return count;
        };
        auto other = std::async(std::launch::async, mistakes, 2);
        CHECK(mistakes(3) == 0);
        CHECK(other.get() == 0);
    });
}

TEST_CASE("a mismatch of shapes names both sides") {
    const Buffer<float> six(Device(), 6);
    const Buffer<float> four(Device(), 4);
    const Buffer<float> out(Device(), 6);
    CHECK_THROWS_WITH_AS(dot(six.matrix(2, 3), four.matrix(2, 2), out.matrix(2, 3)),
                         "dot: b is 2 by 2, but must be 3 by 2 because a is 2 by 3", InputError);
    CHECK_THROWS_WITH_AS(dot(six.matrix(3, 2), four.matrix(2, 2), out.matrix(2, 3)),
                         "dot: out is 2 by 3, but must be 3 by 2 because a is 3 by 2 and b is 2 by 2", InputError);
    CHECK_THROWS_WITH_AS(add(six, four, out), "add: the second operand has 4 elements, but out has 6", InputError);
    CHECK_THROWS_WITH_AS((void)inner(six, four), "inner: x has 6 elements, but y has 4", InputError);
    CHECK_THROWS_AS(axpy(1, six, four), InputError);
    CHECK_THROWS_AS(copy(six, four), InputError);
    CHECK_THROWS_AS(convert(six, Buffer<double>(Device(), 4)), InputError);
    CHECK_THROWS_AS(squared_magnitude(Buffer<ComplexFloat>(Device(), 3), six), InputError);
    CHECK_THROWS_AS(kron(six.matrix(2, 3), four.matrix(2, 2), out.matrix(2, 3)), InputError);
    CHECK_THROWS_AS(kron_2x2(four.slice(0, 1).matrix(1, 1), six.matrix(2, 3), out.matrix(2, 3)), InputError);
    CHECK_THROWS_AS(gemv(1, six.matrix(2, 3), four.slice(0, 2), 0, out.slice(0, 3)), InputError);
    CHECK_THROWS_AS(ger(1, four.slice(0, 3), four.slice(0, 2), out.matrix(2, 3)), InputError);
    CHECK_THROWS_AS(geam(1, six.matrix(2, 3), 1, six.matrix(2, 3), out.matrix(2, 3), Transform::adjoint), InputError);
    CHECK_THROWS_AS(dense(six.matrix(3, 2), four.matrix(2, 2), four, out.matrix(3, 2)), InputError);
    CHECK_THROWS_WITH_AS(convolve({2, 3, 2, 2}, six.matrix(1, 6), four.matrix(1, 4), out.matrix(1, 6)),
                         Contains("1 by 2"), InputError);
    CHECK_THROWS_WITH_AS((void)Convolution({2, 2, 3, 1}).output_height(), Contains("does not fit"), InputError);
    CHECK_THROWS_AS((void)Convolution({2, 2, 1, 1, 0}).output_width(), InputError);
    CHECK_THROWS_AS((void)six.matrix(4, 2), InputError);
    CHECK_THROWS_AS((void)six.matrix(-2, -3), InputError);
    CHECK_THROWS_AS((void)six.slice(4, 3), InputError);
    CHECK_THROWS_AS((void)six.slice(-1, 2), InputError);
    CHECK_THROWS_AS((void)six.matrix(2, 3).row(2), InputError);
    CHECK_THROWS_AS(six.assign(std::vector<float>(5)), InputError);
}

TEST_CASE("a mismatch of devices names both sides") {
    const Buffer<float> here(Device(), 4);
    for (const Device& device : compute_devices()) {
        if (device == here.device()) {
            continue;
        }
        const Buffer<float> there(device, 4);
        const std::string name(to_string(device.info().backend));
        CHECK_THROWS_WITH_AS(axpy(1, here, there),
                             ("axpy: x is on cpu device 0, but y is on " + name + " device 0").c_str(), InputError);
        CHECK_THROWS_AS(add(here, there, here), InputError);
        CHECK_THROWS_AS(copy(here, there), InputError);
        CHECK_THROWS_AS((void)inner(here, there), InputError);
        CHECK_THROWS_AS(dot(here.matrix(2, 2), here.matrix(2, 2), there.matrix(2, 2)), InputError);
    }
    CHECK(Device(Backend::eigen) == here.device());
}

TEST_CASE("an output that would overwrite its input is refused") {
    const Buffer<float> values(Device(), 8);
    const auto square = values.slice(0, 4).matrix(2, 2);
    CHECK_THROWS_WITH_AS(dot(square, square, square), Contains("overlaps"), InputError);
    CHECK_THROWS_AS(geam(1, square, 0, square, square, Transform::transpose), InputError);
    CHECK_THROWS_AS(add(values.slice(0, 4), 1, values.slice(1, 4)), InputError);
    CHECK_THROWS_AS(copy(values.slice(3, 4), values.slice(0, 4)), InputError);
    CHECK_NOTHROW(dot(square, square, values.slice(4, 4).matrix(2, 2)));
}

TEST_CASE("a malformed sparse matrix is refused") {
    const auto make = [](const std::vector<int>& starts, const std::vector<int>& indices) {
        return SparseMatrix<double>(Device(), 2, 3, starts, indices, {1, 2});
    };
    CHECK(make({0, 1, 2}, {2, 0}).num_entries() == 2);
    CHECK_THROWS_WITH_AS(make({0, 2}, {2, 0}), Contains("3 row starts"), InputError);
    CHECK_THROWS_WITH_AS(make({1, 1, 2}, {2, 0}), Contains("from 0 to 2"), InputError);
    CHECK_THROWS_WITH_AS(make({0, 3, 2}, {2, 0}), Contains("row 1"), InputError);
    CHECK_THROWS_WITH_AS(make({0, 1, 2}, {3, 0}), Contains("column 3"), InputError);
    CHECK_THROWS_AS(make({0, 1, 2}, {0, -1}), InputError);
    CHECK_THROWS_AS(make({0, 1, 2}, {0}), InputError);

    const Buffer<double> two(Device(), 2);
    CHECK_THROWS_WITH_AS(dot(make({0, 1, 2}, {2, 0}), two.matrix(2, 1), two.matrix(2, 1)), Contains("a is 2 by 3"),
                         InputError);
}
