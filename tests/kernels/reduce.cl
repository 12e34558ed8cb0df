#pragma OPENCL FP_CONTRACT OFF
#define BUFSCHEMA_INLINE static inline __attribute__((always_inline))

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
    global uint *start;
    ulong len;
} Slice_global_uint;

typedef struct {
    global uint *_0;
} Option_Some;

typedef struct {
    uint tag;
    Option_Some Some;
} Option;

typedef struct {
    uint _0;
} Option_Some_2;

typedef struct {
    uint tag;
    Option_Some_2 Some;
} Option_2;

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

typedef struct { uint at[64]; } Array_uint_64;

BUFSCHEMA_INLINE Option fn_get(Slice_global_uint self, ulong index) {
    return index < self.len ? (Option){.tag = 1u, .Some = {._0 = &self.start[index]}} : (Option){.tag = 0u};
}

BUFSCHEMA_INLINE Option_2 fn_copied(Option self) {
    if (!(self.tag != 0u)) return (Option_2){};
    return (Option_2){.tag = 1u, .Some = {._0 = *self.Some._0}};
}

BUFSCHEMA_INLINE uint fn_unwrap_or(Option_2 self, uint default_) {
    uint result = 0;
    if (self.tag == 1u) {
        uint value = self.Some._0;
        result = value;
    } else {
        result = default_;
    }
    return result;
}

BUFSCHEMA_INLINE void fn_reduce(Item item, Slice_global_uint values, local Array_uint_64 *sums, Slice_global_uint out, uint *fault) {
    uint group_fault = 0;
    ulong me = item.local_index;
    Option get = fn_get(values, item.index);
    Option_2 copied = fn_copied(get);
    uint unwrap_or = fn_unwrap_or(copied, 0u);
    uint old = atomic_add(&sums->at[me], unwrap_or);
    ulong half_ = item.group_size / 2ul;
    for (;;) {
        if (group_fault) break;
        if (!(half_ > 0ul)) break;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (me < half_) {
            uint held = *((volatile local uint *)&sums->at[me]);
            ulong value = me + half_;
            uchar ok = value < 64ul;
            if (!ok && !*fault) *fault = 1;
            uint held_2 = *((volatile local uint *)&sums->at[ok ? value : 0]);
            sums->at[me] = held + held_2;
        }
        half_ = half_ / 2ul;
    }
    if (me != 0ul) return;
    uchar ok_2 = item.group_index < out.len;
    if (!ok_2 && !*fault) *fault = 2;
    uint held_3 = *((volatile local uint *)&sums->at[0ul]);
    out.start[ok_2 ? item.group_index : 0] = held_3;
}

typedef struct {
    ulong first, end, width, height, depth, values_start_offset, values_len, out_start_offset, out_len, fault_word, earliest, position, code;
} Launch;

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void reduce_kernel(
    global const uchar *restrict values_start_buffer,
    global uchar *out_start_buffer,
    global ulong *restrict faults,
    Launch launch
) {
    ulong id_x = get_group_id(0) * get_local_size(0) + get_local_id(0);
    ulong id_y = get_group_id(1) * get_local_size(1) + get_local_id(1);
    ulong id_z = (ulong)launch.first + get_group_id(2) * get_local_size(2) + get_local_id(2);
    ulong index = (id_z * launch.height + id_y) * launch.width + id_x;
    global uint *values_start = (global uint *)(values_start_buffer + launch.values_start_offset);
    Slice_global_uint values = {values_start, launch.values_len};
    local Array_uint_64 sums;
    for (uint i = 0; i < 64; i += 64) {
        if (i + (0 * 1 + 0) * 64 + get_local_id(0) < 64) ((local uint *)&sums)[i + (0 * 1 + 0) * 64 + get_local_id(0)] = (uint)0;
    }
    global uint *out_start = (global uint *)(out_start_buffer + launch.out_start_offset);
    Slice_global_uint out = {out_start, launch.out_len};
    barrier(CLK_LOCAL_MEM_FENCE);
    FaultNote note = {faults + 2 * launch.fault_word, launch.earliest, launch.position, launch.code};
    uint fault = 0;
    fn_reduce((Item){.index = index, .local_index = (0 * 1 + 0) * 64 + get_local_id(0), .group_index = (id_z * launch.height + id_y) * (launch.width / 64) + (id_x / 64), .group_size = 64}, values, &sums, out, &fault);
    if (fault) note_fault(&note, fault);
}
