"""Finds the boards and debug probes that the kernel lists. No device is opened."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cipherbench.model.chips import Loading
from cipherbench.model.platform import Platform
from cipherbench.targets.sites.port import access_problem

#: OpenOCD's script for a sort of probe, by a pattern for `vendor:product` and the device's names.
_PROBES = {
    "interface/stlink.cfg": r"^0483:37(44|48|4[bdef]|5[2-57]) ",
    "interface/jlink.cfg": r"^1366:",
    "interface/cmsis-dap.cfg": r"CMSIS-DAP",
}


@dataclass(frozen=True)
class Connected:
    platform: str
    serial: str | None  # of its probe
    ports: tuple[Path, ...]  # those that reach the chip
    problem: str | None


@dataclass(frozen=True)
class Probe:
    script: str
    name: str
    serial: str | None
    problem: str | None


def connected_boards(platforms: Iterable[Platform], root: Path = Path("/")) -> Iterator[Connected]:
    known: dict[str, tuple[str, Loading]] = {}
    for platform in platforms:
        if loading := platform.chip.loading:
            known = dict.fromkeys(loading.usb, (platform.name, loading)) | known
    for usb_id, device in _devices(root):
        if usb_id not in known:
            continue
        name, loading = known[usb_id]
        terminals = [*device.glob("*/tty/tty*"), *device.glob("*/ttyUSB*")]
        ports = tuple(root / "dev" / terminal.name for terminal in sorted(terminals))
        ports = () if loading.needs_adapter else ports
        own = [] if loading.loader == "bossac" else [_node(device, root)]  # the others speak USB
        yield Connected(name, _read(device / "serial") or None, ports, _problem([*ports, *own]))


def connected_probes(root: Path = Path("/")) -> Iterator[Probe]:
    for usb_id, device in _devices(root):
        name = _read(device / "product")
        said = " ".join([usb_id, name, *map(_read, device.glob("*/interface"))])
        if script := next((s for s, sign in _PROBES.items() if re.search(sign, said)), None):
            serial = _read(device / "serial")
            problem = _problem([_node(device, root)])
            yield Probe(script, name or usb_id, serial if serial.isalnum() else None, problem)


def _devices(root: Path) -> Iterator[tuple[str, Path]]:
    for device in sorted((root / "sys/bus/usb/devices").glob("*")):
        yield f"{_read(device / 'idVendor')}:{_read(device / 'idProduct')}", device


def _node(device: Path, root: Path) -> Path:
    return root.joinpath("dev/bus/usb", *(f"{_read(device / k):0>3}" for k in ("busnum", "devnum")))


def _problem(needed: Iterable[Path]) -> str | None:
    problems = (access_problem(path) for path in needed if path.exists())
    return "; ".join(filter(None, problems)) or None


def _read(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text(errors="replace").strip()
    return ""
