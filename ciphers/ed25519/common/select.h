/* The comb's look-up in portable C. */
#ifndef ED25519_SELECT_H
#define ED25519_SELECT_H

#include "common/unroll.h"
#include "ed25519/common/points.h"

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

#endif
