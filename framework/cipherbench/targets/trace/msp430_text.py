"""Disassembles MSP430 code, for which neither Capstone nor Debian's binutils have a reader."""

from __future__ import annotations

import struct

_TWO_OPERANDS = (
    "mov",
    "add",
    "addc",
    "subc",
    "sub",
    "cmp",
    "dadd",
    "bit",
    "bic",
    "bis",
    "xor",
    "and",
)
_ONE_OPERAND = ("rrc", "swpb", "rra", "sxt", "push", "call")
_JUMPS = ("jne", "jeq", "jnc", "jc", "jn", "jge", "jl", "jmp")
_NAMES = ("pc", "sp", "sr", *(f"r{number}" for number in range(3, 16)))
_GENERATED = {(2, 2): 4, (2, 3): 8, (3, 0): 0, (3, 1): 1, (3, 2): 2, (3, 3): -1}
_NO_OPERANDS = {0x4130: "ret", 0x1300: "reti", 0x4303: "nop"}


def disassemble(code: bytes, address: int) -> tuple[str, int]:
    """Returns the text and the size of the instruction that `code` starts with."""
    opcode, *words = struct.unpack("<3H", code[:6].ljust(6, b"\0"))

    def operand(number: int, mode: int) -> str:
        if (number, mode) in _GENERATED:
            return f"#{_GENERATED[number, mode]}"
        if mode == 1 and number == 2:
            return f"&{words.pop(0):#x}"
        if mode == 1:
            return f"{(words.pop(0) ^ 0x8000) - 0x8000}({_NAMES[number]})"
        if mode == 3 and number == 0:
            return f"#{words.pop(0):#x}"
        return f"{'@' * (mode > 1)}{_NAMES[number]}{'+' * (mode == 3)}"

    size = ".b" * (opcode >> 6 & 1)
    if opcode in _NO_OPERANDS:
        text = _NO_OPERANDS[opcode]
    elif opcode >= 0x4000:
        source = operand(opcode >> 8 & 15, opcode >> 4 & 3)
        target = operand(opcode & 15, opcode >> 7 & 1)
        text = f"{_TWO_OPERANDS[(opcode >> 12) - 4]}{size} {source}, {target}"
    elif opcode >= 0x2000:
        target = address + 2 + 2 * ((opcode & 0x3FF ^ 0x200) - 0x200)
        text = f"{_JUMPS[opcode >> 10 & 7]} {target:#x}"
    elif 0x1000 <= opcode < 0x1300:
        text = f"{_ONE_OPERAND[opcode >> 7 & 7]}{size} {operand(opcode & 15, opcode >> 4 & 3)}"
    else:
        text = f".word {opcode:#06x}"
    return text, 6 - 2 * len(words)
