// Sums and products of Pauli sums.
#include <kronket/pauli_sum.hpp>

#include "gates/pauli/terms.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace kronket {
namespace {

/// The letter on each qubit that has one.
using Letters = std::map<int, char>;

Letters letters_of(const PauliTerm& term) {
    Letters letters;
    for (std::size_t j = 0; j < term.qubits.size(); ++j) {
        letters.emplace(term.qubits[j], term.paulis[j]);
    }
    return letters;
}

/// Multiplies `letters` by those of `term` from the right, and returns the phase that this leaves.
Complex multiply(Letters& letters, const PauliTerm& term) {
    Complex phase = 1;
    for (std::size_t j = 0; j < term.qubits.size(); ++j) {
        const auto [place, is_new] = letters.emplace(term.qubits[j], term.paulis[j]);
        const int left = place->second - 'X';
        const int right = term.paulis[j] - 'X';
        if (!is_new && left == right) {
            letters.erase(place);
        } else if (!is_new) { // XY is iZ, and so on round the cycle.
            place->second = static_cast<char>('X' + 3 - left - right);
            phase *= Complex(0, (left + 1) % 3 == right ? 1 : -1);
        }
    }
    return phase;
}

void require_finite(double coefficient) {
    if (!std::isfinite(coefficient)) {
        throw InputError(fmt::format("this would make a coefficient of a Pauli sum {}", coefficient));
    }
}

/// Adds up like terms, and keeps them in order of first appearance.
class TermCollector {
public:
    void add(Letters letters, Complex coefficient) {
        const auto [place, is_new] = positions_.try_emplace(std::move(letters), sums_.size());
        if (is_new) {
            sums_.push_back({&place->first});
        }
        sums_[place->second].coefficient += coefficient;
        sums_[place->second].imaginary_weight += std::abs(coefficient.imag());
    }

    /// @throws InputError unless the imaginary parts have cancelled, up to rounding.
    [[nodiscard]] std::vector<PauliTerm> terms() const {
        std::vector<PauliTerm> terms;
        for (const auto& [letters, coefficient, imaginary_weight] : sums_) {
            require_finite(coefficient.real());
            if (std::abs(coefficient.imag()) > 1e-12 * imaginary_weight) {
                throw InputError("the product of these Pauli sums is not Hermitian, because they do not commute");
            }
            if (coefficient.real() != 0) {
                PauliTerm& term = terms.emplace_back(PauliTerm{coefficient.real()});
                for (const auto& [qubit, letter] : *letters) {
                    term.qubits.push_back(qubit);
                    term.paulis += letter;
                }
            }
        }
        return terms;
    }

private:
    struct Sum {
        const Letters* letters = nullptr;
        Complex coefficient = 0;
        double imaginary_weight = 0;
    };

    std::map<Letters, std::size_t> positions_;
    std::vector<Sum> sums_;
};

std::vector<PauliTerm> in_fixed_order(const PauliSum& sum) {
    std::vector<PauliTerm> terms = sum.simplified().terms();
    std::ranges::sort(terms, {}, [](const PauliTerm& term) { return std::tie(term.qubits, term.paulis); });
    return terms;
}

template <typename Change>
void change_coefficients(std::vector<PauliTerm>& terms, const Change& change) {
    for (const PauliTerm& term : terms) {
        require_finite(change(term.coefficient));
    }
    for (PauliTerm& term : terms) {
        term.coefficient = change(term.coefficient);
    }
}

} // namespace

PauliSum PauliSum::simplified() const {
    TermCollector collector;
    for (const PauliTerm& term : terms_) {
        collector.add(letters_of(term), term.coefficient);
    }
    PauliSum sum;
    sum.widen(*this);
    sum.terms_ = collector.terms();
    return sum;
}

Operator PauliSum::matrix(int num_qubits) const {
    require_width(num_qubits);
    std::vector<int> qubits(Operator::identity(num_qubits).num_qubits()); // Which throws if there is no room.
    std::iota(qubits.begin(), qubits.end(), 0);
    return gates::to_matrix(terms_, qubits);
}

void PauliSum::widen(const PauliSum& other) {
    if (dense_width_ != 0 && other.dense_width_ != 0 && dense_width_ != other.dense_width_) {
        throw InputError(fmt::format("the dense terms of these Pauli sums have {} and {} letters; give them equally "
                                     "many, or name the qubits, as in 'Z0 Z1'",
                                     dense_width_, other.dense_width_));
    }
    dense_width_ = std::max(dense_width_, other.dense_width_);
    highest_qubit_ = std::max(highest_qubit_, other.highest_qubit_);
}

PauliSum& PauliSum::operator+=(const PauliSum& other) {
    widen(other);
    const std::vector<PauliTerm> more = other.terms_; // It may be this sum.
    terms_.insert(terms_.end(), more.begin(), more.end());
    return *this;
}

PauliSum& PauliSum::operator*=(double factor) {
    change_coefficients(terms_, [&](double coefficient) { return coefficient * factor; });
    return *this;
}

PauliSum& PauliSum::operator/=(double divisor) {
    change_coefficients(terms_, [&](double coefficient) { return coefficient / divisor; });
    return *this;
}

PauliSum& PauliSum::operator*=(const PauliSum& other) {
    TermCollector collector;
    for (const PauliTerm& left : terms_) {
        for (const PauliTerm& right : other.terms_) {
            Letters letters = letters_of(left);
            const Complex phase = multiply(letters, right);
            collector.add(std::move(letters), phase * left.coefficient * right.coefficient);
        }
    }
    std::vector<PauliTerm> product = collector.terms();
    widen(other);
    terms_ = std::move(product);
    return *this;
}

bool PauliSum::operator==(const PauliSum& other) const {
    return in_fixed_order(*this) == in_fixed_order(other);
}

} // namespace kronket
