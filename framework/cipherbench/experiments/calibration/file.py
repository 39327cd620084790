"""The file that `calibrate` writes, and how it is replayed in today's model."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal

from cipherbench.experiments.calibration.sequences import LOOP, REPEATS, cycles_of_turn
from cipherbench.model.record import Clock
from cipherbench.schema import Strict
from cipherbench.targets.sim import Chip, Machine, Register


class TimedSequence(Strict):
    kind: str
    code: str
    offset: int
    address: int
    function: str  # its machine code, in hexadecimal
    board: float  # the cycles of a turn of its loop
    model: float


class TimedPhase(Strict):
    variant: str
    scenario: str
    phase: str
    board: int
    model: int


class Calibration(Strict):
    """It names the chip and the compiler, and nothing of its owner or of their machine."""

    format: Literal[1] = 1
    cipherbench: str
    platform: str
    clock: Clock  # `counter` on silicon, and `model` on a virtual chip
    compiler: str
    settings: dict[str, Any]
    caches: str | None
    model_revision: str
    chip: dict[str, Any]  # as the simulator takes it
    buffer: int  # the address that the functions were given
    stack: int
    sequences: list[TimedSequence]
    phases: list[TimedPhase]


@dataclass(frozen=True)
class KindError:
    """The model's cycles less the board's, for one occurrence of a sequence."""

    kind: str
    sequences: int
    differing: int
    mean_error: float
    worst_error: float
    worst_sequence: str | None


def errors_by_kind(timed: list[TimedSequence]) -> Iterator[KindError]:
    """An error of the loop itself counts against its own kind alone."""
    loops = {each.offset: each.model - each.board for each in timed if not each.code}
    kinds: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for each in timed:
        error = each.model - each.board
        error = (error - loops[each.offset]) / REPEATS if each.code else error
        kinds[each.kind].append((error, each.code or f"the loop's {LOOP}"))
    for kind, errors in kinds.items():
        worst, code = max(errors, key=lambda each: abs(each[0]))
        differing = sum(error != 0 for error, _ in errors)
        mean = round(fmean(error for error, _ in errors), 3)
        yield KindError(kind, len(errors), differing, mean, worst, code if worst else None)


def replay(calibration: Calibration) -> list[TimedSequence]:
    """Returns the sequences with the cycles of today's model. It needs no compiler."""
    with Machine(Chip.model_validate(calibration.chip)) as machine:
        for each in calibration.sequences:
            machine.write(each.address, bytes.fromhex(each.function))
        machine.set(Register.SP, calibration.stack)

        def call(address: int, turns: int) -> int:
            return machine.call(address, [calibration.buffer, turns], 10**6)[1].cycles

        return [
            each.model_copy(update={"model": cycles_of_turn(functools.partial(call, each.address))})
            for each in calibration.sequences
        ]
