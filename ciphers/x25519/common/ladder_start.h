/* The two points of the Montgomery ladder, which never swaps them. Their sum does not depend on
 * their order, so only the point to be doubled is chosen: (x : z) always holds the last double. */
#ifndef X25519_LADDER_START_H
#define X25519_LADDER_START_H

#include "x25519/common/field.h"

/* Sets the points from u. With the parameter `randomised`, both start in random projective
 * coordinates (Coron, Resistance against differential power analysis for elliptic curve
 * cryptosystems). */
CB_INLINE void ladder_start(fe *x, fe *z, fe *x_sum, fe *z_sum, const fe *u, const uint8_t *random)
{
#if CB_PARAM_RANDOMISED
    fe_load(x, random, 0x3FFFFFFF);
    x->limbs[0] |= 1; /* odd and below p, so not zero */
#else
    (void)random;
    *x = fe_one;
#endif
    *z = fe_zero;
    fe_square(z_sum, x);
    fe_multiply(x_sum, z_sum, u);
}

#endif
