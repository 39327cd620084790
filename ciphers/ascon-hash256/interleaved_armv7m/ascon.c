/* Ascon-Hash256 in assembly for ARMv7-M, from a precomputed initial state.
 * Source:  NIST SP 800-232.
 * Timing:  no branch or address depends on key or data.
 * Power:   unprotected.
 * Assumes: no alignment. */
#include "ascon-hash256/interleaved/initial_state.h"
#include <cipherbench/hash.h>

void ascon_hash(uint8_t *out, const uint8_t *in, size_t length, const uint32_t state[10]);

int crypto_hash(unsigned char *out, const unsigned char *in, unsigned long long len)
{
    ascon_hash(out, in, (size_t)len, initial_state);
    return 0;
}
