"""Runs an image through a debug probe alone. A debugger's console is the link to the firmware."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from cipherbench.model.chips import CortexMModel
from cipherbench.model.failure import CellFailure
from cipherbench.targets.link.channel import LineFault
from cipherbench.targets.runners.pipes import ProcessLink, spawn
from cipherbench.targets.sites.board import Board
from cipherbench.targets.sites.flash_image import FlashImage
from cipherbench.targets.sites.loaders import last_errors, openocd_setup, tcl_word
from cipherbench.targets.sites.port import holders

_READY = "cipherbench-ready"
_POLL_SECONDS = 0.05
#: All users must agree on it, so it does not follow TMPDIR.
_LOCKS = Path("/tmp")
#: The part numbers in CPUID, from each core's Technical Reference Manual.
_PARTS = {
    **{"cortex-m0": 0xC20, "cortex-m0plus": 0xC60, "cortex-m3": 0xC23, "cortex-m4": 0xC24},
    **{"cortex-m7": 0xC27, "cortex-m23": 0xD20, "cortex-m33": 0xD21, "cortex-m55": 0xD22},
    "cortex-m85": 0xD23,
}
#: Faults that another attempt may not meet.
_PASSING = {
    "missing": "the probe is missing: plug it in, and check 'probe' and 'probe_serial'",
    "busy": "the probe is busy: close the debugger that is using it",
    "connecting": "the probe finds no chip: check its wires, the power, 'target' and 'transport'",
    "lost": "the probe was unplugged, or has lost the chip",
    "halted": "the core halted at {detail}: a breakpoint, or a fault in the fault handler",
}
#: Faults that need the user.
_LASTING = {
    "denied": "no permission to use the probe: install its udev rules, and plug it in again",
    "several": "several probes are connected: give the board its 'probe_serial'",
    "locked": "the chip is locked, or asleep. Unlocking erases it, so use its maker's tool",
    "target": "pyOCD does not know the target. {detail}",
    "core": "the board's core is wrong: the chip has a {detail}",
    "memory": "the memory map is wrong: not all of '{detail}' is RAM on this chip",
    "flash": "the memory map is wrong: the chip has no main flash at {detail}",
    "kinetis": "code at 0x400 could lock a Kinetis chip: start 'flash' at 0x1000 or later",
    "command": "one of the board's 'commands' failed: {detail}",
}
#: The debuggers' own words for some faults. These say more than the step that failed.
_SIGNS = {
    "denied": r"LIBUSB_ERROR_ACCESS|Access denied|Permission denied",
    "busy": r"LIBUSB_ERROR_BUSY|claim interface|Resource busy",
    "missing": r"open failed|unable to find a matching|No J-Link device|no device found"
    r"|'Failed to connect'|Failed to connect:",
    "locked": r"Security Bit Set|RDP level [12]|AP lock engaged|is secured|is locked"
    r"|device protected",
}


class ProbeLink(ProcessLink):
    """As on a serial line, one request goes at a time, and each has its own deadline."""

    lossless = False

    def __init__(self, process: subprocess.Popen[bytes], board: Board) -> None:
        super().__init__(process)
        self._loader = board.loader
        self.started = False
        self.watches_stack = board.entry.rehearse

    def keep(self, message: bytes) -> None:
        self.messages = (self.messages + message)[-(2**16) :]

    def ended(self, status: int) -> CellFailure:
        log = self.messages.decode(errors="replace")
        fault, detail = (re.findall(r"^fault (\w+): (.*)", log, re.MULTILINE) or [("", "")])[-1]
        if fault in ("", "connecting", "flash"):
            fault = next((name for name, sign in _SIGNS.items() if re.search(sign, log)), fault)
        if not fault and self.started:  # some drivers end the program when their probe goes
            fault = "lost"
        if fault == "core":
            names = {str(part): name for name, part in _PARTS.items()}
            detail = names.get(detail, f"core with the part number {int(detail):#x}")
        if fault in _LASTING:
            return CellFailure("runner_failed", _LASTING[fault].format(detail=detail.strip()))
        cause = _PASSING.get(fault, f"{self._loader} ended with exit status {status}")
        return LineFault(f"{cause.format(detail=detail)}. It said: {last_errors(log)}")


@contextlib.contextmanager
def open_probe(board: Board, image: FlashImage) -> Iterator[ProbeLink]:
    """Loads and starts the image, and holds the probe until the context ends."""
    with _locked(board), tempfile.TemporaryDirectory(prefix="cipherbench-") as folder:
        file = Path(folder, "image.bin")
        file.write_bytes(image.data)
        with spawn(_command(board, image, file)) as process:
            link, seconds = ProbeLink(process, board), board.entry.flash_seconds
            if not link.wait_for(_READY.encode(), seconds):
                raise LineFault(f"{board.loader} hung, and was ended after {seconds:g} s")
            link.started = True
            yield link


def _command(board: Board, image: FlashImage, file: Path) -> list[str]:
    chip, settings = board.platform.chip_as(CortexMModel), board.platform.settings
    job = {
        "part": _PARTS[board.loading.core or chip.core],
        "ram": [chip.ram_base, settings["ram_bytes"]],
        "code": [chip.flash_base, settings["flash_bytes"]],
        "in_ram": int(board.loading.in_ram),
        "image": str(file),
        "address": image.address,
        "size": len(image.data),
        "commands": board.loading.commands,
        "ready": _READY,
        "parent": os.getpid(),
    }
    if board.loader == "pyocd":
        job |= {"target": board.loading.target, "serial": board.entry.probe_serial}
        return [sys.executable, "-m", f"{__package__}.pyocd_console", json.dumps(job)]
    variables = "; ".join(f"set cb_{name} {_tcl_value(value)}" for name, value in job.items())
    script = tcl_word(str(Path(__file__).with_name("probe.tcl")))
    return [*openocd_setup(board), "-c", f"{variables}; source {script}"]


def _tcl_value(value: object) -> str:
    if isinstance(value, list):
        return f"[list {' '.join(map(_tcl_value, value))}]"
    return tcl_word(str(value))


def lock_file(board: Board) -> Path:
    name = board.entry.probe_serial or board.probe or board.loader
    return _LOCKS / f"cipherbench-probe-{hashlib.sha256(name.encode()).hexdigest()[:16]}.lock"


@contextlib.contextmanager
def _locked(board: Board) -> Iterator[None]:
    """Waits for any other run that is using the probe, as `open_port` does for a port."""
    path, seconds = lock_file(board), board.entry.wait_seconds
    with contextlib.suppress(FileExistsError):
        path.touch(exist_ok=False)
        path.chmod(0o444)
    deadline = time.monotonic() + seconds
    with path.open("rb") as file:
        while True:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                reason = f"the probe is busy{holders(str(path))}; waited {seconds:g} s"
                raise CellFailure("runner_failed", reason)
            time.sleep(_POLL_SECONDS)
        yield
