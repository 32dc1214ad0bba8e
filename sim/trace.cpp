// Simulator::trace(), which lends the engine of a run to a State at each checkpoint.
#include <kronket/simulator.hpp>

#include "circuits/program/program.hpp"
#include "sim/access.hpp"
#include "sim/engine/rows.hpp"
#include "sim/run/run.hpp"

#include <algorithm>

namespace kronket {
namespace {

/// A State that has the engine of a run for as long as this lives, and is lost from then on.
class BorrowedState {
public:
    explicit BorrowedState(sim::PlacedEngine& owner)
        : owner_(owner), state_(std::make_shared<const State>(sim::Access::make_state(
                             {std::move(owner.engine), owner.device, owner.precision, owner.ranks, owner.method}))),
          data_(sim::Access::data(*state_)) {}
    BorrowedState(const BorrowedState&) = delete;
    BorrowedState& operator=(const BorrowedState&) = delete;

    ~BorrowedState() {
        const std::scoped_lock lock(data_.mutex);
        data_.lost = true;
        owner_.engine = std::move(data_.placed.engine);
    }

    [[nodiscard]] const std::shared_ptr<const State>& state() const { return state_; }

private:
    sim::PlacedEngine& owner_;
    std::shared_ptr<const State> state_;
    sim::StateData& data_;
};

std::vector<std::size_t> barrier_positions(const Circuit& circuit) {
    const auto& code = circuits::Program::of(circuit)->main.code;
    std::vector<std::size_t> positions;
    for (std::size_t position = 0; position < code.size(); ++position) {
        if (code[position].opcode == circuits::Opcode::barrier) {
            positions.push_back(position);
        }
    }
    return positions;
}

} // namespace

Result Simulator::trace(const Circuit& circuit, const TraceOptions& trace, const RunOptions& options) const {
    if (devices_->options().ranks.size() > 1 || !trace.visit) {
        throw InputError("a trace needs a function to visit, and a simulator of one rank");
    }
    const std::vector<std::size_t> barriers = barrier_positions(circuit);
    int attempt = -1;
    std::int64_t shots_ended = 0;
    const auto begin = [&] {
        ++attempt;
        shots_ended = 0;
    };
    const auto visit = [&](sim::PlacedEngine& placed, const sim::Path& path, const sim::Share& share,
                           std::optional<Counts> counts) {
        Checkpoint point{.passed = path.barriers_passed(),
                         .first_shot = shots_ended,
                         .shots = share.shots,
                         .probability = share.probability,
                         .attempt = attempt};
        for (int position = 0; position < circuit.num_bits(); ++position) {
            point.bits.push_back(sim::get_bit(path.execution().bits(), position));
        }
        if (counts) {
            point.counts = std::move(*counts);
            shots_ended += share.shots;
        } else {
            point.barrier = std::ranges::lower_bound(barriers, path.execution().position()) - barriers.begin();
        }
        // The gates in the queue count towards the method's try, but a reader must not be stopped halfway.
        placed.engine->finish();
        const sim::WorkMeter unlimited;
        const BorrowedState borrowed(placed);
        point.state.state_ = borrowed.state();
        trace.visit(point);
    };
    const sim::Watcher watcher{trace.exact, begin, visit};
    return sim::run(*devices_, circuit, options, &watcher);
}

const State& Checkpoint::Reader::state() const {
    if (state_ == nullptr || sim::Access::is_lost(*state_)) {
        throw InputError("the state at a checkpoint can be read only while that is being visited");
    }
    return *state_;
}

Complex Checkpoint::Reader::amplitude(const BasisIndex& index) const {
    return state().amplitude(index);
}

std::vector<Complex> Checkpoint::Reader::to_vector() const {
    return state().to_vector();
}

Probabilities Checkpoint::Reader::probabilities(const std::vector<int>& qubits) const {
    return state().probabilities(qubits);
}

double Checkpoint::Reader::expectation(const PauliSum& observable) const {
    return state().expectation(observable);
}

Operator Checkpoint::Reader::reduced_density_matrix(const std::vector<int>& qubits) const {
    return state().reduced_density_matrix(qubits);
}

} // namespace kronket
