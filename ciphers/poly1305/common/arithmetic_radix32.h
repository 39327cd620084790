/* Poly1305's arithmetic modulo p = 2^130 - 5, on four 32-bit words and a few bits above them.
 *
 * Clamping leaves each word of r below 2^28, and r1, r2 and r3 multiples of 4. Since 2^130 is 5, a
 * product with one of these that lands at 2^128 or above comes back four words lower, with 5/4 of
 * that word as its factor. */
#ifndef POLY1305_ARITHMETIC_RADIX32_H
#define POLY1305_ARITHMETIC_RADIX32_H

#include "common/barrier.h"
#include "common/unroll.h"
#include "poly1305/common/columns.h"

#define POLY_BLOCK_BYTES 16

typedef struct {
    factor factors[7];   /* 5/4 of r1, r2 and r3, and then r0 to r3 */
    uint32_t for_top[4]; /* the first four again, whole */
    uint32_t h[4], top;  /* the accumulator; top is at most 10 * 2^28 + 1 between blocks */
} poly1305;

static void poly_start(poly1305 *p, const uint8_t *r)
{
    UNROLLED
    for (unsigned i = 0; i < 4; i++) {
        const uint32_t clamped = load32_le(r + 4 * i) & (i ? 0x0FFFFFFC : 0x0FFFFFFF);
        const uint32_t wrapped = i ? clamped + (clamped >> 2) : clamped;
        p->factors[3 + i] = make_factor(clamped);
        p->factors[(3 + i) % 4] = make_factor(wrapped);
        p->for_top[(3 + i) % 4] = wrapped;
        p->h[i] = 0;
    }
    p->top = 0;
}

/* Adds 16 bytes to h, and brings all but two bits of `top` back as five times as much. Returns what
 * is left above h, which is at most 5. */
CB_INLINE uint32_t reduce_and_add(uint32_t h[4], uint32_t top, const uint8_t *block)
{
    uint64_t sum = (top & ~(uint32_t)3) + (top >> 2);

    UNROLLED
    for (unsigned i = 0; i < 4; i++, sum >>= 32) {
        sum += (uint64_t)h[i] + load32_le(block + 4 * i);
        h[i] = (uint32_t)sum;
        PIN(h[i]); /* or gcc takes it for a masked 64-bit word, and fuses no product with a sum */
    }
    return (top & 3) + (uint32_t)sum;
}

/* Takes in `count` blocks, each with `top_bit` as its bit 128. */
static __attribute__((noinline)) void poly_blocks(poly1305 *p, const uint8_t *blocks, size_t count,
                                                  unsigned top_bit)
{
    for (; count; count--, blocks += POLY_BLOCK_BYTES) {
        uint32_t h[4] = {p->h[0], p->h[1], p->h[2], p->h[3]};
        /* At most 6, so that its products are below 2^31. */
        const uint32_t top = reduce_and_add(h, p->top, blocks) + top_bit;
        uint32_t carry = 0;

        UNROLLED
        for (unsigned i = 0; i < 4; i++) {
            const uint64_t sum = add_column(carry, h, &p->factors[i]);
            p->h[i] = (uint32_t)sum;
            carry = (uint32_t)(sum >> 32) + top * p->for_top[i];
            MEMORY_BARRIER();
        }
        p->top = carry;
    }
}

/* Once reduced, the accumulator is below 2p, and has reached p if adding 5 takes it to 2^130.
 * Modulo 2^128, taking p away is then the same as adding 5. */
static void poly_finish(poly1305 *p, uint8_t *tag, const uint8_t *s)
{
    const uint8_t nothing[POLY_BLOCK_BYTES] = {0};
    const uint32_t top = reduce_and_add(p->h, p->top, nothing);
    uint64_t sum = 5;

    UNROLLED
    for (unsigned i = 0; i < 4; i++)
        sum = (sum + p->h[i]) >> 32;
    uint32_t excess = 5 * (((uint32_t)sum + top) >> 2);
    PIN(excess); /* or gcc 14 makes a long multiply of it, whose time varies on a Cortex-M3 */
    sum = excess;
    UNROLLED
    for (unsigned i = 0; i < 4; i++, sum >>= 32) {
        sum += (uint64_t)p->h[i] + load32_le(s + 4 * i);
        store32_le(tag + 4 * i, (uint32_t)sum);
    }
}

#endif
