/* void poly_blocks(poly1305 *p, const uint8_t *blocks, size_t count, unsigned top_bit)
 *
 * The arithmetic is that of poly1305/common/arithmetic_radix32.h. The accumulator is in r2 to r6
 * between blocks, and each block's sum with it in r7 to r11. */
#include "common/thumb.inc"

#define FACTOR(i) [r0, #20 + 4 * (i)]

/* Word i of the product goes to `low`, which holds the carry from below. The next carry goes to
 * `high`. The top word's product is small, and belongs one word higher. */
.macro column i, low, high
    ldr r12, FACTOR(\i + 3)
    ldr lr, FACTOR(\i + 2)
    .if \i
    movs \high, #0
    umlal \low, \high, r7, r12
    .else
    umull \low, \high, r7, r12
    .endif
    umlal \low, \high, r8, lr
    ldr r12, FACTOR(\i + 1)
    ldr lr, FACTOR(\i)
    umlal \low, \high, r9, r12
    umlal \low, \high, r10, lr
    mla \high, r11, lr, \high
.endm

function poly_blocks
    cbnz r2, 1f
    bx lr
1:  add r2, r1, r2, lsl #4
    push {r2-r11, lr}
    ldm r0, {r2-r6}
2:  ldr r8, [r1, #4]
    ldr r9, [r1, #8]
    ldr r10, [r1, #12]
    ldr r11, [sp, #4]
    ldr r7, [r1], #16
    bic r12, r6, #3
    and lr, r6, #3
    add r12, r12, r6, lsr #2
    /* Each UMAAL adds a word of the accumulator, one of the block and the carry. */
    movs r6, #1
    umaal r7, r12, r6, r2
    umaal r8, r12, r6, r3
    umaal r9, r12, r6, r4
    umaal r10, r12, r6, r5
    add r11, r11, lr
    add r11, r11, r12
    column 0, r2, r3
    column 1, r3, r4
    column 2, r4, r5
    column 3, r5, r6
    ldr r12, [sp]
    cmp r1, r12
    bne 2b
    stm r0, {r2-r6}
    pop {r2-r11, pc}
close poly_blocks
