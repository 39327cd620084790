"""The site of `--ssh`, which copies the program to a Linux machine and runs it there."""

from __future__ import annotations

import contextlib
import math
import os
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, cast

from cipherbench import limits
from cipherbench.build.firmware import Firmware
from cipherbench.errors import CipherbenchError
from cipherbench.model.failure import CellFailure
from cipherbench.model.platform import Platform
from cipherbench.model.record import Clock
from cipherbench.targets import computer
from cipherbench.targets.computer import Computer
from cipherbench.targets.link.channel import LineFault
from cipherbench.targets.link.session import Session
from cipherbench.targets.runners.pipes import ProcessLink, spawn
from cipherbench.targets.sites.base import Site
from cipherbench.targets.sites.local import LOCAL
from cipherbench.tools import require_tool, run_tool

_OPTIONS = ("BatchMode=yes", "ConnectTimeout=10", "ServerAliveInterval=5", "ServerAliveCountMax=3")
_CONNECTION_FAILED = 255
_ASKING_SECONDS = 30
_COPYING_SECONDS = 60
_READY = "cipherbench-ready"
_WHAT_TIMED = {
    "timer": "its monotonic timer, in nanoseconds",
    "tsc": "its time-stamp counter",
}


def _command(program: Sequence[str], host: str, script: str) -> list[str]:
    """Returns the ssh command that runs a script on the host.

    The script must have no single quote, backslash or newline, so that any login shell passes it on
    unchanged.
    """
    options = [word for option in _OPTIONS for word in ("-o", option)]
    return [*program, *options, "-T", "--", host, f"exec sh -c '{script}'"]


def connect(host: str) -> Remote:
    """Returns the site of a host, after asking for its processor. Raises CipherbenchError."""
    try:
        program = shlex.split(os.environ.get("CIPHERBENCH_SSH", "")) or ["ssh"]
    except ValueError as error:
        raise CipherbenchError(f"CIPHERBENCH_SSH: {str(error).lower()}.") from None
    require_tool(program[0], ["openssh-client"], "--ssh")
    try:
        done = run_tool(_command(program, host, computer.SURVEY), _ASKING_SECONDS)
    except subprocess.TimeoutExpired:
        raise CipherbenchError(f"ssh {host} gave no answer in {_ASKING_SECONDS} s.") from None
    found = Computer.parse(done.stdout)
    if done.returncode or not found.machine:
        raise CipherbenchError(
            f"ssh {host} failed: {done.stdout.strip()[-400:]}\n"
            f"`ssh {host} true` must work without asking for anything."
        )
    return Remote(tuple(program), host, found)


class _SshLink(ProcessLink):
    def __init__(self, process: subprocess.Popen[bytes], host: str) -> None:
        super().__init__(process)
        self._host = host
        self.started = False

    def ended(self, status: int) -> CellFailure:
        said = self.messages.decode(errors="replace").strip() or "it gave no reason"
        if status == _CONNECTION_FAILED or status < 0:
            return LineFault(f"the ssh connection to {self._host} dropped: {said}")
        if not self.started and super().ended(status).status != "unsupported":
            return CellFailure("runner_failed", f"{self._host} cannot start the program: {said}")
        return super().ended(status)

    def copy(self, program: bytes) -> None:
        """Sends the program, and waits until the remote shell says that it has stored it.

        Anything sent before then could be swallowed by `head`.
        """
        self.send(program)
        if not self.wait_for(_READY.encode(), _COPYING_SECONDS):
            raise LineFault(f"copying to {self._host} took over {_COPYING_SECONDS} s")


@dataclass(frozen=True)
class Remote:
    program: tuple[str, ...]
    host: str
    computer: Computer
    platforms: ClassVar[Sequence[str]] = ("host",)

    def own_platform(self, name: str) -> None:
        return None

    def rehearses(self, platform: Platform) -> bool:
        return False

    def require(self, platform: Platform) -> None:
        if "hosted" not in platform.features:
            raise CipherbenchError(
                f"--ssh runs Linux programs, and {platform.name} makes none. Use --board."
            )
        machines = platform.chip.machines
        if machines and self.computer.machine not in machines:
            raise CipherbenchError(
                f"{self.host} is {self.computer.machine}, and {platform.name} builds for "
                f"{machines[0]}. Choose its platform with -p."
            )
        LOCAL.require(platform)  # round keys that are linked in are worked out here

    def features(self, platform: Platform) -> frozenset[str]:
        return self.computer.features(platform)

    def choices(self, platform: Platform) -> Sequence[Site]:
        return [self]

    def resource(self, platform: Platform) -> str:
        return self.host

    @contextlib.contextmanager
    def open(self, firmware: Firmware, timeout_s: float | None) -> Iterator[Session]:
        seconds = timeout_s or limits.CELL_SECONDS
        program = firmware.image.data
        core = self.computer.core_for(firmware.build.platform)
        # The file is unlinked before it runs and its time is limited, so nothing is left behind
        # however the connection ends.
        script = (
            f'f=$(mktemp) || exit; head -c {len(program)} >"$f" && chmod 700 "$f" && '
            f'command exec 3<"$f"; s=$?; rm -f "$f"; [ $s = 0 ] || exit $s; '
            f"ulimit -t {math.ceil(seconds) + 5}; printf {_READY}; "
            f"{'' if core is None else f'{computer.CORE_VARIABLE}={core} '}exec /proc/self/fd/3"
        )
        with spawn(_command(self.program, self.host, script)) as process:
            link = _SshLink(process, self.host)
            link.copy(program)
            session = Session(link, firmware, seconds)
            link.started = True
            yield session

    def clock(self, session: Session) -> Clock:
        return cast(Clock, session.clock)

    def describe(self, platform: Platform, clock: Clock | None = None) -> dict[str, object]:
        warnings = self.computer.warnings(platform, clock)
        if clock in _WHAT_TIMED and platform.settings.get("counter") == "auto":
            warnings.insert(
                0,
                f"{self.host} offers programs no PMU{self.computer.perf_advice()}, "
                f"so it was timed with {_WHAT_TIMED[clock]}.",
            )
        return {
            "runner": "ssh",
            "accuracy": f"Measured on {self.host}, and subject to its load and clock scaling.",
            **self.computer.describe(platform),
            "host": self.host,
            "warnings": warnings,
        }

    def options(self, platform: Platform) -> list[str]:
        return ["--ssh", self.host]
