// The expectations of many sums at once.
#pragma once

#include "sim/engine/engine.hpp"

#include <kronket/pauli_sum.hpp>

#include <map>

namespace kronket::sim {

/// Sums whose distinct products go to the engine in one call, so that it can take many for each pass over the state.
class ObservableSet {
public:
    void add(std::span<const PauliTerm> terms);

    /// <psi|sum|psi> for each sum, in the order added. The identity counts as `norm`, the state's squared norm.
    [[nodiscard]] std::vector<double> evaluate(Engine& engine, double norm = 1) const;

    /// The same in two steps, for expectations of the products that come from elsewhere.
    [[nodiscard]] std::span<const PauliProduct> products() const { return products_; }
    [[nodiscard]] std::vector<double> combine(std::span<const double> expectations, double norm = 1) const;

    struct Sum {
        double constant = 0;
        std::vector<std::pair<std::size_t, double>> coefficients; ///< By position in products().
    };

    [[nodiscard]] std::span<const Sum> sums() const { return sums_; }

private:
    std::vector<PauliProduct> products_;
    std::map<std::pair<std::string, std::vector<int>>, std::size_t> positions_;
    std::vector<Sum> sums_;
};

} // namespace kronket::sim
