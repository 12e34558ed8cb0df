typedef char bufschema_claim_0_float3_[((sizeof(float3) == 16) & (__alignof__(float3) == 16)) ? 1 : -1];

typedef union Paint {
    uchar tag;
    struct {
        uchar tag;
        float level;
    } Grey;
} Paint;
typedef char bufschema_claim_1_Paint_[__builtin_offsetof(Paint, Grey.level) == 4 ? 1 : -1];
#define Paint_Clear ((uchar)0)
#define Paint_Grey ((uchar)1)
typedef char bufschema_claim_2_Paint_[((sizeof(Paint) == 8) & (__alignof__(Paint) == 4)) ? 1 : -1];

typedef struct Sheet {
    uint rows;
    float3 origin;
    long depth;
    ulong notes_len;
} Sheet;
typedef char bufschema_claim_3_Sheet_[__builtin_offsetof(Sheet, rows) == 0 ? 1 : -1];
typedef char bufschema_claim_4_Sheet_[__builtin_offsetof(Sheet, origin) == 16 ? 1 : -1];
typedef char bufschema_claim_5_Sheet_[__builtin_offsetof(Sheet, depth) == 32 ? 1 : -1];
typedef char bufschema_claim_6_Sheet_[__builtin_offsetof(Sheet, notes_len) == 40 ? 1 : -1];
BUFSCHEMA_INLINE ulong bufschema_Sheet_offset(__global const Sheet *m, int place) {
    __global const uchar *start = (__global const uchar *)m;
    ulong at = 48;
    (void)start;
    at = (at + 511) & ~(ulong)511;
    if (place == 0) return at;
    at += (ulong)((long)m->rows * 2L) * 8;
    at = (at + 511) & ~(ulong)511;
    if (place == 1) return at;
    at += (ulong)((long)m->notes_len) * 1;
    return (at + 15) & ~(ulong)15;
}
BUFSCHEMA_INLINE __global const Paint *Sheet_cells(__global const Sheet *m) {
    return (__global const Paint *)((__global const uchar *)m + bufschema_Sheet_offset(m, 0));
}
#define Sheet_cells_mut(m) (BUFSCHEMA_WRITES(m), (__global Paint *)Sheet_cells(m))
BUFSCHEMA_INLINE __global const char *Sheet_notes(__global const Sheet *m) {
    return (__global const char *)((__global const uchar *)m + bufschema_Sheet_offset(m, 1));
}
#define Sheet_notes_mut(m) (BUFSCHEMA_WRITES(m), (__global char *)Sheet_notes(m))
BUFSCHEMA_INLINE ulong Sheet_cells_count(__global const Sheet *m) {
    (void)m;
    return (ulong)((long)m->rows * 2L);
}
BUFSCHEMA_INLINE __global const Paint *Sheet_cells_at(__global const Sheet *m, ulong i0, ulong i1) {
    return Sheet_cells(m) + (i0 * (ulong)2L + i1);
}
#define Sheet_cells_at_mut(m, i0, i1) (BUFSCHEMA_WRITES(m), (__global Paint *)Sheet_cells_at(m, i0, i1))
BUFSCHEMA_INLINE ulong Sheet_notes_count(__global const Sheet *m) {
    (void)m;
    return (ulong)((long)m->notes_len);
}
