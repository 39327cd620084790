/* The conversions of interleaved_word.h, in 20 instructions each. `t` is a spare register. */

.macro exchange_digit zero, one, t, weight, from_zero, from_one
    eor \t, \from_one, \from_zero, lsr #\weight
    .if \weight == 16
    uxth \t, \t
    .else
    and \t, \t, #0xFFFFFFFF / ((1 << \weight) + 1)
    .endif
    eor \one, \from_one, \t
    eor \zero, \from_zero, \t, lsl #\weight
.endm

/* The low and the high half become the even and the odd bits. */
.macro interleave low, high, t
    .irp weight, 16, 8, 4, 2, 1
    exchange_digit \low, \high, \t, \weight, \low, \high
    .endr
.endm

/* `even` and `odd` keep their values, unless they are `low` and `high`. */
.macro deinterleave low, high, even, odd, t
    exchange_digit \low, \high, \t, 1, \even, \odd
    .irp weight, 2, 4, 8, 16
    exchange_digit \low, \high, \t, \weight, \low, \high
    .endr
.endm
