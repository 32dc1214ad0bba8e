// The library routines on CUDA, from cuBLAS, cuSPARSE and cuRAND.
// cuBLAS is column-major, so it sees each of our matrices transposed. Its _64 calls reach past 2^31 elements.
#include "backends/compute/types.hpp"
#include "backends/cuda/compute/context.hpp"
#include "backends/cuda/compute/handles.hpp"

#include <algorithm>
#include <tuple>

namespace kronket::compute::cuda {
namespace {

using detail::address;
using detail::Array;
using detail::Term;

template <class Part>
using BlasComplex = std::conditional_t<std::is_same_v<Part, float>, cuComplex, cuDoubleComplex>;

template <class Body>
auto with_blas_type(detail::Type type, const Body& body) {
    return detail::with_number<BlasComplex>(type, body);
}

/// The choice for T, from those for float, double and, if it may be one, the two complex types.
template <class T, class... Choices>
auto pick(Choices... choices) {
    constexpr int index = std::is_same_v<T, float>       ? 0
                          : std::is_same_v<T, double>    ? 1
                          : std::is_same_v<T, cuComplex> ? 2
                                                         : 3;
    return std::get<index>(std::tuple(choices...));
}

template <class T>
T scalar(Complex value) {
    if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(value.real());
    } else {
        using Part = decltype(T::x);
        return {static_cast<Part>(value.real()), static_cast<Part>(value.imag())};
    }
}

cublasOperation_t operation(Transform transform) {
    return transform == Transform::none ? CUBLAS_OP_N : transform == Transform::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}

class Routines final : public detail::Routines {
public:
    explicit Routines(Context& context) : context_(context) {}

    void dot(const Array& a, const Array& b, const Array& out) override { gemm(1, {a}, {b}, 0, out); }

    void geam(const Term& a, const Term& b, const Array& out) override {
        const Context::Scope scope(context_);
        with_blas_type(out.type, [&]<class T>(T) {
            const T alpha = scalar<T>(a.factor);
            const T beta = scalar<T>(b.factor);
            const auto routine = pick<T>(cublasSgeam_64, cublasDgeam_64, cublasCgeam_64, cublasZgeam_64);
            check(routine(blas(), operation(a.transform), operation(b.transform), out.columns, out.rows, &alpha,
                          address<T>(a.matrix), a.matrix.columns, &beta, address<T>(b.matrix), b.matrix.columns,
                          address<T>(out), out.columns),
                  "add matrices");
        });
    }

    void gemv(const Term& a, const Array& x, const Array& y) override {
        if (a.transform == Transform::adjoint && is_complex(y.type)) {
            // This needs the conjugate of what cuBLAS sees, which its gemv does not offer.
            gemm(a.factor, {a.matrix, Transform::adjoint}, {x}, 1, y);
            return;
        }
        const Context::Scope scope(context_);
        with_blas_type(y.type, [&]<class T>(T) {
            const T alpha = scalar<T>(a.factor);
            const T one = scalar<T>(1);
            const auto routine = pick<T>(cublasSgemv_64, cublasDgemv_64, cublasCgemv_64, cublasZgemv_64);
            check(routine(blas(), a.transform == Transform::none ? CUBLAS_OP_T : CUBLAS_OP_N, a.matrix.columns,
                          a.matrix.rows, &alpha, address<T>(a.matrix), a.matrix.columns, address<T>(x), 1, &one,
                          address<T>(y), 1),
                  "multiply a matrix by a vector");
        });
    }

    // On a transposed matrix, cuBLAS's gerc would conjugate the wrong vector.
    void ger(Complex alpha, const Array& x, const Array& y, const Array& a) override {
        gemm(alpha, {x}, {y, Transform::adjoint}, 1, a);
    }

    void axpy(Complex alpha, const Array& x, const Array& y) override {
        const Context::Scope scope(context_);
        with_blas_type(y.type, [&]<class T>(T) {
            const T factor = scalar<T>(alpha);
            const auto routine = pick<T>(cublasSaxpy_64, cublasDaxpy_64, cublasCaxpy_64, cublasZaxpy_64);
            check(routine(blas(), y.size(), &factor, address<T>(x), 1, address<T>(y), 1), "add vectors");
        });
    }

    Complex inner(const Array& x, const Array& y) override {
        const Context::Scope scope(context_);
        return with_blas_type(x.type, [&]<class T>(T result) {
            const auto routine = pick<T>(cublasSdot_64, cublasDdot_64, cublasCdotc_64, cublasZdotc_64);
            check(routine(blas(), x.size(), address<T>(x), 1, address<T>(y), 1, &result), "take an inner product");
            if constexpr (std::is_floating_point_v<T>) {
                return Complex(result);
            } else {
                return Complex(result.x, result.y);
            }
        });
    }

    double nrm2(const Array& x) override { return norm(x, cublasSnrm2_64, cublasDnrm2_64); }
    double asum(const Array& x) override { return norm(x, cublasSasum_64, cublasDasum_64); }

    void sparse_dot(const detail::Sparse& a, const Array& b, const Array& out) override {
        const Context::Scope scope(context_);
        with_blas_type(out.type, [&]<class T>(T) {
            const cudaDataType type = pick<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
            const auto describe = [&](const Array& dense) {
                return create<DenseDescription>(cusparseCreateDnMat, dense.rows, dense.columns, dense.columns,
                                                address<void>(dense), type, CUSPARSE_ORDER_ROW);
            };
            const auto left = create<SparseDescription>(cusparseCreateCsr, a.rows, a.columns, a.values.size(),
                                                        address<void>(a.row_starts), address<void>(a.column_indices),
                                                        address<void>(a.values), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                                        CUSPARSE_INDEX_BASE_ZERO, type);
            const auto right = describe(b);
            const auto product = describe(out);
            const T one = scalar<T>(1);
            const T zero = scalar<T>(0);
            // ALG3 would round alike on every run, but on CUDA 13 it left rows of some products unwritten.
            const auto call = [&](auto routine, auto workspace) {
                check(routine(sparse(), CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                              left.get(), right.get(), &zero, product.get(), type, CUSPARSE_SPMM_CSR_ALG2, workspace),
                      "multiply by a sparse matrix");
            };
            std::size_t bytes = 0;
            call(cusparseSpMM_bufferSize, &bytes);
            const auto workspace = context_.scratch(bytes);
            call(cusparseSpMM, workspace.get());
        });
    }

    void entry_rows(const detail::Sparse& a, const Array& out) override {
        const Context::Scope scope(context_);
        check(cusparseXcsr2coo(sparse(), address<int>(a.row_starts), static_cast<int>(out.size()),
                               static_cast<int>(a.rows), address<int>(out), CUSPARSE_INDEX_BASE_ZERO),
              "list the rows of a sparse matrix");
    }

    void fill_normal(const Array& out, std::uint64_t seed) override {
        const Context::Scope scope(context_);
        const auto generator = create<Generator>(curandCreateGenerator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
        check(curandSetPseudoRandomGeneratorSeed(generator.get(), seed), "set a seed");
        with_real(out.type, [&]<class T>(T) {
            constexpr Index longest_run = 1 << 26;
            for (Index first = 0; first < out.size(); first += longest_run) {
                const Array run = out.slice(first, std::min(longest_run, out.size() - first));
                // cuRAND writes whole, aligned pairs, so any other run goes through scratch memory.
                const Index even = run.size() + run.size() % 2;
                const auto scratch =
                    even != run.size() || run.offset % 16 != 0 ? context_.scratch(even * sizeof(T)) : nullptr;
                T* values = scratch ? static_cast<T*>(scratch.get()) : address<T>(run);
                const auto routine = pick<T>(curandGenerateNormal, curandGenerateNormalDouble);
                check(routine(generator.get(), values, even, 0, 1), "draw normal values");
                if (scratch) {
                    check(cudaMemcpy(address<T>(run), values, run.bytes(), cudaMemcpyDeviceToDevice), "copy memory");
                }
            }
        });
    }

private:
    struct Factor {
        const Array& matrix;
        Transform transform = Transform::none;
    };

    /// out = alpha a b + beta out, computed as its transpose, b' a'.
    void gemm(Complex alpha, Factor a, Factor b, Complex beta, const Array& out) {
        const Context::Scope scope(context_);
        const Index depth = a.transform == Transform::none ? a.matrix.columns : a.matrix.rows;
        with_blas_type(out.type, [&]<class T>(T) {
            const T product_factor = scalar<T>(alpha);
            const T out_factor = scalar<T>(beta);
            const auto routine = pick<T>(cublasSgemm_64, cublasDgemm_64, cublasCgemm_64, cublasZgemm_64);
            check(routine(blas(), operation(b.transform), operation(a.transform), out.columns, out.rows, depth,
                          &product_factor, address<T>(b.matrix), b.matrix.columns, address<T>(a.matrix),
                          a.matrix.columns, &out_factor, address<T>(out), out.columns),
                  "multiply matrices");
        });
    }

    template <class... Choices>
    double norm(const Array& x, Choices... routines) {
        const Context::Scope scope(context_);
        return with_real(x.type, [&]<class T>(T result) -> double {
            check(pick<T>(routines...)(blas(), x.size(), address<T>(x), 1, &result), "take a norm");
            return result;
        });
    }

    // Each library starts only when it is first needed.

    cublasHandle_t blas() {
        if (!blas_) {
            blas_ = create<BlasHandle>(cublasCreate);
        }
        return blas_.get();
    }

    cusparseHandle_t sparse() {
        if (!sparse_) {
            sparse_ = create<SparseHandle>(cusparseCreate);
        }
        return sparse_.get();
    }

    Context& context_;
    BlasHandle blas_;
    SparseHandle sparse_;
};

} // namespace

std::unique_ptr<detail::Routines> make_routines(Context& context) {
    return std::make_unique<Routines>(context);
}

} // namespace kronket::compute::cuda
