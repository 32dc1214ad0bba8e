#include "backends/cpu/kernels.hpp"

#include "backends/support/simd_targets.hpp"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/batch_kernels-inl.hpp"
#include "backends/cpu/overlap_kernels-inl.hpp"
#include "backends/cpu/primitive_kernels-inl.hpp"
#include "backends/cpu/tile_kernel-inl.hpp"

namespace kronket::backends::cpu::HWY_NAMESPACE {

template <typename Real>
Kernels<Real> kernels() {
    return {lowest_bit(Simd<Real>::lanes),
            run_tiles<Real>,
            sum_squares<Real>,
            expectation<Real>,
            multiply<Real>,
            rearrange<Real>,
            inner_product<Real>,
            make_row_matrices<Real>,
            run_rows<Real>};
}

InstructionSet instruction_set() {
    return {hwy::TargetName(HWY_TARGET), kernels<float>(), kernels<double>()};
}

} // namespace kronket::backends::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace kronket::backends::cpu {

HWY_EXPORT(instruction_set);

std::vector<InstructionSet> supported_instruction_sets() {
#if HWY_IDE || ((HWY_TARGETS & (HWY_TARGETS - 1)) == 0)
    return {HWY_STATIC_DISPATCH(instruction_set)()};
#else
    // Highway's dispatch table, indexed with a choice of our own so that its process-wide one stays untouched.
    std::vector<InstructionSet> sets;
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::ChosenTarget chosen;
        chosen.Update(target);
        sets.push_back(HWY_DISPATCH_TABLE(instruction_set)[chosen.GetIndex()]());
    }
    return sets;
#endif
}

} // namespace kronket::backends::cpu
#endif
