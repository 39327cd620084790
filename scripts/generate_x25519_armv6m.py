"""Writes the products modulo 2^255 - 19 for ARMv6-M, whose multiply gives only 32 bits.

The operands are cut into 16-bit halves, and the product of halves i and j lies 16 (i + j) bits up.
Those with an even i + j are whole words, and so are the others once 2^16 is taken out. The two
kinds are therefore summed apart, as `even` and `odd`, in chains of ADCS that MULS does not disturb,
at three cycles for a product. One last pass joins the two sums and reduces them.
"""

import sys
from dataclasses import dataclass

from generated import write_or_check

EVEN, ODD, HALF = range(3)  # what the stack holds for each of the 16 words of a product
HIGH_REGISTERS = ("r8", "r9", "r10", "r11", "r12", "lr")
LAST_PASS = (7, 0, 1, 2, 3, 4, 5, 6)


@dataclass(frozen=True)
class Row:
    """Half `x` of the first operand, times some halves of the second, which are two apart."""

    x: int
    halves: range

    @property
    def words(self) -> list[int]:
        return [(self.x + j) // 2 for j in self.halves]


class Routine:
    """r6, r7 and the high registers hold halves of the second operand; r0 to r5 do the work.

    Below the saved r0 and r2, the stack is laid out in the order in which the last pass pops it.
    """

    def __init__(self, squares: bool) -> None:
        self.squares = squares
        self.lines: list[str] = []
        self.frame_bytes = 3 * 64
        self.held: dict[int, str] = {}  # by half of the second operand
        self.free = [f"r{n}" for n in range(6)]
        self.window: dict[int, str] = {}  # by word of the sum
        self.stored: set[tuple[int, int]] = set()
        self.only_a_carry: int | None = None  # a word of the window that is 0 or 1
        self.carry_into: int | None = None  # the word to which the flag is still to be added

    def emit(self, *lines: str) -> None:
        self.lines += [f"    {line}" for line in lines]

    def slot(self, what: int, word: int) -> str:
        group = 2 * LAST_PASS.index(word % 8) + (word < 8)
        if self.squares:
            return f"[sp, #{12 * group + 4 * what}]"
        return f"[sp, #{128 + 4 * word if what == HALF else 8 * group + 4 * what}]"

    def split_first_operand(self) -> None:
        if self.squares:
            self.emit("push {r0, r1, r7, lr}", f"sub sp, #{self.frame_bytes}")
            for quarter in (0, 8):
                self.emit("ldm r1!, {r2, r3, r4, r5}")
                for n in range(4):
                    self.emit(f"uxth r0, r{2 + n}", f"str r0, {self.slot(HALF, quarter + 2 * n)}")
                    self.emit(f"lsrs r0, r{2 + n}, #16")
                    self.emit(f"str r0, {self.slot(HALF, quarter + 2 * n + 1)}")
            return
        self.emit("push {r0, r2, r7, lr}")
        for word in (6, 4, 2, 0):
            self.emit(f"ldr r3, [r1, #{4 * word}]", f"ldr r5, [r1, #{4 * word + 4}]")
            self.emit("lsrs r4, r3, #16", "uxth r3, r3", "lsrs r6, r5, #16", "uxth r5, r5")
            self.emit("push {r3, r4, r5, r6}")
        self.emit("sub sp, #128")

    def hold(self, halves: range) -> None:
        """Loads halves of the second operand. The last two end rows, and get low registers."""
        self.held = dict(zip(reversed(halves), ("r7", "r6", *HIGH_REGISTERS), strict=False))
        self.emit(f"ldr r7, [sp, #{self.frame_bytes + 4}]")
        for j in halves:
            register = self.held[j]
            self.emit(f"ldrh {'r7' if register == 'r7' else 'r6'}, [r7, #{2 * j}]")
            if register in HIGH_REGISTERS:
                self.emit(f"mov {register}, r6")

    def add_rows(self, total: int, rows: list[Row], keep_from: int = 16) -> None:
        """Adds rows to the EVEN or ODD sum, and stores each word below `keep_from` once done."""
        rows = sorted(rows, key=lambda row: row.words[-1])
        for number, row in enumerate(rows):
            self._add_row(row)
            lowest = min([keep_from, *(later.words[0] for later in rows[number + 1 :])])
            for word in sorted(word for word in self.window if word < lowest):
                self._retire(total, word)

    def _add_row(self, row: Row) -> None:
        assert (
            self.carry_into in (None, row.words[0]) and max(self.window, default=0) <= row.words[-1]
        )
        self.emit(f"ldr {(x := self.free.pop())}, {self.slot(HALF, row.x)}")
        for j, word in zip(row.halves, row.words, strict=True):
            if j == row.halves[-1] and self.held[j] not in HIGH_REGISTERS:
                self.emit(f"muls {(product := x)}, {self.held[j]}")
            else:
                self.emit(f"mov {(product := self.free.pop())}, {self.held[j]}")
                self.emit(f"muls {product}, {x}")
            self._add_word(word, product)
        if product != x:
            self.free.append(x)
        if self.carry_into is not None:
            self.window[self.carry_into] = top = self.free.pop()
            self.emit(f"movs {top}, #0", f"adcs {top}, {top}")
            self.only_a_carry, self.carry_into = self.carry_into, None

    def _add_word(self, word: int, product: str) -> None:
        """A product of halves leaves room for two carries, so it may end a chain."""
        if word not in self.window:
            self.window[word] = product
            self._absorb_carry(word)
            self.carry_into = None
            return
        self.emit(f"{'adds' if self.carry_into is None else 'adcs'} {self.window[word]}, {product}")
        self.free.append(product)
        self.carry_into = word + 1
        if word == self.only_a_carry:
            self.carry_into = self.only_a_carry = None

    def _absorb_carry(self, word: int) -> None:
        if self.carry_into == word:
            self.emit(f"movs {self.free[-1]}, #0", f"adcs {self.window[word]}, {self.free[-1]}")
            self.carry_into = word + 1

    def _retire(self, total: int, word: int) -> None:
        """Stores a word of the window, after adding what earlier rows stored in its place."""
        if (total, word) in self.stored:
            assert self.carry_into is None
            self.emit(f"ldr {self.free[-1]}, {self.slot(total, word)}")
            self.emit(f"adds {self.window[word]}, {self.free[-1]}")
            self.carry_into = word + 1
        else:
            self._absorb_carry(word)
        self.emit(f"str {self.window[word]}, {self.slot(total, word)}")
        self.stored.add((total, word))
        self.free.append(self.window.pop(word))
        if not self.window:
            self.carry_into = self.only_a_carry = None

    def finish(self, name: str) -> str:
        """Zeroes the words that no row reached, and adds the last pass of field_armv6m.S."""
        missing = sorted({(t, word) for t in (EVEN, ODD) for word in range(16)} - self.stored)
        if missing:
            self.emit("movs r0, #0", *(f"str r0, {self.slot(*place)}" for place in missing))
        self.emit(f"join_and_reduce {int(self.squares)}")
        return "\n".join([f"function {name}", *self.lines, f"close {name}"])


def multiply() -> str:
    code = Routine(squares=False)
    code.split_first_operand()
    for first in (0, 8):
        code.hold(range(first, first + 8))
        for total in (EVEN, ODD):
            rows = [Row(x, range(first + (x + total) % 2, first + 8, 2)) for x in range(16)]
            code.add_rows(total, rows)
    return code.finish("field_multiply")


def square() -> str:
    """Sums each product of two different halves once. The last pass doubles and adds squares."""
    code = Routine(squares=True)
    code.split_first_operand()
    code.hold(range(1, 16, 2))
    code.add_rows(ODD, [Row(x, range(j, j + 8, 2)) for x in range(0, 16, 2) for j in (1, 9)])
    code.hold(range(2, 8))
    code.add_rows(EVEN, [Row(x, range(x + 2, 8, 2)) for x in range(6)], keep_from=4)
    code.hold(range(8, 16))
    code.add_rows(EVEN, [Row(x, range(max(x + 2, 8 + x % 2), 16, 2)) for x in range(14)])
    return code.finish("field_square")


if __name__ == "__main__":
    text = f"\n{multiply()}\n\n{square()}"
    sys.exit(write_or_check(__file__, {"ciphers/x25519/common/products_armv6m.inc": text}))
