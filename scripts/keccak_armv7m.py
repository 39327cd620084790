"""Writes the rounds of Keccak-f[1600] for ARMv7-M, on bit-interleaved words on the stack.

No word is rotated for rho. Each owes a rotation to the left, which the instruction that reads it
applies to its second operand. The debts are the same after every round.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

Place = tuple[int, int, int]  # x, y, and 0 for the even bits or 1 for the odd ones
Debts = Mapping[Place, int]

PLACES = list(itertools.product(range(5), range(5), range(2)))
REGISTERS = [*(f"r{number}" for number in range(13)), "lr"]
#: Fourteen registers hold eight of theta's ten words. These columns' halves take turns.
TAKING_TURNS = (3, 4)


@dataclass(frozen=True)
class Word:
    register: str
    owed: int

    def rotated(self, n: int) -> Word:
        return replace(self, owed=(self.owed + n) % 32)


def source_of_half(half: int, n: int) -> tuple[int, int]:
    """Returns which half of a lane becomes `half` when it is rotated left by n, and how far."""
    return half ^ n & 1, n // 2 + (n & 1 and not half)


def address(state: str, place: Place) -> str:
    x, y, half = place
    return f"[sp, #{state} + {8 * (x + 5 * y) + 4 * half}]"


class Round:
    """Reads the state at \\from, and writes it at \\to."""

    def __init__(self, before: Debts, arriving_rotations: Sequence[int]) -> None:
        self.lines: list[str] = []
        self.before = before
        self.after: dict[Place, int] = {}
        self._rotations = arriving_rotations
        self._free = list(REGISTERS)
        self._chi(self._theta(self._parities()))

    def _combine(self, operation: str, into: str, first: Word, second: Word) -> Word:
        shift = (first.owed - second.owed) % 32
        turn = f", ror #{shift}" if shift else ""
        self.lines.append(f"{operation} {into}, {first.register}, {second.register}{turn}")
        return Word(into, first.owed)

    def _load(self, place: Place) -> Word:
        word = Word(self._free.pop(0), self.before[place])
        self.lines.append("ldr {}, {}".format(word.register, address("\\from", place)))
        return word

    def _parities(self) -> dict[tuple[int, int], Word]:
        """Loads as many columns at once as fit, since a run of loads takes one cycle extra."""
        sums, waiting = {}, list(itertools.product(range(5), range(2)))
        while waiting:
            group = [waiting.pop(0) for _ in range(len(self._free) // 5) if waiting]
            columns = [[self._load((x, y, half)) for y in range(5)] for x, half in group]
            for key, (first, *others) in zip(group, columns, strict=True):
                for word in others:
                    sums[key] = self._combine("eor", first.register, first, word)
                    self._free.append(word.register)
        return sums

    def _theta(self, sums: Mapping[tuple[int, int], Word]) -> dict[tuple[int, int], Word]:
        """Returns what is added to each column. Column 0's is rotated, or debts would grow."""
        effects, uses = {}, dict.fromkeys((word.register for word in sums.values()), 2)
        x, half = 0, 0
        for _ in range(10):  # in this order, each step is the last use of one parity
            other, n = source_of_half(half, 1)
            terms = [sums[(x - 1) % 5, half], sums[(x + 1) % 5, other].rotated(n)]
            first, second = terms[::-1] if x == 4 else terms
            for term in terms:
                uses[term.register] -= 1
                self._free += [] if uses[term.register] else [term.register]
            word = self._combine("eor", self._free.pop(), first, second)
            if x == 0 and word.owed:
                self.lines.append(f"ror {word.register}, {word.register}, #{32 - word.owed}")
                word = Word(word.register, 0)
            effects[x, half] = word
            x, half = (x + 2) % 5, other
        return effects

    def _row(self, y: int, half: int) -> list[tuple[Place, int]]:
        """Returns the words that rho and pi bring to half a row, each with its rotation."""
        halves = (source_of_half(half, self._rotations[x + 5 * y]) for x in range(5))
        return [(((x + 3 * y) % 5, x, other), n) for x, (other, n) in enumerate(halves)]

    def _chi(self, effects: dict[tuple[int, int], Word]) -> None:
        def turns(row: tuple[int, int]) -> tuple[int, int]:
            halves = {x: half for (x, _, half), _ in self._row(*row)}
            first, second = (halves[x] for x in TAKING_TURNS)
            return first, first ^ second

        for x, half in ((3, 1), (4, 1), (4, 0)):
            self.lines.append(f"str {effects[x, half].register}, [sp, #EFFECT({x}, {half})]")
        present = dict.fromkeys(TAKING_TURNS, 0)
        for x in TAKING_TURNS:
            self._free.append(effects[x, 1].register)
            effects[x, 1] = replace(effects[x, 1], register=effects[x, 0].register)
        result = self._free.pop()
        store: list[str] = []
        for y, half in sorted(itertools.product(range(5), range(2)), key=turns):
            row = self._row(y, half)
            loaded = [self._load(place) for place, _ in row]
            for (x, _, wanted), _ in row:
                if present.get(x, wanted) != wanted:
                    present[x] = wanted
                    self.lines.append(f"ldr {effects[x, 0].register}, [sp, #EFFECT({x}, {wanted})]")
            b = []
            for word, ((x, _, other), n) in zip(loaded, row, strict=True):
                self.lines += store  # straight after a load, it costs nothing
                store = []
                b.append(self._combine("eor", word.register, effects[x, other], word).rotated(n))
            for x in reversed(range(5)):
                self.lines += store
                masked = self._combine("bic", result, b[(x + 2) % 5], b[(x + 1) % 5])
                if (x, y) == (0, 0):
                    self.lines.append(f"ldr {b[1].register}, [sp, #CONSTANTS]")
                self.after[x, y, half] = self._combine("eor", result, b[x], masked).owed
                if (x, y) == (0, 0):
                    spare = b[1].register
                    self.lines.append(f"ldr {spare}, [{spare}, #\\constant + {4 * half}]")
                    self.lines.append(f"eor {result}, {result}, {spare}")
                store = ["str {}, {}".format(result, address("\\to", (x, y, half)))]
            self._free += [word.register for word in b]
        self.lines += store


def macros(arriving_rotations: Sequence[int]) -> str:
    code = Round(dict.fromkeys(PLACES, 0), arriving_rotations)
    while code.after != code.before:
        code = Round(code.after, arriving_rotations)
    lanes = [
        f"lane \\action, \\count, {x + 5 * y}, {code.after[x, y, 0]}, {code.after[x, y, 1]}"
        for y, x in itertools.product(range(5), range(5))
    ]
    parts = {
        "/* One round. Its constant lies so many bytes after the address in CONSTANTS. */\n"
        ".macro round from, to, constant": code.lines,
        "/* Each lane's number, and the rotations to the left that its halves owe. */\n"
        ".macro each_lane action, count": lanes,
    }
    return "\n\n".join("\n    ".join([head, *lines]) + "\n.endm" for head, lines in parts.items())
