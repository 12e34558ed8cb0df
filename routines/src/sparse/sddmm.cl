/* The entries that a team has in flight. */
#define BATCH 2

/* A team of `LANES` items takes `BATCH` neighbouring entries at a time, and each item every so
   many runs of `WIDTH` along the two dense rows of each. */
KERNEL sddmm(global const uint *restrict row_start, global const uint *restrict column,
             global const uint2 *restrict bounds, float alpha, global const T *restrict a,
             global const T *restrict b, uint depth, float beta, global OUT *value) {
    /* An entry's column, until its sum replaces it. */
    local uint slot[TILE];
    local ushort edge[TILE + 2], piece_of[TILE];
    local float room[TEAM_ROOM];
    uint me = get_local_id(0), lane = me % LANES;
    Tile tile = tile_at(bounds, get_group_id(0));
    uint count = tile.end - tile.start;
    UNROLLED (uint i = 0; i < TILE / GROUP; i++)
        if (i * GROUP + me < count) slot[i * GROUP + me] = column[tile.start + i * GROUP + me];
    find_edges(tile, tile.start, row_start, edge);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = me; k < count; k += GROUP) {
        uint piece = 0;
        for (uint last = tile.rows; piece < last;) {
            uint middle = (piece + last + 1) / 2;
            if (edge[middle] <= k) piece = middle;
            else last = middle - 1;
        }
        piece_of[k] = piece;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint first = 0; first < count; first += BATCH * GROUP / LANES) {
        uint k = first + me / LANES * BATCH;
        float sum[BATCH] = {0.0f};
        if (k < count) {
            global const T *left[BATCH], *right[BATCH];
            UNROLLED (uint i = 0; i < BATCH; i++) {
                uint at = min(k + i, count - 1);
                left[i] = a + (size_t)(tile.row + piece_of[at]) * depth;
                right[i] = b + (size_t)slot[at] * depth;
            }
            ROLLED (uint d = lane * WIDTH; d < depth; d += LANES * WIDTH) {
                RUN(T, WIDTH) ours, theirs[BATCH];
                UNROLLED (uint i = 0; i < BATCH; i++) theirs[i].bits = LOAD(T, WIDTH, right[i] + d);
                ours.bits = LOAD(T, WIDTH, left[0] + d);
                if (left[0] == left[BATCH - 1]) {
                    UNROLLED (uint i = 0; i < BATCH; i++)
                        UNROLLED (uint j = 0; j < WIDTH; j++) sum[i] += widen(ours.at[j]) * widen(theirs[i].at[j]);
                } else {
                    UNROLLED (uint i = 0; i < BATCH; i++) {
                        if (i > 0) ours.bits = LOAD(T, WIDTH, left[i] + d);
                        UNROLLED (uint j = 0; j < WIDTH; j++) sum[i] += widen(ours.at[j]) * widen(theirs[i].at[j]);
                    }
                }
            }
        }
        UNROLLED (uint i = 0; i < BATCH; i++) sum[i] = team_sum(sum[i], LANES, room);
        UNROLLED (uint i = 0; i < BATCH; i++)
            if (lane == 0 && k + i < count) slot[k + i] = as_uint(sum[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = me; k < count; k += GROUP) blend_into(alpha, as_float(slot[k]), beta, value + tile.start + k);
}
