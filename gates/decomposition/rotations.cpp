#include "gates/decomposition/rotations.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kronket::gates {
namespace {

/// A rotation on a shape's targets. Letter j is for target j: a Pauli, or 0 or 1 for the projector on that value.
struct Turn {
    std::string_view letters;
    Angle angle;
};

using Turns = std::vector<Turn>;
using Angles = std::span<const Angle>;

struct Factorisation {
    const Shape* shape;
    Turns (*turns)(Angles v);
};

constexpr double half_turn = std::numbers::pi;

/// The phase exp(i angle), on the states that `letters` project on.
Turn phase_on(std::string_view letters, const Angle& angle) {
    return {letters, -2 * angle};
}

/// An exchange between |01> and |10>, or with a `sign` of -1 between |00> and |11>, about an axis in the XY plane.
Turns exchange(const Angle& angle, const Angle& axis, double sign) {
    return {{"IZ", -axis}, {"XX", angle / 2}, {"YY", sign * angle / 2}, {"IZ", axis}};
}

// clang-format off
constexpr auto factorisations = std::to_array<Factorisation>({
    {&shapes::global_phase, [](Angles v) -> Turns { return {phase_on("", v[0])}; }},
    {&shapes::rx, [](Angles v) -> Turns { return {{"X", v[0]}}; }},
    {&shapes::ry, [](Angles v) -> Turns { return {{"Y", v[0]}}; }},
    {&shapes::rz, [](Angles v) -> Turns { return {{"Z", v[0]}}; }},
    {&shapes::p, [](Angles v) -> Turns { return {phase_on("1", v[0])}; }},
    {&shapes::r, [](Angles v) -> Turns { return {{"Z", -v[1]}, {"X", v[0]}, {"Z", v[1]}}; }},
    {&shapes::u, [](Angles v) -> Turns { return {phase_on("1", v[2]), {"Y", v[0]}, phase_on("1", v[1])}; }},
    {&shapes::u2, [](Angles v) -> Turns { return {phase_on("1", v[1]), {"Y", half_turn / 2}, phase_on("1", v[0])}; }},
    {&shapes::u_with_phase, [](Angles v) -> Turns {
        return {phase_on("1", v[2]), {"Y", v[0]}, phase_on("1", v[1]), phase_on("", v[3])}; }},
    {&shapes::specified_u, [](Angles v) -> Turns {
        return {phase_on("1", v[2]), {"Y", v[0]}, phase_on("1", v[1]), phase_on("", v[0] / 2)}; }},
    {&shapes::specified_u2, [](Angles v) -> Turns { return {{"Z", v[1]}, {"Y", half_turn / 2}, {"Z", v[0]}}; }},
    {&shapes::specified_u3, [](Angles v) -> Turns { return {{"Z", v[2]}, {"Y", v[0]}, {"Z", v[1]}}; }},
    {&shapes::gpi, [](Angles v) -> Turns { return {{"X", half_turn}, {"Z", 2 * v[0]}, phase_on("", half_turn / 2)}; }},
    {&shapes::gpi2, [](Angles v) -> Turns { return {{"Z", -v[0]}, {"X", half_turn / 2}, {"Z", v[0]}}; }},
    {&shapes::pswap, [](Angles v) -> Turns {
        return {{"XX", half_turn / 2}, {"YY", half_turn / 2}, {"ZZ", half_turn / 2 + v[0]},
                phase_on("", half_turn / 4 + v[0] / 2)}; }},
    {&shapes::rxx, [](Angles v) -> Turns { return {{"XX", v[0]}}; }},
    {&shapes::ryy, [](Angles v) -> Turns { return {{"YY", v[0]}}; }},
    {&shapes::rzz, [](Angles v) -> Turns { return {{"ZZ", v[0]}}; }},
    {&shapes::rzx, [](Angles v) -> Turns { return {{"ZX", v[0]}}; }},
    {&shapes::rxxyyzz, [](Angles v) -> Turns { return {{"XX", v[0]}, {"YY", v[1]}, {"ZZ", v[2]}}; }},
    {&shapes::xy, [](Angles v) { return exchange(-v[0], 0, 1); }},
    {&shapes::xx_plus_yy, [](Angles v) { return exchange(v[0], v[1], 1); }},
    {&shapes::xx_minus_yy, [](Angles v) { return exchange(v[0], v[1], -1); }},
    {&shapes::fsim, [](Angles v) -> Turns { return {{"XX", v[0]}, {"YY", v[0]}, phase_on("11", -v[1])}; }},
    {&shapes::ms, [](Angles v) -> Turns {
        return {{"ZI", -v[0]}, {"IZ", -v[1]}, {"XX", v[2]}, {"ZI", v[0]}, {"IZ", v[1]}}; }},
    {&shapes::phase_on_00, [](Angles v) -> Turns { return {phase_on("00", v[0])}; }},
    {&shapes::phase_on_01, [](Angles v) -> Turns { return {phase_on("01", v[0])}; }},
    {&shapes::phase_on_10, [](Angles v) -> Turns { return {phase_on("10", v[0])}; }},
    {&shapes::id, [](Angles) -> Turns { return {}; }},
});
// clang-format on

/// `operands` has the targets that the letters are for, and the controls.
Rotation place(const Turn& turn, const Action& operands) {
    Rotation rotation{{Action::Kind::pauli_rotation, {}, operands.controls, {}, {}}, turn.angle};
    for (std::size_t j = 0; j < turn.letters.size(); ++j) {
        if (const char letter = turn.letters[j]; letter == '0' || letter == '1') {
            rotation.axis.controls.push_back({operands.targets[j], letter == '1'});
        } else if (letter != 'I') {
            rotation.axis.targets.push_back(operands.targets[j]);
            rotation.axis.paulis += letter;
        }
    }
    return rotation;
}

} // namespace

std::optional<std::vector<Rotation>> rotations_of(const Form& form, std::span<const Angle> values,
                                                  std::span<const int> qubits) {
    constexpr double most_repeats = 64;
    double power = 1;
    for (const Angle& exponent : values.subspan(form.own_parameters)) {
        if (exponent.is_symbolic() || exponent.value() != std::round(exponent.value())) {
            return std::nullopt;
        }
        power *= exponent.value();
    }
    const auto* const found =
        std::ranges::find(factorisations, form.entry != nullptr ? form.entry->shape : nullptr, &Factorisation::shape);
    const bool is_rotation = form.custom != nullptr && form.custom->kind == Action::Kind::pauli_rotation;
    if (!(std::abs(power) <= most_repeats) || (!is_rotation && found == factorisations.end())) {
        return std::nullopt;
    }
    // At any numbers, the gate's action has its targets and all its controls.
    Action operands;
    form.make_action(std::vector<double>(values.size(), 1), qubits, operands);
    std::vector<Rotation> rotations;
    for (int repeat = 0; repeat < std::abs(power); ++repeat) {
        for (const Turn& turn : is_rotation ? Turns{{form.custom->paulis, values[0]}} : found->turns(values)) {
            rotations.push_back(place(turn, operands));
        }
    }
    if (power < 0) {
        invert(rotations);
    }
    return rotations;
}

void invert(std::vector<Rotation>& rotations) {
    std::ranges::reverse(rotations);
    for (Rotation& rotation : rotations) {
        rotation.angle = -rotation.angle;
    }
}

} // namespace kronket::gates
