kernel void add(global uint *x, uint amount) {
    x[get_global_id(0)] += amount;
}

kernel void copy(global const uint *from, global uint *to) {
    to[get_global_id(0)] = from[get_global_id(0)];
}

// Takes a while, so that the host can act while it runs. Odd `rounds` flip the top bit of `x[0]`.
kernel void spin(global uint *x, uint rounds) {
    volatile global uint *cell = x;
    for (uint round = 0; round < rounds; round++)
        *cell ^= 0x80000000u;
}
