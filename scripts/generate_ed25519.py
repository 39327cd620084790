"""Derives the constants of Ed25519 (RFC 8032) and SHA-512 (FIPS 180-4) from their definitions."""

import sys

from generated import c_header, c_table, write_or_check
from prime_roots import PRIMES, root_fraction

P = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P) % P
ROOT_OF_MINUS_ONE = pow(2, (P - 1) // 4, P)

Point = tuple[int, int]


def base_point() -> Point:
    """y is 4/5, and x is even."""
    y = 4 * pow(5, -1, P) % P
    square = (y * y - 1) * pow(D * y * y + 1, -1, P) % P
    x = pow(square, (P + 3) // 8, P)
    x = x if x * x % P == square else x * ROOT_OF_MINUS_ONE % P
    return (P - x if x % 2 else x), y


def add(p: Point, q: Point) -> Point:
    cross = D * p[0] * q[0] * p[1] * q[1]
    x = (p[0] * q[1] + q[0] * p[1]) * pow(1 + cross, -1, P)
    y = (p[1] * q[1] + p[0] * q[0]) * pow(1 - cross, -1, P)
    return x % P, y % P


def words(*numbers: int) -> list[int]:
    return [number >> 32 * i & 0xFFFFFFFF for number in numbers for i in range(8)]


def addend(point: Point) -> list[int]:
    x, y = point
    half = pow(2, -1, P)
    return words((y + x) * half % P, (y - x) * half % P, D * x * y % P)


def times(number: int, point: Point) -> Point:
    result = (0, 1)
    for bit in f"{number % ORDER:b}":
        result = add(result, result)
        result = add(result, point) if bit == "1" else result
    return result


def table_of(factors: list[int]) -> list[int]:
    return [word for factor in factors for word in addend(times(factor, base_point()))]


def comb_table() -> list[int]:
    table = table_of(
        [
            2**24 + sum((1 if entry >> tooth & 1 else -1) * 2 ** (8 * tooth) for tooth in range(3))
            << 32 * row
            for row in range(8)
            for entry in range(8)
        ]
    )
    assert max(table[16::24]) < 2**32 - 18, "select_multiple negates dxy without a borrow"
    return table


def main() -> int:
    constants = c_header(
        "ED25519_CONSTANTS_H",
        "#include <cipherbench/flash.h>",
        c_table("curve_d", words(D), 32),
        c_table("root_of_minus_one", words(ROOT_OF_MINUS_ONE), 32),
        "/* Half of y + x, of y - x and of 2dxy. */\n"
        + c_table("base_point", addend(base_point()), 32),
        c_table("group_order", words(ORDER), 32),
        c_table("r_modulo_order", words(2**256 % ORDER), 32),
        c_table("r_squared_modulo_order", words(2**512 % ORDER), 32),
        f"#define MINUS_ORDER_INVERSE {-pow(ORDER, -1, 2**32) % 2**32:#010x}u /* modulo 2^32 */",
        c_table("sha512_start", [root_fraction(prime, 2) for prime in PRIMES[:8]], 64),
        c_table("sha512_rounds", [root_fraction(prime, 3) for prime in PRIMES], 64),
    )
    table = c_header(
        "ED25519_BASE_TABLE_H",
        "#include <cipherbench/flash.h>",
        "/* Entry 8i + j is 2^(32i) (2^24 +- 2^16 +- 2^8 +- 1) B, with a plus where j has a 1.\n"
        " * Both tables are in the form of base_point. */\n"
        + c_table("comb_table", comb_table(), 32),
        "/* B, 3B, ..., 15B. */\n" + c_table("odd_multiples", table_of([*range(1, 16, 2)]), 32),
    )
    folder = "ciphers/ed25519/common"
    return write_or_check(
        __file__, {f"{folder}/constants.h": constants, f"{folder}/base_table.h": table}
    )


if __name__ == "__main__":
    sys.exit(main())
