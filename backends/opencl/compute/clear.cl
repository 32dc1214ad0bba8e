// Stands in for clEnqueueFillBuffer, which on NVIDIA's driver kills the context when it reaches past 2^31 elements.

kernel void clear(Index count, ARRAY(out)) {
    FOR_EACH(index, count) {
        ELEMENTS(T, out)[index] = 0;
    }
}
