#pragma OPENCL FP_CONTRACT OFF

#define NEAREST 0.002f

/* The built-in `dot` and `normalize` may round otherwise. */
static float inner(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static float3 unit(float3 a) {
    float len = sqrt(inner(a, a));
    return len == 0 ? a : a / len;
}

static float fraction(uint *state) {
    *state = *state * 747796405u + 2891336453u;
    uint word = ((*state >> ((*state >> 28) + 4)) ^ *state) * 277803737u;
    return (((word >> 22) ^ word) >> 8) / 16777216.0f;
}

static float3 any_direction(uint *state) {
    for (;;) {
        float x = fraction(state), y = fraction(state), z = fraction(state);
        float3 point = (float3)(x, y, z) - 0.5f;
        if (inner(point, point) < 0.25f) return unit(point);
    }
}

static int first_hit(global const Node *nodes, global const Sphere *spheres, float3 origin, float3 way, float *far) {
    float3 slowness = 1 / way;
    float limit = INFINITY;
    int nearest = -1;
    uint stack[24], depth = 1;
    stack[0] = 0;
    while (depth > 0) {
        global const Node *node = nodes + stack[--depth];
        float3 a = (node->low - origin) * slowness, b = (node->high - origin) * slowness;
        float3 enter = fmin(a, b), leave = fmax(a, b);
        if (!(fmax(fmax(fmax(enter.x, enter.y), enter.z), 0) <= fmin(fmin(fmin(leave.x, leave.y), leave.z), limit)))
            continue;
        if (node->contents.tag == Contents_Nodes) {
            stack[depth++] = node->contents.Nodes.left;
            stack[depth++] = node->contents.Nodes.right;
            continue;
        }
        #pragma unroll 1
        for (uint index = node->contents.Spheres.start; index < node->contents.Spheres.end; index++) {
            float3 offset = spheres[index].centre - origin;
            float middle = inner(offset, way), radius = spheres[index].radius;
            float squared = middle * middle - inner(offset, offset) + radius * radius;
            if (squared < 0) continue;
            float root = sqrt(squared), found = middle - root > NEAREST ? middle - root : middle + root;
            if (found > NEAREST && found < limit) {
                nearest = index;
                limit = found;
            }
        }
    }
    *far = limit;
    return nearest;
}

static float3 mirror(float3 way, float3 normal) { return way - normal * (2 * inner(way, normal)); }

static float3 bend(float3 way, float3 outward, float refraction, float chance) {
    bool is_entering = inner(way, outward) < 0;
    float3 normal = is_entering ? outward : -outward;
    float ratio = is_entering ? 1 / refraction : refraction, cosine = -inner(way, normal);
    float squared = 1 - ratio * ratio * (1 - cosine * cosine);
    float head_on = (1 - ratio) / (1 + ratio), slant = 1 - cosine;
    float mirrored = head_on * head_on + (1 - head_on * head_on) * (slant * slant * slant * slant * slant);
    if (squared < 0 || chance < mirrored) return mirror(way, normal);
    return way * ratio + normal * (ratio * cosine - sqrt(squared));
}

static float3 trace(global const Node *nodes, global const Sphere *spheres, float3 origin, float3 way, uint *state) {
    float3 filter = 1;
    for (uint bounce = 0; bounce < 8; bounce++) {
        float far;
        int hit = first_hit(nodes, spheres, origin, way, &far);
        if (hit < 0) {
            float height = fmax(way.y, 0);
            return filter * ((float3)(1.0f, 0.8f, 0.65f) * (1 - height) + (float3)(0.1f, 0.3f, 0.9f) * height);
        }
        global const Material *material = &spheres[hit].material;
        origin += way * far;
        float3 normal = (origin - spheres[hit].centre) / spheres[hit].radius;
        switch (material->tag) {
        case Material_Matte:
            filter *= material->Matte.colour;
            way = normal + any_direction(state);
            break;
        case Material_Metal:
            filter *= material->Metal.colour;
            way = mirror(way, normal) + any_direction(state) * material->Metal.roughness;
            break;
        case Material_Glass:
            way = bend(way, normal, material->Glass.refraction, fraction(state));
            break;
        default:
            return filter * material->Lamp.light;
        }
        way = unit(way);
    }
    return 0;
}

kernel void peer(global const Node *restrict nodes, global const Sphere *restrict spheres, Camera camera, uint width,
                 global uchar4 *restrict pixels) {
    uint x = get_global_id(0), y = get_global_id(1), state = (y * 65536 + x) * 2654435761u;
    float3 sum = 0;
    for (uint sample = 0; sample < camera.samples; sample++) {
        float across = x + fraction(&state), down = y + fraction(&state);
        float3 way = unit(camera.corner + camera.right * across + camera.down * down);
        sum += trace(nodes, spheres, camera.eye, way, &state);
    }
    pixels[y * width + x] = (uchar4)(convert_uchar3_sat(sqrt(sum * (65536.0f / camera.samples))), 255);
}
