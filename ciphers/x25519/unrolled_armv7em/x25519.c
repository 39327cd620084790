/* X25519 on eight 32-bit words, with each step of the ladder as one piece of assembly. The step
 * takes 6 KiB, so it suits flash without wait states.
 * Source:  RFC 7748, section 5.
 * Timing:  no branch or address depends on key or data.
 * Power:   coordinates are randomised if the parameter says so; not evaluated.
 * Assumes: no alignment. */
#define INVERT_BY_DIVISION_STEPS
#include "x25519/common/field_assembly.h"

#include "x25519/common/ladder_start.h"

/* Takes x, z, x_sum, z_sum and u, and overwrites the first two. */
void ladder_steps(fe state[5], const uint8_t scalar[32]);

CB_INLINE void ladder(fe *x, fe *z, const uint8_t scalar[32], const fe *u, const uint8_t *random)
{
    fe state[5];

    state[4] = *u;
    ladder_start(&state[0], &state[1], &state[2], &state[3], u, random);
    ladder_steps(state, scalar);
    *x = state[0];
    *z = state[1];
}

#include "x25519/common/interface.h"
