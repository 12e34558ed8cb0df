#pragma OPENCL FP_CONTRACT OFF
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

/* Where a launch notes its fault, unless an earlier launch that it builds on has noted one. */
typedef struct {
    global ulong *word;
    ulong earliest, position, code;
} FaultNote;

BUFSCHEMA_INLINE void note_fault(const FaultNote *note, uint fault) {
    if (note->word[0] >= note->earliest) return;
    note->word[0] = note->position;
    note->word[1] = note->code | fault;
}

typedef struct {
    ulong index;
    ulong x;
    ulong y;
    ulong z;
    ulong local_index;
    ulong local_x;
    ulong local_y;
    ulong local_z;
    ulong count;
    ulong width;
    ulong height;
    ulong depth;
    ulong group_index;
    ulong group_x;
    ulong group_y;
    ulong group_z;
    ulong group_size;
    ulong group_count;
} Item;

typedef struct {
    global uint *start;
    ulong len;
} Slice_global_uint;

typedef struct {
    global bf16 *start;
    ulong len;
} Slice_global_bf16;

typedef struct {
    uint rows;
    uint nnz;
    Slice_global_uint row_start;
    Slice_global_uint column;
    Slice_global_bf16 value;
} CsrRef;

BUFSCHEMA_INLINE void fn_spmv(Item item, CsrRef m, Slice_global_bf16 x, global float *y, uint *fault) {
    ulong row = item.index;
    float sum = 0.0f;
    uchar ok = row < m.row_start.len;
    if (!ok) { *fault = 1; return; }
    ulong value = row + 1ul;
    uchar ok_2 = value < m.row_start.len;
    if (!ok_2) { *fault = 1; return; }
    uint value_2 = m.row_start.start[row];
    uint value_3 = m.row_start.start[value];
    uchar all_ok = value_2 >= value_3 || ((ulong)value_2 < m.value.len && (ulong)(value_3 - value_2) - 1ul < m.value.len - (ulong)value_2);
    if (!all_ok) { *fault = 2; return; }
    uchar all_ok_2 = value_2 >= value_3 || ((ulong)value_2 < m.column.len && (ulong)(value_3 - value_2) - 1ul < m.column.len - (ulong)value_2);
    if (!all_ok_2) { *fault = 2; return; }
    if (all_ok && all_ok_2) {
        for (uint k = value_2; k < value_3; k++) {
            ulong k_2 = (ulong)k;
            ulong value_4 = (ulong)m.column.start[k_2];
            uchar ok_5 = value_4 < x.len;
            if (!ok_5) { *fault = 2; return; }
            sum = sum + bf16_to_float(m.value.start[k_2]) * bf16_to_float(x.start[value_4]);
        }
    }
    *y = sum;
}

typedef struct {
    ulong first, end, width, height, depth, m_rows, m_nnz, m_row_start_start_offset, m_row_start_len, m_column_start_offset, m_column_len, m_value_start_offset, m_value_len, x_start_offset, x_len, y_offset, fault_word, earliest, position, code;
} Launch;

kernel void spmv_kernel(
    global const uchar *restrict m_row_start_start_buffer,
    global const uchar *restrict m_column_start_buffer,
    global const uchar *restrict m_value_start_buffer,
    global const uchar *restrict x_start_buffer,
    global uchar *restrict y_buffer,
    global ulong *restrict faults,
    Launch launch
) {
    ulong id_x = get_group_id(0) * get_local_size(0) + get_local_id(0);
    ulong id_y = get_group_id(1) * get_local_size(1) + get_local_id(1);
    ulong id_z = (ulong)launch.first + get_group_id(2) * get_local_size(2) + get_local_id(2);
    if ((id_x - get_local_id(0) + get_local_size(0) - 1 >= launch.width || id_y - get_local_id(1) + get_local_size(1) - 1 >= launch.height || id_z - get_local_id(2) + get_local_size(2) - 1 >= (ulong)launch.end) && (id_x >= launch.width || id_y >= launch.height || id_z >= (ulong)launch.end)) return;
    ulong index = (id_z * launch.height + id_y) * launch.width + id_x;
    global uint *m_row_start_start = (global uint *)(m_row_start_start_buffer + launch.m_row_start_start_offset);
    Slice_global_uint m_row_start = {m_row_start_start, launch.m_row_start_len};
    global uint *m_column_start = (global uint *)(m_column_start_buffer + launch.m_column_start_offset);
    Slice_global_uint m_column = {m_column_start, launch.m_column_len};
    global bf16 *m_value_start = (global bf16 *)(m_value_start_buffer + launch.m_value_start_offset);
    Slice_global_bf16 m_value = {m_value_start, launch.m_value_len};
    CsrRef m = {launch.m_rows, launch.m_nnz, m_row_start, m_column, m_value};
    global bf16 *x_start = (global bf16 *)(x_start_buffer + launch.x_start_offset);
    Slice_global_bf16 x = {x_start, launch.x_len};
    global float *y = (global float *)(y_buffer + launch.y_offset);
    FaultNote note = {faults + 2 * launch.fault_word, launch.earliest, launch.position, launch.code};
    uint fault = 0;
    fn_spmv((Item){.index = index}, m, x, &y[index], &fault);
    if (fault) note_fault(&note, fault);
}
