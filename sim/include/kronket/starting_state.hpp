// Where a run starts, if not from |0...0>.
#pragma once

#include <kronket/operator.hpp>

#include <filesystem>
#include <memory>
#include <ranges>

namespace kronket {

class State;

/// The state that a run starts from: a file, amplitudes or a density matrix. Each converts to it, and by default it is
/// |0...0>. It holds a copy of numbers in memory, which its own copies share.
/// A norm or a trace within 0.001 of 1 is corrected; any other is an InputError when the run starts.
class StartingState {
    template <typename Name>
    static constexpr bool is_path = std::is_convertible_v<const Name&, std::filesystem::path>;

public:
    StartingState() = default;

    // NOLINTBEGIN(*-explicit-*)

    /// A .npy file of a vector or, for the density method, of a matrix. An empty name stands for |0...0>.
    template <typename Name>
        requires is_path<Name>
    StartingState(const Name& path) : path_(path) {}

    /// 2^n amplitudes, in any container of real or complex numbers.
    template <std::ranges::common_range Numbers>
        requires(!is_path<Numbers> && std::is_convertible_v<std::ranges::range_value_t<Numbers>, Complex>)
    StartingState(const Numbers& amplitudes)
        : StartingState(std::vector<Complex>(std::ranges::begin(amplitudes), std::ranges::end(amplitudes))) {}
    StartingState(std::initializer_list<Complex> amplitudes) : StartingState(std::vector(amplitudes)) {}
    StartingState(std::vector<Complex> amplitudes);

    /// The amplitudes that it has now.
    /// @throws as State::to_vector().
    StartingState(const State& state);

    /// For the density method.
    /// @throws InputError unless it is Hermitian, with no negative eigenvalue. Past 10 qubits, that last check
    /// covers only its purity and the blocks on its diagonal.
    StartingState(Operator density_matrix);

    // NOLINTEND(*-explicit-*)

    /// Whether it is the default.
    [[nodiscard]] bool empty() const { return path_.empty() && !amplitudes_ && !matrix_; }

    /// Those that it was not made from are empty, or null.
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] const std::vector<Complex>* amplitudes() const { return amplitudes_.get(); }
    [[nodiscard]] const Operator* matrix() const { return matrix_.get(); }

private:
    std::filesystem::path path_;
    std::shared_ptr<const std::vector<Complex>> amplitudes_;
    std::shared_ptr<const Operator> matrix_;
};

} // namespace kronket
