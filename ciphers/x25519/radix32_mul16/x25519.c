/* X25519 on eight 32-bit words, multiplied by halves for the Cortex-M3's sake.
 * Source:  RFC 7748, section 5.
 * Timing:  no branch or address depends on key or data.
 * Power:   coordinates are randomised if the parameter says so; not evaluated.
 * Assumes: no alignment. */
#define MULTIPLY_BY_HALVES
#define INVERT_BY_DIVISION_STEPS
#include "x25519/common/field_radix32.h"

#include "x25519/common/ladder.h"

#include "x25519/common/interface.h"
