// What Simulator::trace() shows of a run on its way.
#pragma once

#include <kronket/state.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace kronket {

class Simulator;

/// One branch of a run, as it reaches a barrier or its end. Branches come depth first, so one that several share is
/// shown once, before they part.
struct Checkpoint {
    /// The state of the branch, which under the density method is mixed. Each member is as State's of its name, and
    /// throws InputError once the callback has returned.
    class Reader {
    public:
        [[nodiscard]] Complex amplitude(const BasisIndex& index) const;
        [[nodiscard]] std::vector<Complex> to_vector() const;
        [[nodiscard]] Probabilities probabilities(const std::vector<int>& qubits = {}) const;
        [[nodiscard]] double expectation(const PauliSum& observable) const;
        [[nodiscard]] Operator reduced_density_matrix(const std::vector<int>& qubits) const;

    private:
        friend class Simulator;

        [[nodiscard]] const State& state() const;

        std::shared_ptr<const State> state_;
    };

    std::optional<int> barrier = {}; ///< Counted from 0 as they stand in the circuit; none at the end.
    std::int64_t passed = 0;         ///< How many barriers this branch has passed before.
    std::int64_t first_shot = 0;     ///< Its shots are those from this one on, in the order in which branches end.
    std::int64_t shots = 0;
    double probability = 0;      ///< In an exact trace.
    std::vector<bool> bits = {}; ///< One is 0 while its measurement waits.
    Counts counts = {};          ///< At the end: the outcomes of its shots.
    int attempt = 0;             ///< Rises when a method has given up, so that all which was shown before is void.
    Reader state = {};
};

struct TraceOptions {
    std::function<void(const Checkpoint&)> visit = {};
    bool exact =
        false; ///< Also follow the branches that no shot takes, up to `max_branches`, with their probabilities.
};

} // namespace kronket
