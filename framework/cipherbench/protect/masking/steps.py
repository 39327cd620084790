"""Writes the C of one step, with placeholders for its constants.

Steps pass values on through numbered slots, in the order in which they were computed. The rounds of
a cipher therefore produce the same text, and can share one function.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from cipherbench.protect.masking.lower import Gadget, Step, Value
from cipherbench.protect.tailoring.circuit import Op, ones, shifted

_SYMBOLS: dict[Op | Gadget, str] = {Op.xor: "^", Op.and_: "&", Op.or_: "|", Op.add: "+"}
_EACH_SHARE = "for (unsigned i = 0; i < CB_SHARES; i++) {{"


@dataclass
class Sizes:
    """The word sizes, tables and slot counts that all steps of a variant share."""

    word_bits: int
    entry_bits: int  # of the tables of masked_lookup
    tables: dict[tuple[tuple[int, ...], int], str] = field(default_factory=dict)
    shared_slots: int = 1
    plain_slots: int = 1

    def table(self, entries: tuple[int, ...], bits: int) -> str:
        return self.tables.setdefault((entries, bits), f"table{len(self.tables)}")


@dataclass(frozen=True)
class StepText:
    masked: bool
    is_round: bool  # it is masked, and does more than store the result
    text: str  # with a `{}` for each constant, and its own braces doubled
    constants: tuple[int, ...]
    key_offset: int  # from which it counts in the round keys
    lines: str  # of the source, for a comment


def type_bits(live: int) -> int:
    return max(8, 1 << (live.bit_length() - 1).bit_length())


def write_steps(steps: Sequence[Step], sizes: Sizes) -> Iterator[StepText]:
    last_use = {value: at for at, step in enumerate(steps) for value in _needed(step)}
    held: list[Value] = []
    for at, step in enumerate(steps):
        kept = [value for value in (*held, *step.values) if last_use.get(value, 0) > at]
        sizes.shared_slots = max(sizes.shared_slots, sum(value.shared for value in kept))
        sizes.plain_slots = max(sizes.plain_slots, sum(not value.shared for value in kept))
        yield _Writer(step, sizes).write(_slots(held), _slots(kept))
        held = kept


def _needed(step: Step) -> list[Value]:
    operands = [operand for value in step.values for operand in value.operands]
    return [*operands, *(value for _, _, value in step.stores)]


def _slots(values: list[Value]) -> dict[Value, str]:
    shared = (value for value in values if value.shared)
    plain = (value for value in values if not value.shared)
    return {
        **{value: f"s->shared[{at}]" for at, value in enumerate(shared)},
        **{value: f"s->plain[{at}]" for at, value in enumerate(plain)},
    }


class _Writer:
    """Writes one step. Share-wise operations go into one loop, which ends at the next gadget."""

    def __init__(self, step: Step, sizes: Sizes) -> None:
        self._step, self._sizes = step, sizes
        self._key_offset = min((v.amount for v in step.values if v.op is Op.key), default=0)
        self._constants: list[int] = []
        self._names: dict[Value, str] = {}  # of a plain value, or of the array of its shares
        self._scalars: dict[Value, str] = {}  # of share i, in the loop that is open
        self._arrays: list[str] = []
        self._lines: list[str] = []
        self._loop: list[str] = []
        self._count = 0

    def write(self, before: dict[Value, str], after: dict[Value, str]) -> StepText:
        step = self._step
        self._names |= before
        last_use = {operand: at for at, v in enumerate(step.values) for operand in v.operands}
        last_use |= dict.fromkeys([*after, *(v for _, _, v in step.stores)], len(step.values))
        for at, value in enumerate(step.values):
            if isinstance(value.op, Gadget):
                self._close_loop([v for v in self._scalars if last_use.get(v, 0) >= at])
                self._gadget(value)
            elif value.shared:
                self._scalars[value] = self._define(self._loop, self._expression(value))
            else:
                self._names[value] = self._define(self._lines, self._expression(value))
        self._pass_on({value: slot for value, slot in after.items() if before.get(value) != slot})
        declared = ", ".join(f"{name}[CB_SHARES]" for name in self._arrays)
        arrays = (
            textwrap.wrap(f"word {declared};", 96, subsequent_indent="    ") if declared else []
        )
        text = "".join(f"    {line}\n" for line in (*arrays, *self._lines))
        is_round, constants = step.masked and not step.stores, tuple(self._constants)
        return StepText(step.masked, is_round, text, constants, self._key_offset, self._source())

    def _source(self) -> str:
        lines: dict[str, set[int]] = {}
        for value in self._step.values:
            if value.place.line and value.op not in (Gadget.share, Gadget.recombine):
                lines.setdefault(PurePath(value.place.file).name, set()).add(value.place.line)
        return "; ".join(f"{file}:{','.join(map(str, sorted(at)))}" for file, at in lines.items())

    def _pass_on(self, moves: dict[Value, str]) -> None:
        """Emits the stores that pass values to the next step.

        All reads come before any write, because a slot may be both read and written.
        """
        writes: dict[bool, list[str]] = {False: [], True: []}
        for value, slot in moves.items():
            if value.shared:
                name = self._scalars.get(value) or self._define(self._loop, self._read(value))
                writes[True].append(f"{slot}[i] = hide({name});")
            else:
                name = self._names[value]
                name = self._define(self._lines, name) if name.startswith("s->") else name
                writes[False].append(f"{slot} = {name};")
        for offset, size, value in self._step.stores:
            place, share = f"s->block + CB_BLOCK_BYTES * i + {offset}", self._read(value)
            narrowed = f"(uint{8 * size}_t)hide({share})"
            store = f"store{8 * size}_le({place}, {narrowed});"
            writes[True].append(store if size > 1 else f"*({place}) = {narrowed};")
        self._loop += writes[True]
        self._close_loop([])
        self._lines += writes[False]

    def _define(self, lines: list[str], expression: str) -> str:
        self._count += 1
        lines.append(f"const word v{self._count} = {expression};")
        return f"v{self._count}"

    def _array(self, value: Value) -> str:
        self._arrays.append(f"a{len(self._arrays) + 1}")
        self._names[value] = self._arrays[-1]
        return self._arrays[-1]

    def _close_loop(self, kept: list[Value]) -> None:
        self._loop += [f"{self._array(v)}[i] = hide({self._scalars[v]});" for v in kept]
        if self._loop:
            self._lines += [_EACH_SHARE, *(f"    {line}" for line in self._loop), "}}"]
        self._loop, self._scalars = [], {}

    def _read(self, value: Value) -> str:
        return self._scalars.get(value) or self._names[value] + ("[i]" if value.shared else "")

    def _placeholder(self, constant: int) -> str:
        self._constants.append(constant)
        return "{}"

    def _expression(self, value: Value) -> str:
        """Returns the C expression of a value that is not a gadget.

        Placeholders occur only in plain values. Their lines are never reordered, so the
        placeholders stay in the order of the constants.
        """
        bits = 8 * (value.live.bit_length() // 8)
        if value.op is Op.constant:
            return self._placeholder(value.live)
        if value.op is Op.key:
            place = f"k + {self._placeholder(value.amount - self._key_offset)}"
            if value.amount % (bits // 8):
                return f"unaligned_key({place}, {bits // 8})"
            return f"cb_round_key{bits}({place})"
        if value.op is Op.block:
            place = f"s->block + CB_BLOCK_BYTES * i + {value.amount}"
            return f"hide(load{bits}_le({place}))" if bits > 8 else f"hide(*({place}))"
        names = [
            f"(i ? 0 : {self._read(operand)})"
            if value.shared and not operand.shared and value.op is not Op.and_
            else self._read(operand)
            for operand in value.operands
        ]
        first, last = value.operands[0].live, value.operands[-1].live
        if value.op is Op.lookup:
            bits = type_bits(value.live)
            return f"cb_flash{bits}(&{self._sizes.table(value.table, bits)}[{names[0]}])"
        if value.op is Op.spread:
            return self._cut(f"hide(-{names[0]})", -1, value)
        if value.op is Op.shift:
            way = f" {'<<' if value.amount > 0 else '>>'} {abs(value.amount)}"
            moved = names[0] + (way if value.amount else "")
            return self._cut(moved, shifted(first, value.amount), value)
        expression = f"{names[0]} {_SYMBOLS[value.op]} {names[1]}"
        if value.op is Op.add:
            return self._cut(f"({expression})", ones((first + last).bit_length()), value)
        return expression

    def _cut(self, expression: str, possible: int, value: Value) -> str:
        surplus = possible & ones(self._sizes.word_bits) & ~value.live
        return f"{expression} & {value.live:#x}" if surplus else expression

    def _gadget(self, value: Value) -> None:
        operands = [self._names[operand] for operand in value.operands]
        if value.op is Gadget.recombine:
            self._names[value] = self._define(self._lines, f"recombine({operands[0]})")
            return
        if value.op is Gadget.masked_add:
            operands.append(str(value.live.bit_length()))
        if value.op is Gadget.masked_lookup:
            table = self._sizes.table(value.table, self._sizes.entry_bits)
            operands += [table, str(len(value.table))]
        arguments = ", ".join(["s", self._array(value), *operands, f"{value.live:#x}"])
        self._lines.append(f"{value.op}({arguments});")
