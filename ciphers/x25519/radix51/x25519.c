/* X25519 on five 51-bit limbs, in C with 128-bit products.
 * Source:  RFC 7748, section 5.
 * Timing:  no branch or address depends on key or data.
 * Power:   coordinates are randomised if the parameter says so; not evaluated.
 * Assumes: no alignment. */
#define INVERT_BY_DIVISION_STEPS
#include "x25519/common/field_radix51.h"

#include "x25519/common/ladder.h"

#include "x25519/common/interface.h"
