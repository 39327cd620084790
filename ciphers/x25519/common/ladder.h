/* The Montgomery ladder, as calls to the field. */
#ifndef X25519_LADDER_H
#define X25519_LADDER_H

#include "x25519/common/ladder_start.h"

/* The scalar is a multiple of 8, so the last double is the result. */
CB_INLINE void ladder(fe *x, fe *z, const uint8_t scalar[32], const fe *u, const uint8_t *random)
{
    fe x_sum, z_sum, a, b;
    uint32_t previous = 0;

    ladder_start(x, z, &x_sum, &z_sum, u, random);
    for (int t = 254; t >= 0; t--) {
        const uint32_t bit = scalar[t >> 3] >> (t & 7) & 1;

        fe_add(&a, x, z);
        fe_subtract(&b, x, z);
        fe_add(x, &x_sum, &z_sum);
        fe_subtract(z, &x_sum, &z_sum);
        fe_multiply(&x_sum, z, &a);
        fe_multiply(&z_sum, x, &b);
        fe_move_if(&a, x, bit ^ previous);
        fe_move_if(&b, z, bit ^ previous);
        previous = bit;

        fe_add(x, &x_sum, &z_sum);
        fe_subtract(z, &x_sum, &z_sum);
        fe_square(&x_sum, x);
        fe_square(z, z);
        fe_multiply(&z_sum, z, u);

        fe_square(&a, &a);
        fe_square(&b, &b);
        fe_multiply(x, &a, &b);
        fe_subtract(&b, &a, &b);
        fe_scale_add(&a, &b, 121665, &a);
        fe_multiply(z, &a, &b);
    }
}

#endif
