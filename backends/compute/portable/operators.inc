// The kernels that build and read operators. Each call does the work of one `index`.

/// Neighbouring indices take neighbouring columns, so that a GPU's stores coalesce.
/// Each index takes several rows, to spread the cost of its divisions and keep several loads in flight.
enum { kron_rows = 8 };

struct KroneckerShape {
    Index a_rows;
    Index a_columns;
    Index b_rows;
    Index b_columns;
};

KRONKET_GENERIC void kron(Index index, struct KroneckerShape shape, KRONKET_GLOBAL const T* a,
                          KRONKET_GLOBAL const T* b, KRONKET_GLOBAL T* out) {
    const Index columns = shape.a_columns * shape.b_columns;
    const Index column = index % columns;
    const Index row = index / columns * kron_rows;
    const int count = (int)least(kron_rows, shape.a_rows * shape.b_rows - row);
    Index b_row = row % shape.b_rows;
    a += row / shape.b_rows * shape.a_columns + column / shape.b_columns;
    b += column % shape.b_columns;
    out += row * columns + column;

    T products[kron_rows];
    for (int step = 0; step < kron_rows; ++step) {
        products[step] = step < count ? multiply(*a, b[b_row * shape.b_columns]) : (T)0;
        if (++b_row == shape.b_rows && step + 1 < count) {
            b_row = 0;
            a += shape.a_columns;
        }
    }
    for (int step = 0; step < kron_rows; ++step) {
        if (step < count) {
            out[step * columns] = products[step];
        }
    }
}

KRONKET_GENERIC void kron_2x2(Index index, struct KroneckerShape shape, KRONKET_GLOBAL const T* a,
                              KRONKET_GLOBAL const T* gate, KRONKET_GLOBAL T* out) {
    const Index columns = 2 * shape.a_columns;
    const Index column = index % columns;
    const Index a_row = index / columns * (kron_rows / 2);
    const int count = (int)least(kron_rows / 2, shape.a_rows - a_row);
    const T upper = gate[column % 2];
    const T lower = gate[2 + column % 2];
    a += a_row * shape.a_columns + column / 2;
    out += 2 * a_row * columns + column;

    T factors[kron_rows / 2];
    for (int step = 0; step < kron_rows / 2; ++step) {
        factors[step] = step < count ? a[step * shape.a_columns] : (T)0;
    }
    for (int step = 0; step < kron_rows / 2; ++step) {
        if (step < count) {
            out[2 * step * columns] = multiply(factors[step], upper);
            out[(2 * step + 1) * columns] = multiply(factors[step], lower);
        }
    }
}

/// A gate within an operator on `width` qubits, acting where the qubits under `controls` are all 1.
struct Embedding {
    Index width;
    Index controls;
    Index target_mask;
    Index num_targets;
    unsigned char targets[32];
};

KRONKET_GENERIC void embed(Index index, struct Embedding shape, KRONKET_GLOBAL const T* gate, KRONKET_GLOBAL T* out) {
    const Index row = index >> shape.width;
    const Index column = index - (row << shape.width);
    if ((row & shape.controls) != shape.controls) {
        out[index] = row == column ? KRONKET_ONE : (T)0;
    } else if (((row ^ column) & ~shape.target_mask) != 0) {
        out[index] = (T)0;
    } else {
        Index entry = 0;
        for (Index operand = 0; operand < shape.num_targets; ++operand) {
            entry |= (row >> shape.targets[operand] & 1) << (shape.num_targets + operand);
            entry |= (column >> shape.targets[operand] & 1) << operand;
        }
        out[index] = gate[entry];
    }
}

KRONKET_GENERIC void diagonal(Index index, Index side, KRONKET_GLOBAL const T* matrix, KRONKET_GLOBAL T* out) {
    out[index] = matrix[index * (side + 1)];
}
