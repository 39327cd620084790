"""The interfaces `Runner`, which starts an image, and `Link`, a byte stream to that image."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from cipherbench.model.image import Image
from cipherbench.model.platform import Platform
from cipherbench.model.record import FIRST_MODEL_REVISION

CYCLE_LIMIT = 2**31


@dataclass(frozen=True)
class StrayRead:
    """A read of one of the guards around the buffers."""

    program_counter: int
    address: int


@dataclass(frozen=True)
class Observation:
    """What a simulator saw of one call, from the function's first instruction to its return."""

    instructions: int | None = None
    stack_bytes: int | None = None  # the stack pointer on entry minus its lowest value
    cycles: int | None = None  # only where the firmware has no counter to read
    #: The cycles that the simulator behind FELICS's published figures would charge on top.
    overcount: int = 0
    marked_cycles: int = 0  # see `MarksCode`
    stray_read: StrayRead | None = None  # the call's first, where the simulator looks for them


class Link(Protocol):
    """A byte stream to running firmware. `Channel` adds the framing and the deadlines."""

    #: Requests may be sent ahead of their replies: nothing is lost and nothing blocks.
    lossless: bool
    #: `observations` gives the stack depth, so the firmware need not paint its stack.
    watches_stack: bool

    def send(self, data: bytes) -> None: ...

    def receive(self, timeout_s: float) -> bytes:
        """Returns the bytes received, which are none after a timeout or if the firmware is idle.

        Raises CellFailure when the firmware has crashed or the stream has ended.
        """

    def observations(self) -> list[Observation]:
        """Returns an observation of each call that ended since it was last called.

        Real hardware gives none.
        """


@runtime_checkable
class HasCaveats(Protocol):
    def caveats(self) -> list[str]:
        """Returns a warning for each thing that the firmware did and that is not truly timed."""


@runtime_checkable
class MarksCode(Protocol):
    """A link that can count the cycles of some code apart, as `Observation.marked_cycles`."""

    def mark_code(self, addresses: range) -> None: ...


@dataclass(frozen=True)
class Simulator:
    """What a record says of the program that counted its cycles or instructions."""

    name: str  # with its version
    #: Changes whenever the same image could get another count.
    model_revision: str = FIRST_MODEL_REVISION

    def provenance(self) -> dict[str, object]:
        return {"simulator": self.name, "model_revision": self.model_revision}


class Runner(Protocol):
    """The functions of a module in `targets/runners`, which runs images on this machine.

    If its links are `TracedLink`s, the module also has their instruction set as `ISA`.
    """

    def require(self, platform: Platform) -> None:
        """Raises CipherbenchError, saying what to install, if the runner cannot work here."""

    def simulator(self, platform: Platform) -> Simulator | None:
        """Returns None if images run on this machine's own processor."""

    def start(
        self, image: Image, platform: Platform, cycle_limit: int | None
    ) -> AbstractContextManager[Link]:
        """Boots the image. A simulator raises a `timeout` CellFailure at the cycle limit."""
