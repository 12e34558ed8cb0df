/* The loads that an item has in flight. */
#define BATCH 4

/* A team of `LANES` items takes each row. It suits rows of like length. */
KERNEL spmv_rows(global const uint *restrict row_start, global const uint *restrict column,
                 global const T *restrict value, uint rows, float alpha, global const T *restrict x,
                 float beta, global OUT *y) {
    local float room[TEAM_ROOM];
    uint row = get_global_id(0) / LANES, lane = get_local_id(0) % LANES;
    float sum = 0.0f;
    if (row < rows) {
        for (uint k = row_start[row] + lane, end = row_start[row + 1]; k < end; k += BATCH * LANES) {
            global const uint *next_column = column + k;
            global const T *next_value = value + k;
            uint columns[BATCH];
            T values[BATCH], xs[BATCH];
            UNROLLED (uint i = 0; i < BATCH; i++) {
                columns[i] = 0, values[i] = 0;
                if (k + i * LANES < end) columns[i] = next_column[i * LANES], values[i] = next_value[i * LANES];
            }
            UNROLLED (uint i = 0; i < BATCH; i++) xs[i] = k + i * LANES < end ? x[columns[i]] : (T)0;
            UNROLLED (uint i = 0; i < BATCH; i++) sum += widen(values[i]) * widen(xs[i]);
        }
    }
    sum = team_sum(sum, LANES, room);
    if (lane == 0 && row < rows) blend_into(alpha, sum, beta, y + row);
}
