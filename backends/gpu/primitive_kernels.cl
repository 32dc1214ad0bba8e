// The GPU kernels that go through the state outside a pass, one thread for each item.
// They exchange data with the host through a scratch buffer.

#define PRIMITIVE(name) KERNEL name(STATE_PARAMETERS, GLOBAL char* scratch, PRIMITIVE_PARAMETER)
#define INPUT(type) ((GLOBAL const type*)(scratch + args.input))
#define OUTPUT(type) ((GLOBAL type*)(scratch + args.output))
#define ITEM ((u64)GROUP_ID * GROUP_SIZE + LOCAL_ID)

// Reads the amplitude at each input index.
PRIMITIVE(gather) {
    if (ITEM < args.items) {
        OUTPUT(amplitude)[ITEM] = AT(INPUT(u64)[ITEM]);
    }
}

// Writes the input from index `first` on.
PRIMITIVE(put) {
    if (ITEM < args.items) {
        AT(args.first + ITEM) = INPUT(amplitude)[ITEM];
    }
}

// These two take the amplitudes whose bits outside `free` are `kept`, from the `first` of them on.
PRIMITIVE(pack) {
    if (ITEM < args.items) {
        OUTPUT(amplitude)[ITEM] = AT(deposit(args.first + ITEM, args.free) | args.kept);
    }
}

PRIMITIVE(unpack) {
    if (ITEM < args.items) {
        AT(deposit(args.first + ITEM, args.free) | args.kept) = INPUT(amplitude)[ITEM];
    }
}

// Writes the state times `factor`, with bit j of the output's index from bit `positions[j]`, for j below `qubits`.
PRIMITIVE(reorder) {
    if (ITEM < args.items) {
        u64 index = 0;
        for (u32 qubit = 0; qubit < args.qubits; ++qubit) {
            index |= (((args.first + ITEM) >> qubit) & 1) << args.positions[qubit];
        }
        OUTPUT(amplitude)
        [args.first + ITEM] = multiply(AT(index), make_amplitude(args.factor_real, args.factor_imag));
    }
}

// For each outcome of the `kept` bits from `first` on, 2^qubits interleaved parts of its squared norm.
// `signs[0]` has the bits that tell the parts apart, and `free` the rest.
PRIMITIVE(weigh) {
    if (ITEM < args.items) {
        const u64 start = deposit(args.first + (ITEM >> args.qubits), args.kept) | deposit(ITEM, args.signs[0]);
        wide2 sum = zero_sum();
        u64 subset = 0;
#pragma unroll 4
        for (u32 step = 0; step < args.count; ++step) {
            sum = add_to_sum(sum, squared_norm(AT(start | subset)));
            subset = (subset - args.free) & args.free;
        }
        OUTPUT(wide2)[ITEM] = sum;
    }
}

// For each of the `signs`, one part for each thread of the sum that Storage::expectations describes; `kept` is its
// flip. Only the real or the imaginary part is summed, since the other cancels.
PRIMITIVE(expectation) {
    if (ITEM < args.items) {
        wide2 sums[MAX_SIGNS];
#pragma unroll
        for (int sign = 0; sign < MAX_SIGNS; ++sign) {
            sums[sign] = zero_sum();
        }
        for (u32 step = 0; step < args.count; ++step) {
            const u64 index = step * args.items + ITEM;
            const amplitude own = AT(index);
            const amplitude other = AT(index ^ args.kept);
            const wide real_part = (wide)other.x * (wide)own.x + (wide)other.y * (wide)own.y;
            const wide imaginary_part = (wide)other.x * (wide)own.y - (wide)other.y * (wide)own.x;
#pragma unroll
            for (int sign = 0; sign < MAX_SIGNS; ++sign) {
                const wide part = (COUNT_BITS(args.kept & args.signs[sign]) & 1) != 0 ? imaginary_part : real_part;
                sums[sign] = add_to_sum(sums[sign], (COUNT_BITS(index & args.signs[sign]) & 1) != 0 ? -part : part);
            }
        }
#pragma unroll
        for (int sign = 0; sign < MAX_SIGNS; ++sign) {
            OUTPUT(wide2)[sign * args.items + ITEM] = sums[sign];
        }
    }
}

// Shortens rows of `count` * 2^qubits partial sums to rows of 2^qubits.
PRIMITIVE(fold) {
    if (ITEM < args.items) {
        const u64 row = ITEM >> args.qubits;
        wide2 sum = zero_sum();
        for (u32 step = 0; step < args.count; ++step) {
            const wide2 part = INPUT(wide2)[ITEM + ((row * (args.count - 1) + step) << args.qubits)];
            sum = add_to_sum(add_to_sum(sum, part.x), part.y);
        }
        OUTPUT(wide2)[ITEM] = sum;
    }
}

// Storage::locate, for blocks of 2^qubits. An input is a block's number and a weight, which is a double or two floats.
PRIMITIVE(locate) {
    if (ITEM < args.items) {
        const u64 start = INPUT(u64)[2 * ITEM] << args.qubits;
        GLOBAL const wide* const weight = (GLOBAL const wide*)&INPUT(u64)[2 * ITEM + 1];
        wide2 excess = add_to_sum(add_to_sum(zero_sum(), -weight[0]), sizeof(wide) < 8 ? -weight[1] : 0);
        u64 found = start;
        // Eight at a time, so that their reads are in flight together. A block has at least that many.
        for (u64 first = start; first < start + ((u64)1 << args.qubits) && excess.x + excess.y <= 0; first += 8) {
#pragma unroll
            for (int offset = 0; offset < 8; ++offset) {
                const wide norm = squared_norm(AT(first + offset));
                found = norm > 0 && excess.x + excess.y <= 0 ? first + offset : found;
                excess = add_to_sum(excess, norm);
            }
        }
        OUTPUT(u64)[ITEM] = found;
    }
}

// A wide gate acts on the `qubits` targets at `positions`, where the controls have the value `kept`.
// `free` has the other qubits.
INLINE u64 member_index(u32 member, u32 qubits, const u32* positions) {
    u64 index = 0;
#pragma unroll
    for (u32 target = 0; target < MAX_WIDE_TARGETS; ++target) {
        index |= target < qubits ? (u64)((member >> target) & 1) << positions[target] : 0;
    }
    return index;
}

// A work-group takes 2^count whole groups of amplitudes. The input is the matrix by columns.
// A thread multiplies two of its rows into up to four groups, since loads would otherwise bound it.
PRIMITIVE(wide_matrix) {
    LOCAL_ARRAY amplitude members[WIDE_AMPLITUDES];
    const u32 size = 1u << args.qubits;
    const u32 groups = 1u << args.count;
    const u64 start = deposit((args.first / GROUP_SIZE + GROUP_ID) << args.count, args.free) | args.kept;
    for (u32 item = LOCAL_ID; item < size * groups; item += GROUP_SIZE) {
        const u64 member = member_index(item >> args.count, args.qubits, args.positions);
        members[item] = AT(start | deposit(item & (groups - 1), args.free) | member);
    }
    GLOBAL_BARRIER;
    const u32 row_pairs = size / 2;
    for (u32 item = LOCAL_ID; item < row_pairs * ((groups + 3) / 4); item += GROUP_SIZE) {
        const u32 row = item % row_pairs;
        const u32 first_group = item / row_pairs * 4;
        amplitude sums[8];
#pragma unroll
        for (int j = 0; j < 8; ++j) {
            sums[j] = make_amplitude(0, 0);
        }
#pragma unroll 4
        for (u32 column = 0; column < size; ++column) {
            const amplitude upper = INPUT(amplitude)[column * size + row];
            const amplitude lower = INPUT(amplitude)[column * size + row_pairs + row];
#pragma unroll
            for (u32 j = 0; j < 4; ++j) {
                if (j < groups) {
                    const amplitude input = members[column * groups + first_group + j];
                    sums[j] = multiply_add(upper, input, sums[j]);
                    sums[4 + j] = multiply_add(lower, input, sums[4 + j]);
                }
            }
        }
#pragma unroll
        for (u32 j = 0; j < 8; ++j) {
            if (j % 4 < groups) {
                const u64 member = member_index(row + j / 4 * row_pairs, args.qubits, args.positions);
                AT(start | deposit(first_group + j % 4, args.free) | member) = sums[j];
            }
        }
    }
}
