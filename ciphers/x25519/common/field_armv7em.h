/* Variants that users have copied include field_assembly.h by this name. */
#include "x25519/common/field_assembly.h"
