/* Poly1305's products on the words of accumulator32.h. */
#ifndef POLY1305_ARITHMETIC_RADIX32_H
#define POLY1305_ARITHMETIC_RADIX32_H

#include "poly1305/common/accumulator32.h"
#include "poly1305/common/columns.h"

typedef struct {
    factor factors[7];   /* 5/4 of r1, r2 and r3, and then r0 to r3 */
    uint32_t for_top[4]; /* the first four again, whole */
    uint32_t h[4], top;  /* the accumulator; top is at most 10 * 2^28 + 1 between blocks */
} poly1305;

static void poly_start(poly1305 *p, const uint8_t *r)
{
    UNROLLED
    for (unsigned i = 0; i < 4; i++) {
        const uint32_t clamped = clamped_word(r, i), wrapped = wrapped_word(r, i);
        p->factors[3 + i] = make_factor(clamped);
        p->factors[(3 + i) % 4] = make_factor(wrapped);
        p->for_top[(3 + i) % 4] = wrapped;
        p->h[i] = 0;
    }
    p->top = 0;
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

static void poly_finish(poly1305 *p, uint8_t *tag, const uint8_t *s)
{
    write_tag(tag, p->h, p->top, s);
}

#endif
