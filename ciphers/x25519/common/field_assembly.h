/* GF(2^255 - 19) in full radix, by the routines of field_armv7em.S or field_armv6m.S. They keep
 * only r7, which may be a frame pointer, so a caller saves its registers once and not at every
 * operation. */
#ifndef X25519_FIELD_ASSEMBLY_H
#define X25519_FIELD_ASSEMBLY_H

#include "x25519/common/words.h"

#define CLOBBERED "r4", "r5", "r6", "r8", "r9", "r10", "r11", "r12", "lr", "cc", "memory"
#define IN_REGISTER(name, value) register uintptr_t name __asm__(#name) = (uintptr_t)(value)

#define BINARY(operation)                                          \
    CB_INLINE void fe_##operation(fe *r, const fe *a, const fe *b) \
    {                                                              \
        IN_REGISTER(r0, r);                                        \
        IN_REGISTER(r1, a);                                        \
        IN_REGISTER(r2, b);                                        \
        __asm__ volatile("bl field_" #operation                    \
                         : "+r"(r0), "+r"(r1), "+r"(r2)            \
                         :                                         \
                         : "r3", CLOBBERED);                       \
    }

BINARY(add)
BINARY(subtract)
BINARY(multiply)

CB_INLINE void fe_square(fe *r, const fe *a)
{
    IN_REGISTER(r0, r);
    IN_REGISTER(r1, a);
    __asm__ volatile("bl field_square" : "+r"(r0), "+r"(r1) : : "r2", "r3", CLOBBERED);
}

/* r = a * k + b, for k below 2^17. */
CB_INLINE void fe_scale_add(fe *r, const fe *a, uint32_t k, const fe *b)
{
    IN_REGISTER(r0, r);
    IN_REGISTER(r1, a);
    IN_REGISTER(r2, b);
    IN_REGISTER(r3, k);
    __asm__ volatile("bl field_scale_add" : "+r"(r0), "+r"(r1), "+r"(r2), "+r"(r3) : : CLOBBERED);
}

#endif
