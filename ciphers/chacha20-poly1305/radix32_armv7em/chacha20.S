/* void chacha_block(uint8_t *out, const uint8_t *in, const uint32_t input[16])
 *
 * The method is that of chacha20/common/block_lazy.h. Rows 1, 2 and 4 are in r0 to r3, r4 to r7
 * and r8 to r11. The third row's words take turns in r12 and lr: a store straight after the load of
 * the next one costs nothing. */
#include "common/thumb.inc"

/* The stack frame. */
#define THIRD(word) 4 * (word - 8)
#define ROUNDS 16
#define FIRST_ROW 20
#define OUT 36
#define INPUT 44

/* b owes a rotation to the left by 7, and d one by 8, before and after. */
.macro quarter_round a, b, c, d
    add \a, \a, \b, ror #25
    eor \d, \a, \d, ror #24
    add \c, \c, \d, ror #16
    eor \b, \c, \b, ror #25
    add \a, \a, \b, ror #20
    eor \d, \a, \d, ror #16
    add \c, \c, \d, ror #24
    eor \b, \c, \b, ror #20
.endm

.macro exchange old, from, new, to
    ldr \new, [sp, #THIRD(\to)]
    str \old, [sp, #THIRD(\from)]
.endm

/* Adds the input's row to a row that owes `owed` to the right. r12 points to the input. */
.macro add_input a, b, c, d, row, owed
    .set offset, 16 * \row
    .irp x, \a, \b, \c, \d
    ldr lr, [r12, #offset]
    .if \owed
    add \x, lr, \x, ror #\owed
    .else
    add \x, \x, lr
    .endif
    .set offset, offset + 4
    .endr
.endm

/* Adds the message at r12 to a row, and writes it to lr. The temporaries are r0 to r3. */
.macro encrypt_row a, b, c, d, row
    ldr r0, [r12, #16 * \row]
    ldr r1, [r12, #16 * \row + 4]
    ldr r2, [r12, #16 * \row + 8]
    ldr r3, [r12, #16 * \row + 12]
    eor r0, r0, \a
    str r0, [lr, #16 * \row]
    eor r1, r1, \b
    str r1, [lr, #16 * \row + 4]
    eor r2, r2, \c
    str r2, [lr, #16 * \row + 8]
    eor r3, r3, \d
    str r3, [lr, #16 * \row + 12]
.endm

function chacha_block
    push {r0-r2, r4-r11, lr}
    sub sp, sp, #OUT
    add lr, r2, #32
    ldm lr, {r4-r11}
    mov r12, r4
    movs r0, #10
    stm sp, {r4-r7}
    str r0, [sp, #ROUNDS]
    ldm r2, {r0-r7}
    .irp x, r4, r5, r6, r7
    ror \x, \x, #7
    .endr
    .irp x, r8, r9, r10, r11
    ror \x, \x, #8
    .endr

    .balign 4
1:  quarter_round r0, r4, r12, r8
    exchange r12, 8, lr, 9
    quarter_round r1, r5, lr, r9
    exchange lr, 9, r12, 10
    quarter_round r2, r6, r12, r10
    exchange r12, 10, lr, 11
    quarter_round r3, r7, lr, r11
    quarter_round r0, r5, r12, r11
    quarter_round r1, r6, lr, r8
    str r12, [sp, #THIRD(10)]
    str lr, [sp, #THIRD(11)]
    ldr r12, [sp, #ROUNDS]
    ldr lr, [sp, #THIRD(9)]
    subs r12, r12, #1
    str r12, [sp, #ROUNDS]
    quarter_round r3, r4, lr, r10
    exchange lr, 9, r12, 8
    quarter_round r2, r7, r12, r9
    bne 1b

    str r12, [sp, #THIRD(8)]
    ldr r12, [sp, #INPUT]
    add_input r0, r1, r2, r3, 0, 0
    add_input r4, r5, r6, r7, 1, 25
    add_input r8, r9, r10, r11, 3, 24
    add lr, sp, #FIRST_ROW
    stm lr, {r0-r3}
    ldrd lr, r12, [sp, #OUT]
    encrypt_row r4, r5, r6, r7, 1
    encrypt_row r8, r9, r10, r11, 3
    ldr r0, [sp, #INPUT]
    adds r0, r0, #32
    ldm r0, {r0-r3}
    pop {r4-r7}
    add r4, r4, r0
    add r5, r5, r1
    add r6, r6, r2
    add r7, r7, r3
    pop {r0, r8-r11}
    encrypt_row r4, r5, r6, r7, 2
    encrypt_row r8, r9, r10, r11, 0
    pop {r0-r2, r4-r11, pc}
close chacha_block
