#define RUNS (TILE / GROUP / ALIGN)

/* A group streams a tile's products into local memory, and teams of items then sum its rows. */
KERNEL spmv_tiles(global const uint *restrict row_start, global const uint *restrict column,
                  global const T *restrict value, uint nnz, global const uint2 *restrict bounds,
                  uint cuts_rows, global float *carry, float alpha, global const T *restrict x, float beta,
                  global OUT *y) {
    local WORDS(float, ALIGN) runs_of_products[TILE / ALIGN + 1];
    local float *product = (local float *)runs_of_products;
    local Summing summing;
    uint me = get_local_id(0);
    Tile tile = tile_at(bounds, get_group_id(0));
    uint base = tile.start / ALIGN * ALIGN;
    local ushort *edge = edges_after(product, tile.end - base + ALIGN - 1);

    /* A run may reach into a neighbouring tile, but not past the matrix. */
    RUN(uint, ALIGN) columns[RUNS];
    RUN(T, ALIGN) values[RUNS];
    UNROLLED (uint run = 0; run < RUNS; run++) {
        uint k = base + (run * GROUP + me) * ALIGN;
        columns[run].bits = 0, values[run].bits = 0;
        if (k < tile.end && k + ALIGN <= nnz) {
            columns[run].bits = STREAM(uint, ALIGN, column + k);
            values[run].bits = STREAM(T, ALIGN, value + k);
        } else if (k < tile.end) {
            UNROLLED (uint i = 0; i < ALIGN - 1; i++)
                if (k + i < nnz) columns[run].at[i] = column[k + i], values[run].at[i] = value[k + i];
        }
    }
    if (me == 0) summing.long_count = 0;
    find_edges(tile, base, row_start, edge);
    bool is_continued = cuts_rows && row_start[tile.row] < tile.start;
    T xs[RUNS][ALIGN];
    UNROLLED (uint run = 0; run < RUNS; run++)
        UNROLLED (uint i = 0; i < ALIGN; i++)
            xs[run][i] = base + (run * GROUP + me) * ALIGN < tile.end ? x[columns[run].at[i]] : (T)0;
    UNROLLED (uint run = 0; run < RUNS; run++) {
        RUN(float, ALIGN) products;
        UNROLLED (uint i = 0; i < ALIGN; i++) products.at[i] = widen(values[run].at[i]) * widen(xs[run][i]);
        if (base + (run * GROUP + me) * ALIGN < tile.end) runs_of_products[run * GROUP + me] = products.bits;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sum_pieces(tile, product, edge, &summing, cuts_rows, is_continued, carry, alpha, beta, y);
}
