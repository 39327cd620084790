"""Finds the key bits on which each value depends, for an attacker who knows input or output.

From the input, a value is predicted by running the circuit. From the output, it is predicted by
running the inverse circuit and then this one. That is exact, whereas inverting the instructions one
by one is not.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cipherbench.protect.tailoring.circuit import Node, Op
from cipherbench.protect.tailoring.dependencies import Dependencies, propagate
from cipherbench.protect.tailoring.evaluate import Bytes, Values, evaluate, outputs
from cipherbench.protect.tailoring.target import Fingerprint, KeyMaterial, fingerprints

#: A set of dependencies is an integer. Its lowest bits stand for the block and any key material.
ON_BLOCK, ON_KEY = 0b01, 0b10
FIRST_TARGET = 2  # the position from which it has one bit for each of the target's


@dataclass(frozen=True)
class Side:
    """The dependencies that an attacker faces from one end of the cipher: input or output."""

    target: Sequence[Fingerprint]
    estimated: Mapping[Node, Dependencies]  # an upper bound, from static analysis
    observed: Mapping[Node, Values]  # a lower bound: the bits that each target bit changed

    def estimated_count(self, node: Node, bit: int) -> int:
        return (self.estimated[node][bit] >> FIRST_TARGET).bit_count()

    def observed_count(self, node: Node, bit: int) -> int:
        return int(np.count_nonzero(self.observed[node] & np.uint64(1 << bit)))


def from_input(material: KeyMaterial, blocks: Bytes) -> Side:
    circuit, target = material.direction.circuit, material.target()
    flips = material.flips(target, _one_at_a_time(target))
    estimated = propagate(circuit, _given(material, target, ON_BLOCK))
    observed = _changes(evaluate(circuit, blocks, material.round_keys, flips), len(target))
    return Side(target, estimated, observed)


def from_output(
    material: KeyMaterial, inverse: KeyMaterial, blocks: Bytes, random: np.random.Generator
) -> Side | None:
    """Returns the dependencies for an attacker who knows the output.

    Returns None if the two directions read the target bits in different forms, because they are
    then no longer inverses once a bit is flipped.
    """
    circuit, target = material.direction.circuit, inverse.target()
    wanted = _one_at_a_time(target)
    flips = material.flips(target, wanted)
    before = outputs(
        inverse.direction.circuit, blocks, inverse.round_keys, inverse.flips(target, wanted)
    )
    after = outputs(circuit, before, material.round_keys, flips)
    if (np.moveaxis(after, 0, -2) != blocks).any():
        return None
    observed = _changes(evaluate(circuit, before, material.round_keys, flips), len(target))
    bounds = _shared_bits(material, inverse, target, blocks, random)
    everything = (1 << FIRST_TARGET + len(target)) - 1
    return Side(target, propagate(circuit, _given(material, target, everything), bounds), observed)


def _shared_bits(
    material: KeyMaterial,
    inverse: KeyMaterial,
    target: Sequence[Fingerprint],
    blocks: Bytes,
    random: np.random.Generator,
) -> dict[Node, Dependencies]:
    """Returns upper bounds on the dependencies of the bits that the inverse also computes.

    Such a bit depends on no more than it does in the inverse.
    """
    circuit, other = material.direction.circuit, inverse.direction.circuit
    wanted = random.integers(0, 2, (len(target), blocks.shape[-1]), np.uint64)
    flips = inverse.flips(target, wanted)
    estimated = propagate(other, _given(inverse, target, ON_BLOCK))
    known: dict[Fingerprint, int] = {}
    for node, values in evaluate(other, blocks, inverse.round_keys, flips):
        for bit, fingerprint in fingerprints(node, values) if node.from_block else ():
            known[fingerprint] = known.get(fingerprint, -1) & estimated[node][bit]
    before = outputs(other, blocks, inverse.round_keys, flips)
    trials = evaluate(circuit, before, material.round_keys, material.flips(target, wanted))
    return {
        node: {bit: known[each] for bit, each in fingerprints(node, values) if each in known}
        for node, values in trials
        if node.from_block
    }


def _given(
    material: KeyMaterial, target: Sequence[Fingerprint], of_block: int
) -> Callable[[Node], Dependencies | None]:
    members = {fingerprint: 1 << FIRST_TARGET + at for at, fingerprint in enumerate(target)}

    def given(node: Node) -> Dependencies | None:
        if node.is_key_material:
            bits = material.bits.get(node, {})
            return {bit: ON_KEY | members.get(bits.get(bit, b""), 0) for bit in node.bits()}
        return dict.fromkeys(node.bits(), of_block) if node.op == Op.block else None

    return given


def _one_at_a_time(target: Sequence[Fingerprint]) -> Values:
    """Returns flips along a new axis of trials: first of no target bit, then of each in turn."""
    return np.eye(len(target), len(target) + 1, 1, np.uint64)[:, :, None]


def _changes(trials: Iterable[tuple[Node, Values]], flipped: int) -> dict[Node, Values]:
    none = np.zeros(flipped, np.uint64)
    return {
        node: np.bitwise_or.reduce(values[1:] ^ values[0], axis=1) if values.ndim == 2 else none
        for node, values in trials
        if node.from_block
    }
