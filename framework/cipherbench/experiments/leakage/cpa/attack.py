"""`leak cpa`: tries to recover a random key from simulated traces."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cipherbench.experiments.leakage.cpa.guesses import Knowledge, Planner
from cipherbench.experiments.leakage.cpa.locate import Locator, Sighting
from cipherbench.experiments.leakage.cpa.recovery import GUESS_BITS, Batch, recover
from cipherbench.experiments.leakage.power.device import Device, Setup, Traces, with_device
from cipherbench.experiments.leakage.power.windows import UNMASKED
from cipherbench.experiments.leakage.verdict import Finding, Outcome, ProgressBar, Verdict
from cipherbench.experiments.run_cell import Bench
from cipherbench.model.attacker import Inputs
from cipherbench.protect.tailoring.cipher import UnrolledCipher
from cipherbench.protect.tailoring.circuit import Node
from cipherbench.protect.tailoring.evaluate import Bytes, outputs
from cipherbench.protect.tailoring.forms import Form, Forms
from cipherbench.protect.tailoring.resistance import analyse

LIMITS = (
    f"Simulated. This is one first-order attack, with guesses of up to {GUESS_BITS} bits: that it "
    "fails is no proof against other attacks, nor for silicon."
)
_FIRST_LOOK = 1000  # traces, after which the values that show are first attacked
_FIRST_TRY, _GROWTH = 4, 1.5  # traces of each batch at the first try, and from one to the next


@dataclass(frozen=True)
class Attack:
    setup: Setup = field(default_factory=Setup)
    traces: int = 10_000
    inputs: Inputs = Inputs.chosen


class _Progress(NamedTuple):
    """What attacking with more and more traces gave."""

    inputs: Inputs
    bits_left: dict[int, int]  # by traces: the key is among 2 to this power candidates


class _Side(NamedTuple):
    """A way to attack: the forms from one end of the cipher, and what each batch varies."""

    inputs: Inputs
    forms: Forms
    varied: list[Form]
    knows_output: bool


def attack(bench: Bench, cipher: UnrolledCipher, options: Attack, bar: ProgressBar) -> Verdict:
    """Returns the verdict of an attack with guesses from `cipher`. Raises CellFailure."""

    def work(device: Device) -> Verdict:
        with bar(options.traces) as advance:
            return _Attacker(device, cipher, options).run(advance)

    return with_device(bench, options.setup, work, window=UNMASKED)


class _Attacker:
    def __init__(self, device: Device, cipher: UnrolledCipher, options: Attack) -> None:
        self._device, self._cipher, self._options = device, cipher, options
        self._analysis = analyse(cipher, "encrypt", options.inputs)
        self._random = np.random.default_rng([options.setup.seed, 3])
        sizes = cipher.build.cipher
        self._key, self._base = (self._random.bytes(sizes.bytes_of(n)) for n in ("key", "block"))
        self._sides = list(self._all_sides())

    def _all_sides(self) -> Iterator[_Side]:
        ends = [(rank.forms, bool(at)) for at, rank in enumerate(self._analysis.ranks) if rank]
        for forms, knows_output in ends:
            yield _Side(Inputs.random, forms, [forms.of_block], knows_output)
        for forms, knows_output in ends:
            if self._options.inputs == Inputs.chosen and not knows_output:
                each = [0xFF << forms.key_bits + 1 + 8 * at for at in range(len(self._base))]
                yield _Side(Inputs.chosen, forms, each, False)

    def run(self, advance: Callable[[int], None]) -> Verdict:
        locator = Locator(self._device, self._analysis, self._analysis.exposed)
        total, key_bits = self._options.traces, 8 * len(self._key)
        best, guessable = _Progress(self._options.inputs, {total: key_bits}), set[Node]()
        for count in dict.fromkeys([min(_FIRST_LOOK, total), total]):
            locator.take(count, advance)
            seen = locator.sightings()
            before, guessable = guessable, set()
            for side in self._sides:
                nodes = self._guessable(side, seen)
                guessable |= nodes
                if nodes - before and _left(best):
                    best = min(self._progress(side, seen), best, key=_left)
            if not _left(best):
                break
        return self._verdict(best, {node: seen[node] for node in guessable}, locator.traces)

    def _knowledge(self, side: _Side) -> Knowledge:
        knowledge = Knowledge(side.forms)
        if side.inputs == Inputs.chosen:
            knowledge.fix(self._base, side.forms.of_block)
        return knowledge

    def _guessable(self, side: _Side, seen: Mapping[Node, Sighting]) -> set[Node]:
        bits, found = side.forms.bits["encrypt"], set()
        for varied in side.varied if seen else ():
            planner = Planner(self._knowledge(side), varied, GUESS_BITS)
            for node in seen.keys() & bits.keys():
                forms = (bits[node].get(bit, 0) for bit in self._analysis.sensitive[node])
                if node not in found and planner.target(forms):
                    found.add(node)
        return found

    def _progress(self, side: _Side, seen: Mapping[Node, Sighting]) -> _Progress:
        """Attacks afresh with more and more traces, until it has the key or they run out."""
        nearest = -1 if side.knows_output else 1
        nodes = sorted(seen, key=lambda n: (-round(seen[n].correlation, 1), nearest * n.number))
        columns = [seen[node].sample for node in nodes]
        parts: list[list[tuple[Bytes, Traces]]] = [[] for _ in side.varied]
        most, taken = max(self._options.traces // len(side.varied), 1), 0
        bits_left: dict[int, int] = {}
        while taken < most:
            count = min(max(round(taken * _GROWTH), _FIRST_TRY), most)
            batches = []
            for at, (varied, part) in enumerate(zip(side.varied, parts, strict=True)):
                part += self._traces(side, at, count - taken, columns)
                blocks, samples = (np.concatenate(each).T for each in zip(*part, strict=True))
                bits = np.unpackbits(blocks, axis=0, bitorder="little")
                batches.append(Batch(varied, bits, dict(zip(nodes, samples, strict=True))))
            knowledge, taken = self._knowledge(side), count
            recover(knowledge, batches)
            bits_left[count * len(side.varied)] = left = knowledge.bits_left(self._key)
            if not left:
                break
        return _Progress(side.inputs, bits_left)

    def _traces(
        self, side: _Side, byte: int, count: int, columns: list[int]
    ) -> Iterator[tuple[Bytes, Traces]]:
        """Yields runs of traces under the attacked key: the known blocks, and the samples."""
        direction = self._cipher.directions["encrypt"]
        key, base = (np.frombuffer(each, np.uint8) for each in (self._key, self._base))
        for run in self._device.batches(count):
            blocks = self._random.integers(0, 256, (run.stop - run.start, len(base)), np.uint8)
            if side.inputs == Inputs.chosen:
                blocks = np.where(np.arange(len(base)) == byte, blocks, base)
            keys = np.tile(key, (len(blocks), 1))
            samples = self._device.traces({"key": keys, "message": blocks})[:, columns]
            if side.knows_output:
                blocks = outputs(direction.circuit, blocks.T, direction.round_keys(keys.T)).T
            yield blocks, samples

    def _verdict(self, best: _Progress, guessable: Mapping[Node, Sighting], looked: int) -> Verdict:
        probe, key_bits = self._device.probe, 8 * len(self._key)
        traces, left = list(best.bits_left.items())[-1]
        used = f"{traces:,} traces of {best.inputs} inputs"
        if not guessable:
            summary = (
                f"no value that a guess of {GUESS_BITS} bits predicts shows in {looked:,} traces "
                f"of {probe.aligned_samples:,} instructions, window {probe.window}"
            )
        elif left:
            summary = (
                f"{len(guessable):,} values that a guess of {GUESS_BITS} bits predicts show in the "
                f"traces; {key_bits - left} of {key_bits} key bits recovered from {used}"
            )
        else:
            summary = f"the key {self._key.hex()} was recovered from {used}"
        outcome: Outcome = "broken" if guessable else "checked"
        figures = {
            "recovered": not left,
            "key": self._key.hex(),
            "key_bits": key_bits,
            "traces": traces,
            "ranks": [{"traces": n, "log2_rank": bits} for n, bits in best.bits_left.items()],
            "locating_traces": looked,
            "window": str(probe.window),
            "instructions": probe.aligned_samples,
        }
        scope = {
            "inputs": str(self._options.inputs),
            "guesses_from": self._cipher.build.variant.name,
            **self._device.scope(order=1),
        }
        findings = findings_of(self._device, guessable)
        verdict = Verdict(outcome, summary, findings, LIMITS, figures, scope)
        if not self._sides:
            reason = f"there are no guesses, since {self._analysis.why_all_masked}"
            verdict = replace(verdict, outcome="unchecked", summary=reason)
        return self._device.noting_fork(verdict)


def _left(progress: _Progress) -> int:
    return list(progress.bits_left.values())[-1]


def findings_of(device: Device, seen: Mapping[Node, Sighting]) -> tuple[Finding, ...]:
    """Returns a finding for each instruction at which values show, the strongest first."""
    probe = device.probe
    places: dict[tuple[int, int], list[Node]] = {}
    for node in sorted(seen, key=lambda node: (-seen[node].correlation, node.number)):
        channel, position = divmod(seen[node].sample, len(probe.addresses))
        places.setdefault((channel, int(probe.addresses[position])), []).append(node)
    return tuple(
        probe.finding(
            address,
            device.channels[channel],
            f"correlation {seen[nodes[0]].correlation:.2f}",
            len(nodes),
        )
        for (channel, address), nodes in places.items()
    )
