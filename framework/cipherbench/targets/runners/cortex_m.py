"""Runs Cortex-M firmware in the simulator, which plays the board's end of the serial line."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cipherbench.model.chips import CortexMModel
from cipherbench.model.failure import CellFailure
from cipherbench.model.image import Image
from cipherbench.model.platform import Platform
from cipherbench.targets.link.base import Observation, Simulator
from cipherbench.targets.sim import Chip, Machine, Stop, native
from cipherbench.targets.sim.machine import SLICE_CYCLES
from cipherbench.targets.trace.isa import THUMB

if TYPE_CHECKING:
    from cipherbench.targets.trace.chunks import Tracer

ISA = THUMB
_NO_WAIT = (
    "The code reads the chip's random number generator, which is always ready in the simulator. "
    "The figures leave out any wait for it."
)


class SimulatedLink:
    """The machine runs only while the host waits for a reply."""

    lossless = True
    watches_stack = True
    isa = THUMB

    def __init__(self, machine: Machine, cycle_limit: int | None) -> None:
        self.machine = machine
        self.memory = machine.chip.memory
        self._cycle_limit = cycle_limit or 2**63
        self._failure: CellFailure | None = None

    def send(self, data: bytes) -> None:
        self.machine.send(data)

    def receive(self, timeout_s: float) -> bytes:
        machine = self.machine
        deadline = time.monotonic() + timeout_s
        while self._failure is None:
            stop = machine.run(min(self._cycle_limit - machine.cycles, SLICE_CYCLES))
            goes_on = stop is Stop.LIMIT and machine.cycles < self._cycle_limit
            if not goes_on and stop is not Stop.WAITING:
                self._failure = machine.failure(stop)
            output = machine.take_output()  # what was said before a failure is delivered first
            if output or stop is Stop.WAITING:
                return output
            if self._failure is None and time.monotonic() >= deadline:
                return b""
        raise self._failure

    def observations(self) -> list[Observation]:
        calls = self.machine.take_calls()
        return [
            Observation(c.instructions, c.stack_bytes, marked_cycles=c.marked_cycles) for c in calls
        ]

    def trace(self, tracer: Tracer | None) -> None:
        self.machine.tracer = tracer

    def mark_code(self, addresses: range) -> None:
        self.machine.mark_code(addresses)

    def caveats(self) -> list[str]:
        return [_NO_WAIT] if self.machine.random_words else []


def require(platform: Platform) -> None:
    Chip.of(platform)
    native.core()


def simulator(platform: Platform) -> Simulator:
    """The platform's description of its flash is part of the model, and so of its revision."""
    revision = str(native.MODEL_REVISION)
    if flash := platform.chip_as(CortexMModel).flash.model_dump(exclude_defaults=True):
        revision += f"-{hashlib.sha256(json.dumps(flash, sort_keys=True).encode()).hexdigest()[:6]}"
    return Simulator(f"Unicorn {native.unicorn_version()}", revision)


@contextmanager
def start(image: Image, platform: Platform, cycle_limit: int | None) -> Iterator[SimulatedLink]:
    with Machine(Chip.of(platform), image) as machine:
        yield SimulatedLink(machine, cycle_limit)
