"""Writes each bit of a cipher as an XOR of key bits, bits of the known block, and nonlinear gates.

Such a form shows what an attacker must guess. A gate needs only the XOR of key bits that reaches
each of its inputs, however many bits went into that XOR. Relations between bits are found from
their values under random keys and blocks, so they do not depend on how the C spells them. That also
gives the bits of one direction in terms of the other's, as they are seen from the output.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cipherbench.protect.tailoring.cipher import UnrolledCipher
from cipherbench.protect.tailoring.circuit import Node, Op, ones
from cipherbench.protect.tailoring.evaluate import Bytes, Values, evaluate, outputs
from cipherbench.protect.tailoring.span import Span

#: A set of variables, as the bits of an integer. Variable 0 is the constant 1, and the user key's
#: bits follow it, from the lowest bit of the first byte. The known block's bits follow those.
Form: TypeAlias = int
PRODUCT = (0, 0, 0, 1)

_SPARE_TRIALS = 256  # beyond the number of variables, so that no relation holds by chance
_SCHEDULE_GATES = 1024  # later bits of the key schedule are variables with no definition
_PARITY_CHECKS = 40


class Gate(NamedTuple):
    inputs: tuple[Form, ...]
    table: tuple[int, ...]  # the first input is the lowest bit of the index


class _Bit(NamedTuple):
    values: int  # a bit for each trial
    form: Form | None  # None if it lies too deep in the cipher


_Word: TypeAlias = Mapping[int, _Bit]
_ZERO = _Bit(0, 0)


class _Full(Exception):
    """There is no room for another variable."""


class Forms:
    """The forms of both directions' bits, for an attacker who knows the input of `known`.

    It goes as deep into that direction as `capacity` variables allow.
    """

    def __init__(self, cipher: UnrolledCipher, known: str, capacity: int) -> None:
        sizes, random = cipher.build.cipher, np.random.default_rng(capacity)
        self._capacity, self._trials = capacity, capacity + _SPARE_TRIALS
        self._span, self._one = Span(tag_bits=capacity), _Bit(ones(self._trials), 1)
        self._checks: list[int] | None = None  # once nothing more goes into the span
        self.count = 0
        self.gates: dict[int, Gate] = {}  # by variable, in order; also those of the key schedule
        self.of_key = self.of_block = self.of_gates = 0  # sets of variables; gates are the body's
        keys, blocks = (
            random.integers(0, 256, (sizes.bytes_of(part), self._trials), np.uint8)
            for part in ("key", "block")
        )
        self._variable(self._one.values)
        key_bits = self._inputs(keys)
        self.key_bits, self.of_key = len(key_bits), ones(len(key_bits)) << 1
        block_bits = self._inputs(blocks)
        self.of_block = ones(len(block_bits)) << 1 + len(key_bits)
        own = cipher.directions[known]
        self._limit = min(capacity, self.count + _SCHEDULE_GATES)
        self._walk(own.schedule.nodes, functools.partial(_leaf, key_bits))
        self._limit = capacity
        #: By direction, node and position. Bits that lie too deep are left out.
        self.bits = {known: self._body(cipher, known, keys, blocks, block_bits)}
        #: The forms from which the rest of `known` follows; None if there are inputs among them.
        self.frontier = _frontier(own.circuit.body, self.bits[known])
        self._checks = self._span.parity_checks(self._trials, _PARITY_CHECKS)
        self._spanned = self.count
        for name in cipher.directions.keys() - {known}:
            given = outputs(own.circuit, blocks, own.round_keys(keys))
            bits = [self._found(values, None) for values in _columns(given)]
            self.bits[name] = self._body(cipher, name, keys, given, bits)

    def _inputs(self, data: Bytes) -> list[_Bit]:
        return [_Bit(values, self._variable(values)[0]) for values in _columns(data)]

    def _body(
        self, cipher: UnrolledCipher, name: str, keys: Bytes, blocks: Bytes, block: Sequence[_Bit]
    ) -> dict[Node, dict[int, Form]]:
        direction = cipher.directions[name]
        body = direction.circuit.body
        read = {operand for node in body for operand in node.operands if operand.is_key_material}
        trials = evaluate(direction.circuit, blocks, direction.round_keys(keys))
        material = {node: values for node, values in trials if node in read}

        def leaf(node: Node) -> _Word:
            if node.op == Op.block:
                return _leaf(block, node)
            columns = self._bits_of(material[node], node.bits())
            return {bit: self._gate(values, None) for bit, values in columns.items()}

        words = self._walk(body, leaf)
        return {
            node: {bit: each.form for bit, each in words[node].items() if each.form is not None}
            for node in body
            if node in words
        }

    def _walk(self, nodes: Iterable[Node], leaf: Callable[[Node], _Word]) -> dict[Node, _Word]:
        words: dict[Node, _Word] = {}

        def word(node: Node) -> _Word:
            if node.op == Op.constant:
                return dict.fromkeys(node.bits(), self._one)
            if node not in words:
                words[node] = leaf(node)
            return words[node]

        with contextlib.suppress(_Full):
            for node in nodes:
                operands = list(map(word, node.operands))
                words[node] = self._compute(node, *operands) if operands else word(node)
        return words

    def _compute(self, node: Node, a: _Word, b: _Word | None = None) -> _Word:
        if node.op == Op.shift:
            return {bit: a.get(bit - node.amount, _ZERO) for bit in node.bits()}
        if node.op == Op.spread:
            return dict.fromkeys(node.bits(), a.get(0, _ZERO))
        if b is None:
            return self._lookup(node, a)
        word, carry, width = {}, _ZERO, node.live.bit_length()
        for bit in range(width):
            x, y = a.get(bit, _ZERO), b.get(bit, _ZERO)
            if node.op == Op.add:
                x, y = self._xor(x, carry), self._xor(y, carry)
                word[bit] = self._xor(self._xor(x, y), carry)
                carry = self._xor(self._and(x, y), carry) if bit + 1 < width else carry
            elif node.op == Op.xor:
                word[bit] = self._xor(x, y)
            elif node.op == Op.and_:
                word[bit] = self._and(x, y)
            else:
                word[bit] = self._xor(self._xor(x, y), self._and(x, y))
        return {bit: word[bit] for bit in node.bits()}

    def _lookup(self, node: Node, index: _Word) -> _Word:
        at = np.zeros(self._trials, np.intp)
        for position, each in index.items():
            at |= self._unpacked(each.values).astype(np.intp) << position
        word = {}
        for bit in node.bits():
            linear, others, table = _component(node.table, bit)
            entries = np.array(table, np.uint64)[_gathered(at, others)]
            forms = [index[position].form for position in others]
            word[bit] = self._gate(self._bits_of(entries, [0])[0], (forms, table))
            for position in linear:
                word[bit] = self._xor(word[bit], index[position])
        return word

    def _xor(self, a: _Bit, b: _Bit) -> _Bit:
        form = None if a.form is None or b.form is None else a.form ^ b.form
        if self._checks is None or (form is not None and not form >> self._spanned):
            return _Bit(a.values ^ b.values, form)
        return self._found(a.values ^ b.values, form)

    def _and(self, a: _Bit, b: _Bit) -> _Bit:
        for x, y in ((a, b), (b, a)):
            if x.form in (0, 1):
                return y if x.form else _ZERO
        return self._gate(a.values & b.values, ([a.form, b.form], PRODUCT))

    def _found(self, values: int, otherwise: Form | None) -> _Bit:
        """Returns the bit with its form in the span, if it has one there."""
        for check in self._checks or ():
            if (values & check).bit_count() & 1:
                return _Bit(values, otherwise)
        return _Bit(values, self._span.add(values << self._capacity))

    def _gate(
        self, values: int, definition: tuple[Sequence[Form | None], tuple[int, ...]] | None
    ) -> _Bit:
        """Returns the output of a gate or, without a definition, a bit of key material."""
        inputs, table = definition or ((), ())
        if self._checks is None:
            if self.count >= self._limit:
                raise _Full
            form, is_new = self._variable(values)
            if not is_new:
                return _Bit(values, form)
        else:
            if (found := self._found(values, None)).form is not None or None in inputs:
                return found
            form, self.count = 1 << self.count, self.count + 1
        forms = tuple(each or 0 for each in inputs)
        if definition:
            self.gates[self.count - 1] = Gate(forms, table)
        if any(each & (self.of_block | self.of_gates) for each in forms):
            self.of_gates |= form
        else:
            self.of_key |= form
        return _Bit(values, form)

    def _variable(self, values: int) -> tuple[Form, bool]:
        """Returns the form of these values, and whether it is a new variable."""
        new = 1 << self.count
        left = self._span.add(values << self._capacity | new)
        if not left >> self._capacity:
            return left ^ new, False
        self.count += 1
        return new, True

    def _bits_of(self, values: Values, positions: Iterable[int]) -> dict[int, int]:
        values = np.broadcast_to(values, self._trials)
        return {bit: _packed(values >> np.uint64(bit) & np.uint64(1)) for bit in positions}

    def _unpacked(self, values: int) -> Bytes:
        data = np.frombuffer(values.to_bytes(self._trials // 8, "little"), np.uint8)
        return np.unpackbits(data, bitorder="little")


def _packed(bits: Values | Bytes) -> int:
    return int.from_bytes(np.packbits(bits.astype(np.uint8), bitorder="little").tobytes(), "little")


def _columns(data: Bytes) -> list[int]:
    return [_packed(row) for row in np.unpackbits(data, axis=0, bitorder="little")]


def _leaf(bits: Sequence[_Bit], node: Node) -> _Word:
    return {bit: bits[8 * node.amount + bit] for bit in node.bits()}


def _gathered(numbers: NDArray[np.intp], positions: Sequence[int]) -> Values:
    """Returns the bits of each number at these positions, moved together."""
    gathered = np.zeros(len(numbers), np.uint64)
    for to, position in enumerate(positions):
        gathered |= ((numbers >> position & 1) << to).astype(np.uint64)
    return gathered


@functools.lru_cache(maxsize=1024)
def _component(table: tuple[int, ...], bit: int) -> tuple[list[int], list[int], tuple[int, ...]]:
    """Splits one bit of a table's entries into a linear part and a smaller table.

    Returns the positions of the index that are only XORed in, those of the table, and the table.
    """
    entries = np.array(table, np.uint64) >> np.uint64(bit) & np.uint64(1)
    at, linear, others = np.arange(len(table)), [], []
    for position in range((len(table) - 1).bit_length()):
        changes = entries ^ entries[at ^ 1 << position]
        if changes.all():
            linear.append(position)
        elif changes.any():
            others.append(position)
    kept = at & ~sum(1 << position for position in others) == 0
    return linear, others, tuple(entries[kept].tolist())


def _frontier(body: Sequence[Node], bits: Mapping[Node, Mapping[int, Form]]) -> set[Form] | None:
    rest = [node for node in body if node not in bits]
    if any(node.op == Op.block for node in rest):
        return None
    read = {operand for node in rest for operand in node.operands if operand in bits}
    return {form for node in read for form in bits[node].values()}
