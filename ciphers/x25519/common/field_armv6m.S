/* GF(2^255 - 19) for ARMv6-M, on any numbers below 2^256 in eight aligned words.
 *
 * Each routine takes the result's address in r0 and its operands' in r1 and r2; the result may be an
 * operand. It keeps r7 and nothing else, and uses at most 208 bytes of stack. What passes 2^255 comes
 * back times 19. There is no long multiply, so the Cortex-M3 also runs this in constant time. */
#include "common/thumb.inc"

/* Adds or subtracts. Leaves the words in r8 to r11, r3, r4, r1 and r5, and the carry in the flag. */
.macro combine first, next
    ldm r1!, {r3, r4}
    ldm r2!, {r5, r6}
    \first r3, r5
    \next r4, r6
    mov r8, r3
    mov r9, r4
    ldm r1!, {r3, r4}
    ldm r2!, {r5, r6}
    \next r3, r5
    \next r4, r6
    mov r10, r3
    mov r11, r4
    ldm r1!, {r3, r4}
    ldm r2!, {r5, r6}
    \next r3, r5
    \next r4, r6
    ldm r1, {r1, r5}
    ldm r2, {r2, r6}
    \next r1, r2
    \next r5, r6
.endm

/* Adds 19 times r2 to those words, or subtracts it, stores them and returns. */
.macro correct first, next
    movs r6, #19
    muls r2, r6
    mov r6, r8
    \first r6, r2
    stm r0!, {r6}
    movs r2, #0
    .irp word, r9, r10
    mov r6, \word
    \next r6, r2
    stm r0!, {r6}
    .endr
    mov r6, r11
    .irp word, r6, r3, r4, r1, r5
    \next \word, r2
    .endr
    movs r2, r6
    stm r0!, {r2, r3, r4}
    stm r0!, {r1, r5}
    bx lr
.endm

function field_add
    combine adds, adcs
    movs r2, #0
    adcs r2, r2
    adds r5, r5
    adcs r2, r2
    lsrs r5, #1
    correct adds, adcs
close field_add

/* With r1 - r2 = t * 2^255 + low and t from -2 to 1, the result is low + 2^255 - 19 * (1 - t). */
function field_subtract
    combine subs, sbcs
    sbcs r2, r2
    adds r5, r5
    adcs r2, r2
    movs r6, #1
    subs r2, r6, r2
    orrs r5, r6
    rors r5, r6
    correct subs, sbcs
close field_subtract

/* r5:r4 = word `at` of r1 times r3, plus that of r2. Two products of 15 bits of the word estimate
 * the result's bits from 17 up, at most 4 too low. The low word, which is exact, settles the rest. */
.macro scaled_word at
    ldr r4, [r1, #4 * \at]
    lsrs r5, r4, #17
    muls r5, r3
    lsls r6, r4, #15
    lsrs r6, #17
    muls r6, r3
    lsrs r6, #15
    adds r5, r6
    muls r4, r3
    lsrs r6, r4, #17
    subs r5, r6
    adds r5, #4
    lsrs r5, #15
    ldr r6, [r2, #4 * \at]
    adds r4, r6
    movs r6, #0
    adcs r5, r6
.endm

/* r0 = r1 * r3 + r2, for r3 below 2^17. The top word goes first, and gives the lowest its carry. */
function field_scale_add
    mov r12, r7
    scaled_word 7
    adds r4, r4
    adcs r5, r5
    mov r8, r4
    movs r7, #19
    muls r7, r5
    .irp at, 0, 1, 2, 3, 4, 5, 6
    scaled_word \at
    adds r4, r7
    adcs r5, r6
    movs r7, r5
    stm r0!, {r4}
    .endr
    mov r4, r8
    lsrs r4, #1
    adds r4, r7
    str r4, [r0]
    mov r7, r12
    bx lr
close field_scale_add

/* A product is even + 2^16 odd, and a square is twice that plus the squares of the halves; see
 * scripts/generate_x25519_armv6m.py. This pops word i + 8 of each and then word i, and leaves in r1
 * word i of the lower half plus 38 times the upper. r6 holds 38. What is left over for the next word
 * is r4 + 38 r5, or r4 + 76 r5 in a square. */
.macro join_word squares
    .if \squares
    pop {r0, r2, r3}
    .else
    pop {r0, r2}
    .endif
    uxth r1, r0
    adds r1, r5
    lsrs r5, r2, #16
    uxth r2, r2
    lsrs r0, #16
    adds r0, r2                     /* r0 lies 16 bits above r1, and both are small. */
    .if \squares
    adds r0, r0
    adds r1, r1
    muls r3, r3
    uxth r2, r3
    adds r1, r2
    lsrs r3, #16
    adds r0, r3
    .endif
    muls r0, r6
    muls r1, r6
    adds r1, r4
    pop {r2, r3}
    uxth r4, r3
    adds r0, r4
    lsrs r3, #16
    .if \squares
    adds r0, r4
    adds r3, r3
    .endif
    lsrs r4, r0, #16
    lsls r0, #16
    adds r1, r0
    adcs r4, r3
    movs r0, #0
    adds r1, r2
    adcs r4, r0
    .if \squares
    adds r1, r2
    adcs r4, r0
    pop {r2}
    muls r2, r2
    adds r1, r2
    adcs r4, r0
    .endif
.endm

/* Ends a product or a square. The top word goes first, and gives the lowest its carry. Word 15 of
 * `odd` is at most 1, so the top word leaves nothing in r5. */
.macro join_and_reduce squares
    ldr r7, [sp, #192]
    movs r4, #0
    movs r5, #0
    movs r6, #38
    join_word \squares
    adds r1, r1
    adcs r4, r4
    mov r8, r1
    movs r1, #19
    muls r4, r1
    .rept 7
    join_word \squares
    stm r7!, {r1}
    .endr
    .if \squares
    adds r5, r5
    .endif
    muls r5, r6
    mov r1, r8
    lsrs r1, #1
    adds r1, r4
    adds r1, r5
    str r1, [r7]
    add sp, #72 - 64 * \squares
    pop {r7, pc}
.endm

#include "x25519/common/products_armv6m.inc"
