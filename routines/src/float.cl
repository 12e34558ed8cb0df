/* Comes ahead of every tuned program. `T` is `float`, `f16` or `bf16`, and so is `OUT` in a program
   whose output has a type of its own. */
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define float_to_float(x) (x)

/* Between `float` and any of the three types. */
#define WIDEN(type, x) JOIN(type, _to_float)(x)
#define NARROW(type, x) JOIN(float_to_, type)(x)
#define widen(x) WIDEN(T, x)
#define narrow(x) NARROW(T, x)

/* For `#if`: `T_IS(bf16)`. */
#define KIND_float 0
#define KIND_f16 1
#define KIND_bf16 2
#define T_IS(type) (JOIN(KIND_, T) == KIND_##type)

/* `n` neighbours that are loaded or stored at once. Their address is a multiple of their size. */
#define BITS_float float
#define BITS_f16 ushort
#define BITS_bf16 ushort
#define VECTOR(type, n) JOIN(JOIN(BITS_, type), n)
#define RUN_OF(type, n) union { VECTOR(type, n) whole; type lane[n]; }

#define INLINE static inline __attribute__((always_inline, unused))
#define UNROLLED _Pragma("unroll") for

#ifdef OUT
/* Narrows the result of arithmetic. On NVIDIA that has only one NaN, on which the hardware
   agrees with `float_to_bf16`, in a tenth of the instructions. */
INLINE OUT rounded(float value) {
#if NVIDIA >= 8 && JOIN(KIND_, OUT) == KIND_bf16
    ushort bits;
    __asm__("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    return NARROW(OUT, value);
#endif
}
#endif
