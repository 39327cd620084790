/* Ed25519 with points multiplied bit by bit, on the portable field.
 * Source:  RFC 8032, section 5.1.
 * Timing:  branches on the bits of secret scalars.
 * Power:   unprotected.
 * Assumes: no alignment. */
#include "x25519/common/field_radix32.h"

#include "ed25519/common/points.h"
#include "ed25519/common/scalar.h"

static int bit(const scalar *k, int i)
{
    return k->words[i / 32] >> i % 32 & 1;
}

/* p = [s]B + [k]p */
static void multiply_both(point *p, const scalar *s, const scalar *k)
{
    const fe z = p->z;
    addend base, a;

    addend_from_words(&base, base_point);
    point_to_addend(&a, p);
    point_neutral(p);
    for (int i = 254; i >= 0; i--) {
        point_double(p, 1);
        if (bit(s, i))
            point_add(p, &base, NULL, 0);
        if (bit(k, i))
            point_add(p, &a, &z, 0);
    }
}

static void multiply_base(point *p, const scalar *s)
{
    static const scalar zero;

    point_neutral(p);
    multiply_both(p, s, &zero);
}

#include "ed25519/common/interface.h"
