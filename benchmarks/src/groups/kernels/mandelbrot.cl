#pragma OPENCL FP_CONTRACT OFF

kernel void peer(Window window, uint width, global uint *restrict steps) {
    uint x = get_global_id(0), y = get_global_id(1), count = 0;
    float real = window.top_left.x + x * window.pixel_size;
    float imaginary = window.top_left.y - y * window.pixel_size;
    for (float a = 0, b = 0; count < window.limit && a * a + b * b <= 4; count++) {
        float next = a * a - b * b + real;
        b = 2 * a * b + imaginary;
        a = next;
    }
    steps[y * width + x] = count;
}
