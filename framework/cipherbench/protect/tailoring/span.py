"""Linear algebra over GF(2), on vectors that are held as the bits of integers."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator


def members(bits: int) -> Iterator[int]:
    """Yields the positions of the bits that are set, from the highest."""
    while bits:
        yield (position := bits.bit_length() - 1)
        bits ^= 1 << position


class Span:
    """A basis in echelon form. The lowest `tag_bits` of a vector are carried along, as a label."""

    def __init__(self, vectors: Iterable[int] = (), tag_bits: int = 0) -> None:
        self.rows: dict[int, int] = {}  # by their bit length
        self._tag_bits, self._pivots = tag_bits, 0
        for vector in vectors:
            self.add(vector)

    def reduced(self, vector: int) -> int:
        """Returns the vector modulo the span, in the one form that has no pivot set."""
        while pivots := vector & self._pivots:
            vector ^= self.rows[pivots.bit_length()]
        return vector

    def add(self, vector: int) -> int:
        """Adds the vector, and returns what is left of it: only a label if it is not new."""
        rows = self.rows
        while row := rows.get(vector.bit_length()):
            vector ^= row
        if vector >> self._tag_bits:
            rows[vector.bit_length()] = vector
            self._pivots |= 1 << vector.bit_length() - 1
        return vector

    def parity_checks(self, width: int, count: int) -> list[int]:
        """Returns random vectors of `width` bits that are orthogonal to the span."""
        rows = [(n - 1 - self._tag_bits, row >> self._tag_bits) for n, row in self.rows.items()]
        rows.sort()
        draw, checks = random.Random(0), []
        for _ in range(count):
            check = draw.getrandbits(width)
            for pivot, row in rows:
                check ^= ((row & check).bit_count() & 1) << pivot
            checks.append(check)
        return checks
