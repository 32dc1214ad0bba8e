// The entry point of portable/formulas.inc.

/// Each work-item loads this many elements before it computes, which keeps a GPU's memory busy.
enum { batch = 16 / sizeof(T) };

/// An operand without a buffer is its scalar.
#define OPERAND(name, index) (name##_buffer ? ELEMENTS(T, name)[index] : name##_scalar)

kernel void run_evaluate(Index items, Index count, int formula, ARRAY(a), T a_scalar, ARRAY(b), T b_scalar, ARRAY(c),
                         T c_scalar, ARRAY(out)) {
    FOR_EACH(item, items) {
        T operands[batch][3];
#pragma unroll
        for (int step = 0; step < batch; ++step) {
            if (item + step * items < count) {
                operands[step][0] = OPERAND(a, item + step * items);
                operands[step][1] = OPERAND(b, item + step * items);
                operands[step][2] = OPERAND(c, item + step * items);
            }
        }
#pragma unroll
        for (int step = 0; step < batch; ++step) {
            if (item + step * items < count) {
                ELEMENTS(T, out)
                [item + step * items] = evaluate(formula, operands[step][0], operands[step][1], operands[step][2]);
            }
        }
    }
}
