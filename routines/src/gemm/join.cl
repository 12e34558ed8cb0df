/* Adds up a product whose sum was split, in a fixed order. `parts` has one dense m x n matrix for
 * each split of each batch. */
kernel void join(global const float *parts, global T *c, Product p, uint count) {
    uint id = get_global_id(0), size = p.m * p.n;
    if (id >= count) return;
    uint batch = id / size, within = id % size;
    parts += batch * p.splits * size + within;
    float sum = 0;
    _Pragma("unroll 8") for (uint split = 0; split < p.splits; split++) sum += parts[split * size];
    c += batch * p.c_batch + within / p.n * p.c_stride + within % p.n;
    *c = narrow(p.alpha * sum + (p.beta == 0 ? 0 : p.beta * widen(*c)));
}
