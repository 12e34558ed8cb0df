kernel void stir(global uint *to, global const uint *from, uint by) {
    size_t i = get_global_id(0);
    to[i] = 3 * to[i] + from[i] + by;
}

// It finds the arrays through the headers, so the lengths must have reached the device too.
kernel void whole(global Sample *to, global const Sample *from) {
    size_t i = get_global_id(0);
    Sample_words_mut(to)[i] += to->step + (i < from->count ? Sample_words(from)[i] : from->step);
}

// Any byte but 0 must read as `true`.
kernel void toggle(global uchar *flags) {
    size_t i = get_global_id(0);
    flags[i] = flags[i] ? 0 : 2 + i % 200;
}
