/* An item takes `EACH` entries, a group's width apart, so that several loads are in flight. */
#define EACH_ENTRY(i, k, first) \
    UNROLLED (uint i = 0, k = (first) + get_local_id(0); i < EACH; i++, k += GROUP) if (k < nnz)
#define FIRST ((uint)get_group_id(0) * GROUP * EACH)

KERNEL gather(global const uint *restrict index, uint nnz, global const T *restrict y, global T *restrict value) {
    uint at[EACH];
    T found[EACH];
    EACH_ENTRY(i, k, FIRST) at[i] = index[k];
    EACH_ENTRY(i, k, FIRST) found[i] = y[at[i]];
    EACH_ENTRY(i, k, FIRST) value[k] = found[i];
}

KERNEL scatter(global const uint *restrict index, global const T *restrict value, uint nnz, global T *restrict y) {
    uint at[EACH];
    T found[EACH];
    EACH_ENTRY(i, k, FIRST) at[i] = index[k], found[i] = value[k];
    EACH_ENTRY(i, k, FIRST) y[at[i]] = found[i];
}

/* `axpby` with a `beta` of 1, which leaves the rest of `y` alone. */
KERNEL axpy(global const uint *restrict index, global const T *restrict value, uint nnz, float alpha,
            global OUT *restrict y) {
    uint at[EACH];
    T found[EACH];
    OUT old[EACH];
    EACH_ENTRY(i, k, FIRST) at[i] = index[k], found[i] = value[k];
    EACH_ENTRY(i, k, FIRST) old[i] = y[at[i]];
    EACH_ENTRY(i, k, FIRST) y[at[i]] = blend(alpha, widen(found[i]), 1.0f, old[i]);
}

/* Leaves one sum for each group. */
KERNEL spvv(global const uint *restrict index, global const T *restrict value, uint nnz,
            global const T *restrict y, global float *sums) {
    local float room[TEAM_ROOM], of_team[GROUP / 32];
    float sum = 0.0f;
    for (uint first = FIRST; first < nnz; first += get_global_size(0) * EACH) {
        uint at[EACH];
        T ours[EACH] = {0}, theirs[EACH] = {0};
        EACH_ENTRY(i, k, first) at[i] = index[k], ours[i] = value[k];
        EACH_ENTRY(i, k, first) theirs[i] = y[at[i]];
        UNROLLED (uint i = 0; i < EACH; i++) sum += widen(ours[i]) * widen(theirs[i]);
    }
    sum = team_sum(sum, 32, room);
    if (get_local_id(0) % 32 == 0) of_team[get_local_id(0) / 32] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        for (uint team = 1; team < GROUP / 32; team++) sum += of_team[team];
        sums[get_group_id(0)] = sum;
    }
}

/* For rising indices: the first entry in each `SPAN` of the dense vector. */
KERNEL find_spans(global const uint *index, uint nnz, uint spans, global uint *first) {
    uint span = get_global_id(0), low = 0;
    if (span > spans) return;
    for (uint high = nnz; low < high;) {
        uint middle = low + (high - low) / 2;
        if (index[middle] < span * SPAN) low = middle + 1;
        else high = middle;
    }
    first[span] = low;
}

/* A group spreads its entries out in local memory, so that `y` is read and written only once. */
#define RUNS (SPAN / GROUP / WIDTH)
KERNEL axpby(global const uint *restrict index, global const T *restrict value, global const uint *restrict first,
             uint size, float alpha, float beta, global OUT *y) {
    local WORDS(float, WIDTH) spread[SPAN / WIDTH];
    local float *addend = (local float *)spread;
    uint me = get_local_id(0), base = get_group_id(0) * SPAN;
    uint start = first[get_group_id(0)], nnz = first[get_group_id(0) + 1];
    bool is_whole = base + SPAN <= size;
    RUN(OUT, WIDTH) run[RUNS];
    UNROLLED (uint r = 0; r < RUNS; r++) {
        run[r].bits = 0;
        if (is_whole && beta != 0.0f) run[r].bits = LOAD(OUT, WIDTH, y + base + (r * GROUP + me) * WIDTH);
    }
    /* Adding -0 changes nothing, not even the sign of a zero. */
    UNROLLED (uint r = 0; r < RUNS; r++) spread[r * GROUP + me] = as_uint(-0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED (; start < nnz; start += GROUP * EACH) {
        uint at[EACH] = {0};
        T found[EACH] = {0};
        EACH_ENTRY(i, k, start) at[i] = index[k], found[i] = value[k];
        EACH_ENTRY(i, k, start) addend[at[i] - base] = alpha * widen(found[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_whole) {
        UNROLLED (uint r = 0; r < RUNS; r++) {
            RUN(float, WIDTH) add = {spread[r * GROUP + me]};
            UNROLLED (uint i = 0; i < WIDTH; i++) run[r].at[i] = rounded(fma(beta, WIDEN(OUT, run[r].at[i]), add.at[i]));
            STORE(OUT, WIDTH, y + base + (r * GROUP + me) * WIDTH) = run[r].bits;
        }
    } else {
        ROLLED (uint i = me; base + i < size; i += GROUP)
            y[base + i] = rounded(fma(beta, beta == 0.0f ? 0.0f : WIDEN(OUT, y[base + i]), addend[i]));
    }
}
