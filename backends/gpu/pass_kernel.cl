// The pass kernel. A work-group takes one tile. Each thread runs the instructions of a stage on the amplitudes
// in its registers, with register_ops.cl, and between stages the threads exchange them.

INLINE amplitude factor_for(u32 thread, CONSTANT const Instruction* instruction, CONSTANT const ThreadTerm* terms) {
    amplitude factor = make_amplitude(instruction->factor_real, instruction->factor_imag);
#pragma unroll 1
    for (u32 index = instruction->first; index != instruction->end; ++index) {
        const bool holds = (thread & terms[index].mask) == terms[index].value;
        const amplitude product = multiply(factor, make_amplitude(terms[index].factor_real, terms[index].factor_imag));
        factor = holds ? product : factor;
    }
    return factor;
}

#define CHOSEN ((thread & instruction->mask) == instruction->value ? instruction->registers : 0)

// clang-format off
#define ON_ONE(code, first, statement) \
    case code + first: if (first < REGISTER_QUBITS) { const int q = first; statement; } break;
#define ON_TWO(code, first, second, statement) \
    case code + 5 * first + second: \
        if (first < REGISTER_QUBITS && second < REGISTER_QUBITS) { const int q = first, r = second; statement; } break;
#define EACH_QUBIT(code, s) \
    ON_ONE(code, 0, s) ON_ONE(code, 1, s) ON_ONE(code, 2, s) ON_ONE(code, 3, s) ON_ONE(code, 4, s)
#define EACH_RISING_PAIR(code, s) \
    ON_TWO(code, 0, 1, s) ON_TWO(code, 0, 2, s) ON_TWO(code, 0, 3, s) ON_TWO(code, 0, 4, s) ON_TWO(code, 1, 2, s) \
    ON_TWO(code, 1, 3, s) ON_TWO(code, 1, 4, s) ON_TWO(code, 2, 3, s) ON_TWO(code, 2, 4, s) ON_TWO(code, 3, 4, s)
#define EACH_FALLING_PAIR(code, s) \
    ON_TWO(code, 1, 0, s) ON_TWO(code, 2, 0, s) ON_TWO(code, 3, 0, s) ON_TWO(code, 4, 0, s) ON_TWO(code, 2, 1, s) \
    ON_TWO(code, 3, 1, s) ON_TWO(code, 4, 1, s) ON_TWO(code, 3, 2, s) ON_TWO(code, 4, 2, s) ON_TWO(code, 4, 3, s)

// Runs the instruction at `index`, which it leaves at the last one that it has used.
INLINE void run_instruction(amplitude* a, u32 thread, CONSTANT const PassLaunch* launch, u32* index, const int kind) {
    CONSTANT const Instruction* const instruction = &launch->instructions[*index];
    const u32 all = ~0u;
    const bool has_pair_ops = kind == DENSE_KERNEL || kind == WIDE_KERNEL;
#define FACTOR factor_for(thread, instruction, launch->terms)
#define EXTRA make_amplitude(instruction->extra_real, instruction->extra_imag)
#define TWIST(selector, if_one) \
    const amplitude twist = FACTOR; twist_and_rotate_pairs(a, q, selector, twist, if_one, instruction->tangent)
#define MATRIX (launch->coefficients + instruction->first)
#define ENTRY(j) make_amplitude(MATRIX[2 * (j)], MATRIX[2 * (j) + 1])
    switch (instruction->code) {
        EACH_QUBIT(ROTATE, rotate_pairs(a, q, instruction->tangent))
        EACH_QUBIT(TWIST_AND_ROTATE, TWIST(q, twist))
        EACH_RISING_PAIR(TWIST_TWO_WAYS, TWIST(r, multiply(twist, EXTRA)))
        EACH_FALLING_PAIR(TWIST_TWO_WAYS, TWIST(r, multiply(twist, EXTRA)))
        EACH_RISING_PAIR(ROTATE_TWO, ++*index;
            twist_and_rotate_fours(a, q, r, FACTOR, factor_for(thread, instruction + 1, launch->terms), EXTRA,
                                   instruction->tangent, instruction[1].tangent))
        EACH_QUBIT(PHASE_ON_ONE, apply_phase(a, 1 << q, all, FACTOR))
        EACH_RISING_PAIR(PHASE_ON_TWO, apply_phase(a, 1 << q | 1 << r, all, FACTOR))
        EACH_QUBIT(FLIP, flip_pairs(a, q, 0, CHOSEN))
        EACH_RISING_PAIR(CONTROLLED_FLIP, flip_pairs(a, q, 1 << r, CHOSEN))
        EACH_FALLING_PAIR(CONTROLLED_FLIP, flip_pairs(a, q, 1 << r, CHOSEN))
        EACH_QUBIT(MATRIX1,
            if (kind >= DENSE_KERNEL) { apply_matrix1(a, q, CHOSEN, ENTRY(0), ENTRY(1), ENTRY(2), ENTRY(3)); })
        EACH_RISING_PAIR(HOP, if (has_pair_ops) { apply_hop(a, q, r, ENTRY(0), ENTRY(1), ENTRY(2), ENTRY(3)); })
        EACH_RISING_PAIR(GIVENS, if (has_pair_ops) { apply_givens(a, q, r, MATRIX); })
        EACH_RISING_PAIR(MATRIX2,
            if (kind >= MATRIX2_KERNEL) { apply_matrix2(a, q, r, kind >= WIDE_KERNEL ? CHOSEN : all, MATRIX); })
    case PHASE:
    case PARITY:
        // A phase has no mask, so its parity is even.
        apply_phase(a, 0, instruction->registers ^ (0 - (u32)(COUNT_BITS(thread & instruction->mask) & 1)), FACTOR);
        break;
    default:
        UNREACHABLE;
    }
}

INLINE void run_row_instruction(amplitude* a, u32 thread, CONSTANT const Instruction* instruction,
                                GLOBAL const amplitude* m) {
    switch (instruction->code) {
        EACH_QUBIT(ROW_MATRIX, apply_matrix1(a, q, CHOSEN, m[0], m[1], m[2], m[3]))
    default: {
        const u32 with_qubit[MAX_REGISTER_QUBITS] = {0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00, 0xffff0000};
        u32 odd = 0 - (u32)(COUNT_BITS(thread & instruction->end) & 1);
#pragma unroll
        for (int qubit = 0; qubit < REGISTER_QUBITS; ++qubit) {
            odd ^= HAS(instruction->code - ROW_PARITY, qubit) ? with_qubit[qubit] : 0;
        }
        apply_phase(a, 0, CHOSEN & ~odd, m[0]);
        apply_phase(a, 0, CHOSEN & odd, m[3]);
    }
    }
}

#define ON_FLIPS(flips, imaginary) \
    case EXPECTATION + 2 * (flips) + imaginary: \
        if ((flips) < AMPLITUDES) { sum = expectation_of_pairs(a, flips, imaginary, negated); } break;
#define TWO_FLIPS(first) ON_FLIPS(first, 0) ON_FLIPS(first, 1) ON_FLIPS(first + 1, 0) ON_FLIPS(first + 1, 1)
#define EIGHT_FLIPS(first) TWO_FLIPS(first) TWO_FLIPS(first + 2) TWO_FLIPS(first + 4) TWO_FLIPS(first + 6)

// Shared memory is idle during a stage, so it takes a row of parts for each of the stage's sums.
INLINE void expectation_of_registers(const amplitude* a, u32 thread, CONSTANT const Instruction* instruction,
                                     LOCAL real* rows) {
    const u32 negated = instruction->registers ^ (0 - (u32)(COUNT_BITS(thread & instruction->mask) & 1));
    real sum = 0;
    switch (instruction->code) {
        EIGHT_FLIPS(0) EIGHT_FLIPS(8) EIGHT_FLIPS(16) EIGHT_FLIPS(24)
    default:
        UNREACHABLE;
    }
    rows[instruction->first * GROUP_SIZE + LOCAL_ID] = sum;
}
// clang-format on

// Adds up each of `count` rows, in two steps of at most 16 terms, and writes the results `stride` apart.
INLINE void add_up_rows(LOCAL real* rows, u32 count, GLOBAL wide2* sums, u64 stride) {
    const u32 columns = GROUP_SIZE < 16 ? GROUP_SIZE : 16;
    BARRIER;
    for (u32 item = LOCAL_ID; item < count * columns; item += GROUP_SIZE) {
        LOCAL real* const column = rows + item / columns * GROUP_SIZE + item % columns;
        real sum = 0;
        for (u32 offset = 0; offset < GROUP_SIZE; offset += columns) {
            sum += column[offset];
        }
        column[0] = sum;
    }
    BARRIER;
    for (u32 row = LOCAL_ID; row < count; row += GROUP_SIZE) {
        wide2 sum = zero_sum();
        for (u32 column = 0; column < columns; ++column) {
            sum = add_to_sum(sum, rows[row * GROUP_SIZE + ((column + row) & (columns - 1))]);
        }
        sums[row * stride] = sum;
    }
}

INLINE u64 thread_index(u64 tile, CONSTANT const IndexBits* bits) {
#pragma unroll
    for (int qubit = 0; qubit < MAX_THREAD_QUBITS; ++qubit) {
        tile |= HAS(LOCAL_ID, qubit) ? bits->threads[qubit] : 0;
    }
    return tile;
}

INLINE u32 flipped_place(u32 place, u32 thread, CONSTANT const Places* places) {
    return (thread & places->mask) == places->value ? place ^ places->flipped : place;
}

// Two entries are read as one word, and take one XOR.
INLINE u32 register_place(u32 place, const int i, CONSTANT const Places* places) {
    const u32 both = ((CONSTANT const u32*)places->registers)[i / 2] ^ (place | place << 16);
    return i % 2 == 0 ? both & 0xffff : both >> 16;
}

#define SHARED(place) (*(LOCAL amplitude*)(shared + (place)))

// Reads a matrix times the tile, which is in shared memory. The first `row_qubits` register qubits are targets, and so
// are the top `block_qubits` of the thread's own number. The thread holds its rows of the result, and takes the columns
// a block at a time: first those at its own `place`, and then the others' in the order of a Gray code.
// On tensor cores, the two lowest bits of the thread's number are targets too, and a warp shares each 4 x 4 entries.
INLINE void read_product(amplitude* a, LOCAL char* shared, u32 place, CONSTANT const LaunchStage* stage,
                         u32 thread_qubits, u32 block_qubits, GLOBAL const amplitude* matrix, const int row_qubits,
                         const bool tensor) {
    const int rows = 1 << row_qubits;
    const int spread = tensor ? 32 : 1;
    const u32 first_block_qubit = thread_qubits - block_qubits;
    matrix += (LOCAL_ID >> first_block_qubit << block_qubits) * (rows * rows * spread) + LOCAL_ID % spread;
    EACH_AMPLITUDE(i) {
        a[i] = make_amplitude(0, 0);
    }
#pragma unroll 1
    for (u32 block = 1;; ++block, matrix += rows * rows * spread) {
#pragma unroll
        for (int column = 0; column < rows; ++column) {
            EACH_AMPLITUDE(i) {
                const amplitude entry = ALIGNED(matrix)[(column * rows + i % rows) * spread];
                const int from = i - i % rows + column;
                const amplitude input = SHARED(register_place(place, from, &stage->read));
                if (!tensor) {
                    a[i] = multiply_add(entry, input, a[i]);
                } else if ((i & rows) == 0) {
                    TENSOR_MULTIPLY_ADD(a[i], a[i | rows], input,
                                        SHARED(register_place(place, from | rows, &stage->read)), entry);
                }
            }
        }
        if ((tensor && row_qubits < 2) || block >> block_qubits != 0) {
            break;
        }
        const u32 changing = first_block_qubit + (u32)COUNT_BITS(~block & (block - 1));
        place ^= stage->thread_vectors[changing] >> 16;
    }
}

// Ends a stage. If that `multiplies`, then `instruction` is the product.
INLINE void exchange(amplitude* a, u32 thread, LOCAL char* shared, CONSTANT const LaunchStage* stage, bool multiplies,
                     CONSTANT const Instruction* instruction, u32 thread_qubits, GLOBAL const amplitude* tables) {
    u32 places = 0;
#pragma unroll
    for (int qubit = 0; qubit < MAX_THREAD_QUBITS; ++qubit) {
        places ^= HAS(LOCAL_ID, qubit) ? stage->thread_vectors[qubit] : 0;
    }
    const u32 write = flipped_place(places & 0xffff, thread, &stage->write);
    const u32 read = flipped_place(places >> 16, thread, &stage->read);
    BARRIER;
    EACH_AMPLITUDE(i) {
        SHARED(register_place(write, i, &stage->write)) = a[i];
    }
    BARRIER;
    const u32 chosen = multiplies ? CHOSEN : 0;
    if (multiplies && ANY_IN_WARP(chosen != 0)) {
#define READ_PRODUCT(row_qubits, tensor)                                                                               \
    read_product(a, shared, read, stage, thread_qubits, instruction->end, tables + instruction->first, row_qubits,     \
                 tensor)
        if (!HAS_TENSOR_CORES || instruction->code == PRODUCT) {
            READ_PRODUCT(REGISTER_QUBITS - 2, false);
        } else if (instruction->code == TENSOR_PRODUCT) {
            READ_PRODUCT(0, true);
        } else if (instruction->code == TENSOR_PRODUCT + 1) {
            READ_PRODUCT(1, true);
        } else {
            READ_PRODUCT(2, true);
        }
    }
    if (chosen != EVERY_AMPLITUDE) {
        EACH_AMPLITUDE(i) {
            if (!HAS(chosen, i)) {
                a[i] = SHARED(register_place(read, i, &stage->read));
            }
        }
    }
}

// Each `kind` of kernel has only the instructions that it needs, since they take registers from the others.
// Each expectation writes a row of `sums`, with an entry for each work-group.
INLINE void run_pass(STATE_PARAMETERS, CONSTANT const PassLaunch* launch, LOCAL char* shared, GLOBAL wide2* sums,
                     GLOBAL const amplitude* tables, const int kind) {
    const bool has_expectations = kind == EXPECTATION_KERNEL;
    const u64 row = has_expectations ? launch->rows.first + (GROUP_ID >> COUNT_BITS(launch->outside)) : 0;
    const u64 row_start = row << launch->rows.qubits;
    const u64 tile = deposit(GROUP_ID, launch->outside);
    const u32 thread = GROUP_ID << launch->thread_qubits | LOCAL_ID;
    amplitude a[AMPLITUDES];

    const u64 source = thread_index(tile, &launch->load);
    const u32 filled = source < launch->filled ? launch->filled_registers : 0;
    if (filled == EVERY_AMPLITUDE) {
        EACH_AMPLITUDE(i) {
            a[i] = PAST(row_start + source, launch->load.registers[i]);
        }
    } else {
        EACH_AMPLITUDE(i) {
            a[i] = HAS(filled, i) ? PAST(row_start + source, launch->load.registers[i]) : make_amplitude(0, 0);
        }
    }
    u32 next = 0;
    for (u32 stage = 0;; ++stage) {
        if (has_expectations) {
            BARRIER; // The exchange is done with shared memory.
        }
        for (const u32 end = launch->stages[stage].end; kind != PRODUCT_KERNEL && next != end; ++next) {
            CONSTANT const Instruction* const instruction = &launch->instructions[next];
            const u32 code = instruction->code;
            if (has_expectations && code >= ROW_MATRIX) {
                const u64 matrix = row * launch->rows.matrices_per_row + instruction->first;
                run_row_instruction(a, thread, instruction, &AT(launch->rows.matrices + 4 * matrix));
            } else if (has_expectations && code >= EXPECTATION) {
                expectation_of_registers(a, thread, instruction, (LOCAL real*)shared);
            } else if (kind >= WIDE_KERNEL && code >= DIAGONAL) {
                apply_diagonal(a, thread, instruction->end, code - DIAGONAL, CHOSEN, tables + instruction->first);
            } else {
                run_instruction(a, thread, launch, &next, kind);
            }
        }
        if (has_expectations) {
            const u64 groups = launch->rows.count << COUNT_BITS(launch->outside);
            add_up_rows((LOCAL real*)shared, launch->stages[stage].sum_count, sums + GROUP_ID, groups);
            sums += launch->stages[stage].sum_count * groups;
        }
        if (stage + 1 == launch->stage_count) {
            break;
        }
        const bool multiplies = kind >= WIDE_KERNEL && launch->stages[stage].multiplies != 0;
        exchange(a, thread, shared, &launch->stages[stage], multiplies, launch->instructions + next,
                 launch->thread_qubits, tables);
        next += multiplies ? 1 : 0;
    }
    // A thread may write where another has read. If there was an exchange, all had their values before its barrier.
    if (launch->stage_count == 1) {
        GLOBAL_BARRIER;
    }
    if (has_expectations && launch->only_reads != 0) {
        return;
    }
    const u64 destination = row_start + thread_index(tile, &launch->store);
    EACH_AMPLITUDE(i) {
        PAST(destination, launch->store.registers[i]) = a[i];
    }
}
