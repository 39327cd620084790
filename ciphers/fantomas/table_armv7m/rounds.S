/* Fantomas in ARMv7-M assembly, with the L-box as two tables of 256 entries. The loads of two rows
 * run back to back, so that they pipeline.
 * Source:  ours; see docs/techniques/fantomas.md.
 * Timing:  table addresses depend on key and data.
 * Power:   unprotected.
 * Assumes: no alignment. */
#define FORWARD_TABLES fantomas_lbox
#define INVERSE_TABLES fantomas_inverse_lbox

low .req r11
high .req r12

.macro point_to tables
    ldr low, =\tables
    add high, low, #512
.endm

.macro two_rows even, odd, offset
    uxtb t, \even
    ubfx \even, \even, #8, #8
    uxtb u, \odd
    ubfx \odd, \odd, #8, #8
    ldr key, [sp, #\offset]
    ldrh t, [low, t, lsl #1]
    ldrh \even, [high, \even, lsl #1]
    ldrh u, [low, u, lsl #1]
    ldrh \odd, [high, \odd, lsl #1]
    eors \even, t
    eor \even, \even, key
    eor \odd, \odd, u
    eor \odd, \odd, key, lsr #16
.endm

.macro lbox_and_key
    two_rows x0, x1, 0
    two_rows x2, x3, 4
    two_rows x4, x5, 8
    two_rows x6, x7, 12
.endm

#include "fantomas/common/table_rounds_armv7m.inc"
