kernel void add(global uint *x, uint amount) {
    x[get_global_id(0)] += amount;
}

// Each byte gets a value that depends on all the bits of its index.
kernel void mark(global uchar *x) {
    size_t i = get_global_id(0);
    x[i] += i % 251;
}

// Counts the items whose index is a multiple of 2^20, in a cell for each, and notes the last.
kernel void sample(global uint *cells, ulong width, ulong last) {
    ulong i = get_global_id(1) * width + get_global_id(0);
    if (i % (1 << 20) == 0 || i >= last)
        atomic_inc(cells + (i == last ? 0 : 1 + (min(i, last) >> 20)));
}
