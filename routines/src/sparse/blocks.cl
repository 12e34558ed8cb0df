/* A product in two passes that both stream. The first goes through `x` a `BLOCK` at a time, and
   stages the element that each entry needs. The second multiplies and sums a tile at a time.

   A cell is the entries of one tile in one block, in any order, padded to whole chunks of `CHUNK`.
   `offset` and `staged` hold the cells block by block; `source`, `place` and `values` tile by tile.
   An entry's `place` is its position in its tile, from 1. Padding goes to place 0, which no row has. */

/* The chunks that an item has in flight. */
#define BATCH 2
#define STAGE_BATCH 8

KERNEL count_cells(global const uint *column, global const uint2 *bounds, uint blocks, global uint *count) {
    Tile tile = tile_at(bounds, get_group_id(0));
    for (uint k = tile.start + get_local_id(0); k < tile.end; k += GROUP)
        atomic_inc(count + get_group_id(0) * blocks + column[k] / BLOCK);
}

/* `first` has each cell's first chunk in both orders: by tile, and by block. */
KERNEL fill_cells(global const uint *column, global const T *value, global const uint2 *bounds, uint blocks,
                  global uint *count, global const uint2 *first, global ushort *offset, global uint *source,
                  global ushort *place, global T *values) {
    Tile tile = tile_at(bounds, get_group_id(0));
    for (uint k = tile.start + get_local_id(0); k < tile.end; k += GROUP) {
        uint cell = get_group_id(0) * blocks + column[k] / BLOCK, slot = atomic_dec(count + cell) - 1;
        uint2 chunk = first[cell] + slot / CHUNK;
        if (slot % CHUNK == 0) source[chunk.x] = chunk.y;
        place[(size_t)chunk.x * CHUNK + slot % CHUNK] = k - tile.start + 1;
        values[(size_t)chunk.x * CHUNK + slot % CHUNK] = value[k];
        offset[(size_t)chunk.y * CHUNK + slot % CHUNK] = column[k] % BLOCK;
    }
}

/* A group's job is a block, and a range of its chunks. */
KERNEL stage(global const uint *restrict jobs, global const ushort *restrict offset, global const T *restrict x,
             uint columns, global T *restrict staged) {
    local WORDS(T, CHUNK) runs_of_x[BLOCK / CHUNK];
    local T *block = (local T *)runs_of_x;
    global const uint *job = jobs + 3 * get_group_id(0);
    uint me = get_local_id(0), left = job[0] * BLOCK, end = job[2];
    if (left + BLOCK <= columns) {
        _Pragma("unroll 8") for (uint i = 0; i < BLOCK / CHUNK; i += GROUP)
            runs_of_x[i + me] = LOAD(T, CHUNK, x + left + (i + me) * CHUNK);
    } else {
        for (uint i = me; left + i < columns; i += GROUP) block[i] = x[left + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED (uint first = job[1] + me; first < end; first += STAGE_BATCH * GROUP) {
        RUN(ushort, CHUNK) offsets[STAGE_BATCH];
        UNROLLED (uint b = 0; b < STAGE_BATCH; b++)
            offsets[b].bits = STREAM(ushort, CHUNK, offset + (size_t)min(first + b * GROUP, end - 1) * CHUNK);
        UNROLLED (uint b = 0; b < STAGE_BATCH; b++) {
            RUN(T, CHUNK) xs;
            UNROLLED (uint i = 0; i < CHUNK; i++) xs.at[i] = block[offsets[b].at[i]];
            if (first + b * GROUP < end) STORE(T, CHUNK, staged + (size_t)(first + b * GROUP) * CHUNK) = xs.bits;
        }
    }
}

KERNEL multiply(global const uint *restrict row_start, global const uint2 *restrict bounds, uint cuts_rows,
                global const uint *restrict first_chunk, global const uint *restrict source,
                global const ushort *restrict place, global const T *restrict values,
                global const T *restrict staged, global float *carry, float alpha, float beta, global OUT *y) {
    local float product[TILE + 2];
    local Summing summing;
    Tile tile = tile_at(bounds, get_group_id(0));
    local ushort *edge = edges_after(product, 1 + (tile.end - tile.start));
    if (get_local_id(0) == 0) summing.long_count = 0;
    uint start = first_chunk[get_group_id(0)], end = first_chunk[get_group_id(0) + 1];
    find_edges(tile, tile.start - 1, row_start, edge);
    bool is_continued = cuts_rows && row_start[tile.row] < tile.start;
    ROLLED (uint first = start + get_local_id(0); first < end; first += BATCH * GROUP) {
        uint from[BATCH];
        RUN(ushort, CHUNK) places[BATCH];
        RUN(T, CHUNK) factors[BATCH], xs[BATCH];
        UNROLLED (uint b = 0; b < BATCH; b++) {
            size_t chunk = min(first + b * GROUP, end - 1);
            from[b] = STREAM(uint, 1, source + chunk);
            places[b].bits = STREAM(ushort, CHUNK, place + chunk * CHUNK);
            factors[b].bits = STREAM(T, CHUNK, values + chunk * CHUNK);
        }
        UNROLLED (uint b = 0; b < BATCH; b++) xs[b].bits = LOAD(T, CHUNK, staged + (size_t)from[b] * CHUNK);
        UNROLLED (uint b = 0; b < BATCH; b++)
            UNROLLED (uint i = 0; i < CHUNK; i++)
                if (first + b * GROUP < end && places[b].at[i] != 0)
                    product[places[b].at[i]] = widen(factors[b].at[i]) * widen(xs[b].at[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sum_pieces(tile, product, edge, &summing, cuts_rows, is_continued, carry, alpha, beta, y);
}
