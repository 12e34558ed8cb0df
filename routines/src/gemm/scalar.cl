/* The product with ordinary multiply-adds, for any device and any type.
 *
 * An item owns PIECE_M x PIECE_N of the tile, in squares of 4 x 4. While one slab of each operand
 * is multiplied from local memory, the next is on its way through registers. */

#define DOWN (TILE_M / PIECE_M)
#define ACROSS (TILE_N / PIECE_N)
#define ITEMS (DOWN * ACROSS)
/* 32 neighbouring items make a block that is nearly square, so that they share what they read. */
#define BLOCK_ACROSS (ACROSS < 8 ? ACROSS : DOWN < 4 ? 32 / DOWN : 8)
/* The padding spreads transposing stores over the banks. */
#define PITCH(outer) ((outer) / 4 + 1)
#define RUNS(outer) (((outer) * TILE_K / 4 + ITEMS - 1) / ITEMS)

typedef RUN_OF(T, 4) Run;

/* This item's first element of an operand's slab, whose outer axis is `outer` long. */
INLINE ulong first_element(ulong stride, uint outer, bool along_k) {
    uint runs = (along_k ? TILE_K : outer) / 4, id = get_local_id(0);
    return id / runs * stride + id % runs * 4;
}

/* Reads this item's runs of a slab, with zeros for what is beyond the matrix. */
INLINE void fetch(Run *to, global const T *from, ulong stride, int outer_left, int steps_left,
                  const uint outer, const bool along_k, const bool aligned) {
    const uint rows = along_k ? outer : TILE_K, runs = (along_k ? TILE_K : outer) / 4, pass = ITEMS / runs;
    uint id = get_local_id(0);
    int rows_left = min(along_k ? outer_left : steps_left, (int)rows) - (int)(id / runs);
    int left = (along_k ? steps_left : outer_left) - (int)(id % runs) * 4;
    UNROLLED (uint i = 0; i < RUNS(outer); i++) {
        global const T *at = from + i * pass * stride;
        bool inside = (int)(i * pass) < rows_left;
        if (aligned) {
            to[i].whole = inside && left > 0 ? *(global const VECTOR(T, 4) *)at : (VECTOR(T, 4))0;
        } else {
            UNROLLED (int j = 0; j < 4; j++) to[i].lane[j] = inside && j < left ? at[j] : 0;
        }
    }
}

/* Puts them in local memory, where the outer axis is contiguous. */
INLINE void deposit(local float4 *slab, const Run *from, const uint outer, const bool along_k) {
    const uint rows = along_k ? outer : TILE_K, runs = (along_k ? TILE_K : outer) / 4, pass = ITEMS / runs;
    uint id = get_local_id(0), run = id % runs;
    UNROLLED (uint i = 0; i < RUNS(outer); i++) {
        uint row = id / runs + i * pass;
        if (pass > rows && row >= rows) break;
        const T *lane = from[i].lane;
        if (along_k) {
            UNROLLED (int j = 0; j < 4; j++)
                ((local float *)(slab + (run * 4 + j) * PITCH(outer)))[row] = widen(lane[j]);
        } else {
            slab[row * PITCH(outer) + run] = (float4)(widen(lane[0]), widen(lane[1]), widen(lane[2]), widen(lane[3]));
        }
    }
}

#define FETCH_SLABS(steps_left) \
    fetch(a_runs, a, p.a_stride, share.rows, steps_left, TILE_M, A_ALONG_K, A_ALIGNED); \
    fetch(b_runs, b, p.b_stride, share.columns, steps_left, TILE_N, B_ALONG_K, B_ALIGNED); \
    a += A_ALONG_K ? TILE_K : TILE_K * p.a_stride; \
    b += B_ALONG_K ? TILE_K : TILE_K * p.b_stride

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void gemm(global const T *a, global const T *b, global OUT *c, Product p) {
    local float4 a_slabs[2][TILE_K * PITCH(TILE_M)], b_slabs[2][TILE_K * PITCH(TILE_N)];
    const Share share = my_share(&p);
    const uint id = get_local_id(0), block = id / 32, blocks_across = ACROSS / BLOCK_ACROSS;
    const uint x = block % blocks_across * BLOCK_ACROSS + id % BLOCK_ACROSS;
    const uint y = block / blocks_across * (32 / BLOCK_ACROSS) + id % 32 / BLOCK_ACROSS;
    a += share.a + first_element(p.a_stride, TILE_M, A_ALONG_K);
    b += share.b + first_element(p.b_stride, TILE_N, B_ALONG_K);

    float4 sums[PIECE_M][PIECE_N / 4];
    UNROLLED (int i = 0; i < PIECE_M; i++)
        UNROLLED (int j = 0; j < PIECE_N / 4; j++) sums[i][j] = 0;
    Run a_runs[RUNS(TILE_M)], b_runs[RUNS(TILE_N)];
    FETCH_SLABS(share.steps);

    _Pragma("unroll 1") for (int left = share.steps, stage = 0; left > 0; left -= TILE_K, stage ^= 1) {
        deposit(a_slabs[stage], a_runs, TILE_M, A_ALONG_K);
        deposit(b_slabs[stage], b_runs, TILE_N, B_ALONG_K);
        barrier(CLK_LOCAL_MEM_FENCE);
        FETCH_SLABS(left - TILE_K);
        UNROLLED (int step = 0; step < TILE_K; step++) {
            float4 from_b[PIECE_N / 4];
            UNROLLED (int j = 0; j < PIECE_N / 4; j++) from_b[j] = b_slabs[stage][step * PITCH(TILE_N) + j * ACROSS + x];
            UNROLLED (int i = 0; i < PIECE_M / 4; i++) {
                RUN_OF(float, 4) from_a = {a_slabs[stage][step * PITCH(TILE_M) + i * DOWN + y]};
                UNROLLED (int n = 0; n < 4; n++)
                    UNROLLED (int j = 0; j < PIECE_N / 4; j++) sums[i * 4 + n][j] += from_a.lane[n] * from_b[j];
            }
        }
    }

    UNROLLED (int i = 0; i < PIECE_M; i++)
        UNROLLED (int j = 0; j < PIECE_N / 4; j++)
            store_sums(&p, &share, c, (i / 4 * DOWN + y) * 4 + i % 4, (j * ACROSS + x) * 4, sums[i][j]);
}
