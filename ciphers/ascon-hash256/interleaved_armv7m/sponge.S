/* void ascon_hash(uint8_t out[32], const uint8_t *in, size_t length, const uint32_t state[10]) */
#include "ascon-aead128/common/permutation_armv7m.inc"

/* The stack frame. */
#define OUT 0
#define END 4 /* of the whole words that are read, and later of those that are written */
#define LENGTH 8

function ascon_hash
    push {r0-r2, r4-r11, lr}
    mov r0, r1
    bic r2, r2, #7
    add r1, r1, r2
    str r1, [sp, #END]
    ldm r3, {r3-r12}
    b 2f
1:  absorb_word E0, O0
    bl permute12
    ldr r1, [sp, #END]
2:  cmp r0, r1
    bne 1b

    /* The last bytes are shifted in below the padding, the highest first. */
    ldr lr, [sp, #LENGTH]
    movs r1, #1
    movs r2, #0
    ands lr, lr, #7
    beq 4f
    add r0, r0, lr
3:  lsls r2, r2, #8
    orr r2, r2, r1, lsr #24
    ldrb lr, [r0, #-1]!
    orr r1, lr, r1, lsl #8
    ldr lr, [sp, #END]
    cmp r0, lr
    bne 3b
4:  interleave r1, r2, lr
    eor E0, E0, r1
    eor O0, O0, r2

    ldr r0, [sp, #OUT]
    add r1, r0, #32
    str r1, [sp, #END]
5:  bl permute12
    store_word E0, O0
    ldr r1, [sp, #END]
    cmp r0, r1
    bne 5b
    pop {r0-r2, r4-r11, pc}
    close ascon_hash
    permutations
