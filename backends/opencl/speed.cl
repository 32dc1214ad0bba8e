// Nothing but multiply-adds, 4 * STEPS of them for each work-item. The host defines REAL, REAL4 and STEPS.

kernel void multiply_add(global REAL* results) {
    REAL4 sums = (REAL4)(0, 1, 2, 3) + (REAL)get_global_id(0);
    for (int step = 0; step < STEPS; ++step) {
        sums = mad(sums, (REAL)0.5f, (REAL)1);
    }
    results[get_global_id(0)] = sums.x + sums.y + sums.z + sums.w;
}
