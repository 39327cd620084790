/* Ascon-Hash256 on bit-interleaved words, with the permutation in assembly for ARMv6-M.
 * Source:  NIST SP 800-232.
 * Timing:  no branch or address depends on key or data.
 * Power:   unprotected.
 * Assumes: no alignment. */
#include "ascon-aead128/common/permutation_armv6m.h"

#include "ascon-hash256/common/from_initial_state.h"
