/* Each work-group adds up its share of the products, in a fixed order. */

#if T_IS(float)
#define LANES 4
#else
#define LANES 8
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void dot_shares(global const T *x, global const T *y, ulong len, global float *shares) {
    local float sums[GROUP];
    const size_t runs = len / LANES, items = get_global_size(0), item = get_global_id(0), id = get_local_id(0);
    /* A GPU wants neighbouring items on neighbouring runs, and a CPU one stream for each item. */
    const size_t each = (runs + items - 1) / items, first = ON_CPU ? item * each : item;
    const size_t end = ON_CPU ? min(runs, first + each) : runs, step = ON_CPU ? 1 : items;
    float lanes[LANES] = {0};
    _Pragma("unroll 4") for (size_t i = first; i < end; i += step) {
        RUN_OF(T, LANES) a = {((global const VECTOR(T, LANES) *)x)[i]}, b = {((global const VECTOR(T, LANES) *)y)[i]};
        UNROLLED (int j = 0; j < LANES; j++) lanes[j] += widen(a.lane[j]) * widen(b.lane[j]);
    }
    const size_t tail = runs * LANES + item;
    float sum = tail < len ? widen(x[tail]) * widen(y[tail]) : 0;
    UNROLLED (int j = 0; j < LANES; j++) sum += lanes[j];
    sums[id] = sum;
    for (uint width = GROUP / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < width) sums[id] += sums[id + width];
    }
    if (id == 0) shares[get_group_id(0)] = sums[0];
}
