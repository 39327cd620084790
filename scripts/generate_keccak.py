"""Generates Keccak-f[1600]'s constants from their definitions in FIPS 202, and its assembly."""

import sys

from bit_interleaving import interleaved
from generated import c_header, c_table, c_values, write_or_check
from keccak_armv7m import macros


def round_constants() -> list[int]:
    """Algorithms 5 and 6."""
    constants, register = [0] * 24, 1
    for t in range(7 * 24):
        constants[t // 7] |= (register & 1) << 2 ** (t % 7) - 1
        register = register << 1 ^ (0x171 if register & 0x80 else 0)
    return constants


def arriving_rotations() -> list[int]:
    """Returns the offsets of algorithm 2, each at the place to which pi moves its lane."""
    offsets, x, y = [0] * 25, 1, 0
    for t in range(24):
        x, y = y, (2 * x + 3 * y) % 5
        offsets[x + 5 * y] = (t + 1) * (t + 2) // 2 % 64
    return offsets


def files() -> dict[str, str]:
    rotations = c_values(arriving_rotations(), 8)
    header = c_header(
        "SHA3_256_KECCAK_CONSTANTS_H",
        "#include <cipherbench/flash.h>",
        "/* Each round's constant: its even bits, then its odd ones. */",
        c_table("round_constants", interleaved(round_constants()), 32),
        "/* Rho's offset for the lane that pi moves to each place. It is not CB_FLASH, so that\n"
        " * the compiler can fold it into the code. On AVR it folds every use. */",
        f"static const uint8_t arriving_rotations[25] = {{\n{rotations}\n}};",
    )
    return {
        "ciphers/sha3-256/common/keccak_constants.h": header,
        "ciphers/sha3-256/interleaved_armv7m/round.inc": macros(arriving_rotations()),
    }


if __name__ == "__main__":
    sys.exit(write_or_check(__file__, files()))
