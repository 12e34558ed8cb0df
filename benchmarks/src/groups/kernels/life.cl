kernel void peer(global const uchar *restrict cells, uint width, uint height, global uchar *restrict next) {
    uint x = get_global_id(0), y = get_global_id(1);
    uint left = x == 0 ? width - 1 : x - 1, right = x + 1 == width ? 0 : x + 1;
    uint up = (y == 0 ? height - 1 : y - 1) * width, row = y * width, down = (y + 1 == height ? 0 : y + 1) * width;
    uchar neighbours = cells[up + left] + cells[up + x] + cells[up + right] + cells[row + left] + cells[row + right]
        + cells[down + left] + cells[down + x] + cells[down + right];
    next[row + x] = (neighbours | cells[row + x]) == 3;
}
