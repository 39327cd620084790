/* Poly1305's key and accumulator modulo p = 2^130 - 5, as four 32-bit words and a few bits above.
 *
 * Clamping leaves each word of r below 2^28, and r1, r2 and r3 multiples of 4. Since 2^130 is 5, a
 * product with one of these that lands at 2^128 or above comes back four words lower, with 5/4 of
 * that word as its factor. */
#ifndef POLY1305_ACCUMULATOR32_H
#define POLY1305_ACCUMULATOR32_H

#include "common/barrier.h"
#include "common/unroll.h"
#include <cipherbench/bytes.h>

#define POLY_BLOCK_BYTES 16

CB_INLINE uint32_t clamped_word(const uint8_t *r, unsigned i)
{
    return load32_le(r + 4 * i) & (i ? 0x0FFFFFFC : 0x0FFFFFFF);
}

CB_INLINE uint32_t wrapped_word(const uint8_t *r, unsigned i)
{
    return clamped_word(r, i) + (i ? clamped_word(r, i) >> 2 : 0);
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

/* Once reduced, the accumulator is below 2p, and has reached p if adding 5 takes it to 2^130.
 * Modulo 2^128, taking p away is then the same as adding 5. */
CB_INLINE void write_tag(uint8_t *tag, uint32_t h[4], uint32_t unreduced_top, const uint8_t *s)
{
    const uint8_t nothing[POLY_BLOCK_BYTES] = {0};
    const uint32_t top = reduce_and_add(h, unreduced_top, nothing);
    uint64_t sum = 5;

    UNROLLED
    for (unsigned i = 0; i < 4; i++)
        sum = (sum + h[i]) >> 32;
    uint32_t excess = 5 * (((uint32_t)sum + top) >> 2);
    PIN(excess); /* or gcc 14 makes a long multiply of it, whose time varies on a Cortex-M3 */
    sum = excess;
    UNROLLED
    for (unsigned i = 0; i < 4; i++, sum >>= 32) {
        sum += (uint64_t)h[i] + load32_le(s + 4 * i);
        store32_le(tag + 4 * i, (uint32_t)sum);
    }
}

#endif
