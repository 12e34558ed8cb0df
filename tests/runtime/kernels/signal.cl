#include <affine.h>

kernel void transform(global Signal *s, Window window) {
    size_t i = get_global_id(0);
    if (i >= window.start && i < window.end)
        Signal_samples_mut(s)[i] = affine(Signal_samples(s)[i]);
}

kernel void reverse(global float *from, local float *tile, global float *to) {
    size_t i = get_local_id(0);
    tile[i] = from[i];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    to[i] = tile[get_local_size(0) - 1 - i];
}
