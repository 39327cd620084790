/* What is the same for every representation of the field. Include one of field_*.h first. */
#ifndef X25519_FIELD_H
#define X25519_FIELD_H

static const fe fe_zero = {{0}}, fe_one = {{1}};

/* `top_mask` is applied to the highest word. */
OUT_OF_LINE void fe_load(fe *r, const uint8_t bytes[32], uint32_t top_mask)
{
    uint32_t words[8];

    for (unsigned i = 0; i < 8; i++)
        words[i] = load32_le(bytes + 4 * i);
    words[7] &= top_mask;
    fe_from_words(r, words);
}

/* Returns 1 if the element is not zero, else 0. */
OUT_OF_LINE uint32_t fe_store(uint8_t bytes[32], const fe *a)
{
    uint32_t words[8], any = 0;

    fe_to_words(words, a);
    for (unsigned i = 0; i < 8; i++) {
        store32_le(bytes + 4 * i, words[i]);
        any |= words[i];
    }
    return cb_opaque(any | -any) >> 31;
}

/* r = a if the bit is 1; it stays if the bit is 0. */
OUT_OF_LINE void fe_move_if(fe *restrict r, const fe *restrict a, uint32_t bit)
{
    const limb mask = (limb)(int32_t)cb_opaque(-bit);

    for (unsigned i = 0; i < LIMBS; i++)
        r->limbs[i] ^= (r->limbs[i] ^ a->limbs[i]) & mask;
}

#include "x25519/common/invert.h"

#endif
