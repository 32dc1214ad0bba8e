// The compensated sum and the largest magnitude, on portable/reductions.inc. The host combines what they leave.
// A work-group's size is a power of two, and at most this.
#define LARGEST_GROUP 256

#if !IS_COMPLEX
/// Each segment goes to `lanes` neighbouring work-items, a power of two.
/// With a `divisor` other than 0, it sums (x / divisor)^2.
kernel void sum_segments(struct Segments segments, uint lanes, Wide divisor, ARRAY(x), global struct Total* totals) {
    const Index segment = get_global_id(0) / lanes;
    const uint item = get_local_id(0);
    const uint lane = item % lanes;
    struct Total total = {0, 0};
    if (segment < segments.count) {
        const Index end = segment_end(segments, segment);
        enum { batch = 8 };
        for (Index first = segment_begin(segments, segment) + lane; first < end; first += batch * lanes) {
            T values[batch];
#pragma unroll
            for (int step = 0; step < batch; ++step) {
                values[step] = first + step * lanes < end ? ELEMENTS(T, x)[first + step * lanes] : 0;
            }
#pragma unroll
            for (int step = 0; step < batch; ++step) {
                Wide value = values[step];
                if (divisor != 0) {
                    value /= divisor;
                    value *= value;
                }
                total = add_value(total, value);
            }
        }
    }

    local struct Total shared[LARGEST_GROUP];
    shared[item] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint stride = LARGEST_GROUP / 2; stride > 0; stride /= 2) {
        if (stride < lanes && lane < stride) {
            shared[item] = add_total(shared[item], shared[item + stride]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0 && segment < segments.count) {
        totals[segment] = shared[item];
    }
}
#endif

/// Work-group g searches the `span` elements from g * span on.
kernel void find_peaks(Index count, Index span, ARRAY(x), global struct Peak* peaks) {
    const uint item = get_local_id(0);
    const Index end = least((get_group_id(0) + 1) * span, count);
    struct Peak peak = {0, -1};
    for (Index index = get_group_id(0) * span + item; index < end; index += get_local_size(0)) {
        const struct Peak candidate = {index, magnitude_of(ELEMENTS(T, x)[index])};
        peak = higher(peak, candidate);
    }

    local struct Peak shared[LARGEST_GROUP];
    shared[item] = peak;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint stride = LARGEST_GROUP / 2; stride > 0; stride /= 2) {
        if (stride < get_local_size(0) && item < stride) {
            shared[item] = higher(shared[item], shared[item + stride]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (item == 0) {
        peaks[get_group_id(0)] = shared[0];
    }
}
