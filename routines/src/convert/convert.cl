/* Converts T to OUT. An item takes RUNS runs of four, which are a work-group apart, so that many
 * loads are in flight and each is coalesced. */

/* Devices differ in what they make of an f16's NaN, so these follow the host. */
INLINE OUT convert_one(T from) {
    float value = widen(from);
#if T_IS(f16)
    uint quiet = (from & 0x8000u) << 16 | 0x7fc00000u | (from & 0x3ffu) << 13;
    value = (from & 0x7fffu) > 0x7c00u ? as_float(quiet) : value;
#endif
    OUT to = NARROW(OUT, value);
#if JOIN(KIND_, OUT) == KIND_f16
    uint bits = as_uint(value);
    to = (bits & 0x7fffffffu) > 0x7f800000u ? (bits >> 16 & 0x8000u) | 0x7e00u | (bits >> 13 & 0x3ffu) : to;
#endif
    return to;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void convert(global const T *restrict from, global OUT *restrict to, ulong len) {
    const size_t start = get_group_id(0) * (GROUP * RUNS * 4), id = get_local_id(0);
    from += start;
    to += start;
    if (len - start < GROUP * RUNS * 4) {
        for (size_t i = id; i < len - start; i += GROUP) to[i] = convert_one(from[i]);
        return;
    }
#if ON_CPU
    /* A CPU's compiler vectorises across items. */
    UNROLLED (int i = 0; i < RUNS * 4; i++) to[i * GROUP + id] = convert_one(from[i * GROUP + id]);
#else
    RUN_OF(T, 4) runs[RUNS];
    UNROLLED (int i = 0; i < RUNS; i++) runs[i].whole = ((global const VECTOR(T, 4) *)from)[i * GROUP + id];
    UNROLLED (int i = 0; i < RUNS; i++) {
        RUN_OF(OUT, 4) run;
        UNROLLED (int j = 0; j < 4; j++) run.lane[j] = convert_one(runs[i].lane[j]);
        ((global VECTOR(OUT, 4) *)to)[i * GROUP + id] = run.whole;
    }
#endif
}
