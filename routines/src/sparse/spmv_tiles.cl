#define RUNS (TILE / GROUP / ALIGN)

/* A group streams a tile's products into local memory, and teams of items then sum its rows. */
KERNEL spmv_tiles(global const uint *restrict row_start, global const uint *restrict column,
                  global const T *restrict value, uint nnz, global const uint2 *restrict bounds,
                  uint cuts_rows, global float *carry, float alpha, global const T *restrict x, float beta,
                  global O *y) {
    local BITS(float, ALIGN) runs_of_products[TILE / ALIGN];
    local ushort edge[TILE + 2];
    local float room[TEAM_ROOM];
    uint me = get_local_id(0), index = get_group_id(0), tiles = get_num_groups(0);
    Tile tile = tile_at(bounds, index);
    uint base = tile.start / ALIGN * ALIGN;

    /* A run may reach into a neighbouring tile, but not past the matrix. */
    RUN(uint, ALIGN) columns[RUNS];
    RUN(T, ALIGN) values[RUNS];
    UNROLL for (uint run = 0; run < RUNS; run++) {
        uint k = base + (run * GROUP + me) * ALIGN;
        columns[run].bits = 0, values[run].bits = 0;
        if (k < tile.end && k + ALIGN <= nnz) {
            columns[run].bits = STREAM(uint, ALIGN, column + k);
            values[run].bits = STREAM(T, ALIGN, value + k);
        } else if (k < tile.end) {
            UNROLL for (uint i = 0; i < ALIGN - 1; i++)
                if (k + i < nnz) columns[run].at[i] = column[k + i], values[run].at[i] = value[k + i];
        }
    }
    find_edges(tile, base, row_start, edge);
    bool is_continued = cuts_rows && row_start[tile.row] < tile.start;
    T xs[RUNS][ALIGN];
    UNROLL for (uint run = 0; run < RUNS; run++)
        UNROLL for (uint i = 0; i < ALIGN; i++)
            xs[run][i] = base + (run * GROUP + me) * ALIGN < tile.end ? x[columns[run].at[i]] : (T)0;
    UNROLL for (uint run = 0; run < RUNS; run++) {
        RUN(float, ALIGN) products;
        UNROLL for (uint i = 0; i < ALIGN; i++) products.at[i] = widen(values[run].at[i]) * widen(xs[run][i]);
        runs_of_products[run * GROUP + me] = products.bits;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    /* The largest teams that give each piece one. */
    local const float *product = (local const float *)runs_of_products;
    uint pieces = tile.rows + cuts_rows;
    uint shift = clamp((int)clz(max(pieces, 1u) - 1) - (int)clz(GROUP - 1u), 0, 5);
    uint lanes = 1u << shift, lane = me & (lanes - 1);
    ROLLED for (uint first = 0; first < pieces; first += GROUP >> shift) {
        uint piece = first + (me >> shift);
        float sum = 0.0f;
        if (piece < pieces) {
            ROLLED for (uint k = edge[piece] + lane, end = edge[piece + 1]; k < end; k += 4 * lanes) {
                float term[4];
                UNROLL for (uint i = 0; i < 4; i++) term[i] = k + i * lanes < end ? product[k + i * lanes] : 0.0f;
                sum += (term[0] + term[1]) + (term[2] + term[3]);
            }
        }
        sum = team_sum(sum, lanes, room);
        if (lane == 0 && piece < pieces) {
            if (piece == tile.rows) carry[TAIL(index)] = sum;
            else if (piece == 0 && is_continued) carry[HEAD(index)] = sum;
            else blend_into(alpha, sum, beta, y + tile.row + piece);
        }
    }
}
