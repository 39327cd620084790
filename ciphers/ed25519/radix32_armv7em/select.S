/* The comb's look-up of ed25519/common/select.h, with SEL. Uses 48 bytes of stack. */
#include "common/thumb.inc"

.set RESULT, 0
.set PATTERN, 4
.set NEGATIVE, 8

/* Loads four words, and takes them if the GE flags are set. */
.macro take_if at, a, b, c, d
    ldr.w r0, [r1, #\at]
    ldr.w r3, [r1, #\at + 4]
    ldr.w r12, [r1, #\at + 8]
    ldr.w lr, [r1, #\at + 12]
    sel \a, r0, \a
    sel \b, r3, \b
    sel \c, r12, \c
    sel \d, lr, \d
.endm

/* Leaves an element of the chosen entry in r4 to r11, and moves r1 on to the next element. Each byte
 * of the pattern starts with as many ones as the entry's number, and UADD8 moves one to the flags.
 * Ends with the result's address in r0, and r2 all ones and the flags set if it is to be negated. */
.macro select_element
    ldm r1!, {r4-r11}
    ldr.w r2, [sp, #PATTERN]
    .irp entry, 1, 2, 3, 4, 5, 6, 7
    uadd8 r2, r2, r2
    take_if (96*\entry-32), r4, r5, r6, r7
    take_if (96*\entry-16), r8, r9, r10, r11
    .endr
    ldr.w r0, [sp, #RESULT]
    ldr.w r2, [sp, #NEGATIVE]
    uadd8 r3, r2, r2
.endm

/* Puts two words of y - x, and the two of y + x that are stored already, in their places. */
.macro swap_if at, a, b
    ldr.w r3, [r0, #\at]
    ldr.w r12, [r0, #\at + 4]
    sel r2, \a, r3
    sel \a, r3, \a
    sel r3, \b, r12
    sel \b, r12, \b
    str.w r2, [r0, #\at]
    str.w r3, [r0, #\at + 4]
    str.w \a, [r0, #\at + 32]
    str.w \b, [r0, #\at + 36]
.endm

/* void select_multiple(addend *r, const uint32_t *row, uint32_t teeth) */
function select_multiple
    sbfx r3, r2, #24, #1
    mvns r3, r3
    eors r2, r3
    and r2, r2, #0x01010101
    orr r2, r2, r2, lsr #7
    orr r2, r2, r2, lsr #14
    and r2, r2, #7
    mov r12, #0xFF00
    lsr r2, r12, r2
    uxtb r2, r2
    mov r12, #0x01010101
    mul r2, r2, r12
    push {r0, r2-r11, lr}
    .balign 4
    select_element
    stm r0, {r4-r11}

    select_element
    swap_if 0, r4, r5
    swap_if 8, r6, r7
    swap_if 16, r8, r9
    swap_if 24, r10, r11

    select_element
    .irp word, r4, r5, r6, r7, r8, r9, r10
    eor.w \word, \word, r2
    .endr
    eor r11, r11, r2, lsr #1
    and r2, r2, #18
    subs r4, r2
    adds r0, #64
    stm r0, {r4-r11}
    add sp, #12
    pop {r4-r11, pc}
close select_multiple
