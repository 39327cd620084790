"""Recovers key bits from traces: it ranks the guesses for one value after another."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cipherbench.experiments.leakage.cpa.guesses import Bits, Knowledge, Planner, Target
from cipherbench.protect.tailoring.circuit import Node
from cipherbench.protect.tailoring.forms import Form
from cipherbench.protect.tailoring.span import Span

GUESS_BITS = 16
#: Larger guesses are tried only on values that need them, when smaller ones give nothing more.
_TIERS = (8, GUESS_BITS)
_LARGE_ATTEMPTS = 3  # that may fail, for one batch
_MOST_PREDICTIONS = 2**26  # guesses times traces, for one value
#: A guess is ruled out when it is this much less likely than the best, as a natural logarithm,
#: beyond what the number of guesses would give by chance.
_MARGIN = 7


@dataclass(frozen=True)
class Batch:
    """Traces in which the same bits of the known block vary."""

    varied: Form
    blocks: Bits  # by bit and trace
    samples: Mapping[Node, NDArray[np.int16]]  # of each value, the best correlated first


def recover(knowledge: Knowledge, batches: Sequence[Batch]) -> None:
    """Adds all that the traces show to the knowledge. Each finding makes later guesses smaller."""
    tried: set[tuple[Form, tuple[Form, ...]]] = set()
    while knowledge.key() is None:
        for most_bits in _TIERS:
            if sum(_attack(knowledge, batch, most_bits, tried) for batch in batches):
                knowledge.deduce()
                break
        else:
            return


def _attack(
    knowledge: Knowledge, batch: Batch, most_bits: int, tried: set[tuple[Form, tuple[Form, ...]]]
) -> int:
    """Attacks each value that takes a small enough guess, and returns the equations learnt."""
    planner, learnt = Planner(knowledge, batch.varied, most_bits), 0
    smaller = Planner(knowledge, batch.varied, _TIERS[0]) if most_bits > _TIERS[0] else None
    attempts = 0
    for node, samples in batch.samples.items():
        forms = knowledge.forms.bits["encrypt"].get(node, {}).values()
        if smaller and (target := smaller.target(forms)) and target.unknowns:
            continue
        target = planner.target(forms)
        if target is None or all(knowledge.reduced(form) < 2 for form in target.unknowns):
            continue
        if (attempt := (batch.varied, _canonical(target.unknowns))) in tried:
            continue
        tried.add(attempt)
        used = slice(_MOST_PREDICTIONS >> len(target.unknowns))
        scores = _log_likelihoods(planner.predict(target, batch.blocks[:, used]), samples[used])
        margin = _MARGIN + math.log(2) * (len(target.unknowns) + len(target.bits))
        left = np.flatnonzero(scores >= scores.max() - margin)
        learnt += sum(map(knowledge.learn, list(_agreed(target, left))))
        attempts += 1
        if smaller and (learnt or attempts == _LARGE_ATTEMPTS):
            break
    return learnt


def _canonical(forms: Sequence[Form]) -> tuple[Form, ...]:
    """Returns the same basis for all forms that span the same space."""
    span = Span(forms)
    tops = [1 << length - 1 for length in sorted(span.rows)]
    return tuple(top ^ span.reduced(top) for top in tops)


def _log_likelihoods(bits: Sequence[Bits], samples: NDArray[np.int16]) -> NDArray[np.float32]:
    """Returns how well the Hamming weight of the predicted bits fits the samples, for each guess.

    A bit is predicted only up to a constant, so it counts with the sign that fits better.
    """
    centred = (samples - samples.mean()).astype(np.float32)
    weights = np.zeros(bits[0].shape, np.uint8)
    for bit in bits:
        weights += bit ^ (bit.astype(np.float32) @ centred < 0)[:, None]
    predicted = weights.astype(np.float32)
    predicted -= predicted.mean(axis=1, keepdims=True)
    spread = np.einsum("ij,ij->i", predicted, predicted) * (centred @ centred)
    explained = (predicted @ centred) ** 2 / np.maximum(spread, 1e-9)
    scores: NDArray[np.float32] = -len(samples) / 2 * np.log(np.maximum(1 - explained, 1e-3))
    return scores


def _agreed(target: Target, guesses: NDArray[np.intp]) -> Iterator[Form]:
    """Yields the equations that hold under every one of the guesses."""
    count = len(target.unknowns)
    width = max(form.bit_length() for form in target.unknowns)
    span = Span(tag_bits=width)
    for n in sorted(range(count), key=target.unknowns.__getitem__):
        values = (guesses >> n & 1).astype(np.uint8)
        differs = int.from_bytes(np.packbits(values ^ values[0]).tobytes())
        left = span.add(differs << width | target.unknowns[n] | int(values[0]))
        if not left >> width:
            yield left
