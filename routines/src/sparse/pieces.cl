/* Ends a product with a vector, in which each group has one tile. */

/* The most terms that an item sums while its neighbours may have none. */
#define PATIENCE 32

/* What a group needs in local memory. `long_count` starts at 0, ahead of a barrier. */
typedef struct {
    float room[TEAM_ROOM];
    uint long_count;
    ushort long_pieces[TILE / PATIENCE];
} Summing;

/* Products and edges share the room of one tile: the less that takes, the more is left as cache. */
INLINE local ushort *edges_after(local float *product, uint count) {
    return (local ushort *)(product + count);
}

INLINE float sum_terms(local const float *product, uint k, uint end, uint stride) {
    float sum = 0.0f;
    ROLLED (; k < end; k += 4 * stride) {
        float term[4];
        UNROLLED (uint i = 0; i < 4; i++) term[i] = k + i * stride < end ? product[k + i * stride] : 0.0f;
        sum += (term[0] + term[1]) + (term[2] + term[3]);
    }
    return sum;
}

INLINE void deliver(Tile tile, uint piece, float sum, bool is_continued, global float *carry, float alpha,
                    float beta, global OUT *y) {
    uint index = get_group_id(0), tiles = get_num_groups(0);
    if (piece == tile.rows) carry[TAIL(index)] = sum;
    else if (piece == 0 && is_continued) carry[HEAD(index)] = sum;
    else blend_into(alpha, sum, beta, y + tile.row + piece);
}

/* Sums each piece's products with the largest teams that give each piece one. A piece that is too
   long for those waits for a team of 32. */
INLINE void sum_pieces(Tile tile, local const float *product, local const ushort *edge, local Summing *summing,
                       uint cuts_rows, bool is_continued, global float *carry, float alpha, float beta,
                       global OUT *y) {
    uint me = get_local_id(0), pieces = tile.rows + cuts_rows;
    uint shift = clamp((int)clz(max(pieces, 1u) - 1) - (int)clz(GROUP - 1u), 0, 5);
    uint lanes = 1u << shift, lane = me & (lanes - 1);
    ROLLED (uint first = 0; first < pieces; first += GROUP >> shift) {
        uint piece = first + (me >> shift), start = edge[min(piece, pieces)], end = edge[min(piece + 1, pieces)];
        bool is_long = cuts_rows && end - start > PATIENCE * lanes;
        float sum = team_sum(is_long ? 0.0f : sum_terms(product, start + lane, end, lanes), lanes, summing->room);
        if (lane == 0 && piece < pieces) {
            if (is_long) summing->long_pieces[atomic_inc(&summing->long_count)] = piece;
            else deliver(tile, piece, sum, is_continued, carry, alpha, beta, y);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint count = summing->long_count;
    ROLLED (uint first = 0; first < count; first += GROUP / 32) {
        bool has_piece = first + me / 32 < count;
        uint piece = has_piece ? summing->long_pieces[first + me / 32] : 0;
        float sum = has_piece ? sum_terms(product, edge[piece] + me % 32, edge[piece + 1], 32) : 0.0f;
        sum = team_sum(sum, 32, summing->room);
        if (has_piece && me % 32 == 0) deliver(tile, piece, sum, is_continued, carry, alpha, beta, y);
    }
}
