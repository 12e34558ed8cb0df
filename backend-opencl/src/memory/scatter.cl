// Copies pieces of `pack` to their places in `target`, one piece for each work-group.
// `pack` starts with the table. A piece's bytes start on a multiple of 4.

typedef struct {
    ulong to;
    uint from;
    uint len;
} Piece;

kernel void scatter(global uchar *target, global const Piece *pack, ulong target_end, ulong pack_end) {
    Piece piece = pack[get_group_id(0)];
    // A driver may run this although the upload of the table failed.
    if (piece.to > target_end || piece.len > target_end - piece.to || (ulong)piece.from + piece.len > pack_end)
        return;
    global const uchar *from = (global const uchar *)pack + piece.from;
    global uchar *to = target + piece.to;
    if (((piece.to | piece.from | piece.len) & 3) == 0) {
        for (uint i = get_local_id(0); i < piece.len / 4; i += get_local_size(0))
            ((global uint *)to)[i] = ((global const uint *)from)[i];
    } else {
        for (uint i = get_local_id(0); i < piece.len; i += get_local_size(0))
            to[i] = from[i];
    }
}
