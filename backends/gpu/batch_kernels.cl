// The GPU kernels that make a batch's numbers and gather its results, one thread for each item.
// They follow primitive_kernels.cl, and are launched only where `wide` is double.

#define LIST(type, number) ((GLOBAL const type*)(scratch + args.lists[number]))
#define ROW_ENTRY(row, matrix, entry)                                                                                  \
    AT(args.rows.matrices + 4 * ((row) * args.rows.matrices_per_row + (matrix)) + (entry))
#define ROW_SUM(sum, row) (*(GLOBAL wide*)&AT(args.rows.sums + (sum) * args.rows.count + (row)))

// These are laid out as their namesakes in backends/batch.hpp.
typedef struct {
    wide even[8];
    wide odd[8];
    wide scale;
    wide offset;
    u32 column;
    u32 is_linear;
} RowFactor;

typedef struct {
    wide entries[8];
    u64 row;
    u64 matrix;
} RowPatch;

// A Combination's term, or its output.
typedef struct {
    u64 index;
    wide number;
} IndexedNumber;

// As dithered() in backends/pass.hpp, where the precision needs it. `place` picks the uniform number.
INLINE real narrowed(wide number, u32 place) {
    if (sizeof(real) == sizeof(wide) || (wide)(real)number == number) {
        return (real)number;
    }
    const wide uniform = ldexp((wide)(place * 0x9e3779b9u), -32);
    return (real)(number + ldexp(uniform - (wide)0.5f, ilogb(number) - 23));
}

// Batch::start, for each row and each of `first` matrices. The input is the table, of `count` columns; the lists are
// the recipe's.
PRIMITIVE(start_rows) {
    if (ITEM < args.rows.count) {
        AT(ITEM << args.rows.qubits) = make_amplitude(1, 0);
    }
    if (ITEM >= args.rows.count * args.first) {
        return;
    }
    const u64 row = ITEM / args.first;
    const u32 matrix = (u32)(ITEM % args.first);
    wide product[8] = {1, 0, 0, 0, 0, 0, 1, 0};
    for (u32 next = matrix == 0 ? 0 : LIST(u32, 1)[matrix - 1]; next < LIST(u32, 1)[matrix]; ++next) {
        GLOBAL const RowFactor* const factor = LIST(RowFactor, 0) + next;
        const wide t = factor->scale * INPUT(wide)[row * args.count + factor->column] + factor->offset;
        const wide even = factor->is_linear != 0 ? 1 : cos(t);
        const wide odd = factor->is_linear != 0 ? t : sin(t);
        wide left[8];
        wide right[8];
#pragma unroll
        for (int j = 0; j < 8; ++j) {
            left[j] = even * factor->even[j] + odd * factor->odd[j];
            right[j] = product[j];
        }
#pragma unroll
        for (int j = 0; j < 8; j += 2) {
            const int l = j & 4;
            const int r = j & 2;
            product[j] = left[l] * right[r] - left[l + 1] * right[r + 1] + left[l + 2] * right[r + 4] -
                         left[l + 3] * right[r + 5];
            product[j + 1] = left[l] * right[r + 1] + left[l + 1] * right[r] + left[l + 2] * right[r + 5] +
                             left[l + 3] * right[r + 4];
        }
    }
#pragma unroll
    for (u32 j = 0; j < 8; j += 2) {
        ROW_ENTRY(row, matrix, j / 2) =
            make_amplitude(narrowed(product[j], 8 * matrix + j), narrowed(product[j + 1], 8 * matrix + j + 1));
    }
}

// Batch::patch, for each entry of each patch in the input.
PRIMITIVE(patch_rows) {
    if (ITEM < args.items) {
        GLOBAL const RowPatch* const patch = INPUT(RowPatch) + ITEM / 4;
        GLOBAL const wide* const parts = patch->entries + ITEM % 4 * 2;
        ROW_ENTRY(patch->row, patch->matrix, ITEM % 4) = make_amplitude((real)parts[0], (real)parts[1]);
    }
}

// Batch::fork, for each fork in the input: its 2^qubits amplitudes, and the entries of `count` matrices from `first`.
PRIMITIVE(fork_rows) {
    const u64 amplitudes = (u64)1 << args.qubits;
    const u64 each = amplitudes + 4 * args.count;
    if (ITEM >= args.items) {
        return;
    }
    const u64 source = INPUT(u64)[ITEM / each * 2];
    const u64 cut = INPUT(u64)[ITEM / each * 2 + 1];
    const u64 row = args.rows.first + ITEM / each;
    const u64 index = ITEM % each;
    if (index < amplitudes) {
        AT((row << args.rows.qubits) + index) = AT((source << args.rows.qubits) + index);
        return;
    }
    const u64 matrix = args.first + (index - amplitudes) / 4;
    const u64 entry = (index - amplitudes) % 4;
    ROW_ENTRY(row, matrix, entry) =
        matrix < cut ? ROW_ENTRY(source, matrix, entry) : make_amplitude(entry % 3 == 0 ? 1 : 0, 0);
}

// Adds up the `count` parts that a launch has left for each sum and row. Its first sum has the number `first`.
PRIMITIVE(keep_sums) {
    if (ITEM < args.items) {
        wide sum = 0;
#pragma unroll 8
        for (u32 part = 0; part < args.count; ++part) {
            sum += INPUT(wide2)[ITEM * args.count + part].x;
        }
        ROW_SUM(args.first, ITEM) = sum;
    }
}

// Batch::combine, for each row and each of `count` outputs. The lists are the terms and the outputs.
PRIMITIVE(combine_sums) {
    if (ITEM < args.items) {
        const u64 row = ITEM / args.count;
        GLOBAL const IndexedNumber* const output = LIST(IndexedNumber, 1) + ITEM % args.count;
        wide value = output->number;
        for (u64 next = ITEM % args.count == 0 ? 0 : output[-1].index; next < output->index; ++next) {
            value += LIST(IndexedNumber, 0)[next].number * ROW_SUM(LIST(IndexedNumber, 0)[next].index, row);
        }
        OUTPUT(wide)[ITEM] = value;
    }
}
