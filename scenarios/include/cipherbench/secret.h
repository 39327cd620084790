/* CB_DECLASSIFY(pointer, size) tells the timing checks that these bytes of memory, though derived
 * from secrets, are public from here on: a public key, a signature, whether a tag matched.
 * It is part of the measured code, and costs a few cycles. */
#ifndef CIPHERBENCH_SECRET_H
#define CIPHERBENCH_SECRET_H

#include <cipherbench/bytes.h>
#include <stddef.h>
#include <stdint.h>

/* The same value, of which the compiler knows nothing, so it can neither turn a mask into a branch
 * nor reorder XORs across it. */
CB_INLINE uint32_t cb_opaque(uint32_t x)
{
    __asm__ volatile("" : "+r"(x));
    return x;
}

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define CB_MARK ".inst.n 0xBF00" /* a NOP, whose mnemonic gcc would turn into a move on ARMv6-M */
#define CB_FIRST_ARGUMENT "r0"
#define CB_SECOND_ARGUMENT "r1"
#elif defined(__AVR__)
#define CB_MARK "nop"
#define CB_FIRST_ARGUMENT "r24"
#define CB_SECOND_ARGUMENT "r22"
#elif defined(__MSP430__)
#define CB_MARK "nop"
#define CB_FIRST_ARGUMENT "r12"
#define CB_SECOND_ARGUMENT "r13"
#elif defined(__riscv)
#define CB_MARK "nop"
#define CB_FIRST_ARGUMENT "a0"
#define CB_SECOND_ARGUMENT "a1"
#endif

#if defined(CB_STATIC_ANALYSIS)
void cb_declassify(const void *pointer, size_t size);

#elif defined(CB_MARK)
/* The taint tracker finds the label, and reads the registers of the first two arguments there. */
static inline __attribute__((always_inline)) void cb_declassify(const void *pointer, size_t size)
{
    register const void *first __asm__(CB_FIRST_ARGUMENT) = pointer;
    register size_t second __asm__(CB_SECOND_ARGUMENT) = size;

    __asm__ volatile("cb_declassify.%=: " CB_MARK : : "r"(first), "r"(second) : "memory");
}

#elif defined(__x86_64__) && defined(__linux__)
/* Valgrind's client requests, which do nothing on a real processor. They are spelt out so that the
 * measured code is the same whether or not Valgrind's headers are installed. */
enum { CB_MEMCHECK_UNDEFINED = 0x4D430001, CB_MEMCHECK_DEFINED };

static inline __attribute__((always_inline)) void cb_memcheck(uint64_t request, const void *pointer,
                                                              size_t size)
{
    const uint64_t words[6] = {request, (uintptr_t)pointer, size};

    __asm__ volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi\n"
                     "xchg %%rbx, %%rbx"
                     :
                     : "a"(words)
                     : "rdx", "cc", "memory");
}

/* The label lets a verdict say where secrets were declassified. */
static inline __attribute__((always_inline)) void cb_declassify(const void *pointer, size_t size)
{
    __asm__ volatile("cb_declassify.%=:" : :);
    cb_memcheck(CB_MEMCHECK_DEFINED, pointer, size);
}

#else
/* Only the image that compares runs under different secrets has this function. */
void cb_hold_public(const void *pointer, size_t size) __attribute__((weak));
#define cb_declassify(pointer, size) (cb_hold_public ? cb_hold_public(pointer, size) : (void)0)
#endif

#define CB_DECLASSIFY(pointer, size) cb_declassify(pointer, size)

#endif
