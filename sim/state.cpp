// The members of State that own, change, copy and measure it.
#include <kronket/state.hpp>

#include "backends/support/text.hpp"
#include "gates/operators/checks.hpp"
#include "sim/access.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/amplitudes.hpp"
#include "sim/engine/rows.hpp"
#include "sim/files/state_file.hpp"
#include "sim/run/call.hpp"
#include "sim/run/readout.hpp"
#include "sim/run/walk.hpp"

#include <fmt/format.h>

namespace kronket {

using sim::Access;

namespace {

void require_whole(const sim::StateData& data) {
    if (data.lost) {
        throw InputError("this state was lost when a circuit stopped partway through it");
    }
}

/// For work that spoils the state if it stops partway.
template <typename Work>
void or_lose(sim::StateData& data, const Work& work) {
    try {
        work();
    } catch (...) {
        data.lost = true;
        throw;
    }
}

/// Whether the engine is now sure of room for these qubits.
bool reserve(sim::Engine& engine, std::span<const int> qubits) {
    if (engine.dense() == nullptr) {
        return false;
    }
    try {
        engine.dense()->reserve(qubits);
        return true;
    } catch (const ResourceError&) {
        return false;
    }
}

/// Takes the locked state along `path`. If the room that it could need is lacking, it may still need less, so it runs
/// on a copy, which a refusal can spoil without loss. So do the methods whose needs cannot be foreseen.
void advance(sim::StateData& data, sim::Path& path, const sim::PublicCall& call) {
    auto& engine = data.placed.engine;
    // All ranks lose the state, or none.
    const auto follow = [&](sim::Engine& on) { data.placed.ranks.together([&] { sim::follow(on, path, call.seed); }); };
    if (!reserve(*engine, call.analysis.linked_qubits)) {
        auto copy = engine->clone();
        follow(*copy);
        engine = std::move(copy);
        return;
    }
    or_lose(data, [&] { follow(*engine); });
}

void end_loan(sim::StateData& data) {
    auto& engine = data.placed.engine;
    engine = data.loan.use_count() > 1 ? data.loan->engine->clone() : std::move(data.loan->engine);
    data.loan.reset();
    or_lose(data, [&] { engine->dense()->take_back(); });
}

} // namespace

sim::LockedEngine::LockedEngine(StateData& data, bool keeps_loan) : data_(data) {
    if (data.holder == std::this_thread::get_id()) {
        data.reentered = true;
        throw InputError("a progress callback cannot read the State on which the circuit is still running");
    }
    lock_ = std::unique_lock(data.mutex);
    require_whole(data);
    if (data.loan && !keeps_loan) {
        end_loan(data);
    }
    data.holder = std::this_thread::get_id();
}

State Access::make_state(PlacedEngine placed) {
    return State(std::make_unique<StateData>(std::move(placed)));
}

sim::StateData& Access::data(const State& state) {
    if (!state.data_) {
        throw InputError("this state has been moved from");
    }
    require_whole(*state.data_);
    return *state.data_;
}

State::State(std::unique_ptr<sim::StateData> data) : data_(std::move(data)) {}
State::State(State&& other) noexcept = default;
State& State::operator=(State&& other) noexcept = default;
State::~State() = default;

State State::clone() const {
    return sim::together(Access::ranks(*this), [&] {
        auto engine = Access::lock(*this)->clone();
        return Access::make_state({std::move(engine), device(), precision(), Access::ranks(*this), method()});
    });
}

int State::num_qubits() const {
    return Access::data(*this).num_qubits;
}

DeviceInfo State::device() const {
    return Access::data(*this).placed.device;
}

Precision State::precision() const {
    return Access::data(*this).placed.precision;
}

Method State::method() const {
    return Access::data(*this).placed.method;
}

double State::estimated_fidelity() const {
    return Access::lock(*this)->fidelity();
}

std::vector<bool> State::apply(const Circuit& circuit, const SimulateOptions& options) {
    // A callback that reads this state midway is refused, but that is reported only once the state is whole again.
    std::exception_ptr refusal;
    SimulateOptions guarded = options;
    guarded.progress = [&](const Progress& progress) {
        try {
            if (options.progress && !refusal) {
                options.progress(progress);
            }
        } catch (...) {
            if (data_->holder != std::this_thread::get_id() || !std::exchange(data_->reentered, false)) {
                throw;
            }
            refusal = std::current_exception();
        }
    };
    return sim::make_call(Access::ranks(*this), circuit, guarded, [&](const sim::PublicCall& call) {
        if (circuit.num_qubits() > num_qubits()) {
            throw InputError(fmt::format("the circuit has {}, but the state has only {}",
                                         text::count(circuit.num_qubits(), "qubit"), num_qubits()));
        }
        if (options.max_bond || (options.method != Method::automatic && options.method != method())) {
            throw InputError(
                fmt::format("a state keeps the method and the bond that it was made with; this one's method is {}",
                            to_string(method())));
        }
        sim::Path path(circuit, options.parameters, precision(), sim::is_dense(method()) ? num_qubits() : 0);
        const auto lock = Access::lock(*this);
        sim::ProgressEstimator::current().begin_stage({call.analysis.expanded_gates});
        advance(*data_, path, call);
        if (refusal) {
            std::rethrow_exception(refusal);
        }
        std::vector<bool> bits(circuit.num_bits());
        for (std::size_t position = 0; position < bits.size(); ++position) {
            bits[position] = sim::get_bit(path.execution().bits(), position);
        }
        return bits;
    });
}

double State::postselect(int qubit, bool value) {
    return sim::together(Access::ranks(*this), [&] {
        gates::require_placement(std::array{qubit}, 1, num_qubits());
        const auto engine = Access::lock(*this);
        const auto weights = engine->weights(qubit);
        const double weight = weights[value ? 1 : 0];
        if (weight < sim::negligible(precision())) {
            throw InputError(
                fmt::format("qubit {} is never {:d} in this state, so that cannot be post-selected", qubit, value));
        }
        engine->collapse(qubit, value, weight);
        return weight / (weights[0] + weights[1]);
    });
}

Complex State::amplitude(const BasisIndex& index) const {
    return sim::together(Access::ranks(*this), [&] {
        const auto rows = sim::to_rows({&index, 1}, num_qubits());
        return Access::lock(*this)->amplitudes(rows).front();
    });
}

std::vector<Complex> State::to_vector() const {
    return sim::together(Access::ranks(*this), [&] { return sim::read_all(*Access::lock(*this)); });
}

std::optional<AmplitudeView> State::view() const {
    sim::StateData& data = Access::data(*this);
    const sim::LockedEngine engine(data, true);
    if (!data.loan) {
        if (engine->dense() == nullptr || data.placed.ranks.size() > 1) {
            return std::nullopt;
        }
        engine->dense()->reserve(sim::first_qubits(num_qubits()));
        auto loan = std::make_shared<sim::Loan>();
        or_lose(data, [&] { loan->amplitudes = engine->dense()->lend(); });
        if (loan->amplitudes == nullptr) {
            return std::nullopt;
        }
        loan->engine = std::move(data.placed.engine);
        data.loan = std::move(loan);
    }
    return AmplitudeView{{data.loan, data.loan->amplitudes}, std::size_t{1} << num_qubits(), precision(), device()};
}

void State::save(const std::filesystem::path& path) const {
    Access::ranks(*this).together([&] {
        sim::require_streamable(num_qubits());
        const auto destination = sim::destination_on(Access::ranks(*this), path);
        backends::AtomicFile::require_room(destination, backends::state_bytes(num_qubits(), precision()));
        backends::AtomicFile file(destination);
        sim::write_state(file, *Access::lock(*this), num_qubits(), precision());
        file.commit();
    });
}

Counts State::sample(std::int64_t shots, std::optional<std::uint64_t> seed) const {
    return sim::together(Access::ranks(*this), [&] {
        sim::require_shots(shots);
        sim::RandomStream random(sim::shared_seed(Access::ranks(*this), seed), 0);
        sim::Tally<std::int64_t> counts;
        sim::Readout(sim::first_qubits(num_qubits())).sample(*Access::lock(*this), shots, random, counts);
        return std::move(counts).finish(std::array{num_qubits()});
    });
}

Probabilities State::probabilities(const std::vector<int>& qubits) const {
    return sim::together(Access::ranks(*this), [&] {
        const auto chosen = qubits.empty() ? sim::first_qubits(num_qubits()) : qubits;
        const auto width = static_cast<int>(chosen.size());
        gates::require_placement(chosen, width, num_qubits());
        sim::Tally<double> probabilities;
        probabilities.add(sim::Readout(chosen).probabilities(*Access::lock(*this), 1, sim::negligible(precision())));
        return std::move(probabilities).finish(std::array{width});
    });
}

} // namespace kronket
