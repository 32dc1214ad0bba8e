// What the lowering and the planner save. These count operations and passes; none looks at a clock.
#include "backends/cpu/program.hpp"
#include "backends/gpu/pass_encoder.hpp"
#include "backends/gpu/placement.hpp"
#include "sim/statevector/binder.hpp"
#include "sim/statevector/fusion.hpp"
#include "sim/statevector/lowering.hpp"
#include "sim/statevector/plan_cache.hpp"
#include "tests/sim/engine/actions.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace kronket::test {
namespace {

using Kind = sim::Operation::Kind;

std::vector<sim::Operation> lowered(sim::Lowering& lowering, const std::vector<Action>& actions) {
    for (const Action& action : actions) {
        lowering.apply(action);
    }
    auto operations = lowering.queue().take().operations;
    sim::fuse(operations, 30);
    return operations;
}

/// On four qubits that are all in the state already.
std::vector<Kind> kinds_for(const std::vector<Action>& actions) {
    sim::Lowering lowering(4);
    lowering.join_all();
    static_cast<void>(lowering.queue().take());
    std::vector<Kind> kinds;
    std::ranges::transform(lowered(lowering, actions), std::back_inserter(kinds), &sim::Operation::kind);
    return kinds;
}

Action turn(int qubit, const char* axis = "Y") {
    return pauli_rotation({qubit}, axis, 0.3);
}

std::vector<sim::PlannedPass> plan(int qubits, const std::vector<Action>& actions, const backends::Shape& shape) {
    sim::Lowering lowering(qubits);
    sim::Planner planner(sim::tasks_of(lowered(lowering, actions)), sim::Layout::in_order(shape.min_width), shape);
    std::vector<sim::PlannedPass> passes;
    while (!planner.done()) {
        passes.push_back(planner.next());
    }
    return passes;
}

/// The only pass of some actions on ten qubits that are all in the state.
backends::Pass pass_for(const std::vector<Action>& actions) {
    sim::Lowering lowering(10);
    lowering.join_all();
    static_cast<void>(lowering.queue().take());
    const auto operations = lowered(lowering, actions);
    const backends::Shape shape{.tile_qubits = 10, .stage_qubits = 4, .pair_ops = true};
    Complex scale = 1;
    sim::Planner planner(sim::tasks_of(operations), sim::Layout::in_order(10), shape);
    return sim::Binder(operations, shape, scale).bind(planner.next(), true);
}

TEST_CASE("a general pair becomes Givens rotations, and one that keeps the number of ones a hop") {
    using OpKind = backends::Op::Kind;
    CHECK(pass_for(general_pair_actions(10, 1, 1)).ops.at(0).kind == OpKind::givens);
    const Action bond = matrix_on({2, 7}, {1, 0, 0, 0, 0, 0.6, -0.8, 0, 0, 0.8, 0.6, 0, 0, 0, 0, 1});
    CHECK(pass_for({bond}).ops.at(0).kind == OpKind::hop);
}

TEST_CASE("a ladder of CX gates is one instruction on the CPU, and none on a GPU") {
    backends::Pass pass = pass_for({controlled_x(6, 7), controlled_x(7, 8), controlled_x(8, 9), controlled_x(9, 6)});
    pass.width = pass.filled_width = 20;

    backends::cpu::Program<float> program;
    backends::cpu::encode(pass, 3, 4, program);
    REQUIRE(program.stages.at(0).instructions.size() == 1);
    CHECK(program.stages[0].instructions[0].kind == backends::cpu::Instruction::Kind::permute);

    std::vector<std::uint32_t> counts;
    backends::gpu::launch_pass<float>(pass, {.register_qubits = 4}, [&](const void* arguments, const auto& /*grid*/) {
        const auto& launch = *static_cast<const backends::gpu::Arguments<float>::PassLaunch*>(arguments);
        counts.push_back(launch.stages[launch.stage_count - 1].end);
    });
    CHECK(counts == std::vector<std::uint32_t>{0});
}

TEST_CASE("a matrix that adds one becomes a flip for each bit") {
    Action increment{Action::Kind::matrix, {0, 1, 2, 3}, {}, std::vector<Complex>(256), {}};
    for (std::size_t column = 0; column < 16; ++column) {
        increment.entries[(column + 1) % 16 * 16 + column] = 1;
    }
    const auto kinds = kinds_for({increment});
    CHECK(kinds.size() == 4);
    CHECK(std::ranges::count(kinds, Kind::dense) == 0);
}

TEST_CASE("the lowering simplifies the usual spellings") {
    const Action down = controlled_x(0, 1);
    const Action next = controlled_x(1, 2);
    CHECK(kinds_for({turn(0), turn(0, "Z"), turn(0, "X")}) == std::vector{Kind::matrix1});
    CHECK(kinds_for({hadamard(0), hadamard(0)}).empty());
    CHECK(kinds_for({down, controlled_x(1, 0), down}).empty());
    CHECK(kinds_for({down, next, turn(2, "Z"), next, down}) == std::vector{Kind::parity});
    CHECK(kinds_for({turn(1), down, turn(1, "Z"), turn(1)}) == std::vector{Kind::matrix1, Kind::phase, Kind::matrix1});
    CHECK(kinds_for({turn(0), turn(1), down, turn(0), turn(1), down}) == std::vector{Kind::dense});
}

TEST_CASE("the lowering finds a matrix's structure") {
    std::vector<Complex> entries(256);
    for (int index = 0; index < 16; ++index) {
        entries[17 * static_cast<std::size_t>(index)] = index == 3 || index == 12 ? 0.6 : 1;
    }
    entries[16 * 3 + 12] = -0.8;
    entries[16 * 12 + 3] = 0.8;
    const auto excitation = kinds_for({matrix_on({0, 1, 2, 3}, entries)});
    CHECK(std::ranges::count(excitation, Kind::matrix1) == 1);
    CHECK(std::ranges::count(excitation, Kind::flip) == std::ssize(excitation) - 1);

    const Operator dense = kron(kron(sim::hadamard(), sim::hadamard()), sim::hadamard());
    const Action wide = matrix_on({0, 1, 2}, {dense.entries().begin(), dense.entries().end()});
    CHECK(kinds_for({turn(0), controlled_x(0, 1), wide, turn(2), controlled_x(2, 1)}) == std::vector{Kind::dense});
}

TEST_CASE("large matrices fill a batch sooner than small ones") {
    const auto gates_in_batch = [](int width) {
        Operator matrix;
        std::vector<int> targets;
        for (int qubit = 0; qubit < width; ++qubit) {
            matrix = kron(matrix, sim::hadamard());
            targets.push_back(qubit);
        }
        const Action gate = matrix_on(targets, {matrix.entries().begin(), matrix.entries().end()});
        int count = 0;
        for (sim::Lowering lowering(width); !lowering.queue().is_full(); ++count) {
            lowering.apply(gate);
        }
        return count;
    };
    CHECK(gates_in_batch(2) > 10000);
    CHECK(gates_in_batch(7) <= 16);
}

TEST_CASE("every pass keeps to the device's shape") {
    const backends::Shape shape{.tile_qubits = 9, .stage_qubits = 4, .streaming_qubits = 3, .min_width = 4};
    auto actions = random_actions(24, 1500, 1);
    std::erase_if(actions, [](const Action& action) { return action.targets.size() > 1; });
    const auto passes = plan(24, actions, shape);
    REQUIRE(passes.size() > 3);
    for (const auto& pass : passes) {
        const Mask positions = move_bits(pass.tile, pass.before.position);
        CHECK(count_bits(pass.tile) == std::min(shape.tile_qubits, pass.before.width()));
        CHECK((low_bits(shape.streaming_qubits) & ~positions) == 0);
        CHECK(move_bits(pass.tile, pass.after.position) == positions);
        for (const auto& stage : pass.stages) {
            CHECK(count_bits(stage.slots) <= shape.stage_qubits);
            CHECK((stage.slots & ~pass.tile) == 0);
        }
    }
}

TEST_CASE("a qubit joins the state only when the work that can do without it is done") {
    std::vector<Action> actions = {hadamard(20)};
    for (int step = 0; step < 400; ++step) {
        actions.push_back(turn(step % 20));
        actions.push_back(controlled_x(step % 20, (step * 7 + 1) % 20));
    }
    actions.push_back(controlled_x(20, 0));
    const auto passes = plan(21, actions, {.tile_qubits = 8, .stage_qubits = 4, .streaming_qubits = 2, .min_width = 4});
    REQUIRE(passes.size() > 5);
    CHECK(std::ranges::count(passes, 21, [](const auto& pass) { return pass.before.width(); }) <= 2);
}

TEST_CASE("other angles take their plan from the cache, and other qubits do not") {
    const backends::Shape shape{.tile_qubits = 4, .stage_qubits = 2, .streaming_qubits = 1, .min_width = 2};
    const auto layout = sim::Layout::in_order(2);
    const auto ring = [](double angle, int step) {
        std::vector<Action> actions;
        for (int gate = 0; gate < 40; ++gate) {
            actions.push_back(pauli_rotation({gate % 9}, "Y", angle + gate));
            actions.push_back(controlled_x(gate % 9, (gate + step) % 9));
        }
        sim::Lowering lowering(9);
        return lowered(lowering, actions);
    };
    sim::PlanCache cache;
    sim::CachingPlanner planner({sim::tasks_of(ring(0.1, 1)), layout, shape}, cache);
    std::vector<Mask> tiles;
    while (!planner.done()) {
        tiles.push_back(planner.next().tile);
    }
    const auto known = cache.find({sim::tasks_of(ring(0.7, 1)), layout, shape});
    REQUIRE(known);
    CHECK(std::ranges::equal(*known, tiles, {}, &sim::PlannedPass::tile));
    CHECK_FALSE(cache.find({sim::tasks_of(ring(0.1, 2)), layout, shape}));
    CHECK_FALSE(cache.find({sim::tasks_of(ring(0.1, 1)), sim::Layout::in_order(3), shape}));
}

TEST_CASE("an exchange on a GPU reaches every place once, free of bank conflicts") {
    constexpr int tile = 9;
    constexpr int bank_qubits = 4;
    std::array<int, 64> order{};
    std::iota(order.begin(), order.end(), 0);
    for (const Mask before : {0b000000111, 0b111000000, 0b010010010}) {
        for (const Mask after : {0b000001011, 0b001110000, 0b100000011}) {
            const backends::gpu::Placement writer(low_bits(tile), before, 3, order);
            const backends::gpu::Placement reader(low_bits(tile), after, 3, order);
            const auto vectors = exchange_vectors(writer, reader, bank_qubits);
            const auto distinct = [&](std::span<const int> qubits, Mask kept) {
                std::set<Mask> places;
                for (Mask values = 0; values < bit(static_cast<int>(qubits.size())); ++values) {
                    Mask place = 0;
                    for (const int index : Bits(values)) {
                        place ^= vectors[qubits[index]];
                    }
                    places.insert(place & kept);
                }
                return places.size();
            };
            CHECK(distinct(std::span(order).first(tile), low_bits(tile)) == bit(tile));
            CHECK(distinct(std::span(writer.threads).first(bank_qubits), low_bits(bank_qubits)) == bit(bank_qubits));
            CHECK(distinct(std::span(reader.threads).first(bank_qubits), low_bits(bank_qubits)) == bit(bank_qubits));
        }
    }
}

} // namespace
} // namespace kronket::test
