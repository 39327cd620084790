"""Reads a Linux machine's processor, and the settings that can disturb its timings."""

from __future__ import annotations

import functools
import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from cipherbench.model.platform import Platform
from cipherbench.model.record import Clock
from cipherbench.tools import run_tool

_CPUS = "/sys/devices/system/cpu"
_NO_TURBO, _BOOST = f"{_CPUS}/intel_pstate/no_turbo", f"{_CPUS}/cpufreq/boost"
_FAST_CORES = "/sys/devices/cpu_core/cpus"  # only on Intel's hybrid processors
#: Tells platforms/linux/hal.c which core to stay on.
CORE_VARIABLE = "CIPHERBENCH_CORE"
_PARANOIA = "/proc/sys/kernel/perf_event_paranoid"
#: A shell script whose every line of output is `source:text`.
SURVEY = (
    "echo machine:$(uname -m); "
    f"grep -s . /proc/cpuinfo /proc/loadavg {_PARANOIA} {_NO_TURBO} {_BOOST} {_FAST_CORES} "
    f"{_CPUS}/cpu[0-9]*/cpufreq/scaling_governor; true"
)
#: Arm's part numbers, since Linux prints no name for its cores.
_ARM_PARTS = {
    **{"0xc07": "A7", "0xc08": "A8", "0xc09": "A9", "0xc0f": "A15", "0xd03": "A53"},
    **{"0xd05": "A55", "0xd07": "A57", "0xd08": "A72", "0xd09": "A73", "0xd0b": "A76"},
}
_FAST, _SLOW = " (performance core)", " (efficiency core)"


@dataclass(frozen=True)
class Computer:
    machine: str  # as `uname -m` gives it
    cores: tuple[tuple[int, str], ...]  # the number and the name of each
    flags: frozenset[str]
    governor: str | None
    turbo: bool | None
    load_average: float | None
    perf_paranoia: int | None

    @classmethod
    def parse(cls, survey: str) -> Computer:
        said: dict[str, list[str]] = defaultdict(list)
        for line in survey.splitlines():
            source, _, text = line.partition(":")
            said["governor" if source.endswith("governor") else source].append(text.strip())
        first = {source: lines[0] for source, lines in said.items()}
        cpuinfo = "\n".join(said["/proc/cpuinfo"])
        flags = re.search(r"^(?:flags|Features)\s*:(.*)", cpuinfo, re.MULTILINE)
        turbo = None
        if _NO_TURBO in first or _BOOST in first:
            turbo = first.get(_NO_TURBO) == "0" or first.get(_BOOST) == "1"
        return cls(
            machine=first.get("machine", ""),
            cores=_with_kinds(_cores(cpuinfo), first.get(_FAST_CORES)),
            flags=frozenset(flags[1].split() if flags else ()),
            governor=", ".join(sorted(set(said["governor"]))) or None,
            turbo=turbo,
            load_average=float(load.split()[0]) if (load := first.get("/proc/loadavg")) else None,
            perf_paranoia=int(first[_PARANOIA]) if _PARANOIA in first else None,
        )

    def features(self, platform: Platform) -> frozenset[str]:
        flags = {None, *self.flags}
        return frozenset(name for name in platform.features if platform.probes.get(name) in flags)

    def core_for(self, platform: Platform) -> int | None:
        """Returns a core of the platform's type, or else a fast one. With no choice it is None."""
        wanted = [n for n, name in self.cores if name == platform.chip.cpu or name.endswith(_FAST)]
        return wanted[-1] if 0 < len(wanted) < len(self.cores) else None

    def _names(self, platform: Platform) -> list[str]:
        core = self.core_for(platform)
        return sorted({name for number, name in self.cores if core in (None, number)})

    def describe(self, platform: Platform) -> dict[str, object]:
        return {
            "cpu": " or ".join(self._names(platform)) or None,
            "governor": self.governor,
            "turbo": self.turbo,
            "load_average": self.load_average,
        }

    def warnings(self, platform: Platform, clock: Clock | None) -> list[str]:
        """Returns warnings about mismatched cores, and about a clock rate that varies.

        The clock rate matters only for `tsc` and `timer`, since a cycle counter follows the core.
        """
        found = []
        names, wanted = self._names(platform), platform.chip.cpu
        if clock and len(names) > 1:
            found.append(f"the cores differ, and any may have run it: {', '.join(names)}.")
        elif clock and wanted and names and names != [wanted]:
            found.append(f"the figures of {platform.name} are from a {names[0]}, not a {wanted}.")
        if clock in ("tsc", "timer"):
            if self.governor not in (None, "performance", "userspace"):
                found.append(
                    f"the governor is {self.governor}, so the clock rate varies and timings "
                    "with it: run `sudo cpupower frequency-set -g performance` there."
                )
            if self.turbo:
                found.append("turbo is on, so the clock rate varies and timings with it.")
        return found

    def perf_advice(self) -> str:
        if self.perf_paranoia is None or self.perf_paranoia <= 2:
            return ""
        return " (try `sudo sysctl kernel.perf_event_paranoid=2` there)"


def _cores(cpuinfo: str) -> tuple[tuple[int, str], ...]:
    cores = []
    _, *pieces = re.split(r"^processor\s*: *(\d+)$", cpuinfo, flags=re.MULTILINE)
    for number, text in zip(pieces[::2], pieces[1::2], strict=True):
        fields = dict(re.findall(r"^(\w[\w ]*?)\s*: *(.*)", text, re.MULTILINE))
        name = fields.get("model name") or fields.get("cpu model")
        if part := fields.get("CPU part"):
            maker = fields.get("CPU implementer")
            known = maker == "0x41" and part in _ARM_PARTS
            name = f"Cortex-{_ARM_PARTS[part]}" if known else f"part {part} of maker {maker}"
        if name:
            cores.append((int(number), name))
    return tuple(cores)


def _with_kinds(
    cores: tuple[tuple[int, str], ...], fast: str | None
) -> tuple[tuple[int, str], ...]:
    """Tells the cores of a hybrid processor apart by name. `fast` is a list such as `0-11,16`."""
    if not fast:
        return cores
    spans = [(int(low), int(high or low)) for low, high in re.findall(r"(\d+)-?(\d*)", fast)]
    return tuple(
        (number, name + (_FAST if any(low <= number <= high for low, high in spans) else _SLOW))
        for number, name in cores
    )


@functools.cache
def this_computer() -> Computer:
    """Returns this machine, with only the cores that `taskset` or CIPHERBENCH_CORE allow."""
    found = Computer.parse(run_tool(["/bin/sh", "-c", SURVEY], 30).stdout)
    chosen = os.environ.get(CORE_VARIABLE, "")
    allowed = {int(chosen)} if chosen.isdecimal() else os.sched_getaffinity(0)
    return replace(found, cores=tuple(core for core in found.cores if core[0] in allowed))
