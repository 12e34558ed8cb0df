//spmv.cl
#ifndef MODE
#define MODE 0
#endif
#ifndef PAD
#define PAD 1
#endif
#ifndef W
#define W 4
#endif
#ifndef U
#define U 4
#endif
/* Spreads rows whose length is a power of two over the banks of local memory. */
#if PAD
#define SPREAD(i) ((i) + ((i) >> 5) * W)
#else
#define SPREAD(i) (i)
#endif
#define RUNS (TILE / GROUP / W)

/* A group streams a tile's products into local memory, and teams of items then sum its rows. */
KERNEL by_tiles(global const uint *restrict row_start, global const uint *restrict column,
                global const T *restrict value, uint nnz, global const uint2 *restrict bounds,
                uint cuts_rows, global float *carry, float alpha, global const T *restrict x, float beta,
                global O *y) {
#if MODE == 0
    local float product[SPREAD(TILE)] __attribute__((aligned(32)));
#else
    local uint lc[SPREAD(TILE)] __attribute__((aligned(32)));
    local T lv[SPREAD(TILE)] __attribute__((aligned(32)));
#endif
    local ushort edge[TILE + 2];
    local float room[TEAM_ROOM];
    uint me = get_local_id(0), index = get_group_id(0), tiles = get_num_groups(0);
    Tile tile = tile_at(bounds, index);
    uint base = tile.start & ~(W - 1u);

    RUN(uint, W) columns[RUNS];
    RUN(T, W) values[RUNS];
    UNROLL for (uint run = 0; run < RUNS; run++) {
        uint k = base + (run * GROUP + me) * W;
        columns[run].bits = 0;
        values[run].bits = 0;
        if (k < tile.end && k + W <= nnz) {
            columns[run].bits = STREAM(uint, W, column + k);
            values[run].bits = STREAM(T, W, value + k);
        } else if (k < tile.end) {
            UNROLL for (uint i = 0; i < W - 1; i++)
                if (k + i < nnz) columns[run].at[i] = column[k + i], values[run].at[i] = value[k + i];
        }
    }
    find_edges(tile, base, row_start, edge);
    bool is_continued = cuts_rows && row_start[tile.row] < tile.start;
#if MODE == 0
    T xs[RUNS][W];
    UNROLL for (uint run = 0; run < RUNS; run++)
        UNROLL for (uint i = 0; i < W; i++)
            xs[run][i] = base + (run * GROUP + me) * W < tile.end ? x[columns[run].at[i]] : (T)0;
    UNROLL for (uint run = 0; run < RUNS; run++) {
        RUN(float, W) products;
        UNROLL for (uint i = 0; i < W; i++) products.at[i] = widen(values[run].at[i]) * widen(xs[run][i]);
        *(local BITS(float, W) *)(product + SPREAD((run * GROUP + me) * W)) = products.bits;
    }
#else
    UNROLL for (uint run = 0; run < RUNS; run++) {
        *(local BITS(uint, W) *)(lc + SPREAD((run * GROUP + me) * W)) = columns[run].bits;
        *(local BITS(T, W) *)(lv + SPREAD((run * GROUP + me) * W)) = values[run].bits;
    }
#endif
    barrier(CLK_LOCAL_MEM_FENCE);

    uint pieces = tile.rows + cuts_rows;
    uint shift = clamp((int)clz(max(pieces, 1u) - 1) - (int)clz(GROUP - 1u), 0, 5);
#ifdef SH
    shift = min(shift, (uint)SH);
#endif
    uint lanes = 1u << shift;
    uint lane = me & (lanes - 1);
    _Pragma("unroll 1") for (uint first = 0; first < pieces; first += GROUP >> shift) {
        uint piece = first + (me >> shift);
        float sum = 0.0f;
        if (piece < pieces) {
#if MODE == 0
#ifdef SIMPLE
            _Pragma("unroll 2") for (local float *p = product + edge[piece] + lane, *end = product + edge[piece + 1]; p < end; p += lanes) sum += *p;
            if (0)
#endif
            _Pragma("unroll 1") for (uint k = edge[piece] + lane, end = edge[piece + 1]; k < end; k += 4 * lanes) {
                float p[4];
                UNROLL for (uint i = 0; i < 4; i++) p[i] = k + i * lanes < end ? product[SPREAD(k + i * lanes)] : 0.0f;
                sum += (p[0] + p[1]) + (p[2] + p[3]);
            }
#else
            for (uint k = edge[piece] + lane, end = edge[piece + 1]; k < end; k += U * lanes) {
                T a[U], b[U];
                UNROLL for (uint i = 0; i < U; i++) {
                    a[i] = b[i] = 0;
                    if (k + i * lanes < end) a[i] = lv[SPREAD(k + i * lanes)], b[i] = x[lc[SPREAD(k + i * lanes)]];
                }
                UNROLL for (uint i = 0; i < U; i++) sum += widen(a[i]) * widen(b[i]);
            }
#endif
        }
        sum = team_sum(sum, lanes, room);
        if (lane == 0 && piece < pieces) {
            if (piece == tile.rows) carry[TAIL(index)] = sum;
            else if (piece == 0 && is_continued) carry[HEAD(index)] = sum;
            else blend_into(alpha, sum, beta, y + tile.row + piece);
        }
    }
}

#ifndef SHIFT
#define SHIFT shift
#endif
/* A team of `1 << shift` items takes each row. It suits rows of like length. */
KERNEL by_rows(global const uint *restrict row_start, global const uint *restrict column,
               global const T *restrict value, uint rows, uint shift, float alpha,
               global const T *restrict x, float beta, global O *y) {
    local float room[TEAM_ROOM];
    uint row = get_global_id(0) >> SHIFT, lanes = 1u << SHIFT, lane = get_local_id(0) & (lanes - 1);
    float sum = 0.0f;
    if (row < rows) {
        for (uint k = row_start[row] + lane, end = row_start[row + 1]; k < end; k += U * lanes) {
            uint columns[U];
            T values[U], xs[U];
            global const uint *c = column + k;
            global const T *v = value + k;
            UNROLL for (uint i = 0; i < U; i++) {
                columns[i] = 0, values[i] = 0;
                if (k + i * lanes < end) columns[i] = c[i * lanes], values[i] = v[i * lanes];
            }
            UNROLL for (uint i = 0; i < U; i++) xs[i] = k + i * lanes < end ? x[columns[i]] : (T)0;
            UNROLL for (uint i = 0; i < U; i++) sum += widen(values[i]) * widen(xs[i]);
        }
    }
    sum = team_sum(sum, lanes, room);
    if (lane == 0 && row < rows) blend_into(alpha, sum, beta, y + row);
}
