/* Fantomas with a register for each row, whose upper half holds rubbish. The constant L(r + 1) is
 * the loop's counter, added before the L-box. The includer defines FORWARD_TABLES and INVERSE_TABLES,
 * and the macros point_to and lbox_and_key, which have r11 and r12 to themselves.
 *
 * cb_encrypt and cb_decrypt take the block in r0 and the round keys of table_armv7m/keys.c in r1.
 * They follow the AAPCS and use 60 bytes of stack. */
#include "common/thumb.inc"
#include "fantomas/common/sbox_armv7m.inc"
#include "fantomas/common/tables.h"

/* The S-box's temporary takes a low register, for shorter instructions, and row 7 makes way. */
x0 .req r0
x1 .req r1
x2 .req r2
x3 .req r3
x4 .req r4
x5 .req r5
x6 .req r6
x7 .req r8
t .req r7
u .req r9
key .req r10
count .req lr /* the lower half is the constant, and the upper half ends the loop by a carry */

#define ROUND_KEY 16 /* its offset in the round keys */
#define BLOCK 16     /* the saved arguments' offsets in the frame, above a copy of the round key */
#define KEYS 20

.macro enter tables
    push {r0, r1, r4-r11, lr}
    ldr r2, [r1, #ROUND_KEY]
    ldr r3, [r1, #ROUND_KEY + 4]
    ldr r4, [r1, #ROUND_KEY + 8]
    ldr r5, [r1, #ROUND_KEY + 12]
    push {r2-r5}
    point_to \tables
.endm

.macro leave
    add sp, #24
    pop {r4-r11, pc}
    .ltorg
.endm

.macro load_words
    ldr x6, [r0, #12]
    ldr x4, [r0, #8]
    ldr x2, [r0, #4]
    ldr x0, [r0]
.endm

/* Adds the whitening key, at r1, to the words in the even rows. */
.macro whiten
    ldm r1, {x1, x3, x5, t}
    eors x0, x1
    eors x2, x3
    eors x4, x5
    eors x6, t
.endm

.macro split_words
    lsrs x1, x0, #16
    lsrs x3, x2, #16
    lsrs x5, x4, #16
    lsr x7, x6, #16
.endm

.macro join_words
    bfi x0, x1, #16, #16
    bfi x2, x3, #16, #16
    bfi x4, x5, #16, #16
    bfi x6, x7, #16, #16
.endm

.macro store_words
    ldr r1, [sp, #BLOCK]
    str x0, [r1]
    str x2, [r1, #4]
    str x4, [r1, #8]
    str x6, [r1, #12]
.endm

/* The last round adds a thirteenth constant, which does not belong and is taken out again. */
function cb_encrypt
    enter FORWARD_TABLES
    load_words
    whiten
    split_words
    movw count, #2
    movt count, #0xFFF4
1:  sbox_without_nots
    eor x0, x0, count
    lbox_and_key
    adds count, count, #0x00010001
    bcc 1b
    ldr t, [sp, #BLOCK]
    eor x0, x0, #FANTOMAS_CONSTANT_13
    add sp, #24
    .irp row, 0, 1, 2, 3, 4, 5, 6, 7
    strh x\row, [t, #2 * \row]
    .endr
    pop {r4-r11, pc}
close cb_encrypt

function cb_decrypt
    enter INVERSE_TABLES
    load_words
    split_words
    eor x0, x0, #FANTOMAS_CONSTANT_13
    movw count, #13
    movt count, #11
1:  lbox_and_key
    eor x0, x0, count
    inverse_sbox_without_nots
    subs count, count, #0x00010001
    bcs 1b
    join_words
    ldr r1, [sp, #KEYS]
    whiten
    store_words
    leave
close cb_decrypt
