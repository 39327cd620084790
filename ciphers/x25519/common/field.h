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

/* r = a^(2^n) * b */
OUT_OF_LINE void fe_square_then_multiply(fe *r, const fe *a, unsigned n, const fe *b)
{
    fe power;

    fe_square(&power, a);
    while (--n > 0)
        fe_square(&power, &power);
    fe_multiply(r, &power, b);
}

/* r = a^(2^250 - 1), and eleven = a^11. `ones` is a^(2^n - 1) for growing n. */
OUT_OF_LINE void fe_power_250_ones(fe *r, fe *eleven, const fe *a)
{
    fe ones, kept;

    fe_square(eleven, a);
    fe_square_then_multiply(&ones, eleven, 2, a); /* a^9 */
    fe_multiply(eleven, eleven, &ones);
    fe_square_then_multiply(&ones, eleven, 1, &ones);  /* n = 5 */
    fe_square_then_multiply(&kept, &ones, 5, &ones);   /* 10 */
    fe_square_then_multiply(&ones, &kept, 10, &kept);  /* 20 */
    fe_square_then_multiply(&ones, &ones, 20, &ones);  /* 40 */
    fe_square_then_multiply(&kept, &ones, 10, &kept);  /* 50 */
    fe_square_then_multiply(&ones, &kept, 50, &kept);  /* 100 */
    fe_square_then_multiply(&ones, &ones, 100, &ones); /* 200 */
    fe_square_then_multiply(r, &ones, 50, &kept);
}

#ifdef INVERT_BY_DIVISION_STEPS
#include "x25519/common/invert.h"
#else
/* a^(p - 2), where p - 2 = (2^250 - 1) * 32 + 11. */
OUT_OF_LINE void fe_invert(fe *r, const fe *a)
{
    fe eleven;

    fe_power_250_ones(r, &eleven, a);
    fe_square_then_multiply(r, r, 5, &eleven);
}
#endif

#endif
