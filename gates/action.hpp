// A gate reduced to numbers and qubits: all that an engine needs to know of it.
#pragma once

#include <kronket/backend.hpp>

#include <string>
#include <vector>

namespace kronket {

struct Action {
    enum class Kind {
        matrix,        ///< `entries` is 2^k by 2^k, row-major. It need not be unitary.
        diagonal,      ///< `entries` has 2^k values. With no targets it is a (controlled) global factor.
        pauli_rotation ///< exp(-i angle P / 2), where P has `paulis[j]` ('X', 'Y' or 'Z') on `targets[j]`.
    };

    struct Control {
        int qubit = 0;
        bool value = true;
    };

    Kind kind = Kind::matrix;
    std::vector<int> targets; ///< The first is the least significant bit of an index into `entries`.
    std::vector<Control> controls;
    std::vector<Complex> entries;
    std::string paulis;
    double angle = 0;
};

} // namespace kronket
