/* Ed25519 on eight 32-bit words, in assembly with UMAAL.
 * Source:  RFC 8032, section 5.1; the signed comb of Hamburg, Fast and compact elliptic-curve
 *          cryptography.
 * Timing:  no branch or address depends on the secret key. Verification is all public.
 * Power:   unprotected.
 * Assumes: no alignment. */
#define INVERT_BY_DIVISION_STEPS
#define SELECT_IN_ASSEMBLY
#include "x25519/common/field_assembly.h"

#include "ed25519/common/comb.h"

#include "ed25519/common/interface.h"
