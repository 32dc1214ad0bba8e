// Normal random values: Philox4x32-10 and the Box-Muller transform, as the CPU gets them from Random123.

static inline uint4 philox(uint4 counter, uint2 key) {
    const uint2 multipliers = (uint2)(0xD2511F53u, 0xCD9E8D57u);
    for (int round = 0; round < 10; ++round) {
        const uint2 high = mul_hi(multipliers, counter.xz);
        const uint2 low = multipliers * counter.xz;
        counter = (uint4)(high.y ^ counter.y ^ key.x, low.y, high.x ^ counter.w ^ key.y, low.x);
        key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    return counter;
}

kernel void fill_normal(Index pairs, Index count, ulong seed, ARRAY(out)) {
    FOR_EACH(pair, pairs) {
        const uint4 words =
            philox((uint4)((uint)pair, (uint)(pair >> 32), 0, 0), (uint2)((uint)seed, (uint)(seed >> 32)));
        const T half_turns = (T)(long)upsample(words.x, words.y) * 0x1p-63f + 0x1p-64f;
        const T uniform = (T)upsample(words.z, words.w) * 0x1p-64f + 0x1p-65f;
        const T radius = sqrt(-2 * log(uniform));
        ELEMENTS(T, out)[2 * pair] = radius * sinpi(half_turns);
        if (2 * pair + 1 < count) {
            ELEMENTS(T, out)[2 * pair + 1] = radius * cospi(half_turns);
        }
    }
}
