// What can be read from a chain. Operands are sites, and each reader may move the centre.
#pragma once

#include "sim/engine/engine.hpp"
#include "sim/mps/chain.hpp"

namespace kronket::sim::mps {

/// These are as Engine's members are.
[[nodiscard]] BitRows sample(Chain& chain, std::span<const int> sites, std::uint64_t shots, RandomStream& random,
                             int threads);
[[nodiscard]] Distribution marginal(Chain& chain, std::span<const int> sites, double cutoff, std::int64_t max_entries);
[[nodiscard]] double expectation(Chain& chain, const PauliProduct& product);

[[nodiscard]] Complex overlap(const Chain& bra, const Chain& ket);

/// The amplitude of the basis state in which each site has this value.
[[nodiscard]] Complex amplitude(const Chain& chain, const std::vector<bool>& values);

} // namespace kronket::sim::mps
