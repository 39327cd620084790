"""Computes each instruction's resistance, and decides which instructions must be masked.

The resistance is the number of key bits that an attacker must guess to predict one bit of the
instruction's result, up to a constant.
"""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cipherbench.model.attacker import Inputs
from cipherbench.protect.tailoring.cipher import UnrolledCipher
from cipherbench.protect.tailoring.circuit import Circuit, Node, Op, ancestors
from cipherbench.protect.tailoring.rank import Ranks, ranks_from
from cipherbench.protect.tailoring.sides import ON_BLOCK, ON_KEY, Side, from_input, from_output
from cipherbench.protect.tailoring.target import KeyMaterial

TRIALS = 256  # random keys and blocks, under each of which every target bit is flipped
_SEED = 2015


class Resistance(NamedTuple):
    """The smallest guess that predicts some bit of an instruction, and at least one bit."""

    bits: int  # the rank, or the target bits that were seen to matter if those are fewer
    estimated: int  # the target bits that may matter, by the paper's static analysis


@dataclass(frozen=True)
class Regions:
    """The nodes to mask. The head runs first, then the rest unmasked, and then the tail."""

    head: Set[Node]
    tail: Set[Node] = frozenset()

    def __contains__(self, node: Node) -> bool:
        return node in self.head or node in self.tail


@dataclass(frozen=True)
class Analysis:
    circuit: Circuit
    materials: tuple[KeyMaterial, ...]  # this direction's, and then the other's
    sides: tuple[Side, ...]  # from the input and, if it can be told, from the output
    ranks: tuple[Ranks | None, ...]  # by side
    sensitive: Mapping[Node, list[int]]  # the bits that depend on both the key and the data
    resistances: Mapping[Node, tuple[Resistance, ...]]  # by side; of the nodes that have such bits
    exposed: Set[Node]  # those that a guess of less than the whole key predicts
    regions: Regions
    why_all_masked: str | None


def whole_circuit(circuit: Circuit) -> Regions:
    """Returns the regions that mask the whole circuit."""
    return Regions(set(circuit.body))


def analyse(cipher: UnrolledCipher, direction: str, inputs: Inputs) -> Analysis:
    """Returns the resistances of "encrypt" or "decrypt", and the regions to mask in it."""
    sizes, random = cipher.build.variant.cipher, np.random.default_rng(_SEED)
    keys = random.integers(0, 256, (sizes.bytes_of("key"), TRIALS), np.uint8)
    blocks = random.integers(0, 256, (sizes.bytes_of("block"), TRIALS), np.uint8)
    names = sorted(cipher.directions, key=lambda name: name != direction)
    materials = tuple(
        KeyMaterial.of(cipher.directions[name], keys, sizes.bytes_of("block")) for name in names
    )
    circuit = materials[0].direction.circuit
    sides = [from_input(materials[0], blocks)]
    why_all_masked = None
    if len(materials) == 1:
        why_all_masked = "the variant has no cb_decrypt, so the ciphertext side is unknown"
    elif side := from_output(materials[0], materials[1], blocks, random):
        sides.append(side)
    else:
        why_all_masked = "cb_encrypt and cb_decrypt read the key in different forms"
    whole_keys = [max(len(side.target), 2) for side in sides]
    ranks = [ranks_from(cipher, names[at], inputs, most) for at, most in enumerate(whole_keys)]
    if None in ranks:
        why_all_masked = why_all_masked or "the key mixes in too slowly to find where it is whole"
    sensitive = {node: bits for node in circuit.body if (bits := _sensitive_bits(node, sides))}

    def resistance(node: Node, side: Side, rank: Ranks | None) -> Resistance:
        bits = sensitive[node]
        guesses = [side.observed_count(node, bit) for bit in bits]
        guesses += [rank.of(direction, node, bit) for bit in bits] if rank else []
        estimate = min(side.estimated_count(node, bit) for bit in bits)
        return Resistance(max(1, min(guesses)), max(1, estimate))

    resistances = {
        node: tuple(resistance(node, *each) for each in zip(sides, ranks, strict=True))
        for node in sensitive
    }
    exposed = [
        {node for node, each in resistances.items() if each[at].bits < most}
        for at, most in enumerate(whole_keys)
    ]
    return Analysis(
        circuit=circuit,
        materials=materials,
        sides=tuple(sides),
        ranks=tuple(ranks),
        sensitive=sensitive,
        resistances=resistances,
        exposed=set().union(*exposed),
        regions=whole_circuit(circuit) if why_all_masked else _regions(circuit, *exposed),
        why_all_masked=why_all_masked,
    )


def _sensitive_bits(node: Node, sides: list[Side]) -> list[int]:
    """Leaves out the bits that follow from the input alone, the output alone or the key alone."""
    return [
        bit
        for bit, row in sides[0].estimated[node].items()
        if row & ON_BLOCK and all(side.estimated[node][bit] & ON_KEY for side in sides)
    ]


def _regions(circuit: Circuit, early: Set[Node], exposed_late: Set[Node]) -> Regions:
    """Returns the regions that hold the exposed values, and the instructions that read them."""
    body, late = circuit.body, set(exposed_late)
    starts = (n for n in body if n.op == Op.block or not early.isdisjoint((n, *n.operands)))
    head = {node for node in ancestors(starts) if node.from_block}
    for node in body:
        if not late.isdisjoint(node.operands):
            late.add(node)
    if head | late >= set(body):
        return whole_circuit(circuit)
    return Regions(head, late - head)
