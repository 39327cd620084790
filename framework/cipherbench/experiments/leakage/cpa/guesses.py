"""What an attacker must guess to predict a value, given what has been learnt so far."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cipherbench.protect.tailoring.forms import Form, Forms
from cipherbench.protect.tailoring.span import Span, members

Bits = NDArray[np.uint8]


class Knowledge:
    """Linear equations in the variables of `forms`. Each is a form whose value is 0."""

    def __init__(self, forms: Forms) -> None:
        self.forms, self._equations = forms, Span(tag_bits=1)
        self._open_gates = dict(forms.gates)

    def reduced(self, form: Form) -> Form:
        """Returns the form's value, 0 or 1, if it is known, and otherwise what is left of it."""
        return self._equations.reduced(form)

    def snapshot(self) -> Span:
        return Span(self._equations.rows.values(), tag_bits=1)

    def learn(self, equation: Form) -> bool:
        """Adds an equation, and returns whether it is new."""
        return self._equations.add(equation) > 1

    def fix(self, data: bytes, variables: Form) -> None:
        """Gives a run of variables the values of these bytes."""
        value = int.from_bytes(data, "little")
        for bit, variable in enumerate(sorted(members(variables))):
            self._equations.add(1 << variable | value >> bit & 1)

    def deduce(self) -> None:
        """Evaluates every gate whose inputs are known, which also runs a key schedule backwards."""
        count = None
        while count != len(self._open_gates):
            count = len(self._open_gates)
            for variable, gate in list(self._open_gates.items()):
                index = 0
                for position, form in enumerate(gate.inputs):
                    if (value := self.reduced(form)) > 1:
                        break
                    index |= value << position
                else:
                    self._equations.add(1 << variable | gate.table[index])
                    del self._open_gates[variable]

    def bits_left(self, key: bytes) -> int:
        """Returns the bits that a search for the key must try: all, if an equation is wrong."""
        value, count = int.from_bytes(key, "little") << 1 | 1, self.forms.key_bits
        rows = [row for row in self._equations.rows.values() if not row >> count + 1]
        return count if any((row & value).bit_count() & 1 for row in rows) else count - len(rows)

    def key(self) -> bytes | None:
        """Returns the user's key, if it follows."""
        bits = [self.reduced(2 << bit) for bit in range(self.forms.key_bits)]
        if max(bits) > 1:
            return None
        return sum(bit << at for at, bit in enumerate(bits)).to_bytes(len(bits) // 8, "little")


class Target(NamedTuple):
    """Bits of one value, and the unknown forms whose values predict them up to constants."""

    bits: Sequence[Form]
    unknowns: Sequence[Form]


class Planner:
    """Finds the guesses for traces in which only some bits of the known block vary.

    A gate that those do not reach is a constant, and so is part of an unknown like any key bit.
    """

    def __init__(self, knowledge: Knowledge, varied: Form, most_bits: int) -> None:
        self._known, self._forms, self._most = knowledge.snapshot(), knowledge.forms, most_bits
        self._varied, self._active = varied, 0
        self._cost = functools.cache(self._bits_needed)
        self._needs: dict[int, list[Form] | None] = {}
        for variable, gate in self._forms.gates.items():
            if any(form & (varied | self._active) for form in gate.inputs):
                self._active |= 1 << variable
                needs = self._union(gate.inputs, map(self._constant_part, gate.inputs))
                self._needs[variable] = needs

    def _constant_part(self, form: Form) -> Form:
        return self._known.reduced(form & ~(self._varied | self._active))

    def _union(self, forms: Iterable[Form], constants: Iterable[Form] = ()) -> list[Form] | None:
        """Returns a basis of what the forms' gates need, or None if that is too large."""
        found: set[Form] = set()
        for gate in (gate for form in forms for gate in members(form & self._active)):
            if (needs := self._needs[gate]) is None:
                return None
            found.update(needs)
        span = Span()
        basis = [form for form in sorted(found | {c & ~1 for c in constants}) if span.add(form)]
        return basis if len(basis) <= self._most else None

    def _bits_needed(self, form: Form) -> int | None:
        return None if (needs := self._union([form])) is None else len(needs)

    def target(self, forms: Iterable[Form]) -> Target | None:
        """Returns as many of a value's bits as one guess can predict, or None if there are none."""
        varying = (form for form in dict.fromkeys(forms) if form & (self._varied | self._active))
        costs = {f: cost for f in varying if (cost := self._cost(f & self._active)) is not None}
        bits, unknowns = list[Form](), list[Form]()
        for form in sorted(costs, key=costs.__getitem__):
            if (wider := self._union([form], unknowns)) is not None:
                bits, unknowns = [*bits, form], wider
        return Target(bits, unknowns) if bits else None

    def predict(self, target: Target, blocks: Bits) -> list[Bits]:
        """Returns each bit of the target, up to a constant, by guess and trace.

        `blocks` has a row for each bit of the known block. Bit n of a guess's number is the value
        of unknown n.
        """
        count, first = len(target.unknowns), self._forms.key_bits + 1
        labelled = (form << count | 1 << n for n, form in enumerate(target.unknowns))
        coordinates = Span(labelled, count)
        # Each bit of the guess has an axis of its own, so a gate's array is no larger than needed.
        guessed = [np.arange(2, dtype=np.uint8).reshape(2, *[1] * (n + 1)) for n in range(count)]
        gates: dict[int, Bits] = {}
        indices: dict[tuple[Form, ...], NDArray[Any]] = {}

        def varying_part(form: Form) -> Bits:
            known = [variable - first for variable in members(form & self._varied)]
            by_shape = {blocks[0].shape: np.bitwise_xor.reduce(blocks[known], axis=0)}
            for gate in map(output, members(form & self._active)):
                by_shape[gate.shape] = gate ^ by_shape.get(gate.shape, 0)
            bit: Bits = functools.reduce(np.bitwise_xor, sorted(by_shape.values(), key=np.size))
            return bit

        def value(form: Form) -> Bits:
            constant = self._constant_part(form)
            bit = varying_part(form) ^ np.uint8(constant & 1)
            for n in members(coordinates.reduced((constant & ~1) << count)):
                bit = bit ^ guessed[n]
            return bit

        def output(variable: int) -> Bits:
            if variable not in gates:
                inputs, table = self._forms.gates[variable]
                if inputs not in indices:
                    width = np.min_scalar_type(len(table) - 1)
                    bits = (value(form).astype(width) << n for n, form in enumerate(inputs))
                    indices[inputs] = np.asarray(sum(bits), width)
                gates[variable] = np.array(table, np.uint8)[indices[inputs]]
            return gates[variable]

        shape = (*[2] * count, blocks.shape[1])
        return [np.broadcast_to(varying_part(f), shape).reshape(2**count, -1) for f in target.bits]
