/* ChaCha20 on a message, as in section 2.4 of RFC 8439. Include a block_*.h first. */
#ifndef CHACHA20_STREAM_H
#define CHACHA20_STREAM_H

#include "common/partial_blocks.h"

/* Writes one block of key stream, and moves the counter past it. */
static void chacha_key_stream(uint8_t *block, uint32_t input[16])
{
    pad_block(block, CHACHA_BLOCK_BYTES, (const uint8_t *)input, 0, 0); /* copies nothing */
    chacha_block(block, block, input);
    input[CHACHA_COUNTER]++;
}

static void chacha_xor(uint8_t *out, const uint8_t *in, size_t length, uint32_t input[16])
{
    uint8_t last[CHACHA_BLOCK_BYTES];

    for (; length >= CHACHA_BLOCK_BYTES; length -= CHACHA_BLOCK_BYTES) {
        chacha_block(out, in, input);
        input[CHACHA_COUNTER]++;
        in += CHACHA_BLOCK_BYTES;
        out += CHACHA_BLOCK_BYTES;
    }
    if (length) {
        chacha_key_stream(last, input);
        xor_bytes(out, in, last, length);
    }
}

#endif
