/* Cuts the sequence of entries and row ends every `step` places, as (row, entry). */
KERNEL cut(global const uint *row_start, uint rows, uint step, uint keeps_rows, uint tiles,
           global uint2 *bounds) {
    uint index = get_global_id(0);
    if (index > tiles) return;
    uint place = min((ulong)index * step, (ulong)rows + row_start[rows]);
    uint row = 0;
    for (uint last = rows; row < last;) {
        uint middle = last - (last - row) / 2;
        if (row_start[middle] + middle <= place) row = middle;
        else last = middle - 1;
    }
    bounds[index] = (uint2)(row, keeps_rows ? row_start[row] : place - row);
}

/* Sums the last pieces of each `FOLD` tiles, so that an enormous row has few sums left to join. */
KERNEL fold(uint tiles, uint width, global float *carry) {
    size_t index = get_global_id(0) / width, j = get_global_id(0) % width;
    if (index >= tiles / FOLD) return;
    float sum = 0.0f;
    _Pragma("unroll 16") for (uint i = 0; i < FOLD; i++) sum += carry[TAIL(index * FOLD + i) * width + j];
    carry[FOLDED(index) * width + j] = sum;
}

INLINE float sum_of(global const float *carry, size_t from, size_t to, uint width) {
    float sum = 0.0f;
    _Pragma("unroll 8") for (size_t i = from; i < to; i++) sum += carry[i * width];
    return sum;
}

/* Finishes each row that ends in a later tile than it starts in. */
KERNEL join(global const uint *row_start, global const uint2 *bounds, uint tiles, uint step,
            uint is_folded, uint width, global const float *carry, float alpha, float beta, global OUT *out) {
    size_t index = get_global_id(0) / width, j = get_global_id(0) % width;
    if (index >= tiles) return;
    Tile tile = tile_at(bounds, index);
    uint start = row_start[tile.row];
    if (tile.rows == 0 || start == tile.start) return;
    uint first = (start + tile.row) / step, low = (first + FOLD - 1) / FOLD, high = index / FOLD;
    carry += j;
    float sum = is_folded && low < high
        ? sum_of(carry, TAIL(first), TAIL(low * FOLD), width) + sum_of(carry, FOLDED(low), FOLDED(high), width)
            + sum_of(carry, TAIL(high * FOLD), TAIL(index), width)
        : sum_of(carry, TAIL(first), TAIL(index), width);
    blend_into(alpha, sum + carry[HEAD(index) * width], beta, out + (size_t)tile.row * width + j);
}
