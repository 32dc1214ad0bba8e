// The call that `dot` is measured against.
#pragma once

#include <kronket/compute.hpp>

namespace kronket::bench {

/// Queues out = a b for square complex matrices on cuda device 0, with no layer between the caller and cuBLAS.
void direct_cublas_product(const compute::detail::Array& a, const compute::detail::Array& b,
                           const compute::detail::Array& out);

} // namespace kronket::bench
