// Matrix and Kronecker products in host memory, shared by Operator and the cpu compute back end.
#pragma once

#include <complex>
#include <cstddef>

namespace kronket::compute::host {

/// A row-major matrix without gaps.
template <class T>
struct Dense {
    const T* data = nullptr;
    std::size_t rows = 0;
    std::size_t columns = 0;
};

// T is float, double or a complex of either. `out` overlaps neither input.

template <class T>
void dot(Dense<T> a, Dense<T> b, T* out);

template <class T>
void kron(Dense<T> a, Dense<T> b, T* out);

/// `gate` is 2 by 2.
template <class T>
void kron_2x2(Dense<T> a, const T* gate, T* out);

} // namespace kronket::compute::host
