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
            global O *restrict y) {
    uint at[EACH];
    T found[EACH];
    O old[EACH];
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

/* For rising indices: which of each 32 elements have entries, and the first of those entries. */
KERNEL mark(global const uint *index, uint nnz, uint words, global uint2 *marks) {
    uint word = get_global_id(0), first = 0, mask = 0;
    if (word >= words) return;
    for (uint high = nnz; first < high;) {
        uint middle = first + (high - first) / 2;
        if (index[middle] / 32 < word) first = middle + 1;
        else high = middle;
    }
    for (uint k = first; k < nnz && index[k] / 32 == word; k++) mask |= 1u << index[k] % 32;
    marks[word] = (uint2)(mask, first);
}

/* An item takes `RUNS` runs of `y` and finds their entries by the marks, so `y` moves only once. */
KERNEL axpby(global const uint2 *restrict marks, global const T *restrict value, uint size, float alpha,
             float beta, global O *restrict y) {
    uint first = (get_group_id(0) * GROUP * RUNS + get_local_id(0)) * WIDTH, bit = first % 32;
    RUN(O, WIDTH) run[RUNS];
    uint2 mark[RUNS];
    UNROLLED (uint r = 0, at = first; r < RUNS; r++, at += GROUP * WIDTH) {
        run[r].bits = 0;
        mark[r] = at < size ? marks[at / 32] : (uint2)0;
        if (beta != 0.0f && at + WIDTH <= size) run[r].bits = LOAD(O, WIDTH, y + at);
    }
    T found[RUNS][WIDTH];
    UNROLLED (uint r = 0; r < RUNS; r++) {
        uint k = mark[r].y + popcount(mark[r].x & ((1u << bit) - 1));
        mark[r].x >>= bit;
        UNROLLED (uint i = 0; i < WIDTH; i++) found[r][i] = mark[r].x & 1u << i ? value[k++] : (T)0;
    }
#define UPDATED(old) NARROW(O, mark[r].x & 1u << i ? fma(alpha, widen(found[r][i]), beta * WIDEN(O, old)) : beta * WIDEN(O, old))
    UNROLLED (uint r = 0, at = first; r < RUNS; r++, at += GROUP * WIDTH) {
        if (at + WIDTH <= size) {
            UNROLLED (uint i = 0; i < WIDTH; i++) run[r].at[i] = UPDATED(run[r].at[i]);
            STORE(O, WIDTH, y + at) = run[r].bits;
        } else if (at < size) {
            UNROLLED (uint i = 0; i < WIDTH - 1; i++)
                if (at + i < size) y[at + i] = UPDATED(beta == 0.0f ? (O)0 : y[at + i]);
        }
    }
}
