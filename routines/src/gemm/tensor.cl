/* The product of 16-bit inputs on NVIDIA's tensor cores, for compute capability 8 and up.
 *
 * A warp owns PIECE_M x PIECE_N of the tile. `cp.async` keeps STAGES slabs of each operand on their
 * way to local memory, in chunks of 16 bytes, and `ldmatrix` fetches one step of 16 ahead. */

#define WARPS_ACROSS (TILE_N / PIECE_N)
#define ITEMS (TILE_M / PIECE_M * WARPS_ACROSS * 32)
#define A_BYTES (TILE_M * TILE_K * 2)
#define STAGE_BYTES ((TILE_M + TILE_N) * TILE_K * 2)

/* Where a chunk of a slab is. Chunks are shuffled so that 8 rows of one column meet 8 banks. */
INLINE uint place(uint row, uint chunk, uint chunks) {
    return (row * chunks + (chunk ^ (chunks < 8 ? row / (8 / chunks) % chunks : row % 8))) * 16;
}

/* This item's first element of an operand's slab, whose outer axis is `outer` long. */
INLINE ulong first_element(ulong stride, uint outer, bool along_k) {
    uint chunks = (along_k ? TILE_K : outer) / 8, id = get_local_id(0);
    return id / chunks * stride + id % chunks * 8;
}

/* Starts to copy a slab, with zeros for what is beyond the matrix. */
INLINE void copy_slab(uint slab, global const T *from, ulong stride, int outer_left, int steps_left,
                      const uint outer, const bool along_k, const bool aligned) {
    const uint rows = along_k ? outer : TILE_K, chunks = (along_k ? TILE_K : outer) / 8;
    const uint pass = ITEMS / chunks;
    uint id = get_local_id(0), row = id / chunks, chunk = id % chunks;
    int rows_left = (along_k ? outer_left : steps_left) - (int)row;
    int left = (along_k ? steps_left : outer_left) - (int)chunk * 8;
    if (pass > rows && row >= rows) return;
    UNROLLED (uint i = 0; i < rows; i += pass) {
        uint to = slab + (pass % 8 == 0 ? place(row, chunk, chunks) + i * chunks * 16
                                        : place(row + i, chunk, chunks));
        global const T *at = from + i * stride;
        bool inside = (int)i < rows_left;
        if (aligned) {
            __asm__ volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;"
                             :: "r"(to), "l"(at), "r"(inside && left > 0 ? 16 : 0) : "memory");
        } else {
            uint words[4] = {0, 0, 0, 0};
            UNROLLED (int j = 0; j < 8; j++) words[j / 2] |= (inside && j < left ? (uint)at[j] : 0) << j % 2 * 16;
            __asm__ volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};"
                             :: "r"(to), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]) : "memory");
        }
    }
}

/* Loads 16 x 16 as four quarters. This lane gives an address in the one at `outer` and `step`. */
INLINE void load_square(uint *to, uint slab, uint outer, uint step, const uint outer_size, const bool along_k) {
    uint lane = get_local_id(0) % 8;
    if (along_k) {
        __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                         : "r"(slab + place(outer % 16 + lane, step / 8, TILE_K / 8) + outer / 16 * 32 * TILE_K)
                         : "memory");
    } else {
        __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                         : "r"(slab + place(step % 16 + lane, outer / 8, outer_size / 8) + step / 16 * 32 * outer_size)
                         : "memory");
    }
}

typedef struct {
    uint a[PIECE_M / 16][4], b[PIECE_N / 16][4];
} Fragments;

INLINE void load_fragments(Fragments *to, uint stage, uint row, uint column, uint step) {
    uint id = get_local_id(0), fast = id & 8, slow = (id & 16) / 2;
    UNROLLED (int i = 0; i < PIECE_M / 16; i++)
        load_square(to->a[i], stage, row + i * 16 + fast, step + slow, TILE_M, A_ALONG_K);
    UNROLLED (int j = 0; j < PIECE_N / 16; j++)
        load_square(to->b[j], stage + A_BYTES, column + j * 16 + slow, step + fast, TILE_N, B_ALONG_K);
}

#if T_IS(bf16)
#define PTX_TYPES "bf16.bf16"
#else
#define PTX_TYPES "f16.f16"
#endif

/* Adds 16 x 16 times 16 x 8. */
INLINE void multiply(float *sums, const uint *a, const uint *b) {
    __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32." PTX_TYPES ".f32 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

#define WAIT_FOR_SLABS(pending) \
    __asm__ volatile("cp.async.wait_group %0;" :: "n"(pending) : "memory"); \
    barrier(CLK_LOCAL_MEM_FENCE)

#define COPY_NEXT_SLABS(stage) \
    copy_slab(stage, a, p.a_stride, share.rows, uncopied, TILE_M, A_ALONG_K, A_ALIGNED); \
    copy_slab(stage + A_BYTES, b, p.b_stride, share.columns, uncopied, TILE_N, B_ALONG_K, B_ALIGNED); \
    __asm__ volatile("cp.async.commit_group;" ::: "memory"); \
    a += A_ALONG_K ? TILE_K : TILE_K * p.a_stride; \
    b += B_ALONG_K ? TILE_K : TILE_K * p.b_stride; \
    uncopied -= TILE_K

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void gemm(global const T *a, global const T *b, global OUT *c, Product p) {
    local uint4 stages[STAGES * STAGE_BYTES / 16] __attribute__((aligned(128)));
    const uint first = (uint)(size_t)stages, last = first + (STAGES - 1) * STAGE_BYTES;
    const Share share = my_share(&p);
    const uint id = get_local_id(0), warp = id / 32;
    const uint row = warp / WARPS_ACROSS * PIECE_M, column = warp % WARPS_ACROSS * PIECE_N;
    a += share.a + first_element(p.a_stride, TILE_M, A_ALONG_K);
    b += share.b + first_element(p.b_stride, TILE_N, B_ALONG_K);

    int uncopied = share.steps;
    UNROLLED (int i = 0; i < STAGES; i++) {
        COPY_NEXT_SLABS(first + i * STAGE_BYTES);
    }
    float sums[PIECE_M / 16][PIECE_N / 8][4];
    UNROLLED (int i = 0; i < PIECE_M / 16; i++)
        UNROLLED (int j = 0; j < PIECE_N / 8; j++)
            UNROLLED (int n = 0; n < 4; n++) sums[i][j][n] = 0;
    WAIT_FOR_SLABS(STAGES - 1);
    Fragments fragments[2];
    uint stage = first;
    load_fragments(&fragments[0], stage, row, column, 0);

    _Pragma("unroll 1") for (int left = share.steps; left > 0; left -= TILE_K) {
        UNROLLED (int step = 0; step < TILE_K / 16; step++) {
            const bool is_last = step == TILE_K / 16 - 1;
            const uint spent = stage;
            if (is_last) {
                /* All of this stage is in registers now, so the barrier also frees it. */
                WAIT_FOR_SLABS(STAGES - 2);
                stage = stage == last ? first : stage + STAGE_BYTES;
            }
            load_fragments(&fragments[(step + 1) % 2], stage, row, column, is_last ? 0 : (step + 1) * 16);
            const Fragments *now = &fragments[step % 2];
            UNROLLED (int i = 0; i < PIECE_M / 16; i++) {
                UNROLLED (int turn = 0; turn < PIECE_N / 8; turn++) {
                    const int j = i % 2 ? PIECE_N / 8 - 1 - turn : turn;
                    multiply(sums[i][j], now->a[i], now->b[j / 2] + j % 2 * 2);
                }
                if (is_last && i == 0) {
                    COPY_NEXT_SLABS(spent);
                }
            }
        }
    }
    WAIT_FOR_SLABS(0);

    /* A warp's sums pass through local memory, 16 rows at a time, to be stored in whole lines. */
    const uint lane = id % 32, pitch = PIECE_N + 8;
    local float *rows = (local float *)stages + warp * 16 * pitch;
    UNROLLED (int i = 0; i < PIECE_M / 16; i++) {
        UNROLLED (int j = 0; j < PIECE_N / 8; j++)
            UNROLLED (int n = 0; n < 2; n++)
                *(local float2 *)(rows + (n * 8 + lane / 4) * pitch + j * 8 + lane % 4 * 2) =
                    (float2)(sums[i][j][2 * n], sums[i][j][2 * n + 1]);
        __asm__ volatile("bar.warp.sync -1;" ::: "memory");
        const uint x = lane * 4 % PIECE_N;
        _Pragma("unroll 2") for (uint top = 0; top < 16; top += 128 / PIECE_N) {
            const uint y = top + lane * 4 / PIECE_N;
            store_sums(&p, &share, c, row + i * 16 + y, column + x, *(local float4 *)(rows + y * pitch + x));
        }
        __asm__ volatile("bar.warp.sync -1;" ::: "memory");
    }
}
