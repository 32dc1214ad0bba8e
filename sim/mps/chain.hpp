// The tensors of a matrix product state, and what gates do to them.
#pragma once

#include "sim/mps/factors.hpp"
#include "sim/mps/operator_product.hpp"

#include <optional>

namespace kronket::sim::mps {

/// How large a bond may grow.
struct BondLimit {
    std::int64_t size = 1;
    bool truncates = false; ///< Otherwise a larger one throws MethodLimit.
};

/// One site's numbers, by left bond, qubit value and right bond, of which the first varies fastest.
class Tensor {
public:
    /// |0>.
    Tensor() : numbers_(Matrix::Identity(2, 1)) {}

    /// From either of the two forms below.
    Tensor(Matrix numbers, Index left) : numbers_(std::move(numbers)) {
        numbers_.resize(2 * left, numbers_.size() / (2 * left));
    }

    [[nodiscard]] Index left() const { return numbers_.rows() / 2; }
    [[nodiscard]] Index right() const { return numbers_.cols(); }

    /// With the qubit's value in the row, or in the column.
    [[nodiscard]] const Matrix& tall() const { return numbers_; }
    [[nodiscard]] Eigen::Map<const Matrix> wide() const { return {numbers_.data(), left(), 2 * right()}; }

    /// The matrix for one value of the qubit.
    [[nodiscard]] auto slice(int value) const { return numbers_.middleRows(value * left(), left()); }

    void apply(const gates::Matrix2& gate);

private:
    Matrix numbers_;
};

/// A row of tensors in canonical form: those on either side of one, the centre, are isometries towards it. So the
/// centre holds the norm, and what a factorisation drops there is dropped from the state.
class Chain {
public:
    Chain(int sites, BondLimit limit) : tensors_(sites), limit_(limit) {}

    [[nodiscard]] int size() const { return static_cast<int>(tensors_.size()); }
    [[nodiscard]] const Tensor& operator[](int site) const { return tensors_[site]; }
    [[nodiscard]] int centre() const { return centre_; }
    [[nodiscard]] BondLimit limit() const { return limit_; }
    void set_limit(BondLimit limit) { limit_ = limit; }
    [[nodiscard]] double bytes() const;

    /// The product of the shares of the squared norm that truncations have kept.
    [[nodiscard]] double fidelity() const { return fidelity_; }

    /// The site's value, if its tensor shows that it has no other.
    [[nodiscard]] std::optional<bool> settled(int site) const;

    void move_centre(int site);

    void apply(const gates::Matrix2& gate, int site);

    /// On `site`, which is the low bit of the gate's indices, and the next.
    void apply(const Eigen::Matrix4cd& gate, int site);
    void apply(std::span<const OperatorSite> gate);

private:
    /// factor(), held to the limit.
    [[nodiscard]] Factors split(Matrix matrix);

    std::vector<Tensor> tensors_;
    int centre_ = 0;
    BondLimit limit_;
    double fidelity_ = 1;
    double unchecked_bytes_ = 0; ///< Written since the last look at the free memory.
};

} // namespace kronket::sim::mps
