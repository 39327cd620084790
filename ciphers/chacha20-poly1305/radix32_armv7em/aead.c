/* ChaCha20-Poly1305, with the inner loops of chacha20-poly1305/radix32 in assembly.
 * Source:  RFC 8439, section 2.8.
 * Timing:  no branch or address depends on key or data.
 * Power:   unprotected.
 * Assumes: no alignment; the output may be the input. */
#include "chacha20/common/state.h"
#include "poly1305/common/accumulator32.h"

void chacha_block(uint8_t *out, const uint8_t *in, const uint32_t input[16]);

typedef struct {
    uint32_t h[4], top;  /* top is at most 10 * 2^28 + 1 between blocks */
    uint32_t factors[7]; /* 5/4 of r1, r2 and r3, and then r0 to r3 */
} poly1305;

void poly_blocks(poly1305 *p, const uint8_t *blocks, size_t count, unsigned top_bit);

static void poly_start(poly1305 *p, const uint8_t *r)
{
    for (unsigned i = 0; i < 4; i++) {
        p->factors[3 + i] = clamped_word(r, i);
        p->factors[(3 + i) % 4] = wrapped_word(r, i);
        p->h[i] = 0;
    }
    p->top = 0;
}

static void poly_finish(poly1305 *p, uint8_t *tag, const uint8_t *s)
{
    write_tag(tag, p->h, p->top, s);
}

#include "chacha20-poly1305/common/mode.h"
