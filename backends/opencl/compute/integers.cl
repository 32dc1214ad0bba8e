// The entry points of portable/integers.inc.

kernel void run_pack(Index count, struct Packing shape, ARRAY(matrix), ARRAY(out)) {
    FOR_EACH(index, count) {
        pack(index, shape, ELEMENTS(T, matrix), ELEMENTS(Word, out));
    }
}

kernel void run_packed_dot(Index count, struct PackedProduct shape, ARRAY(a), ARRAY(b), ARRAY(out)) {
    FOR_EACH(index, count) {
        packed_dot(index, shape, ELEMENTS(struct TileEdge, a), ELEMENTS(struct TileEdge, b), ELEMENTS(Word, out));
    }
}
