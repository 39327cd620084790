/* Secret multiples of the base point B by a signed comb (Hamburg, Fast and compact elliptic-curve
 * cryptography, section 3.3). An odd number below 2^256 is a sum of 256 powers of two, each with a
 * sign. A row of the table covers one word of them, four at a time, so 64 additions and 7 doublings
 * make any multiple. */
#ifndef ED25519_COMB_H
#define ED25519_COMB_H

#include "common/unroll.h"
#include "ed25519/common/base_table.h"
#include "ed25519/common/points.h"
#include "ed25519/common/scalar.h"

/* Bits 0, 8, 16 and 24 of `teeth` are four signs, with 1 for plus. Reads every entry of the row. */
OUT_OF_LINE void select_multiple(addend *r, const uint32_t *row, uint32_t teeth)
{
    const uint32_t negative = cb_opaque((teeth >> 24 & 1) - 1);
    const uint32_t signs = teeth ^ negative;
    const uint32_t entry = (signs & 1) | (signs >> 7 & 2) | (signs >> 14 & 4);
    uint32_t chosen[8], words[ADDEND_WORDS];

    UNROLLED for (unsigned j = 0; j < 8; j++) chosen[j] = cb_opaque(((entry ^ j) - 1) >> 31);
    for (unsigned i = 0; i < ADDEND_WORDS; i++) {
        uint32_t word = 0;
        UNROLLED for (unsigned j = 0; j < 8; j++) word += row[ADDEND_WORDS * j + i] * chosen[j];
        words[i] = word;
    }

    /* The negative has y + x and y - x swapped. The 255-bit complement of t is 18 - t. */
    UNROLLED for (unsigned i = 0; i < 8; i++)
    {
        const uint32_t difference = (words[i] ^ words[8 + i]) & negative;

        words[i] ^= difference;
        words[8 + i] ^= difference;
        words[16 + i] ^= i < 7 ? negative : negative >> 1;
    }
    words[16] -= 18 & negative;
    addend_from_words(r, words);
}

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
