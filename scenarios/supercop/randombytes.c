/* Randomness for folders that mask their secrets. It is Marsaglia's 32-bit xorshift generator
 * ("Xorshift RNGs", 2003), which is repeatable and cheap, and not secure. */
#include <stddef.h>
#include <stdint.h>

/* `leak power` sets it for each trace. While it is 0, so is every mask. */
uint32_t cb_randombytes_state = 0x6D2B79F5ul;

void randombytes(unsigned char *out, unsigned long long length)
{
    uint32_t x = cb_randombytes_state, word = 0;

    for (size_t i = 0; i < (size_t)length; i++, word >>= 8) {
        if (i % 4 == 0) {
            x ^= x << 13;
            x ^= x >> 17;
            word = x ^= x << 5;
        }
        out[i] = (unsigned char)word;
    }
    cb_randombytes_state = x;
}

void kernelrandombytes(unsigned char *out, unsigned long long length)
{
    randombytes(out, length);
}
