/* The 255 steps of the Montgomery ladder. The step keeps its elements on the stack and needs no
 * pointer, so all 14 registers hold data. Uses STEP_BYTES + 52 bytes of stack. */
#include "common/thumb.inc"

#include "x25519/unrolled_armv7em/step.inc"

.set BIT, STEP_BYTES            /* the number of the scalar's next bit, then its last bit's value */
.set STATE, STEP_BYTES + 8      /* the two arguments */

/* Copies elements from r2 to r3. */
.macro copy_elements count
    .rept \count
    ldm r2!, {r4-r11}
    stm r3!, {r4-r11}
    .endr
.endm

/* void ladder_steps(fe state[5], const uint8_t scalar[32]) */
function ladder_steps
    push {r0, r1, r4-r11, lr}
    sub sp, #STATE
    mov r2, r0
    mov r3, sp
    copy_elements 5
    movs r2, #254
    movs r3, #0
    .balign 4
1:  ldr.w r1, [sp, #STATE + 4]
    lsrs r4, r2, #3
    ldrb r4, [r1, r4]
    and r5, r2, #7
    lsrs r4, r5
    sbfx r4, r4, #0, #1
    eors r3, r4
    uadd8 r3, r3, r3            /* The GE flags say whether this bit differs from the last. */
    strd r2, r4, [sp, #BIT]
    ladder_step
    ldrd r2, r3, [sp, #BIT]
    subs r2, #1
    bpl 1b
    mov r2, sp
    ldr r3, [sp, #STATE]
    copy_elements 2
    add sp, #STATE + 8
    pop {r4-r11, pc}
close ladder_steps
