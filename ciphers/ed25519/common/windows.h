/* Public multiples of two points at once, by sliding windows. The time depends on the scalars. */
#ifndef ED25519_WINDOWS_H
#define ED25519_WINDOWS_H

#include "ed25519/common/base_table.h"
#include "ed25519/common/points.h"
#include "ed25519/common/scalar.h"

/* The non-adjacent form of width 5 of a number below 2^253, the lowest digit first. A digit is
 * zero, or odd and from -15 to 15. */
OUT_OF_LINE void window_digits(int8_t digits[254], const scalar *k)
{
    int window = (int)(k->words[0] & 15);

    for (unsigned i = 0; i < 254; i++) {
        if (i + 4 < 256)
            window += (int)(k->words[(i + 4) / 32] >> (i + 4) % 32 & 1) << 4;
        const int digit = window & 1 ? (window & 15) - (window & 16) : 0;
        digits[i] = (int8_t)digit;
        window = (window - digit) >> 1;
    }
}

/* p = [s]B + [k]p, for s and k below L. The two share their doublings. */
CB_INLINE void multiply_both(point *p, const scalar *s, const scalar *k)
{
    int8_t s_digits[254], k_digits[254];
    addend multiples[8], q;
    fe z[8];
    point twice = *p;
    unsigned doublings = 0;

    point_double(&twice, 1);
    point_to_addend(&q, &twice);
    for (unsigned j = 0; j < 8; j++) {
        if (j > 0)
            point_add(p, &q, &twice.z, 0);
        point_to_addend(&multiples[j], p);
        z[j] = p->z;
    }
    window_digits(s_digits, s);
    window_digits(k_digits, k);
    point_neutral(p);
    for (int i = 253; i >= 0; i--, doublings++) {
        if (!s_digits[i] && !k_digits[i] && i > 0)
            continue;
        if (doublings)
            point_double(p, doublings);
        doublings = 0;
        if (k_digits[i]) {
            const int j = __builtin_abs(k_digits[i]) / 2;
            point_add(p, &multiples[j], &z[j], k_digits[i] < 0);
        }
        if (s_digits[i]) {
            addend_from_words(&q, odd_multiples + ADDEND_WORDS * (__builtin_abs(s_digits[i]) / 2));
            point_add(p, &q, NULL, s_digits[i] < 0);
        }
    }
}

#endif
