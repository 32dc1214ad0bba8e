// Merges neighbouring instructions of a stage. Stores to L1 bound the light ones, and merged ones share their stores.
#pragma once

#include "backends/cpu/program.hpp"

namespace kronket::backends::cpu {

/// Replaces each run of flips by a permute, if that moves fewer vectors. The stage will run on so many `tiles`.
void merge_flips(ProgramStage& stage, std::uint64_t tiles, std::vector<std::uint32_t>& walks);

/// Turns two rotations in a row into a rotate_two.
void pair_rotations(ProgramStage& stage, int lanes, std::vector<Quartet>& quartets);

} // namespace kronket::backends::cpu
