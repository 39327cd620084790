/* Inversion by division steps (Bernstein and Yang, Fast constant-time gcd computation and modular
 * inversion). With delta starting at 1/2, 590 steps are enough for numbers of 256 bits, as Wuille
 * computed (The safegcd implementation in libsecp256k1 explained). This takes 600. */
#ifndef X25519_INVERT_H
#define X25519_INVERT_H

#include "x25519/common/wide.h"

#ifdef MULTIPLY_BY_HALVES
#define DIGIT_BITS 15
typedef int32_t digit_product;
#else
#define DIGIT_BITS 30
typedef int64_t digit_product;
#endif
#define DIGIT_MASK ((1 << DIGIT_BITS) - 1)
#define TOP_DIGIT (255 / DIGIT_BITS)
#define TOP_BITS (255 % DIGIT_BITS) /* how many of the top digit's bits are below 2^255 */
#define INVERSE_OF_19 0x286BCA1Bu   /* modulo 2^32 */

/* A signed number, the lowest digit first. Only the top digit has a sign. */
typedef struct {
    int32_t digits[TOP_DIGIT + 1];
} integer;

/* (f, g) becomes (uf + vg, qf + rg) / 2^DIGIT_BITS. |u| + |v| and |q| + |r| are at most that. */
typedef struct {
    int32_t u, v, q, r;
} transition;

/* Works out DIGIT_BITS steps from the lowest digits. `lead` is -2 delta; returns its new value. */
OUT_OF_LINE uint32_t division_steps(transition *t, uint32_t lead, uint32_t f, uint32_t g)
{
    uint32_t u = 1, v = 0, q = 0, r = 1;

    for (unsigned i = 0; i < DIGIT_BITS; i++) {
        const uint32_t swap = cb_opaque(g & lead >> 31);
        const uint32_t factor = cb_opaque(g & 1) - 2 * swap;

        /* An odd g becomes g + f, or g - f in a swap, from which f then recovers the old g. */
        g += factor * f;
        f += swap * g;
        g >>= 1;
        q += factor * u;
        u = (u + swap * q) << 1;
        r += factor * v;
        v = (v + swap * r) << 1;
        lead = (lead ^ -swap) + swap - 2;
    }
    *t = (transition){(int32_t)u, (int32_t)v, (int32_t)q, (int32_t)r};
    return lead;
}

/* Returns au + bv, plus what the digit before carries. */
CB_INLINE digit_product combine(digit_product before, int32_t u, int32_t a, int32_t v, int32_t b)
{
    return (before >> DIGIT_BITS) + (digit_product)u * a + (digit_product)v * b;
}

/* Applies t modulo p: the multiple of p that makes each division exact is added first. That makes
 * the larger number grow by at most p, and adds nothing if the division is exact already. */
OUT_OF_LINE void apply_transition(integer *f, integer *g, const transition *t)
{
    const int32_t u = t->u, v = t->v, q = t->q, r = t->r;
    digit_product x = combine(0, u, f->digits[0], v, g->digits[0]);
    digit_product y = combine(0, q, f->digits[0], r, g->digits[0]);
    const int32_t x_multiple = (int32_t)((uint32_t)x * INVERSE_OF_19 & DIGIT_MASK);
    const int32_t y_multiple = (int32_t)((uint32_t)y * INVERSE_OF_19 & DIGIT_MASK);

    x -= (digit_product)19 * x_multiple;
    y -= (digit_product)19 * y_multiple;
    for (unsigned i = 1; i <= TOP_DIGIT; i++) {
        x = combine(x, u, f->digits[i], v, g->digits[i]);
        y = combine(y, q, f->digits[i], r, g->digits[i]);
        f->digits[i - 1] = (int32_t)(x & DIGIT_MASK);
        g->digits[i - 1] = (int32_t)(y & DIGIT_MASK);
    }
    x += (digit_product)x_multiple << TOP_BITS;
    y += (digit_product)y_multiple << TOP_BITS;
    f->digits[TOP_DIGIT - 1] = (int32_t)(x & DIGIT_MASK);
    g->digits[TOP_DIGIT - 1] = (int32_t)(y & DIGIT_MASK);
    f->digits[TOP_DIGIT] = (int32_t)(x >> DIGIT_BITS);
    g->digits[TOP_DIGIT] = (int32_t)(y >> DIGIT_BITS);
}

/* For a number within 64p of zero. */
CB_INLINE void fe_from_integer(fe *r, const integer *a)
{
    uint32_t words[9] = {0};
    fe small;

    for (unsigned i = 0; i <= TOP_DIGIT; i++) {
        const unsigned at = DIGIT_BITS * i;

        words[at / 32] |= (uint32_t)a->digits[i] << at % 32;
        words[at / 32 + 1] |= (uint32_t)a->digits[i] >> 1 >> (31 - at % 32);
    }
    words[7] &= 0x7FFFFFFF;
    fe_from_words(r, words);

    /* What lies above 2^255 comes back times 19. The 64 keeps it from being negative. */
    fe_from_words(&small, (const uint32_t[8]){19 * 64});
    fe_subtract(r, r, &small);
    small.limbs[0] = 19 * (uint32_t)((a->digits[TOP_DIGIT] >> TOP_BITS) + 64);
    fe_add(r, r, &small);
}

/* r = 1/a, or zero if a is. Throughout, f = da and g = ea modulo p, and f ends as 1 or -1. */
OUT_OF_LINE void fe_invert(fe *r, const fe *a)
{
    integer f, g, d = {{0}}, e = {{1}};
    uint32_t words[9] = {0}, lead = (uint32_t)-1;
    transition t;

    fe_to_words(words, a);
    for (unsigned i = 0; i <= TOP_DIGIT; i++) {
        const unsigned at = DIGIT_BITS * i;
        const uint32_t bits = words[at / 32] >> at % 32 | words[at / 32 + 1] << 1 << (31 - at % 32);

        g.digits[i] = (int32_t)(bits & DIGIT_MASK);
        f.digits[i] = i < TOP_DIGIT ? DIGIT_MASK : (1 << TOP_BITS) - 1;
    }
    f.digits[0] -= 18;
    for (unsigned steps = 0; steps < 600; steps += DIGIT_BITS) {
        lead = division_steps(&t, lead, (uint32_t)f.digits[0], (uint32_t)g.digits[0]);
        apply_transition(&f, &g, &t);
        apply_transition(&d, &e, &t);
    }
    t = (transition){.u = (f.digits[TOP_DIGIT] >> 31 | 1) * (1 << DIGIT_BITS)};
    apply_transition(&d, &e, &t);
    fe_from_integer(r, &d);
}

#endif
