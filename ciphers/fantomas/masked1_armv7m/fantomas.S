/* Fantomas with two shares in ARMv7-M assembly.
 * Source:  ours; see docs/techniques/masking.md.
 * Timing:  no branch or address depends on key, data or masks.
 * Power:   first order, key schedule included, for values and for their transitions in registers,
 *          in memory, on the buses and in the ALU's latches. Tested in simulation only.
 * Assumes: 11 ANDs a round, each with 2 random bytes.
 *
 * Three rules keep the two shares of a row from following each other anywhere. A register or stack
 * slot serves one share, or is cleared in between. A bus carries all rows of one share, and then
 * all of the other, in an order in which no word, with its two rows, follows its other share. And
 * `flush` puts public values in the temporary and in the ALU's latches between two products.
 *
 * The functions are those of masked.h. They follow the AAPCS; a block takes 80 bytes of stack. */
#include "common/thumb.inc"
#include "fantomas/common/tables.h"
#include <cipherbench/masked.h>

/* xJ_S is share S of row J. Rows 5 and 6 take turns with rows 3 and 4. */
x0_0 .req r0
x1_0 .req r1
x2_0 .req r2
x3_0 .req r3
x4_0 .req r4
x5_0 .req r3
x6_0 .req r4
x7_0 .req r5
x0_1 .req r6
x1_1 .req r7
x2_1 .req r8
x3_1 .req r9
x4_1 .req r10
x5_1 .req r9
x6_1 .req r10
x7_1 .req r11
t .req r12
random .req lr

/* The frame: the two shares of the state, then these. */
#define ROUND 32 /* the address of the round's constant */
#define BLOCK 36
#define KEYS 40
#define ROUNDS 12

.macro row operation, j, share
    \operation x\j\()_\share, [sp, #16 * \share + 2 * \j]
.endm

.macro rows operation, list:vararg
    .irp share, 0, 1
    .irp j, \list
    row \operation, \j, \share
    .endr
    .endr
.endm

.macro flush
    eor t, random, random
.endm

.macro xor to, a
    eor x\to\()_0, x\a\()_0
    flush
    eor x\to\()_1, x\a\()_1
    flush
.endm

.macro add_term to, operation, a, b
    \operation t, \a, \b
    eor \to, t
    flush
.endm

/* Row `to` ^= a & b. With `bic`, b is complemented, which takes only its share 0. */
.macro product to, a, b, first=and
    ldrh t, [random]
    eor x\to\()_0, t
    add_term x\to\()_0, and, x\a\()_0, x\b\()_1
    add_term x\to\()_0, \first, x\a\()_0, x\b\()_0
    ldrh t, [random], #2
    eor x\to\()_1, t
    add_term x\to\()_1, \first, x\a\()_1, x\b\()_0
    add_term x\to\()_1, and, x\a\()_1, x\b\()_1
.endm

/* The circuits are those of sbox.h. */
.macro s5
    product 2, 0, 1
    xor 1, 2
    product 3, 0, 4
    xor 2, 3
    product 0, 1, 3
    xor 4, 1
    product 1, 2, 4
    xor 1, 0
.endm

.macro inverse_s5
    xor 1, 0
    product 1, 2, 4
    xor 4, 1
    product 0, 1, 3
    xor 2, 3
    product 3, 0, 4
    xor 1, 2
    product 2, 0, 1
.endm

.macro extend_xor
    xor 0, 5
    xor 1, 6
    xor 2, 7
.endm

.macro truncate_xor
    xor 5, 0
    xor 6, 1
    xor 7, 2
.endm

.macro sbox outer, before, after
    \outer
    movw t, #0xFFFF
    eor x3_0, t
    eor x4_0, t
    rows strh, 3, 4
    rows ldrh, 5, 6, 7
    \before
    product 5, 7, 6, bic
    product 6, 5, 7, bic
    product 7, 6, 5, bic
    \after
    rows strh, 7, 6, 5
    rows ldrh, 3, 4
    \outer
.endm

/* Row 7 is in memory, so its register is free. */
.macro add_constant step
    ldr t, [sp, #ROUND]
    ldrh x7_0, [t], #\step
    str t, [sp, #ROUND]
    eor x0_0, x7_0
.endm

/* As lbox_diagonal_pairs.h, with the masks in r4 to r11 and the key's address in r3. */
.macro lbox_row at, key_first
    ldrh r0, [sp, #\at]
    .if \key_first
    ldrh r1, [r3, #\at]
    eors r0, r1
    .endif
    orr r0, r0, r0, lsl #16
    and r1, r4, r0
    .set .Lturn, 1
    .irp mask, r5, r6, r7, r8, r9, r10, r11
    and r2, \mask, r0, ror #.Lturn
    eors r1, r2
    .set .Lturn, .Lturn + 1
    .endr
    rev r2, r1
    eors r1, r2
    .if !\key_first
    ldrh r2, [r3, #\at]
    eors r1, r2
    .endif
    strh r1, [sp, #\at]
.endm

.macro clear list:vararg
    .irp register, \list
    mov \register, #0
    .endr
.endm

.macro linear_layer diagonals, key_first
    ldr r3, =\diagonals
    ldm r3, {r4-r11}
    ldr r3, [sp, #KEYS]
    clear r0, r1, r2
    .irp at, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
    lbox_row \at, \key_first
    .endr
    clear r0, r1, r2
.endm

/* Both shares; with `key`, that is added. Word 0 of share 1 follows word 3 of share 0. */
.macro copy to, from, key
    .irp at, 0, 4, 8, 12, 16, 20, 24, 28
    ldr r3, [\from, #\at]
    .ifnb \key
    ldr t, [\key, #\at]
    eor r3, t
    .endif
    str r3, [\to, #\at]
    .endr
.endm

.macro enter constant
    push {r0, r1, r4-r11, lr}
    sub sp, #BLOCK
    mov random, r2
    ldr r2, =\constant
    str r2, [sp, #ROUND]
.endm

.macro leave
    add sp, #KEYS + 4
    pop {r4-r11, pc}
    .ltorg
.endm

.macro loop_until constant, start
    ldr r0, [sp, #ROUND]
    ldr r1, =\constant
    cmp r0, r1
    bne \start
.endm

function cb_masked_encrypt_key
    copy r0, r1
    bx lr
close cb_masked_encrypt_key

function cb_masked_decrypt_key
    bx lr
close cb_masked_decrypt_key

function cb_masked_encrypt
    enter fantomas_constants
    copy sp, r0, r1
    clear r3, t
1:  CB_WINDOW_OPEN(round)
    rows ldrh, 0, 1, 2, 3, 4
    add_constant 2
    sbox s5, extend_xor, truncate_xor
    rows strh, 0, 1, 2, 3, 4
    linear_layer fantomas_diagonals, 0
    CB_WINDOW_CLOSE(round)
    loop_until fantomas_constants+2*ROUNDS, 1b
    ldr r0, [sp, #BLOCK]
    copy r0, sp
    leave
close cb_masked_encrypt

function cb_masked_decrypt
    enter fantomas_constants+2*ROUNDS-2
    copy sp, r0
1:  CB_WINDOW_OPEN(round)
    linear_layer fantomas_inverse_diagonals, 1
    rows ldrh, 0, 1, 2, 3, 4
    sbox inverse_s5, truncate_xor, extend_xor
    add_constant -2
    rows strh, 0, 1, 2, 3, 4
    CB_WINDOW_CLOSE(round)
    loop_until fantomas_constants-2, 1b
    ldrd r0, r1, [sp, #BLOCK]
    clear r3, t
    copy r0, sp, r1
    leave
close cb_masked_decrypt

table fantomas_constants
    .hword FANTOMAS_CONSTANTS
close fantomas_constants

table fantomas_diagonals
    .word FANTOMAS_LBOX_DIAGONAL_PAIRS
close fantomas_diagonals

table fantomas_inverse_diagonals
    .word FANTOMAS_INVERSE_LBOX_DIAGONAL_PAIRS
close fantomas_inverse_diagonals
