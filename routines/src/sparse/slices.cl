/* A slice is `SLICE` neighbouring rows, one for each lane. They go through their entries in steps.
   A step has a `base`, and a lane's column in it is `row + base + delta`, modulo 2^32. With no
   deltas, a mask says which lanes have an entry; otherwise a delta of `ABSENT` says which don't.
   A lane's values and deltas for `PACK` steps lie together. */
#define ABSENT 0xffffu
#define WINDOW (HAS_DELTAS ? ABSENT : 1u)
#define HEAD_WORDS (HAS_DELTAS ? 1 : 2)
#define NONE 0xffffffffu

/* The least `value` in a group of one slice. */
INLINE uint slice_min(uint value, local uint *room) {
#if NVIDIA >= 8
    asm volatile("redux.sync.min.u32 %0, %0, -1;" : "+r"(value));
#else
    room[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint lane = 0; lane < SLICE; lane++) value = min(value, room[lane]);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return value;
}

/* Each step takes the entry that is furthest left of the diagonal, and those within `WINDOW` of it.
   It runs twice: to count each slice's packs into `start`, then to fill those from `start` on. */
kernel __attribute__((reqd_work_group_size(SLICE, 1, 1)))
void pack(global const uint *restrict row_start, global const uint *restrict column,
          global const T *restrict value, uint rows, uint fills, global uint *start, global uint *head,
          global ushort *deltas, global T *values) {
    local uint room[SLICE];
    uint row = get_global_id(0), lane = get_local_id(0), slice = get_group_id(0);
    uint k = row_start[min(row, rows)], end = row_start[min(row + 1, rows)];
    size_t step = fills ? (size_t)start[slice] * PACK : 0;
    for (;; step++) {
        /* Rows and columns are below 2^31, so this keeps their order and is never `NONE`. */
        uint key = k < end ? column[k] - row + 0x80000000u : NONE, least = slice_min(key, room);
        if (least == NONE && step % PACK == 0) break;
        bool is_taken = k < end && key - least < WINDOW;
        if (fills) {
            size_t at = (step / PACK * SLICE + lane) * PACK + step % PACK;
            values[at] = is_taken ? value[k] : (T)0;
            if (lane == 0) head[step * HEAD_WORDS] = least - 0x80000000u;
            if (HAS_DELTAS) deltas[at] = is_taken ? key - least : ABSENT;
            else if (is_taken) atomic_or(head + step * HEAD_WORDS + 1, 1u << lane);
        }
        k += is_taken;
    }
    if (!fills && lane == 0) start[slice] = step / PACK;
}

/* The packs that an item has in flight. */
#define BATCH 4

KERNEL multiply(global const uint *restrict start, global const uint *restrict head,
                global const ushort *restrict deltas, global const T *restrict values, uint rows, float alpha,
                global const T *restrict x, float beta, global OUT *y) {
    uint row = get_global_id(0), lane = row % SLICE;
    if (row >= rows) return;
    uint first = start[row / SLICE], count = start[row / SLICE + 1] - first;
    head += (size_t)first * PACK * HEAD_WORDS;
    deltas += ((size_t)first * SLICE + lane) * PACK;
    values += ((size_t)first * SLICE + lane) * PACK;
    float sum = 0.0f;
    ROLLED (uint done = 0; done < count; done += BATCH) {
        RUN(T, PACK) value[BATCH];
        RUN(ushort, PACK) delta[BATCH];
        RUN(uint, PACK) words[BATCH][HEAD_WORDS];
        T xs[BATCH][PACK];
        UNROLLED (uint u = 0; u < BATCH; u++) {
            value[u].bits = 0;
            UNROLLED (uint i = 0; i < PACK; i++) delta[u].at[i] = ABSENT;
            UNROLLED (uint i = 0; i < HEAD_WORDS; i++) words[u][i].bits = 0;
            if (u > 0 && done + u >= count) continue;
            UNROLLED (uint i = 0; i < HEAD_WORDS; i++) words[u][i].bits = LOAD(uint, PACK, head + (u * HEAD_WORDS + i) * PACK);
            if (HAS_DELTAS) delta[u].bits = STREAM(ushort, PACK, deltas + u * SLICE * PACK);
            value[u].bits = STREAM(T, PACK, values + u * SLICE * PACK);
        }
#define WORD(u, i) words[u][(i) / PACK].at[(i) % PACK]
        UNROLLED (uint u = 0; u < BATCH; u++)
            UNROLLED (uint i = 0; i < PACK; i++) {
                /* An absent entry must not read `x`: zero times an infinity there would be a NaN. */
                bool is_present = HAS_DELTAS ? delta[u].at[i] != ABSENT : (WORD(u, (i + 1) * HEAD_WORDS - 1) & 1u << lane) != 0;
                xs[u][i] = is_present ? x[row + WORD(u, i * HEAD_WORDS) + (HAS_DELTAS ? delta[u].at[i] : 0u)] : (T)0;
            }
        UNROLLED (uint u = 0; u < BATCH; u++)
            UNROLLED (uint i = 0; i < PACK; i++) sum += widen(value[u].at[i]) * widen(xs[u][i]);
        head += BATCH * PACK * HEAD_WORDS, deltas += BATCH * SLICE * PACK, values += BATCH * SLICE * PACK;
    }
    blend_into(alpha, sum, beta, y + row);
}
