/* Points of the Edwards curve in extended coordinates, with x = X/Z, y = Y/Z and xy = T/Z. The
 * formulas are those of RFC 8032, section 5.1, and hold for every pair of points. */
#ifndef ED25519_POINTS_H
#define ED25519_POINTS_H

#include "ed25519/common/constants.h"
#include "x25519/common/field.h"

typedef struct {
    fe x, y, z, t;
} point;

/* What an addition needs of its second point, besides Z. The tables have Z = 1/2. */
typedef struct {
    fe y_plus_x, y_minus_x, t_times_2d;
} addend;
#define ADDEND_WORDS 24

OUT_OF_LINE void point_neutral(point *p)
{
    p->x = p->t = fe_zero;
    p->y = p->z = fe_one;
}

OUT_OF_LINE void point_to_addend(addend *r, const point *p)
{
    fe d;

    fe_from_words(&d, curve_d);
    fe_add(&d, &d, &d);
    fe_add(&r->y_plus_x, &p->y, &p->x);
    fe_subtract(&r->y_minus_x, &p->y, &p->x);
    fe_multiply(&r->t_times_2d, &p->t, &d);
}

/* p += q, or p -= q if `subtract`, which is public. No `z` stands for Z = 1/2. */
OUT_OF_LINE void point_add(point *p, const addend *q, const fe *z, int subtract)
{
    fe a, b, e, h;

    fe_subtract(&a, &p->y, &p->x);
    fe_add(&b, &p->y, &p->x);
    fe_multiply(&a, &a, subtract ? &q->y_plus_x : &q->y_minus_x);
    fe_multiply(&b, &b, subtract ? &q->y_minus_x : &q->y_plus_x);
    fe_subtract(&e, &b, &a);
    fe_add(&h, &b, &a);
    fe_multiply(&p->t, &p->t, &q->t_times_2d);
    if (z) {
        fe_multiply(&p->z, &p->z, z);
        fe_add(&p->z, &p->z, &p->z);
    }
    fe_subtract(&a, &p->z, &p->t);
    fe_add(&b, &p->z, &p->t);

    const fe *f = subtract ? &b : &a, *g = subtract ? &a : &b;
    fe_multiply(&p->x, &e, f);
    fe_multiply(&p->y, g, &h);
    fe_multiply(&p->z, f, g);
    fe_multiply(&p->t, &e, &h);
}

/* Doubling does not read T, so only the last one works it out. */
OUT_OF_LINE void point_double(point *p, unsigned times)
{
    fe e, f, g, h;

    do {
        fe_add(&e, &p->x, &p->y);
        fe_square(&e, &e);
        fe_square(&p->x, &p->x);
        fe_square(&p->y, &p->y);
        fe_square(&p->z, &p->z);
        fe_add(&h, &p->x, &p->y);
        fe_subtract(&g, &p->x, &p->y);
        fe_subtract(&e, &h, &e);
        fe_scale_add(&f, &p->z, 2, &g);
        fe_multiply(&p->x, &e, &f);
        fe_multiply(&p->y, &g, &h);
        fe_multiply(&p->z, &f, &g);
    } while (--times > 0);
    fe_multiply(&p->t, &e, &h);
}

OUT_OF_LINE void point_encode(uint8_t bytes[32], point *p)
{
    uint8_t x[32];

    fe_invert(&p->z, &p->z);
    fe_multiply(&p->x, &p->x, &p->z);
    fe_multiply(&p->y, &p->y, &p->z);
    fe_store(x, &p->x);
    fe_store(bytes, &p->y);
    bytes[31] |= (uint8_t)(x[0] << 7);
}

/* Decodes a public point, and negates it. Returns 0 if the bytes are not a point's one encoding. */
OUT_OF_LINE int point_decode_negated(point *p, const uint8_t bytes[32])
{
    const uint32_t odd = bytes[31] >> 7;
    uint8_t stored[32];
    fe u, v, w;

    fe_load(&p->y, bytes, 0x7FFFFFFF);
    fe_store(stored, &p->y);
    stored[31] |= (uint8_t)(odd << 7);
    if (__builtin_memcmp(stored, bytes, 32))
        return 0;

    /* x^2 = u/v. The candidate root is u (uv)^((p - 5)/8), and (p - 5)/8 = (2^250 - 1) * 4 + 1. */
    fe_square(&u, &p->y);
    fe_from_words(&v, curve_d);
    fe_multiply(&v, &v, &u);
    fe_add(&v, &v, &fe_one);
    fe_subtract(&u, &u, &fe_one);
    fe_multiply(&w, &u, &v);
    fe_power_250_ones(&p->x, &p->t, &w);
    fe_square_then_multiply(&p->x, &p->x, 2, &w);
    fe_multiply(&p->x, &p->x, &u);

    fe_square_then_multiply(&v, &p->x, 1, &v);
    fe_subtract(&w, &v, &u);
    if (fe_store(stored, &w)) {
        fe_add(&w, &v, &u);
        if (fe_store(stored, &w))
            return 0;
        fe_from_words(&w, root_of_minus_one);
        fe_multiply(&p->x, &p->x, &w);
    }
    if (!fe_store(stored, &p->x) && odd)
        return 0;
    if ((stored[0] & 1u) == odd)
        fe_subtract(&p->x, &fe_zero, &p->x);
    p->z = fe_one;
    fe_multiply(&p->t, &p->x, &p->y);
    return 1;
}

/* From an entry of the table of the base point's multiples. */
CB_INLINE void addend_from_words(addend *r, const uint32_t words[ADDEND_WORDS])
{
    fe_from_words(&r->y_plus_x, words);
    fe_from_words(&r->y_minus_x, words + 8);
    fe_from_words(&r->t_times_2d, words + 16);
}

#endif
