/* Changes a float atomically, and gives what it held. */
#define BUFSCHEMA_ATOMIC(name, space, type, bits, exchange, changed) \
    BUFSCHEMA_INLINE type name(space type *cell, type value) { \
        bits seen = *(volatile space bits *)cell, expected; \
        do { \
            expected = seen; \
            type old = as_##type(expected); \
            seen = exchange((volatile space bits *)cell, expected, as_##bits(changed)); \
        } while (seen != expected); \
        return as_##type(seen); \
    }

/* Rust's `as` from a float to an integer. `limit` is the power of two above `most`. */
#define BUFSCHEMA_SATURATE(name, from, to, least, limit, most) \
    BUFSCHEMA_INLINE to name(from value) { \
        from inside = value < limit ? (value > least ? value : least) : 0; \
        return value >= limit ? (to)most : (to)inside; \
    }

/* The same float, but unknown to the compiler: a launch has 1 to 3 axes. Float arithmetic would
 * not hide a NaN. */
#define BUFSCHEMA_HIDE(type, bits) \
    BUFSCHEMA_INLINE type keep_unknown_##type(type value) { \
        return as_##type(as_##bits(value) ^ (get_work_dim() >> 2)); \
    }

