#ifndef BUFSCHEMA_PRELUDE
#define BUFSCHEMA_PRELUDE
#define BUFSCHEMA_INLINE static inline __attribute__((always_inline, unused))
/* Does nothing, but is an error if `m` points to const. */
#define BUFSCHEMA_WRITES(m) ((void)(0 ? (*(m) = *(m), 0) : 0))

/* The bits of 16-bit floats. Convert them to compute. */
typedef ushort f16;
typedef ushort bf16;

#ifdef __OPENCL_VERSION__
BUFSCHEMA_INLINE float f16_to_float(f16 bits) {
    return vload_half(0, (const __private half *)&bits);
}

BUFSCHEMA_INLINE f16 float_to_f16(float value) {
    f16 bits;
    vstore_half_rte(value, 0, (__private half *)&bits);
    return bits;
}

BUFSCHEMA_INLINE float bf16_to_float(bf16 bits) {
    return as_float((uint)bits << 16);
}

/* To nearest, ties to even. A NaN keeps its top bits, and one more if a dropped bit was set. */
BUFSCHEMA_INLINE bf16 float_to_bf16(float value) {
    uint bits = as_uint(value), top = bits >> 16;
    uint rounded = (bits + 0x7fffu + (top & 1u)) >> 16;
    return (bf16)((bits & 0x7fffffffu) > 0x7f800000u ? top | (uint)((bits & 0xffffu) != 0u) : rounded);
}
#endif
#endif
