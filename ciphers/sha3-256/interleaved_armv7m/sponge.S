/* Absorbs the whole blocks and then the padded one, and writes the digest. See keccak.c. */
#include "common/interleave_armv7m.inc"
#include "common/thumb.inc"

/* The stack frame. Rounds go from STATE to COPY and back. */
#define STATE 0
#define COPY 200
#define EFFECT(x, half) 400 + 8 * (x - 3) + 4 * half
#define CONSTANTS 416
#define OUT 420
#define IN 424
#define END 428
#define LAST 432
#define FIRST_CONSTANT 472

#include "round.inc"

.macro lane action, count, number, even_owes, odd_owes
    .if \number < \count
    \action (8*\number), \even_owes, \odd_owes
    .endif
.endm

.macro add_owing sum, term, owes
    .if \owes
    eor \sum, \sum, \term, ror #\owes
    .else
    eors \sum, \sum, \term
    .endif
.endm

.macro absorb offset, even_owes, odd_owes
    ldr r1, [r0, #\offset]
    ldr r2, [r0, #\offset + 4]
    ldr r4, [sp, #STATE + \offset]
    ldr r5, [sp, #STATE + \offset + 4]
    interleave r1, r2, r3
    add_owing r4, r1, \even_owes
    str r4, [sp, #STATE + \offset]
    add_owing r5, r2, \odd_owes
    str r5, [sp, #STATE + \offset + 4]
.endm

.macro pay word, owes
    .if \owes
    ror \word, \word, #32 - \owes
    .endif
.endm

.macro squeeze offset, even_owes, odd_owes
    ldrd r1, r2, [sp, #STATE + \offset]
    pay r1, \even_owes
    pay r2, \odd_owes
    deinterleave r1, r2, r1, r2, r3
    str r1, [r0, #\offset]
    str r2, [r0, #\offset + 4]
.endm

function sha3_256_sponge
    push {r0-r11, lr}
    sub sp, sp, #OUT
    mov r0, sp
    .irp zero, r3, r4, r5, r6, r7
    movs \zero, #0
    .endr
    .rept 10
    stm r0!, {r3-r7}
    .endr

    /* IN becomes null once the last block has been taken. */
1:  adds r3, r1, #136
    movs r0, r1
    cmp r1, r2
    itt eq
    ldreq r0, [sp, #LAST]
    moveq r3, #0
    str r3, [sp, #IN]
    each_lane absorb, 17
    ldr r0, [sp, #FIRST_CONSTANT]

    .balign 4
2:  str.w r0, [sp, #CONSTANTS]
    round STATE, COPY, 0
    round COPY, STATE, 8
    ldr r0, [sp, #CONSTANTS]
    ldr r1, [sp, #FIRST_CONSTANT]
    adds r0, r0, #16
    adds r1, r1, #8 * 24
    cmp r0, r1
    bne 2b
    ldrd r1, r2, [sp, #IN]
    cmp r1, #0
    bne 1b

    ldr r0, [sp, #OUT]
    each_lane squeeze, 4
    add sp, sp, #LAST + 4
    pop {r4-r11, pc}
close sha3_256_sponge
