// Calls cuBLAS directly.
#include "bench/compute/direct_cublas.hpp"

#include "backends/compute/driver.hpp"
#include "backends/cuda/compute/handles.hpp"

namespace kronket::bench {

using compute::detail::address;
using compute::detail::Array;

void direct_cublas_product(const Array& a, const Array& b, const Array& out) {
    static const auto handle = compute::cuda::create<compute::cuda::BlasHandle>(cublasCreate);
    const int side = static_cast<int>(out.rows);
    const auto call = [&]<class T>(auto routine, T one) {
        const T zero{};
        compute::cuda::check(routine(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, address<T>(b),
                                     side, address<T>(a), side, &zero, address<T>(out), side),
                             "multiply matrices");
    };
    if (out.type == compute::detail::Type::complex64) {
        call(cublasCgemm, cuComplex{1, 0});
    } else {
        call(cublasZgemm, cuDoubleComplex{1, 0});
    }
}

} // namespace kronket::bench
