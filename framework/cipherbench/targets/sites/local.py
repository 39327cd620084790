"""The default site, which is this machine: the platform's simulator, or a process."""

from __future__ import annotations

import contextlib
import importlib
import os
import socket
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, cast

from cipherbench import limits
from cipherbench.build.firmware import Firmware
from cipherbench.model.platform import Platform
from cipherbench.model.record import SIMULATED_CLOCKS, Clock
from cipherbench.targets import runners
from cipherbench.targets.computer import this_computer
from cipherbench.targets.link.base import CYCLE_LIMIT, Runner
from cipherbench.targets.link.session import Session
from cipherbench.targets.sites.base import WHOLE_MACHINE, Site
from cipherbench.targets.trace.isa import Isa


@dataclass(frozen=True)
class Local:
    platforms: ClassVar[Sequence[str]] = ()

    def own_platform(self, name: str) -> None:
        return None

    def rehearses(self, platform: Platform) -> bool:
        return False

    def require(self, platform: Platform) -> None:
        runner_of(platform).require(platform)

    def features(self, platform: Platform) -> frozenset[str]:
        if platform.probes:
            return this_computer().features(platform)
        effects = platform.effects_in_force()
        return frozenset(
            [*platform.features, *(name for each in effects for name in each.features)]
        )

    def choices(self, platform: Platform) -> Sequence[Site]:
        return [self]

    def resource(self, platform: Platform) -> str | None:
        return None if platform.clock in SIMULATED_CLOCKS else WHOLE_MACHINE

    @contextlib.contextmanager
    def open(self, firmware: Firmware, timeout_s: float | None) -> Iterator[Session]:
        platform = replace(firmware.build.platform, unit=firmware.build.variant.unit)
        cycle_limit = None if timeout_s else CYCLE_LIMIT
        with runner_of(platform).start(firmware.image, platform, cycle_limit) as link:
            yield Session(link, firmware, timeout_s or limits.CELL_SECONDS)

    def clock(self, session: Session) -> Clock:
        stated = session.firmware.build.platform.clock
        return stated if stated in SIMULATED_CLOCKS else cast(Clock, session.clock)

    def describe(self, platform: Platform, clock: Clock | None = None) -> dict[str, object]:
        facts: dict[str, object] = {"runner": platform.runner, "accuracy": platform.accuracy}
        if simulator := runner_of(platform).simulator(platform):
            facts |= simulator.provenance()
        if platform.clock not in SIMULATED_CLOCKS:
            computer = this_computer()
            facts |= {"host": socket.gethostname(), **computer.describe(platform)}
            facts["load_average"] = round(os.getloadavg()[0], 2)
            facts["warnings"] = computer.warnings(platform, clock)
        return facts

    def options(self, platform: Platform) -> list[str]:
        return []


LOCAL = Local()


def isa_of(platform: Platform) -> Isa | None:
    """Returns the instruction set of a platform whose runner gives a `TracedLink`."""
    return getattr(runner_of(platform), "ISA", None)


def runner_of(platform: Platform) -> Runner:
    """Returns the runner's module, whose name was checked when the manifest was read."""
    return cast(Runner, importlib.import_module(f"{runners.__name__}.{platform.runner}"))
