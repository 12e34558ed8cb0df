
#define BUFSCHEMA_EXIT(note, fault) { note_fault(note, fault); __asm__ volatile("exit;"); __builtin_unreachable(); }

/* NVIDIA's assembler makes +32768 of a 16-bit negation of -32768. This keeps the arithmetic that
 * leads to a 16-bit value in 32 bits. */
BUFSCHEMA_INLINE uint keep_wide(uint value) {
    __asm__("mov.b32 %0, %1;" : "=r"(value) : "r"(value));
    return value;
}
