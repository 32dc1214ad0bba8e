// Arithmetic on the 2^REGISTER_QUBITS amplitudes that a thread of the pass kernel holds.
// Every function is inlined with constant qubit numbers, so that the loops unroll and the array stays in registers.

#define AMPLITUDES (1 << REGISTER_QUBITS)
#define EVERY_AMPLITUDE (~0u >> (32 - AMPLITUDES))
#define EACH_AMPLITUDE(i) _Pragma("unroll") for (int i = 0; i < AMPLITUDES; ++i)
#define HAS(bits, position) ((((bits) >> (position)) & 1) != 0)

// These visit the amplitudes in which one register qubit is 0, or two, of which `low` is the lower. Testing every
// amplitude instead gives the same code, but takes nvcc several times as long.
#define WITH_ZERO(number, qubit) ((number) + ((number) >> (qubit) << (qubit)))
#define EACH_PAIR(i, qubit) _Pragma("unroll") for (int n = 0, i = 0; n < AMPLITUDES / 2; ++n, i = WITH_ZERO(n, qubit))
#define EACH_FOUR(i, low, high)                                                                                        \
    _Pragma("unroll") for (int n = 0, i = 0; n < AMPLITUDES / 4; ++n, i = WITH_ZERO(WITH_ZERO(n, low), high))

// `twisted` stands in for the second amplitude.
INLINE void rotate_pair(amplitude* first, amplitude* second, amplitude twisted, real up, real down) {
    *second = make_amplitude(twisted.x + down * first->x, twisted.y + down * first->y);
    *first = make_amplitude(first->x + up * twisted.x, first->y + up * twisted.y);
}

INLINE void rotate_pairs(amplitude* a, const int target, real tangent) {
    EACH_PAIR(i, target) {
        rotate_pair(a + i, a + (i | 1 << target), a[i | 1 << target], -tangent, tangent);
    }
}

// Takes `twist_if_one` where register qubit `selector` is 1.
INLINE void twist_and_rotate_pairs(amplitude* a, const int target, const int selector, amplitude twist,
                                   amplitude twist_if_one, real tangent) {
    EACH_PAIR(i, target) {
        amplitude* const one = a + (i | 1 << target);
        rotate_pair(a + i, one, multiply(*one, HAS(i, selector) ? twist_if_one : twist), -tangent, tangent);
    }
}

#define FOUR(i, low, high)                                                                                             \
    a + (i), a + ((i) | 1 << (low)), a + ((i) | 1 << (high)), a + ((i) | 1 << (low) | 1 << (high))

// Three twists for four amplitudes, where two rotations apart take four.
INLINE void twist_and_rotate_four(amplitude* a0, amplitude* a1, amplitude* a2, amplitude* a3, amplitude low_twist,
                                  amplitude high_twist, amplitude both_twist, real low_tangent, real high_tangent) {
    rotate_pair(a0, a1, multiply(*a1, low_twist), -low_tangent, low_tangent);
    *a2 = multiply(*a2, high_twist);
    rotate_pair(a2, a3, multiply(*a3, both_twist), -low_tangent, low_tangent);
    rotate_pair(a0, a2, *a2, -high_tangent, high_tangent);
    rotate_pair(a1, a3, *a3, -high_tangent, high_tangent);
}

INLINE void twist_and_rotate_fours(amplitude* a, const int low, const int high, amplitude low_twist,
                                   amplitude high_twist, amplitude extra, real low_tangent, real high_tangent) {
    const amplitude both_twist = multiply(low_twist, multiply(high_twist, extra));
    EACH_FOUR(i, low, high) {
        twist_and_rotate_four(FOUR(i, low, high), low_twist, high_twist, both_twist, low_tangent, high_tangent);
    }
}

// One of the givens_steps in pass.hpp.
INLINE void givens_step(amplitude* first, amplitude* second, const bool scales, CONSTANT const real* m) {
    const amplitude twisted = scales ? multiply(*second, make_amplitude(m[0], m[1]))
                                     : make_amplitude(second->x - m[1] * second->y, second->y + m[1] * second->x);
    rotate_pair(first, second, twisted, m[2], m[3]);
}

INLINE void givens_on_four(amplitude* a0, amplitude* a1, amplitude* a2, amplitude* a3, CONSTANT const real* m) {
    givens_step(a0, a1, true, m);
    givens_step(a2, a3, false, m + 4);
    givens_step(a1, a3, false, m + 8);
    givens_step(a0, a2, true, m + 12);
    givens_step(a1, a2, false, m + 16);
    givens_step(a0, a1, false, m + 20);
    *a3 = multiply(*a3, make_amplitude(m[24], m[25]));
}

INLINE void apply_givens(amplitude* a, const int low, const int high, CONSTANT const real* m) {
    EACH_FOUR(i, low, high) {
        givens_on_four(FOUR(i, low, high), m);
    }
}

// Here and below, `ones` are register qubits that must be 1, and bit i of `chosen` lets amplitude i take part.
INLINE void apply_phase(amplitude* a, const int ones, u32 chosen, amplitude factor) {
    EACH_AMPLITUDE(i) {
        if ((i & ones) == ones && HAS(chosen, i)) {
            a[i] = multiply(a[i], factor);
        }
    }
}

INLINE void flip_pairs(amplitude* a, const int target, const int ones, u32 chosen) {
    if (chosen == 0) {
        return;
    }
    EACH_PAIR(i, target) {
        if ((i & ones) == ones) {
            const amplitude zero = a[i];
            const amplitude one = a[i | 1 << target];
            a[i] = HAS(chosen, i) ? one : zero;
            a[i | 1 << target] = HAS(chosen, i) ? zero : one;
        }
    }
}

INLINE void multiply_pair(amplitude* a0, amplitude* a1, amplitude m00, amplitude m01, amplitude m10, amplitude m11) {
    const amplitude zero = *a0;
    *a0 = multiply_add(m00, zero, multiply(m01, *a1));
    *a1 = multiply_add(m11, *a1, multiply(m10, zero));
}

INLINE void apply_matrix1(amplitude* a, const int target, u32 chosen, amplitude m00, amplitude m01, amplitude m10,
                          amplitude m11) {
    EACH_PAIR(i, target) {
        if (HAS(chosen, i)) {
            multiply_pair(a + i, a + (i | 1 << target), m00, m01, m10, m11);
        }
    }
}

INLINE void apply_hop(amplitude* a, const int low, const int high, amplitude m00, amplitude m01, amplitude m10,
                      amplitude m11) {
    EACH_FOUR(i, low, high) {
        multiply_pair(a + (i | 1 << low), a + (i | 1 << high), m00, m01, m10, m11);
    }
}

// `m` holds the three gauss_factors() of each entry.
INLINE void multiply_four(amplitude* a0, amplitude* a1, amplitude* a2, amplitude* a3, CONSTANT const real* m) {
    const amplitude in[4] = {*a0, *a1, *a2, *a3};
    amplitude out[4];
#pragma unroll
    for (int row = 0; row < 4; ++row) {
        real both = m[12 * row] * (in[0].x + in[0].y);
#pragma unroll
        for (int column = 1; column < 4; ++column) {
            both += m[12 * row + 3 * column] * (in[column].x + in[column].y);
        }
        out[row] = make_amplitude(both, both);
#pragma unroll
        for (int column = 0; column < 4; ++column) {
            out[row].x += m[12 * row + 3 * column + 1] * in[column].y;
            out[row].y += m[12 * row + 3 * column + 2] * in[column].x;
        }
    }
    *a0 = out[0];
    *a1 = out[1];
    *a2 = out[2];
    *a3 = out[3];
}

INLINE void apply_matrix2(amplitude* a, const int low, const int high, u32 chosen, CONSTANT const real* m) {
    EACH_FOUR(i, low, high) {
        if (HAS(chosen, i)) {
            multiply_four(FOUR(i, low, high), m);
        }
    }
}

// The inputs among the thread's number are the low bits of an index into the table, and those in registers the high.
INLINE void apply_diagonal(amplitude* a, u32 thread, u32 thread_inputs, u32 register_inputs, u32 chosen,
                           GLOBAL const amplitude* table) {
    u32 stride = 1;
    for (; thread_inputs != 0; thread_inputs &= thread_inputs - 1, stride *= 2) {
        table += (thread & thread_inputs & (0 - thread_inputs)) != 0 ? stride : 0;
    }
    u32 strides[REGISTER_QUBITS];
#pragma unroll
    for (int qubit = 0; qubit < REGISTER_QUBITS; ++qubit) {
        strides[qubit] = HAS(register_inputs, qubit) ? stride : 0;
        stride += strides[qubit];
    }
    EACH_AMPLITUDE(i) {
        u32 offset = 0;
#pragma unroll
        for (int qubit = 0; qubit < REGISTER_QUBITS; ++qubit) {
            offset += HAS(i, qubit) ? strides[qubit] : 0;
        }
        const amplitude product = multiply(a[i], table[offset]);
        a[i] = HAS(chosen, i) ? product : a[i];
    }
}

// This thread's part of an expectation value. Bit i of `negated` gives the sign of amplitude i, which stands for its
// pair.
INLINE real expectation_of_pairs(const amplitude* a, const int flips, const bool imaginary, u32 negated) {
    real sum = 0;
    EACH_AMPLITUDE(i) {
        if ((i & flips & -flips) == 0) {
            const amplitude other = a[i ^ flips];
            const real part = imaginary ? other.x * a[i].y - other.y * a[i].x : other.x * a[i].x + other.y * a[i].y;
            sum += HAS(negated, i) ? -part : part;
        }
    }
    return flips != 0 ? 2 * sum : sum;
}
