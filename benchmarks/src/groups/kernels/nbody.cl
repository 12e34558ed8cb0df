kernel void peer(float time, global const Body *restrict bodies, uint count, global Body *restrict next) {
    Body body = bodies[get_global_id(0)];
    float3 acceleration = 0;
    #pragma unroll 8
    for (uint other = 0; other < count; other++) {
        float3 offset = bodies[other].position - body.position;
        float squared = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z + SOFTENING;
        acceleration += offset * (bodies[other].mass / (squared * native_sqrt(squared)));
    }
    body.velocity += acceleration * time;
    body.position += body.velocity * time;
    next[get_global_id(0)] = body;
}
