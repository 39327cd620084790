/* Fantomas in ARMv7-M assembly, with three look-ups for two rows, for flash with wait states. One
 * table takes the upper 11 bits of a row, and the other the lower 5 bits of two rows together.
 * Source:  ours; see docs/techniques/fantomas.md.
 * Timing:  table addresses depend on key and data.
 * Power:   unprotected.
 * Assumes: no alignment. */
#define FORWARD_TABLES forward_tables
#define INVERSE_TABLES inverse_tables

base .req r11 /* between the two tables, so the first takes a negative index */
next_key .req r12

/* The gaps and the NOP put each loop where it loses least to the Due's lines of flash. */
.macro gap name, bytes
    .section .text.\name, "ax", %progbits
    .balign 16
    .skip \bytes
.endm

gap cb_encrypt, 8
gap cb_decrypt, 4

.macro point_to tables
    .ifc \tables, forward_tables
    nop
    .endif
    movw base, #:lower16:\tables + 4096
    movt base, #:upper16:\tables + 4096
.endm

.macro indices even, odd, both
    orn \both, \even, #31
    bfi \both, \odd, #5, #5
    ubfx \even, \even, #5, #11
    ubfx \odd, \odd, #5, #11
.endm

.macro look_up even, odd, both
    ldr \both, [base, \both, lsl #2]
    ldrh \even, [base, \even, lsl #1]
    ldrh \odd, [base, \odd, lsl #1]
.endm

.macro add_up even, odd, both
    eors \even, \both
    eor \odd, \odd, \both, lsr #16
.endm

/* Each run of look-ups makes the flash give up its prefetch of code, so there are only two. */
.macro four_rows a, b, c, d, offset
    indices \a, \b, t
    indices \c, \d, u
    look_up \a, \b, t
    look_up \c, \d, u
    ldrd key, next_key, [sp, #\offset]
    eor t, t, key
    add_up \a, \b, t
    eor t, u, next_key
    add_up \c, \d, t
.endm

.macro lbox_and_key
    four_rows x0, x1, x2, x3, 0
    four_rows x4, x5, x6, x7, 8
.endm

#include "fantomas/common/table_rounds_armv7m.inc"

/* For each index, the sum of the images that its bits choose. */
.macro every_sum directive, bits, images:vararg
    .set index, 0
    .rept 1 << \bits
    .set sum, 0
    .set rest, index
    .irp image, \images
    .set sum, sum ^ (rest & 1) * \image
    .set rest, rest >> 1
    .endr
    \directive sum
    .set index, index + 1
    .endr
.endm

.macro tables name, a, b, c, d, e, upper:vararg
table \name
    every_sum .word, 10, \a, \b, \c, \d, \e, \a*65536, \b*65536, \c*65536, \d*65536, \e*65536
    every_sum .hword, 11, \upper
close \name
.endm

tables forward_tables, FANTOMAS_LBOX_IMAGES
tables inverse_tables, FANTOMAS_INVERSE_LBOX_IMAGES
