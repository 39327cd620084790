/* The 64-bit product of two words.
 *
 * The Cortex-M3's long multiply ends early on small operands, and for ARMv6-M, which has none,
 * libgcc's routine branches on a carry. Four products of half words take the same time on both. */
#ifndef X25519_WIDE_H
#define X25519_WIDE_H

#include <cipherbench/secret.h>

#ifdef __ARM_ARCH_6M__
#define MULTIPLY_BY_HALVES
#endif

#define OUT_OF_LINE static __attribute__((noinline, unused))

CB_INLINE uint64_t multiply_wide(uint32_t a, uint32_t b)
{
#ifdef MULTIPLY_BY_HALVES
    const uint32_t a0 = a & 0xFFFF, a1 = a >> 16, b0 = b & 0xFFFF, b1 = b >> 16;
    const uint32_t low = a0 * b0;
    const uint32_t middle = a1 * b0 + (low >> 16); /* no sum here reaches 2^32 */
    const uint32_t other = a0 * b1 + (middle & 0xFFFF);
    const uint32_t high = a1 * b1 + (middle >> 16) + (other >> 16);

    return (uint64_t)high << 32 | (other << 16 | (low & 0xFFFF));
#else
    return (uint64_t)a * b;
#endif
}

#endif
