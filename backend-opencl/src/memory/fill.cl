// Sets each byte of `target` from `start` to `end` to the byte of `tile` at its offset modulo 128.
// The number of items is a multiple of 8, so that each keeps to one word of the tile.

typedef struct {
    uchar16 words[8];
} Tile;

kernel void fill(global uchar *target, ulong start, ulong end, Tile tile) {
    ulong first = start / 16 + get_global_id(0);
    uchar16 word = tile.words[first % 8];
    for (ulong at = 16 * first; at < end; at += 16 * get_global_size(0)) {
        if (at >= start && at + 16 <= end) {
            *(global uchar16 *)(target + at) = word;
        } else {
            for (ulong byte = max(at, start); byte < min(at + 16, end); byte++)
                target[byte] = ((const uchar *)&tile)[byte % 128];
        }
    }
}
