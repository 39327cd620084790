/* Ascon-Hash256 on bit-interleaved 32-bit words, from a precomputed initial state.
 * Source:  NIST SP 800-232.
 * Timing:  no branch or address depends on key or data.
 * Power:   unprotected.
 * Assumes: no alignment. */
#include "ascon-aead128/common/permutation_interleaved.h"

#include "ascon-hash256/common/from_initial_state.h"
