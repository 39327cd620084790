/* SHA3-256 in assembly for ARMv7-M, on bit-interleaved words with lazy rotations.
 * Source:  FIPS 202.
 * Timing:  no branch or address depends on key or data.
 * Power:   unprotected.
 * Assumes: no alignment. */
#include "common/partial_blocks.h"
#include "sha3-256/common/keccak_constants.h"
#include <cipherbench/hash.h>

#define RATE 136

void sha3_256_sponge(uint8_t *out, const uint8_t *in, const uint8_t *end_of_blocks,
                     const uint8_t *last_block, const uint32_t *constants);

int crypto_hash(unsigned char *out, const unsigned char *in, unsigned long long len)
{
    const size_t rest = (size_t)len % RATE;
    const uint8_t *end = in + (size_t)len - rest;
    uint8_t last[RATE];

    pad_block(last, RATE, end, rest, 0x06);
    last[RATE - 1] |= 0x80;
    sha3_256_sponge(out, in, end, last, round_constants);
    return 0;
}
