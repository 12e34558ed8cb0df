/* What the sparse kernels share. `T` is the type of the inputs, and `OUT` that of the output. */
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define ROLLED _Pragma("unroll 1") for

/* `RUN_OF`, but moved as whole words, so that 16-bit values stay two to a register. */
#define RUN(type, n) union { WORDS(type, n) bits; type at[n]; }
#define LOAD(type, n, from) (*(global const WORDS(type, n) *)(from))
#define STORE(type, n, to) (*(global WORDS(type, n) *)(to))
#define WORDS(type, n) JOIN(JOIN(WORDS_, type), JOIN(_, n))
#define WORDS_float_1 uint
#define WORDS_float_2 uint2
#define WORDS_float_4 uint4
#define WORDS_float_8 uint8
#define WORDS_ushort_1 ushort
#define WORDS_ushort_2 uint
#define WORDS_ushort_4 uint2
#define WORDS_ushort_8 uint4
#define WORDS_uint_1 WORDS_float_1
#define WORDS_uint_2 WORDS_float_2
#define WORDS_uint_4 WORDS_float_4
#define WORDS_uint_8 WORDS_float_8
#define WORDS_f16_1 WORDS_ushort_1
#define WORDS_f16_2 WORDS_ushort_2
#define WORDS_f16_4 WORDS_ushort_4
#define WORDS_f16_8 WORDS_ushort_8
#define WORDS_bf16_1 WORDS_ushort_1
#define WORDS_bf16_2 WORDS_ushort_2
#define WORDS_bf16_4 WORDS_ushort_4
#define WORDS_bf16_8 WORDS_ushort_8

/* `LOAD`, for data that is read once and should leave the cache to the dense vector. */
#if NVIDIA >= 7
#if NVIDIA >= 9
#define LD "ld.global.nc.L1::no_allocate"
#else
#define LD "ld.global.cs"
#endif
INLINE uint stream_uint(global const void *from) {
    uint a;
    asm(LD ".u32 %0, [%1];" : "=r"(a) : "l"(from));
    return a;
}

INLINE uint2 stream_uint2(global const void *from) {
    uint a, b;
    asm(LD ".v2.u32 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "l"(from));
    return (uint2)(a, b);
}

INLINE uint4 stream_uint4(global const void *from) {
    uint a, b, c, d;
    asm(LD ".v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"(from));
    return (uint4)(a, b, c, d);
}
#define STREAM(type, n, from) JOIN(stream_, WORDS(type, n))(from)
#else
#define STREAM LOAD
#endif

/* `alpha * sum + beta * old`, where a `beta` of 0 ignores `old`. */
INLINE OUT blend(float alpha, float sum, float beta, OUT old) {
    return rounded(beta == 0.0f ? alpha * sum : alpha * sum + beta * WIDEN(OUT, old));
}

INLINE void blend_into(float alpha, float sum, float beta, global OUT *out) {
    *out = blend(alpha, sum, beta, beta == 0.0f ? (OUT)0 : *out);
}

/* A team is `lanes` neighbouring items: a power of two, up to 32. Its first item gets the team's
   sum. The whole group must call this, with a `TEAM_ROOM` of floats. */
#if NVIDIA >= 7
#define TEAM_ROOM 1
INLINE float team_sum(float value, uint lanes, local float *room) {
    UNROLLED (uint gap = 1; gap < 32; gap *= 2) {
        if (gap >= lanes) break;
        float other;
        asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(other) : "f"(value), "r"(gap));
        value += other;
    }
    return value;
}
#else
#define TEAM_ROOM GROUP
INLINE float team_sum(float value, uint lanes, local float *room) {
    uint me = get_local_id(0);
    room[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((me & (lanes - 1)) == 0)
        for (uint lane = 1; lane < lanes; lane++) value += room[me + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}
#endif

/* One group's share of a matrix. It ends `rows` rows from `row` on, and then may start another.
   Its first row may have started in an earlier tile. */
typedef struct { uint row, rows, start, end; } Tile;

INLINE Tile tile_at(global const uint2 *bounds, uint index) {
    uint2 from = bounds[index], to = bounds[index + 1];
    return (Tile){from.x, to.x - from.x, from.y, to.y};
}

/* Piece `i` of a tile is its entries of row `tile.row + i`: `base + edge[i]` up to
   `base + edge[i + 1]`. There are `tile.rows + 1` pieces. */
INLINE void find_edges(Tile tile, uint base, global const uint *row_start, local ushort *edge) {
    uint me = get_local_id(0);
    row_start += tile.row;
    if (me == 0) edge[tile.rows + 1] = tile.end - base;
    if (me <= tile.rows) edge[me] = max(row_start[me], tile.start) - base;
    ROLLED (uint first = GROUP + me; first <= tile.rows; first += 4 * GROUP) {
        uint start[4];
        UNROLLED (uint i = 0; i < 4; i++) start[i] = row_start[min(first + i * GROUP, tile.rows)];
        UNROLLED (uint i = 0; i < 4; i++)
            if (first + i * GROUP <= tile.rows) edge[first + i * GROUP] = start[i] - base;
    }
}

/* The sums of rows that are cut between tiles, in this order: each tile's last piece, each tile's
   first piece, and the last pieces of each `FOLD` tiles together. Each is `width` floats. */
#define TAIL(tile) ((size_t)(tile))
#define HEAD(tile) ((size_t)tiles + (tile))
#define FOLDED(index) (2 * (size_t)tiles + (index))
