#include "backends/cpu/merging.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace kronket::backends::cpu {
namespace {

/// A permute has a walk for each value of at most this many qubits outside the piece.
constexpr int max_walk_inputs = 3;

/// A walk takes as long to work out as to run a few times, so it must serve at least this many pieces.
constexpr std::size_t pieces_per_walk = 16;

/// Appends the walk that does `flips` on a piece whose other qubits have the values `outer`.
void add_walk(std::span<const Instruction> flips, Mask outer, std::span<const std::uint32_t> offsets,
              std::vector<std::uint32_t>& walks) {
    const auto all = static_cast<std::uint32_t>(offsets.size() - 1);
    std::vector<std::uint32_t> images(offsets.size());
    std::iota(images.begin(), images.end(), 0);
    for (const Instruction& flip : flips) {
        const std::uint32_t controls = all & ~(flip.free | flip.flips);
        const std::uint32_t ones = flip.ones;
        const std::uint32_t target = flip.outer.holds(outer) ? flip.flips : 0;
        for (std::uint32_t& image : images) {
            image ^= (image & controls) == ones ? target : 0;
        }
    }
    // A cycle starts and ends at one vector, so what the walk carries into it comes out again.
    for (std::uint32_t start = 0; start <= all; ++start) {
        if (images[start] != start) {
            for (std::uint32_t at = start; images[at] != at; at = std::exchange(images[at], at)) {
                walks.push_back(offsets[at]);
            }
            walks.push_back(offsets[start]);
        }
    }
}

/// Makes the first of `flips` a permute and the others done, unless they move fewer vectors as they are.
void merge(std::span<Instruction> flips, Mask inputs, std::span<const std::uint32_t> offsets,
           std::vector<std::uint32_t>& walks) {
    const std::size_t count = bit(count_bits(inputs));
    const std::size_t first = walks.size();
    walks.resize(first + count + 1);
    for (std::size_t number = 0; number < count; ++number) {
        walks[first + number] = static_cast<std::uint32_t>(walks.size());
        add_walk(flips, deposit(number, inputs), offsets, walks);
    }
    walks[first + count] = static_cast<std::uint32_t>(walks.size());
    std::size_t moved = 0;
    for (const Instruction& flip : flips) {
        moved += 2 * count << count_bits(flip.free) >> count_bits(flip.outer.mask);
    }
    if (walks.size() - walks[first] >= moved) {
        walks.resize(first);
        return;
    }
    std::ranges::fill(flips, Instruction{.kind = Instruction::Kind::done, .outer = {}});
    flips.front() = {
        .kind = Instruction::Kind::permute, .table = static_cast<std::uint32_t>(first), .outer = {}, .inputs = inputs};
}

} // namespace

void merge_flips(ProgramStage& stage, std::uint64_t tiles, std::vector<std::uint32_t>& walks) {
    const auto is_affordable = [&](Mask inputs) {
        return count_bits(inputs) <= max_walk_inputs &&
               pieces_per_walk << count_bits(inputs) <= tiles * stage.pieces.size();
    };
    for (auto first = stage.instructions.begin(); first != stage.instructions.end();) {
        Mask inputs = 0;
        auto end = first;
        for (; end != stage.instructions.end() && end->kind == Instruction::Kind::flip && !end->uses_lanes &&
               is_affordable(inputs | end->outer.mask);
             ++end) {
            inputs |= end->outer.mask;
        }
        if (end - first > 2) {
            merge({first, end}, inputs, stage.offsets, walks);
        }
        first = std::max(end, first + 1);
    }
    std::erase_if(stage.instructions, [](const Instruction& one) { return one.kind == Instruction::Kind::done; });
}

void pair_rotations(ProgramStage& stage, int lanes, std::vector<Quartet>& quartets) {
    using Kind = Instruction::Kind;
    for (std::size_t index = 1; index < stage.instructions.size(); ++index) {
        Instruction& first = stage.instructions[index - 1];
        Instruction& second = stage.instructions[index];
        if (first.kind != Kind::rotate || second.kind != Kind::rotate || first.flips == second.flips) {
            continue;
        }
        first.kind = Kind::rotate_two;
        second.kind = Kind::done;
        first.table = static_cast<std::uint32_t>(quartets.size());
        quartets.emplace_back();
        for (const int place : Bits((stage.offsets.size() - 1) & ~(first.flips | second.flips))) {
            const auto step = [&](const Instruction& rotation) {
                return 2 * lanes * extract(bit(place), rotation.selector);
            };
            const std::array steps = {step(first), step(second)};
            for (std::size_t from = first.table, end = quartets.size(); from < end; ++from) {
                const auto [offset, picks] = quartets[from];
                quartets.push_back({offset + stage.offsets[bit(place)],
                                    {static_cast<std::uint16_t>(picks[0] + steps[0]),
                                     static_cast<std::uint16_t>(picks[1] + steps[1])}});
            }
        }
        second.table = static_cast<std::uint32_t>(quartets.size());
    }
}

} // namespace kronket::backends::cpu
