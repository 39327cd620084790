"""The interface of a site: a place where firmware runs, such as this machine or a board."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from cipherbench.build.firmware import Firmware
from cipherbench.model.platform import Platform
from cipherbench.model.record import Clock
from cipherbench.targets.link.session import Session

#: The resource of cells whose timings any other work on this machine would spoil.
WHOLE_MACHINE = "this machine"


class Site(Protocol):
    @property
    def platforms(self) -> Sequence[str]:
        """The platforms that run here when the user names none. Empty for the usual default."""

    def own_platform(self, name: str) -> Platform | None:
        """Returns the platform of this name if the site has it, as it has a described board's."""

    def rehearses(self, platform: Platform) -> bool:
        """Whether a cell runs in the simulator first, for its stack and to spare a crash here."""

    def require(self, platform: Platform) -> None:
        """Raises CipherbenchError, before any cell runs, if the platform cannot run here."""

    def features(self, platform: Platform) -> frozenset[str]: ...

    def choices(self, platform: Platform) -> Sequence[Site]:
        """Returns the parts of this site, such as its boards, of which any can run the cell."""

    def resource(self, platform: Platform) -> str | None:
        """Returns the name of what a cell needs exclusively while it runs, or None.

        Cells with the same resource are built in parallel, but run one at a time.
        """

    def open(self, firmware: Firmware, timeout_s: float | None) -> AbstractContextManager[Session]:
        """Starts the firmware, and gives a session on it. With no timeout, the defaults apply."""

    def clock(self, session: Session) -> Clock: ...

    def describe(self, platform: Platform, clock: Clock | None = None) -> dict[str, object]:
        """Returns what a record's provenance says of this site, with more if the clock is known."""

    def options(self, platform: Platform) -> list[str]:
        """Returns the options of the command line that choose this site."""
