// Loads one starting state many times.
#include "sim/files/initial_state.hpp"

#include "backends/support/text.hpp"
#include "sim/engine/amplitudes.hpp"

#include <cmath>
#include <fmt/format.h>

namespace kronket::sim {

InitialState::InitialState(StartingState start, int num_qubits, const Ranks& ranks, bool mixed)
    : start_(std::move(start)), name_(start_.path().empty() ? "the initial state" : start_.path().string()),
      num_qubits_(num_qubits), ranks_(ranks) {
    if (!start_.path().empty()) {
        file_ = std::make_shared<InputFile>(start_.path(), InputFile::Readers::many);
        first_ = std::make_unique<StateFile>(file_, ranks_, mixed);
        if (auto matrix = first_->read_matrix()) {
            start_ = std::move(*matrix);
        } else {
            first_->require_qubits(num_qubits);
        }
    }
    if (const auto* amplitudes = start_.amplitudes()) {
        require_length(amplitudes->size(), num_qubits, name_);
    } else if (const Operator* matrix = start_.matrix()) {
        check_matrix(*matrix, mixed);
    }
}

void InitialState::check_matrix(const Operator& matrix, bool mixed) {
    if (!mixed) {
        throw InputError(fmt::format("{} is a matrix, from which only the density method can start", name_));
    }
    if (matrix.num_qubits() != num_qubits_) {
        throw InputError(fmt::format("{}: it is a matrix on {}, but the circuit has {}", name_,
                                     text::count(matrix.num_qubits(), "qubit"), num_qubits_));
    }
    const double trace = matrix.trace().real();
    if (std::abs(trace - 1) > norm_to_correct) {
        throw InputError(fmt::format("{}: its trace is {:.6g}, but a density matrix's must be 1", name_, trace));
    }
    norm_ = trace;
}

void InitialState::load(Engine& engine, Precision precision) {
    if (const auto* amplitudes = start_.amplitudes()) {
        norm_ = load_normalised(engine, *amplitudes, precision, name_);
    } else if (const Operator* matrix = start_.matrix()) {
        engine.density()->load_matrix(*matrix, 1 / norm_);
    } else if (file_) {
        norm_ = open()->load_into(engine, precision);
    }
}

void InitialState::warn(std::vector<std::string>& warnings) const {
    if (const double norm = norm_; std::abs(norm - 1) > 1e-5) {
        warnings.push_back(fmt::format("the {} of {} was {:.8g}, and has been made 1",
                                       start_.matrix() != nullptr ? "trace" : "norm", name_, norm));
    }
}

std::unique_ptr<StateFile> InitialState::open() {
    if (const std::scoped_lock lock(mutex_); first_) {
        return std::move(first_);
    }
    auto opened = std::make_unique<StateFile>(file_, ranks_);
    opened->require_qubits(num_qubits_);
    return opened;
}

} // namespace kronket::sim
