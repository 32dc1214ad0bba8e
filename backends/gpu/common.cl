// Arithmetic for all GPU kernels, in what OpenCL C and CUDA have in common.
// A back end's dialect supplies the types (real, amplitude, wide, wide2), the qualifiers in capitals, and access to
// the state through STATE_PARAMETERS, STATE, AT(index) and PAST(index, bytes).

INLINE amplitude make_amplitude(real x, real y) {
    amplitude result;
    result.x = x;
    result.y = y;
    return result;
}

INLINE amplitude multiply(amplitude a, amplitude b) {
    return make_amplitude(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE amplitude multiply_add(amplitude a, amplitude b, amplitude sum) {
    return make_amplitude(sum.x + a.x * b.x - a.y * b.y, sum.y + a.x * b.y + a.y * b.x);
}

// Spreads the low bits of `value` over the set bits of `mask`, a run of bits at a time.
INLINE u64 deposit(u64 value, u64 mask) {
    u64 result = 0;
    while (mask != 0) {
        const u64 lowest = mask & (0 - mask);
        const u64 run = mask & ~(mask + lowest);
        result |= (value * lowest) & run;
        value >>= COUNT_BITS(run);
        mask ^= run;
    }
    return result;
}

// A sum with double's precision: x alone where `wide` is double, and otherwise x plus the correction y.
INLINE wide2 zero_sum(void) {
    wide2 sum;
    sum.x = 0;
    sum.y = 0;
    return sum;
}

INLINE wide2 add_to_sum(wide2 sum, wide value) {
    const wide total = sum.x + value;
    if (sizeof(wide) < 8) {
        const wide taken = total - sum.x;
        sum.y += (sum.x - (total - taken)) + (value - taken);
    }
    sum.x = total;
    return sum;
}

INLINE wide squared_norm(amplitude a) {
    return (wide)a.x * (wide)a.x + (wide)a.y * (wide)a.y;
}
