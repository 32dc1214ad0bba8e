// Matrix, Kronecker, integer and sparse products on every device, against plain loops.
#include "tests/backends/compute/support.hpp"

#include <array>
#include <set>

using namespace kronket;
using namespace kronket::compute;
using namespace kronket::test;

namespace {

struct Shape {
    std::size_t rows;
    std::size_t depth;
    std::size_t columns;
};

/// The CPU shares the last among its threads, in blocks that do not divide it.
constexpr std::array<Shape, 11> product_shapes = {{{1, 1, 1},
                                                   {2, 2, 2},
                                                   {4, 4, 4},
                                                   {0, 3, 2},
                                                   {3, 0, 2},
                                                   {3, 2, 0},
                                                   {1, 301, 1},
                                                   {7, 1, 5},
                                                   {5, 3, 1},
                                                   {37, 19, 66},
                                                   {67, 61, 70}}};

} // namespace

TEST_CASE_TEMPLATE("dot takes any shape", T, KRONKET_NUMBERS) {
    for_each_device<T>([](const Device& device) {
        for (const Shape shape : product_shapes) {
            INFO(shape.rows, " by ", shape.depth, " by ", shape.columns);
            const auto a = random_values<T>(shape.rows * shape.depth, 1);
            const auto b = random_values<T>(shape.depth * shape.columns, 2);
            const auto out = Guarded<T>::blank(device, shape.rows * shape.columns);
            dot(Guarded(device, a).matrix(shape.rows, shape.depth),
                Guarded(device, b).matrix(shape.depth, shape.columns), out.matrix(shape.rows, shape.columns));
            check_values(out.values(), 4 + shape.depth, [&](std::size_t index) {
                Exact sum = 0;
                for (std::size_t k = 0; k < shape.depth; ++k) {
                    sum += exact(a[index / shape.columns * shape.depth + k]) *
                           exact(b[k * shape.columns + index % shape.columns]);
                }
                return sum;
            });
        }
    });
}

TEST_CASE_TEMPLATE("i times i is -1", T, ComplexFloat, ComplexDouble) {
    for_each_device<T>([](const Device& device) {
        const T i(0, 1);
        const Buffer<T> s(device, {1, 0, 0, i});
        const Buffer<T> y(device, {0, -i, i, 0});
        const Buffer<T> out(device, 16);
        dot(s.matrix(2, 2), s.matrix(2, 2), out.slice(0, 4).matrix(2, 2));
        CHECK(out.slice(0, 4).to_vector() == std::vector<T>{1, 0, 0, -1});

        const std::vector<T> yy = {0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0};
        kron(y.matrix(2, 2), y.matrix(2, 2), out.matrix(4, 4));
        CHECK(out.to_vector() == yy);
        scale(0, out);
        kron_2x2(y.matrix(2, 2), y.matrix(2, 2), out.matrix(4, 4));
        CHECK(out.to_vector() == yy);
    });
}

TEST_CASE_TEMPLATE("kron and kron_2x2 take any shape", T, KRONKET_NUMBERS) {
    using Sides = std::array<std::size_t, 4>;
    for_each_device<T>([](const Device& device) {
        for (const Sides& sides : {Sides{1, 1, 1, 1},
                                   {0, 2, 3, 3},
                                   {3, 5, 7, 2},
                                   {9, 1, 5, 1},
                                   {1, 4, 3, 1},
                                   {11, 3, 1, 1},
                                   {2, 2, 17, 33},
                                   {1, 1, 2, 2},
                                   {2, 0, 2, 2},
                                   {13, 131, 2, 2}}) {
            INFO(sides[0], " by ", sides[1], " with ", sides[2], " by ", sides[3]);
            const auto a = random_values<T>(sides[0] * sides[1], 3);
            const auto b = random_values<T>(sides[2] * sides[3], 4);
            const std::size_t rows = sides[0] * sides[2];
            const std::size_t columns = sides[1] * sides[3];
            const auto check = [&](auto kernel) {
                const auto out = Guarded<T>::blank(device, rows * columns);
                kernel(Guarded(device, a).matrix(sides[0], sides[1]), Guarded(device, b).matrix(sides[2], sides[3]),
                       out.matrix(rows, columns));
                check_values(out.values(), 2, [&](std::size_t index) {
                    const std::size_t row = index / columns;
                    const std::size_t column = index % columns;
                    return exact(a[row / sides[2] * sides[1] + column / sides[3]]) *
                           exact(b[row % sides[2] * sides[3] + column % sides[3]]);
                });
            };
            check(kron<T>);
            if (sides[2] == 2 && sides[3] == 2) {
                check(kron_2x2<T>);
            }
        }
    });
}

TEST_CASE_TEMPLATE("integer products wrap modulo 2^32", T, std::int8_t, std::int16_t, std::int32_t) {
    const auto check = [](const Device& device, Shape shape, const std::function<T()>& next) {
        INFO(shape.rows, " by ", shape.depth, " by ", shape.columns);
        std::vector<T> a(shape.rows * shape.depth);
        std::vector<T> b(shape.depth * shape.columns);
        std::ranges::generate(a, next);
        std::ranges::generate(b, next);
        std::vector<std::int32_t> expected(shape.rows * shape.columns);
        for (std::size_t index = 0; index < expected.size(); ++index) {
            std::uint64_t sum = 0;
            for (std::size_t k = 0; k < shape.depth; ++k) {
                sum += std::int64_t{a[index / shape.columns * shape.depth + k]} *
                       b[k * shape.columns + index % shape.columns];
            }
            expected[index] = static_cast<std::int32_t>(sum);
        }
        const auto out = Guarded<std::int32_t>::blank(device, expected.size());
        dot(Guarded(device, a).matrix(shape.rows, shape.depth), Guarded(device, b).matrix(shape.depth, shape.columns),
            out.matrix(shape.rows, shape.columns));
        CHECK(out.values() == expected);
    };
    for_each_device<T>([&](const Device& device) {
        std::mt19937 random(5);
        const auto any = [&] { return static_cast<T>(random()); };
        for (const Shape shape : product_shapes) {
            check(device, shape, any);
        }
        check(device, {5, 3001, 6}, any);
        // Long enough to pass 2^31 with 8-bit factors.
        check(device, {1, 140'001, 2}, [] { return std::numeric_limits<T>::min() + 1; });
        check(device, {2, 7, 1}, [] { return std::numeric_limits<T>::min(); });
    });
}

TEST_CASE_TEMPLATE("sparse products allow empty rows, any order and repeats", T, KRONKET_NUMBERS) {
    constexpr std::size_t depth = 211;
    std::vector<int> uneven(150);
    std::ranges::generate(uneven, [row = 0]() mutable { return ++row % 3 == 0 ? 0 : row * row % 67; });
    for_each_device<T>([&](const Device& device) {
        for (const auto& lengths : {{}, {0, 0}, {1}, {0, 3, 0, 0, 1, 5, 0}, {20, 0, 40, 23}, {500}, uneven}) {
            std::vector<int> starts = {0};
            std::vector<int> rows;
            std::vector<int> indices;
            std::mt19937 random(6);
            for (int row = 0; row < std::ssize(lengths); ++row) {
                starts.push_back(starts.back() + lengths[row]);
                std::generate_n(std::back_inserter(indices), lengths[row], [&] { return random() % depth; });
                rows.insert(rows.end(), std::set(indices.end() - lengths[row], indices.end()).size(), row);
            }
            const auto values = random_values<T>(indices.size(), 7);
            const SparseMatrix<T> a(device, lengths.size(), depth, starts, indices, values);

            const auto found_rows = Guarded<int>::blank(device, a.num_entries());
            entry_rows(a, found_rows);
            CHECK(found_rows.values() == rows);

            for (const std::size_t columns : {0, 1, 4, 35}) {
                INFO(lengths.size(), " rows, ", columns, " columns");
                const auto b = random_values<T>(depth * columns, 8);
                const auto out = Guarded<T>::blank(device, a.rows() * columns);
                dot(a, Guarded(device, b).matrix(depth, columns), out.matrix(a.rows(), columns));
                check_values(out.values(), indices.size() < 100 ? 16 : 64, [&](std::size_t index) {
                    Exact sum = 0;
                    for (int entry = starts[index / columns]; entry < starts[index / columns + 1]; ++entry) {
                        sum += exact(values[entry]) * exact(b[indices[entry] * columns + index % columns]);
                    }
                    return sum;
                });
            }
        }
    });
}
