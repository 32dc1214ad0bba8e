#include "backends/gpu/flip_folding.hpp"

#include "backends/support/bits.hpp"

#include <span>
#include <utility>

namespace kronket::backends::gpu {
namespace {

/// The folder of one instruction into addresses. Each `into` says whether it could.
template <typename A>
class FlipFolder {
public:
    explicit FlipFolder(const typename A::Instruction& instruction) : flip_(instruction) {
        if (const u32 qubit = flip_.code - A::FLIP; qubit < 5) {
            target_ = bit(static_cast<int>(qubit));
        } else if (const u32 qubits = flip_.code - A::CONTROLLED_FLIP; qubits < 25) {
            target_ = bit(static_cast<int>(qubits / 5));
        }
    }

    [[nodiscard]] bool into(typename A::IndexBits& bits) const { return reorder(std::span(bits.registers)); }

    /// There is room for one flip that depends on the thread, if it moves all the thread's places alike.
    [[nodiscard]] bool into(typename A::Places& places, int amplitudes) const {
        if (target_ == 0 || flip_.mask == 0) {
            return reorder(std::span(places.registers));
        }
        const u32 moved = places.registers[0] ^ places.registers[target_];
        for (int index = 0; index < amplitudes; ++index) {
            if (places.flipped != 0 || !has_bit(flip_.registers, index) ||
                static_cast<u32>(places.registers[index] ^ places.registers[index ^ target_]) != moved) {
                return false;
            }
        }
        places.mask = flip_.mask;
        places.value = flip_.value;
        places.flipped = moved;
        return true;
    }

private:
    [[nodiscard]] bool reorder(auto addresses) const {
        if (target_ == 0 || flip_.mask != 0) {
            return false;
        }
        for (const int index : Bits(flip_.registers)) {
            if ((index & target_) == 0) {
                std::swap(addresses[index], addresses[index | target_]);
            }
        }
        return true;
    }

    const typename A::Instruction& flip_;
    Mask target_ = 0; ///< 0 if it is no flip.
};

} // namespace

template <typename Real>
void fold_flips(typename Arguments<Real>::PassLaunch& launch, int amplitudes) {
    using Folder = FlipFolder<Arguments<Real>>;
    auto* const instructions = launch.instructions;
    u32 first = 0;
    u32 kept = 0;
    for (u32 index = 0; index < launch.stage_count; ++index) {
        auto& stage = launch.stages[index];
        const auto folds_into_read = [&](const Folder& flip) {
            if (index == 0) {
                return flip.into(launch.load);
            }
            return launch.stages[index - 1].multiplies == 0 && flip.into(launch.stages[index - 1].read, amplitudes);
        };
        const auto folds_into_write = [&](const Folder& flip) {
            return index + 1 == launch.stage_count ? flip.into(launch.store) : flip.into(stage.write, amplitudes);
        };
        u32 end = stage.end;
        while (first != end && folds_into_read(Folder(instructions[first]))) {
            ++first;
        }
        while (first != end && folds_into_write(Folder(instructions[end - 1]))) {
            --end;
        }
        for (; first != end; ++first) {
            instructions[kept++] = instructions[first];
        }
        first = std::exchange(stage.end, kept);
    }
}

template void fold_flips<float>(Arguments<float>::PassLaunch&, int);
template void fold_flips<double>(Arguments<double>::PassLaunch&, int);

} // namespace kronket::backends::gpu
