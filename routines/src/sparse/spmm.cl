/* The rows of `b` that an item has in flight. */
#define BATCH 2

/* An item holds `WIDTH` neighbouring columns of the output, and a team of `LANES` items a
   stripe of them. Each tile has a group for each stripe. */
#define STRIPE (WIDTH * LANES)

/* Adds the rows of `b` that every `stride`th entry from `k` up to `end` picks. */
INLINE void accumulate(float *sum, local const uint2 *entry, uint k, uint end, uint stride,
                       global const T *restrict b, uint n) {
    for (; k + (BATCH - 1) * stride < end; k += BATCH * stride) {
        RUN(T, WIDTH) rows[BATCH];
        float values[BATCH];
        UNROLLED (uint i = 0; i < BATCH; i++) {
            uint2 it = entry[k + i * stride];
            rows[i].bits = LOAD(T, WIDTH, b + (size_t)it.x * n);
            values[i] = as_float(it.y);
        }
        UNROLLED (uint i = 0; i < BATCH; i++)
            UNROLLED (uint j = 0; j < WIDTH; j++) sum[j] += values[i] * widen(rows[i].at[j]);
    }
    ROLLED (; k < end; k += stride) {
        RUN(T, WIDTH) row;
        uint2 it = entry[k];
        row.bits = LOAD(T, WIDTH, b + (size_t)it.x * n);
        UNROLLED (uint j = 0; j < WIDTH; j++) sum[j] += as_float(it.y) * widen(row.at[j]);
    }
}

KERNEL spmm(global const uint *restrict row_start, global const uint *restrict column,
            global const T *restrict value, global const uint2 *restrict bounds, uint tiles, uint cuts_rows,
            global float *carry, float alpha, global const T *restrict b, uint n, uint stripes,
            float beta, global OUT *c) {
    local uint2 entry[TILE];
    local ushort edge[TILE + 2], shared_piece[TILE / 32];
    local float partial[GROUP * WIDTH];
    local uint shared_pieces;
    uint me = get_local_id(0), index = get_group_id(0) / stripes, stripe = get_group_id(0) % stripes;
    uint team = me / LANES, teams = GROUP / LANES, lane = me % LANES;
    uint left = stripe * STRIPE, mine = left + lane * WIDTH;
    Tile tile = tile_at(bounds, index);
    if (me == 0) shared_pieces = 0;
    UNROLLED (uint i = 0; i < TILE / GROUP; i++) {
        uint k = tile.start + i * GROUP + me;
        if (k < tile.end) entry[i * GROUP + me] = (uint2)(STREAM(uint, 1, column + k), as_uint(widen(value[k])));
    }
    find_edges(tile, tile.start, row_start, edge);
    bool is_continued = cuts_rows && row_start[tile.row] < tile.start;
    barrier(CLK_LOCAL_MEM_FENCE);

    /* A team takes a short piece alone. Long ones wait for all the teams together. */
    uint longest = max(32u, 2 * (tile.end - tile.start) / teams);
    for (uint piece = team; piece < tile.rows + cuts_rows; piece += teams) {
        uint start = edge[piece], end = edge[piece + 1];
        if (end - start > longest) {
            if (lane == 0) shared_piece[atomic_inc(&shared_pieces)] = piece;
        } else if (mine < n) {
            float sum[WIDTH] = {0.0f};
            accumulate(sum, entry, start, end, 1, b + mine, n);
            if (piece == tile.rows || (piece == 0 && is_continued)) {
                global float *to = carry + (piece == tile.rows ? TAIL(index) : HEAD(index)) * n + mine;
                UNROLLED (uint j = 0; j < WIDTH; j++) to[j] = sum[j];
            } else {
                global OUT *to = c + (size_t)(tile.row + piece) * n + mine;
                RUN(OUT, WIDTH) run = {0};
                if (beta != 0.0f) run.bits = LOAD(OUT, WIDTH, to);
                UNROLLED (uint j = 0; j < WIDTH; j++) run.at[j] = blend(alpha, sum[j], beta, run.at[j]);
                STORE(OUT, WIDTH, to) = run.bits;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = 0; i < shared_pieces; i++) {
        uint piece = shared_piece[i];
        float sum[WIDTH] = {0.0f};
        if (mine < n) accumulate(sum, entry, edge[piece] + team, edge[piece + 1], teams, b + mine, n);
        UNROLLED (uint j = 0; j < WIDTH; j++) partial[me * WIDTH + j] = sum[j];
        barrier(CLK_LOCAL_MEM_FENCE);
        /* `partial` is a row for each team. Its columns are summed in two steps. */
        float total = 0.0f;
        UNROLLED (uint j = 0; j < WIDTH; j++) total += partial[j * GROUP + me];
        partial[me] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < STRIPE && left + me < n) {
            for (uint other = me + STRIPE; other < GROUP; other += STRIPE) total += partial[other];
            if (piece == tile.rows) carry[TAIL(index) * n + left + me] = total;
            else if (piece == 0 && is_continued) carry[HEAD(index) * n + left + me] = total;
            else blend_into(alpha, total, beta, c + (size_t)(tile.row + piece) * n + left + me);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
