/* Comes ahead of every tuned program. `T` is `float`, `f16` or `bf16`. */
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
