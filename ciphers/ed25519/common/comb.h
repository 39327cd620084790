/* Secret multiples of the base point B by a signed comb (Hamburg, Fast and compact elliptic-curve
 * cryptography, section 3.3). An odd number below 2^256 is a sum of 256 powers of two, each with a
 * sign. A row of the table covers one word of them, four at a time, so 64 additions and 7 doublings
 * make any multiple. windows.h, which comes with this, has the public multiples. */
#ifndef ED25519_COMB_H
#define ED25519_COMB_H

#include "ed25519/common/base_table.h"
#include "ed25519/common/points.h"
#include "ed25519/common/scalar.h"
#include "ed25519/common/windows.h"

#ifdef SELECT_IN_ASSEMBLY
void select_multiple(addend *r, const uint32_t *row, uint32_t teeth);
#else
#include "ed25519/common/select.h"
#endif

/* p = [k]B, for a secret k below 2^255. */
OUT_OF_LINE void multiply_base(point *p, const scalar *k)
{
    uint32_t odd[9];
    addend q;

    /* Adding L makes an even k odd. The signs are then its bits from the second up, and a 1. */
    for (unsigned i = 0; i < 8; i++)
        odd[i] = k->words[i];
    odd[8] = 1;
    scalar_add_multiple(odd, cb_opaque(~k->words[0] & 1), group_order);
    point_neutral(p);
    for (int column = 7; column >= 0; column--) {
        for (int row = 0; row < 8; row++) {
            const uint32_t signs = odd[row] >> 1 | odd[row + 1] << 31;

            select_multiple(&q, comb_table + 8 * ADDEND_WORDS * row, signs >> column);
            point_add(p, &q, NULL, 0);
        }
        if (column > 0)
            point_double(p, 1);
    }
}

#endif
