"""Applies LLVM's arithmetic instructions and intrinsics to words and pointers."""

from __future__ import annotations

from collections.abc import Sequence

from cipherbench.build.ir.data_layout import signed
from cipherbench.build.ir.model import Instruction
from cipherbench.protect.tailoring.circuit import ones
from cipherbench.protect.tailoring.memory import Pointer, Scalar
from cipherbench.protect.tailoring.words import Unsupported, Word, Words, live

_SAME_VALUE = ("zext", "bitcast", "freeze", "ptrtoint", "inttoptr", "addrspacecast")
_ORIGIN = 1 << 12  # where a buffer is taken to start, when addresses in it are compared


def calculate(
    words: Words, instruction: Instruction, values: Sequence[Scalar], width: int, result_width: int
) -> Scalar:
    """Returns the result of an instruction. `width` is the first operand's size in bits."""
    op = instruction.op
    if op in _SAME_VALUE:
        return values[0]
    a, b, *_ = *_numbers(op, values), 0, 0
    match op:
        case "xor":
            return words.xor(a, b)
        case "and":
            return words.and_(a, b)
        case "or":
            return words.or_(a, b)
        case "add":
            return words.add(a, b, width)
        case "sub":
            return words.subtract(a, b, width)
        case "mul":
            if isinstance(a, int) and isinstance(b, int):
                return a * b & ones(width)
            return words.multiply(a, b, width)
        case "shl" | "lshr" | "ashr":
            return words.shift_by(op, a, b, width)
        case "trunc":
            return words.mask(a, ones(result_width))
        case "sext":
            return words.extend_sign(a, width, result_width)
        case "icmp":
            return words.compare(instruction.predicate, a, b, width)
        case "udiv" | "urem" | "sdiv" | "srem":
            return _divide(words, op, a, b, width)
    raise Unsupported(f"the instruction '{op}' is not supported")


def _numbers(op: str, values: Sequence[Scalar]) -> list[Word]:
    """Returns the values with each pointer replaced by a number, or raises Unsupported.

    Pointers may only be compared, or subtracted within one buffer.
    """
    pointers = [value for value in values if isinstance(value, Pointer)]
    buffers = list(dict.fromkeys(pointer.buffer for pointer in pointers))
    within_one = op == "sub" and len(pointers) == 2 and len(buffers) == 1
    if pointers and (any(p.secret != 0 for p in pointers) or not (op == "icmp" or within_one)):
        raise Unsupported("it computes with an address; use an index")
    return [
        _ORIGIN + value.offset + (buffers.index(value.buffer) << 24)
        if isinstance(value, Pointer)
        else value
        for value in values
    ]


def _divide(words: Words, op: str, a: Word, b: Word, width: int) -> Word:
    if isinstance(a, int) and isinstance(b, int) and b:
        if op[0] == "s":
            a, b = signed(a, width), signed(b, width)
        quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
        return (quotient if op.endswith("div") else a - quotient * b) & ones(width)
    if not isinstance(b, int) or not b:
        raise Unsupported("it divides by a secret, or by zero; only a constant can divide a secret")
    if op[0] == "u":
        return _divide_unsigned(words, a, b, width)[op == "urem"]
    # C rounds towards zero, so the magnitudes are divided, and the sign is put back afterwards.
    sign, divisor = words.shift(a, 1 - width), signed(b, width)
    magnitude = _negated_if(words, sign, a, width)
    whole, remainder = _divide_unsigned(words, magnitude, abs(divisor), width)
    if op == "srem":
        return _negated_if(words, sign, remainder, width)
    return _negated_if(words, words.xor(sign, int(divisor < 0)), whole, width)


def _negated_if(words: Words, bit: Word, x: Word, width: int) -> Word:
    return words.add(words.xor(x, words.spread(bit, ones(width))), bit, width)


def _divide_unsigned(words: Words, a: Word, divisor: int, width: int) -> tuple[Word, Word]:
    """Returns the quotient and the remainder: by a shift if it can, and else by long division."""
    if divisor.bit_count() == 1:
        return words.shift(a, 1 - divisor.bit_length()), words.mask(a, divisor - 1)
    quotient: Word = 0
    for shift in reversed(range(live(a).bit_length() - divisor.bit_length() + 1)):
        fits = words.compare("uge", a, divisor << shift, width)
        a = words.subtract(a, words.spread(fits, divisor << shift), width)
        a = words.mask(a, ones((divisor << shift).bit_length()))
        quotient = words.xor(quotient, words.shift(fits, shift))
    return quotient, a


def intrinsic(words: Words, name: str, arguments: Sequence[Scalar], width: int) -> Word:
    x, *others = *_numbers(name, arguments), 0
    result: Word = 0
    if name == "expect":
        return x
    if name in ("bswap", "bitreverse"):
        unit = 8 if name == "bswap" else 1
        for at in range(0, width, unit):
            to = width - unit - at
            result = words.xor(result, words.shift(x, to - at, ones(unit) << to))
        return result
    if name in ("fshl", "fshr") and isinstance(others[1], int):
        left = others[1] % width if name == "fshl" else width - others[1] % width
        return words.xor(words.shift(x, left, ones(width)), words.shift(others[0], left - width))
    if name == "ctpop":
        for at in range(width):
            result = words.add(result, words.shift(x, -at, 1), width)
        return result
    raise Unsupported(f"the built-in function '{name}' is not supported; write it in plain C")
