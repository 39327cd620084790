"""Summarises an analysis of encryption by instruction, by round and by source line."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cipherbench.protect.tailoring.circuit import Op
from cipherbench.protect.tailoring.resistance import Analysis
from cipherbench.protect.tailoring.target import Fingerprint, KeyMaterial


@dataclass(frozen=True)
class Tile:
    """One executed instruction. Resistances are None where it is of no use to an attacker."""

    round: int
    file: str
    line: int
    operation: str
    resistance: int | None
    estimate: int | None
    from_plaintext: int | None
    from_ciphertext: int | None
    masked: bool


@dataclass(frozen=True)
class Totals:
    instructions: int
    masked: int
    resistance: int | None  # the least
    estimate: int | None

    @classmethod
    def of(cls, tiles: Sequence[Tile]) -> Totals:
        return cls(
            len(tiles),
            sum(tile.masked for tile in tiles),
            min((tile.resistance for tile in tiles if tile.resistance), default=None),
            min((tile.estimate for tile in tiles if tile.estimate), default=None),
        )


@dataclass(frozen=True)
class Target:
    bits: int
    round_key_bytes: list[tuple[int, int]]  # first and last, of each run that holds some of it
    computed_bits: int  # those that are worked out during the call


@dataclass(frozen=True)
class Summary:
    tiles: list[Tile]
    targets: dict[str, Target]  # by "plaintext" and "ciphertext"
    why_all_masked: str | None

    def by_round(self) -> dict[int, Totals]:
        groups = itertools.groupby(self.tiles, lambda tile: tile.round)
        return {number: Totals.of(list(tiles)) for number, tiles in groups}

    def by_line(self) -> dict[tuple[str, int], Totals]:
        ordered = sorted(self.tiles, key=lambda tile: (tile.file, tile.line))
        groups = itertools.groupby(ordered, lambda tile: (tile.file, tile.line))
        return {place: Totals.of(list(tiles)) for place, tiles in groups}


def summarise(analysis: Analysis) -> Summary:
    tiles = []
    for node, number in analysis.circuit.rounds().items():
        sides = analysis.resistances.get(node, ())
        plaintext, ciphertext, *_ = *(side.bits for side in sides), None, None
        tiles.append(
            Tile(
                round=number,
                file=node.place.file,
                line=node.place.line,
                operation="load" if node.op == Op.block else node.op.value,
                resistance=min((side.bits for side in sides), default=None),
                estimate=min((side.estimated for side in sides), default=None),
                from_plaintext=plaintext,
                from_ciphertext=ciphertext,
                masked=node in analysis.regions,
            )
        )
    names = ("plaintext", "ciphertext")
    targets = {
        name: _target(material, side.target)
        for name, material, side in zip(names, analysis.materials, analysis.sides, strict=False)
    }
    return Summary(tiles, targets, analysis.why_all_masked)


def _target(material: KeyMaterial, target: Sequence[Fingerprint]) -> Target:
    stored: dict[Fingerprint, int] = {}
    for node, bits in material.bits.items():
        source, amount = (node.operands[0], node.amount) if node.op == Op.shift else (node, 0)
        for bit, fingerprint in bits.items() if source.op == Op.key else ():
            stored.setdefault(fingerprint, source.amount + (bit - amount) // 8)
    offsets = [stored[fingerprint] for fingerprint in target if fingerprint in stored]
    return Target(len(target), runs(offsets), len(target) - len(offsets))


def runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Returns the first and last number of each run of consecutive numbers."""
    groups = itertools.groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    return [(run[0][1], run[-1][1]) for run in (list(group) for _, group in groups)]
