/* What every tiled product shares. A work-group computes TILE_M x TILE_N of the result, taking
 * TILE_K steps of the sum at a time.
 *
 * An operand has an outer axis (the rows of `a`, the columns of `b`) and the axis of the sum.
 * A_ALONG_K says that the latter is contiguous, and A_ALIGNED that its rows are whole runs of 16
 * bytes. The same goes for `b`. */

/* Groups that run together take tiles from this many rows, so that they share the cache. */
#define BAND 8

/* A work-group's share. The rows, columns and steps are those left from its first on. */
typedef struct {
    ulong a, b, c;
    int rows, columns, steps;
} Share;

INLINE Share my_share(const Product *p) {
    uint down = (p->m + TILE_M - 1) / TILE_M, across = (p->n + TILE_N - 1) / TILE_N;
    uint group = get_group_id(0), layer = group / (down * across), tile = group % (down * across);
    uint band = tile / (BAND * across) * BAND, height = min(down - band, (uint)BAND);
    uint within = tile - band * across;
    ulong row = (band + within % height) * TILE_M, column = within / height * TILE_N;
    ulong batch = layer / p->splits, step = layer % p->splits * p->split_steps;
    Share share;
    share.a = batch * p->a_batch + (A_ALONG_K ? row * p->a_stride + step : step * p->a_stride + row);
    share.b = batch * p->b_batch + (B_ALONG_K ? column * p->b_stride + step : step * p->b_stride + column);
    share.c = layer * p->c_batch + row * p->c_stride + column;
    share.rows = p->m - row;
    share.columns = p->n - column;
    share.steps = min(p->k - (uint)step, p->split_steps);
    return share;
}

/* Stores the sums of four neighbours, at a row and a column of the tile. */
INLINE void store_sums(const Product *p, const Share *share, global OUT *c, int row, int column, float4 four) {
    if (row >= share->rows) return;
    global OUT *at = c + share->c + row * p->c_stride + column;
    RUN_OF(float, 4) sums = {p->alpha * four};
    if ((p->c_stride | p->c_batch) % 4 == 0 && column + 4 <= share->columns) {
        RUN_OF(OUT, 4) run;
        if (p->beta != 0) {
            run.whole = *(global VECTOR(OUT, 4) *)at;
            UNROLLED (int i = 0; i < 4; i++) sums.lane[i] += p->beta * WIDEN(OUT, run.lane[i]);
        }
        UNROLLED (int i = 0; i < 4; i++) run.lane[i] = rounded(sums.lane[i]);
        *(global VECTOR(OUT, 4) *)at = run.whole;
        return;
    }
    /* A loop keeps the code short, and most of this code runs only once. */
    _Pragma("unroll 1") for (int i = 0; i < min(4, share->columns - column); i++) {
        at[i] = rounded(p->beta == 0 ? sums.whole.x : sums.whole.x + p->beta * WIDEN(OUT, at[i]));
        sums.whole = sums.whole.yzwx;
    }
}
