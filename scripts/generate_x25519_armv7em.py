"""Writes the Cortex-M4's products modulo 2^255 - 19, and a whole step of the ladder in one piece.

An element is any number below 2^256. UMAAL gives a * b + c + d in one cycle and never overflows, so
sums of products need no carry flag. What passes 2^255 comes back times 19. That is worked out from
the top word first, and enters as the lowest word's carry, so one pass of carries is enough.
"""

import sys
from collections.abc import Callable, Iterator

from generated import write_or_check
from straight_line import Code, Step, Value

Element = list[Value]


class Field(Code):
    def product(
        self, low: Value | None, high: Value | None, a: Value, b: Value
    ) -> tuple[Value, Value]:
        """Returns the two words of a * b + low + high, where None is zero."""
        if low is None and high is None:
            low, high = Value(), Value()
            self.steps.append(Step("umull {0}, {1}, {2}, {3}", (low, high), (a, b)))
        else:
            low, high = low or self.constant(0), high or self.constant(0)
            self.change("umaal {0}, {1}, {2}, {3}", low, high, a, b, changed=2)
        return low, high

    def scale_add(self, a: Element, factor: Value, b: Element) -> Iterator[Value]:
        """Yields the words of a * factor + b, which overwrite b. The factor is below 2^24."""
        top, carry = self.product(b[7], None, a[7], factor)
        self.change("adds.w {0}, {0}, {0}", top)
        self.change("adc.w {0}, {0}, {0}", carry)
        self.change("mul {0}, {0}, {1}", carry, self.constant(19))
        for i in range(7):
            yield self.product(b[i], carry, a[i], factor)[0]
        yield self.compute("add.w {0}, {1}, {2}, lsr #1", carry, top)

    def add(self, a: Element, b: Element) -> Element:
        """Overwrites b."""
        return list(self.scale_add(a, self.constant(1), b))

    def subtract(self, a: Element, b: Element) -> Element:
        """With a - b = t * 2^255 + low, the result is low + 2^255 - 19 (1 - t)."""
        words = [
            self.compute(f"{'sbcs' if i else 'subs'}.w {{0}}, {{1}}, {{2}}", a[i], b[i])
            for i in range(8)
        ]
        excess = self.compute("sbc.w {0}, {1}, {1}", words[7])
        self.change("mvn.w {0}, {0}, lsl #1", excess)
        self.change("sub.w {0}, {0}, {1}, lsr #31", excess, words[7])
        self.change("add.w {0}, {0}, #2", excess)
        self.change("mul {0}, {0}, {1}", excess, self.constant(19))
        self.change("orr.w {0}, {0}, #0x80000000", words[7])
        self.change("subs.w {0}, {0}, {1}", words[0], excess)
        for word in words[1:]:
            self.change("sbcs {0}, {0}, #0", word)
        return words

    def select(self, a: Element, b: Element) -> Element:
        """Returns a if the GE flags are set, and b if they are clear."""
        return [self.compute("sel {0}, {1}, {2}", a[i], b[i]) for i in range(8)]

    def reduce(self, words: list[Value]) -> Iterator[Value]:
        return self.scale_add(words[8:], self.constant(38), words[:8])

    def multiply(
        self, a: Callable[[int], Value], b: Callable[[int], Value], width: int
    ) -> Iterator[Value]:
        """The first `width` words of a times b, a word of b at a time, and then the others.

        The second pass takes the words of the first as its carries.
        """
        words: dict[int, Value] = {}
        for first, last in ((0, width), (width, 8)):
            part = [a(i) for i in range(first, last)]
            window: list[Value | None] = [None] * len(part)
            for j in range(8):
                factor, carry, row = b(j), words.get(first + j), []
                for low, word in zip(window, part, strict=True):
                    low, carry = self.product(low, carry, word, factor)
                    row.append(low)
                words[first + j], window = row[0], [*row[1:], carry]
            words |= {i: word for i, word in enumerate(window, first + 8) if word}
        return self.reduce([words[i] for i in range(16)])

    def square(self, a: Element) -> Iterator[Value]:
        """Column by column. The flag carries the doubling, and `extra` the sum of the squares."""
        low, extra = self.product(None, None, a[0], a[0])
        words = [low]
        carries: list[Value] = []
        for k in range(1, 15):
            pairs = [(i, k - i) for i in range(max(0, k - 7), (k + 1) // 2)]
            # With too few carries to take, the first product is the one that takes none.
            incoming: list[Value | None] = [*[None] * (len(pairs) + 1 - len(carries)), *carries]
            word, carries = incoming[0], []
            for (i, j), carry in zip(pairs, incoming[1:], strict=True):
                word, carry = self.product(word, carry, a[i], a[j])
                carries.append(carry)
            assert word
            self.change(f"{'adds' if k == 1 else 'adcs'}.w {{0}}, {{0}}, {{0}}", word)
            factor = self.constant(0) if k % 2 else a[k // 2]
            words.append(self.product(word, extra, factor, factor)[0])
        self.change("adc {0}, {0}, #0", extra)
        return self.reduce([*words, extra])


def routine(name: str) -> str:
    """field_multiply or field_square, which take addresses as field_armv7em.S describes."""
    code = Field()
    result, a = code.argument("r0"), code.argument("r1")
    if name == "field_square":
        words = code.square([code.load(a, 4 * i) for i in range(8)])
    else:
        b = code.argument("r2")
        words = code.multiply(lambda i: code.load(a, 4 * i), lambda i: code.load(b, 4 * i), 5)
    for i, word in enumerate(words):
        code.store(word, result, 4 * i)
    body = code.lines()
    opening = [f"function {name}", "    push {r7, lr}", f"    sub sp, #{code.frame_bytes}"]
    closing = [f"    add sp, #{code.frame_bytes}", "    pop {r7, pc}", f"close {name}"]
    return "\n".join([*opening, *body, *closing])


def ladder_step() -> str:
    """The step of ladder.h, on x, z, x_sum, z_sum and u at the bottom of the stack."""
    code = Field(frame_bytes=5 * 32)
    x, z, x_sum, z_sum, u = ([Value(32 * n + 4 * i) for i in range(8)] for n in range(5))

    def multiply(a: Element, b: Element) -> Element:
        return list(code.multiply(a.__getitem__, b.__getitem__, 5))

    def square(a: Element) -> Element:
        return list(code.square(a))

    def keep(element: Element, place: int) -> None:
        for i, word in enumerate(element):
            code.store_on_stack(word, 32 * place + 4 * i)

    b, a = code.subtract(x, z), code.add(x, z)
    d = code.subtract(x_sum, z_sum)
    da = multiply(d, a)
    c = code.add(x_sum, z_sum)
    cb = multiply(c, b)
    keep(multiply(square(code.subtract(da, cb)), u), 3)
    keep(square(code.add(da, cb)), 2)
    aa, bb = square(code.select(c, a)), square(code.select(d, b))
    keep(multiply(bb, aa), 0)
    e = code.subtract(aa, bb)
    a24 = code.compute("movw {0}, #121665 - 65536")
    code.change("movt {0}, #1", a24)
    keep(multiply(list(code.scale_add(e, a24, aa)), e), 1)
    body = code.lines()
    return "\n".join([f".set STEP_BYTES, {code.frame_bytes}", ".macro ladder_step", *body, ".endm"])


if __name__ == "__main__":
    products = f"\n{routine('field_multiply')}\n\n{routine('field_square')}"
    files = {
        "ciphers/x25519/common/products_armv7em.inc": products,
        "ciphers/x25519/unrolled_armv7em/step.inc": ladder_step(),
    }
    sys.exit(write_or_check(__file__, files))
