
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
