"""The instruction sequences, each as a function that can run at any address.

Such a function takes a buffer and a number of turns. Two calls with different turns give the cost
of a turn, whatever the harness costs and whatever was in the caches before.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import product

BUFFER_BYTES = 64
#: The turns of the calls of each function. The first call only fills the caches.
TURNS = (2, 2, 18)
REPEATS = 4  # of the sequence in a turn
LOOP = "taken branch"  # the kind of the empty sequence, which costs the loop alone

# In a sequence r0 is the buffer, whose first word is r0, and r6 is an address in the code. r1 is a
# large number, r2 is 3 and r3 is 4. r4 and r5 may change.
_PLAIN = ["adds r4, r1, r2", "eors r4, r1", "lsls r4, r1, #3", "rors r4, r2", "movs r4, #9"]
_PLAIN += ("mov r4, r1", "cmp r1, r2", "rev r4, r1", "uxtb r4, r1", "adcs r4, r1", "nop")
_LOADS = ("ldr r4, [r0, #4]", "ldrb r4, [r0, #5]", "ldrh r4, [r0, #6]", "ldr r4, [r0, r3]")
_STORES = ("str r1, [r0, #8]", "strb r1, [r0, #9]", "strh r1, [r0, #10]", "str r1, [r0, r3]")
_CONSTANTS = ("ldr r4, [r6]", "ldrb r4, [r6, #1]", "ldr r4, [r6, #32]")
_OTHERS = ("adds r5, r1, r2", "eors r5, r4", "eors r5, r1; eors r5, r2")
_WIDE = ["eor r4, r1, r2", "eor r4, r1, r4, ror #7", "add r4, r1, #256", "ror r4, r1, r2"]
_WIDE += ("ubfx r4, r1, #4, #8", "bfi r4, r1, #4, #8", "movw r4, #999", "clz r4, r1", "rbit r4, r1")
_LONG = tuple(f"{name} r4, r5, r1, {{}}" for name in ("umull", "smull", "umlal", "smlal"))


def _pairs(first: Collection[str], second: Collection[str]) -> list[str]:
    return ["; ".join(pair) for pair in product(first, second)]


#: For each feature of a platform, the sequences of each kind.
_SEQUENCES: dict[str, dict[str, list[str]]] = {
    "armv6m": {
        LOOP: ["", "b 1f; 1:", "b 1f; nop; 1:", "cmp r1, r1; beq 1f; nop; 1:"],
        "call": ["bl 8f", "bl 8f; adds r4, r1, r2"],
        "branch not taken": ["cmp r1, r1; bne 1f; 1:", "cmp r1, r1; nop; bne 1f; nop; 1:"],
        "arithmetic": [*_PLAIN, *_pairs(_PLAIN[:4], _OTHERS[:2])],
        "multiply": ["muls r4, r1", "muls r4, r2", *_pairs(["muls r4, r1"], _OTHERS)],
        "load": [*_LOADS, *_pairs(_LOADS, _OTHERS), *_pairs(_LOADS[:2], _LOADS), "ldr r0, [r0]"],
        "store": [*_STORES, *_pairs(_STORES, _OTHERS[::2])],
        "load and store": [*_pairs(_LOADS[:2], _STORES), *_pairs(_STORES[::3], _LOADS)],
        "load from code": [*_CONSTANTS, *_pairs(_CONSTANTS, [*_OTHERS[:2], _LOADS[0]])],
        "load or store many": [
            "mov r4, r0; ldm r4, {r4, r5}",
            "adds r4, r0, #4; stm r4!, {r1, r2, r3}",
            *(f"push {{{each}}}; pop {{{each}}}" for each in ("r4", "r4, r5", "r1-r5")),
        ],
    },
    "armv7m": {
        "wide arithmetic": [*_WIDE, *_pairs(_WIDE[:2], _OTHERS)],
        "multiply": ["mul r4, r1, r1", "mla r4, r1, r2, r4", "mls r4, r1, r2, r5"],
        "long multiply": [each.format(by) for each in _LONG for by in ("r1", "r2")],
        "divide": [f"{s}div r4, {by}" for s in "us" for by in ("r1, r2", "r2, r1", "r1, r1")],
        "conditional": _pairs(["cmp r1, r1"], ["it eq; moveq r4, r1", "it ne; ldrne r4, [r0]"]),
        "load": ["ldr.w r4, [r0, #4]", "ldrd r4, r5, [r0, #8]", "ldr r4, [r0, r3, lsl #2]"],
        "store": ["str.w r1, [r0, #8]", "strd r1, r2, [r0, #8]", "str r1, [r0, r3, lsl #2]"],
        "unaligned": ["ldr r4, [r0, #5]", "ldr r4, [r0, #6]", "str r1, [r0, #9]"],
    },
    "armv7em": {
        "long multiply": ["umaal r4, r5, r1, r1", "umaal r4, r5, r1, r1; eors r5, r4"],
        "DSP": ["uadd8 r4, r1, r4", "sel r4, r1, r2", "smlabb r4, r1, r1, r4", "smuad r4, r1, r4"],
    },
    "fpu": {
        "FPU": [
            *("vmov s0, r1", "vmov r4, s0", "vmov s0, r1; vmov r4, s0", "vmov s0, s1, r1, r2"),
            *("vldr s0, [r0, #4]", "vstr s0, [r0, #8]", "vadd.f32 s2, s3, s3"),
        ],
    },
}
_START = "push {r4-r7, lr}; mov r7, r1; str r0, [r0]; mov r6, pc; lsrs r6, #2; lsls r6, #2"
_VALUES = "movs r1, #0x9D; lsls r2, r1, #23; adds r1, r2; movs r2, #3; movs r3, #4; mov r4, r1"
#: Firmware turns the unit on only for a variant that asks for it.
_WITH_FPU = "movw r2, #0xED88; movt r2, #0xE000; ldr r3, [r2]; orr r3, #0xF00000; str r3, [r2]; isb"


@dataclass(frozen=True)
class Sequence:
    kind: str
    code: str
    offset: int  # of the loop's first instruction from a multiple of 16

    def function(self, name: str) -> str:
        lines = [
            f".balign 16; .global {name}; .type {name}, %function; {name}:",
            _START,
            *([".fpu fpv4-sp-d16", _WITH_FPU] if self.kind == "FPU" else []),
            f"{_VALUES}; mov r5, r1; .balign 16; {'nop' * (self.offset // 2)}",
            "7:",
            *[self.code] * REPEATS,
            "subs r7, #1; bne 7b; pop {r4-r7, pc}",
            f"8: bx lr; .size {name}, . - {name}",
        ]
        return "\n".join(lines)


def sequences(features: Collection[str]) -> Iterator[Sequence]:
    """Yields each sequence that the core can run, at both alignments that an instruction has."""
    for feature, kinds in _SEQUENCES.items():
        for kind, codes in kinds.items() if feature in features else ():
            yield from (Sequence(kind, code, offset) for code in codes for offset in (0, 2))


def cycles_of_turn(call: Callable[[int], int]) -> float:
    """`call` runs the function for so many turns, and returns its cycles."""
    _, few, many = map(call, TURNS)
    return (many - few) / (TURNS[2] - TURNS[1])
