#pragma OPENCL FP_CONTRACT OFF

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void peer(global const float *restrict a, global const float *restrict b, uint rows, uint depth, uint columns,
                 global float *restrict product) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    uint row = get_global_id(1), column = get_global_id(0), y = get_local_id(1), x = get_local_id(0);
    float sum = 0;
    for (uint start = 0; start < depth; start += TILE) {
        a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
        b_tile[y][x] = start + y < depth && column < columns ? b[(start + y) * columns + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < rows && column < columns) product[row * columns + column] = sum;
}
