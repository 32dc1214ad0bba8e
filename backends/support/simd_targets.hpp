// The instruction sets that Highway leaves out. A file of kernels includes this before any header of Highway's.
#pragma once

// The kernels keep vectors in arrays, which needs their size at compile time. SSSE3 would add little to SSE4.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)
