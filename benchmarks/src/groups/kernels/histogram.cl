__attribute__((reqd_work_group_size(LEVELS, 1, 1)))
kernel void peer(global const uchar4 *restrict pixels, uint count, global uint *restrict counts) {
    local uint partial[3][LEVELS];
    uint start = get_group_id(0) * BATCH, end = min(count, start + BATCH), own = get_local_id(0);
    for (uint channel = 0; channel < 3; channel++) partial[channel][own] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (ulong index = start + own; index < end; index += LEVELS) {
        uchar4 pixel = pixels[index];
        atomic_inc(&partial[0][pixel.x]);
        atomic_inc(&partial[1][pixel.y]);
        atomic_inc(&partial[2][pixel.z]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint channel = 0; channel < 3; channel++) atomic_add(&counts[channel * LEVELS + own], partial[channel][own]);
}
