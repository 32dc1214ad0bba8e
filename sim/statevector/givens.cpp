#include "sim/statevector/givens.hpp"

#include <algorithm>
#include <cmath>

namespace kronket::sim {
namespace {

using backends::givens_steps;

/// The row in which each step clears the entry of its first column. That leaves a triangle, and so a diagonal.
constexpr std::array<std::size_t, givens_steps.size()> cleared_rows = {3, 3, 3, 2, 2, 1};

/// `phase` on the second of two amplitudes, and then a real rotation of both.
struct PlaneRotation {
    Complex phase;
    double tangent = 0;
    double cosine = 1;
};

using PlaneRotations = std::array<PlaneRotation, givens_steps.size()>;

/// Takes the rotations out of `matrix` from the right. An entry that cannot be cleared fills it with NaN.
PlaneRotations eliminate(std::array<Complex, 16>& matrix) {
    PlaneRotations rotations;
    for (std::size_t step = 0; step < rotations.size(); ++step) {
        const auto [first, second, scales] = givens_steps[step];
        const Complex* const row = &matrix[4 * cleared_rows[step]];
        const Complex ratio = row[first] * std::conj(row[second]) / std::norm(row[second]);
        const double tangent = std::sqrt(std::norm(ratio));
        const double cosine = 1 / std::sqrt(1 + tangent * tangent);
        const Complex phase = tangent == 0 ? 1 : std::conj(ratio) / tangent;
        rotations[step] = {phase, tangent, cosine};
        for (std::size_t start = 0; start < matrix.size(); start += 4) {
            const Complex kept = matrix[start + first];
            const Complex twisted = matrix[start + second] * std::conj(phase);
            matrix[start + first] = cosine * (kept - tangent * twisted);
            matrix[start + second] = cosine * (twisted + tangent * kept);
        }
    }
    return rotations;
}

/// Fills in the steps' coefficients. Returns the factor from each stored amplitude to the true one: the cosines that
/// were left out, of which a step that scales gives back `restored` for its second amplitude.
std::array<double, 4> leave_out_cosines(const PlaneRotations& rotations, const std::array<double, 4>& restored,
                                        GivensForm& form) {
    std::array<double, 4> owed = {1, 1, 1, 1};
    for (std::size_t step = 0; step < rotations.size(); ++step) {
        const auto [first, second, scales] = givens_steps[step];
        const auto [phase, tangent, cosine] = rotations[step];
        const double left_out = scales ? 1 / restored[second] : phase.real();
        owed[second] *= left_out;
        form.coefficients[2 * step] = phase / left_out;
        form.coefficients[2 * step + 1] = {-tangent * owed[second] / owed[first], tangent * owed[first] / owed[second]};
        owed[first] *= cosine;
        owed[second] *= cosine;
    }
    return owed;
}

} // namespace

bool suits_givens(std::span<const Complex> entries) {
    double least = 1;
    double sum = 0;
    for (const Complex entry : entries) {
        least = std::min(least, std::norm(entry));
        sum += std::norm(entry);
    }
    return least >= 0x1p-14 && std::abs(sum - 4) < 1e-12;
}

std::optional<GivensForm> as_givens(std::span<const Complex> entries) {
    constexpr double squared_rounding = 1e-30;
    constexpr double least_owed = 0x1p-20;
    if (!suits_givens(entries)) {
        return std::nullopt;
    }
    std::array<Complex, 16> rest;
    std::ranges::copy(entries, rest.begin());
    const PlaneRotations rotations = eliminate(rest);
    for (std::size_t index = 0; index < rest.size(); ++index) {
        const double size = std::norm(rest[index]);
        if (!(index % 5 == 0 ? std::abs(size - 1) < 1e-12 : size < squared_rounding)) {
            return std::nullopt;
        }
    }
    GivensForm form;
    const auto unscaled = leave_out_cosines(rotations, {1, 1, 1, 1}, form);
    if (!std::ranges::all_of(unscaled, [&](double owed) { return std::abs(owed) > least_owed; })) {
        return std::nullopt;
    }
    // With the first three amplitudes at one scale, what waits on the two qubits is a pure phase.
    const auto excess = [&](std::size_t row) {
        return unscaled[row] / unscaled[0] * std::sqrt(std::norm(rest[5 * row]) / std::norm(rest[0]));
    };
    const auto owed = leave_out_cosines(rotations, {1, excess(1), excess(2), 1}, form);
    form.scale = rest[0] * owed[0];
    form.phases = {rest[5] * owed[1] / form.scale, rest[10] * owed[2] / form.scale};
    form.coefficients.back() = rest[15] * owed[3] / (form.scale * form.phases[0] * form.phases[1]);
    return form;
}

} // namespace kronket::sim
