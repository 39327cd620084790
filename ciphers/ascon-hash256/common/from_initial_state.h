/* Ascon-Hash256 from its precomputed state. Include a permutation on interleaved words first. */
#ifndef ASCON_HASH256_FROM_INITIAL_STATE_H
#define ASCON_HASH256_FROM_INITIAL_STATE_H

#include "ascon-hash256/common/sponge.h"
#include "ascon-hash256/interleaved/initial_state.h"
#include <cipherbench/hash.h>

int crypto_hash(unsigned char *out, const unsigned char *in, unsigned long long len)
{
    word s[5];

    for (unsigned i = 0; i < 5; i++)
        s[i] = (word){cb_flash32(&initial_state[2 * i]), cb_flash32(&initial_state[2 * i + 1])};
    sponge(s, out, CB_DIGEST_BYTES, in, (size_t)len);
    return 0;
}

#endif
