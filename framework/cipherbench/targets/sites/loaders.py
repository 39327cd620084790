"""The loaders, which flash an image to a board and start it.

A loader's success is not trusted: the session then checks the firmware's build id.
"""

from __future__ import annotations

import importlib.util
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cipherbench.errors import CipherbenchError
from cipherbench.model.image import Image
from cipherbench.targets.link import protocol
from cipherbench.targets.link.channel import LineFault
from cipherbench.targets.sites.board import Board
from cipherbench.targets.sites.flash_image import FlashImage
from cipherbench.targets.sites.port import SerialLink
from cipherbench.tools import require_tool, run_tool

_ERASE_BAUD = 1200
_ERASE_SECONDS = 0.7  # the Due's USB bridge works the erase and reset pins for half a second
_BREAKPOINT = b"\x00\xbe"
_SHOWN_LINES = 4
_PROBE_KHZ = 1000  # unless the target's script chooses


def openocd_setup(board: Board) -> list[str]:
    """Returns the start of an OpenOCD command, which touches no probe and opens no network port."""
    words = ["openocd", "-c", "gdb_port disabled; tcl_port disabled; telnet_port disabled"]
    words += ["-c", f"source [find {tcl_word(board.probe or '')}]"]
    if serial := board.entry.probe_serial:
        words += ["-c", f"adapter serial {tcl_word(serial)}"]
    if transport := board.entry.transport or board.loading.transport:
        # The probe's script may have chosen already, or offer it only under another name.
        words += ["-c", f"catch {{transport select {transport}}}"]
    words += ["-c", f"adapter speed {_PROBE_KHZ}"]
    return [*words, "-c", f"source [find {tcl_word(board.loading.target or '')}]"]


def tcl_word(text: str) -> str:
    return re.sub(r"""[^\S\n]|["#$;\[\\\]{}]""", r"\\\g<0>", text).replace("\n", r"\n")


def last_errors(log: str) -> str:
    """Returns the last few lines of a loader's output that tell of an error, or else the last."""
    lines = [line.strip()[:200] for line in log.splitlines() if line.strip()]
    errors = [line for line in lines if re.search("error|fail", line, re.IGNORECASE)]
    return "\n".join(list(dict.fromkeys(errors or lines))[-_SHOWN_LINES:])


def _openocd(board: Board, image: FlashImage, link: SerialLink) -> None:
    # `program` would pad the image to whole sectors, and so write many times as much.
    place = f"{image.address:#x}"
    steps = ["init", "reset init", f"flash erase_address pad {place} {len(image.data)}"]
    steps += [f"{verb} image.bin {place} bin" for verb in ("flash write_image", "verify_image")]
    # A real reset comes last: the target's scripts leave the clocks changed for programming.
    steps += [*board.loading.commands, "reset run", "shutdown"]
    command = [*openocd_setup(board), *(word for step in steps for word in ("-c", step))]
    _run(board, command, "image.bin", image.data, "is the probe connected?")


def _bossac(board: Board, image: FlashImage, link: SerialLink) -> None:
    """Flashes an Arduino Due with bossac.

    A change of DTR at 1200 baud first erases the chip, which then starts its ROM loader.
    """
    link.set_dtr(True)
    link.restart(_ERASE_BAUD)
    link.set_dtr(False)
    time.sleep(_ERASE_SECONDS)
    link.restart()
    command = ["bossac", f"--port={board.port}", "--usb-port=0"]
    # Only after --unlock does bossac wait for the boot bit to be written before it resets.
    command += ["--unlock", "--erase", "--write", "--verify", "--boot=1", "--reset", "image.bin"]
    _run(board, command, "image.bin", image.data, "is this the programming port?")


def _teensy(board: Board, image: FlashImage, link: SerialLink) -> None:
    command = ["teensy_loader_cli", f"--mcu={board.loading.chip}", "-w", "image.hex"]
    _run(board, command, "image.hex", image.intel_hex().encode(), "press the board's button")


def _park_teensy(image: Image, link: SerialLink) -> None:
    """Runs a breakpoint to wake the Teensy's loader, so the next cell needs no button press."""
    arena = image.symbols["cb_arena"].value
    link.send(protocol.Request(protocol.WRITE, (0, 2), _BREAKPOINT).encode(0))
    time.sleep(0.1)  # for its reply, during which it does not listen
    link.send(protocol.Request(protocol.CALL, (0, arena | 1)).encode(0))
    time.sleep(0.1)


def _copy(board: Board, image: FlashImage, link: SerialLink) -> None:
    """Copies the image to the board's drive, and tells the board to reboot.

    The board's controller then loads the file that its images.txt names.
    """
    drive = Path(board.entry.drive or "")
    try:
        for name, data in (("SOFTWARE/cbench.bin", image.data), ("reboot.txt", b"\n")):
            with (drive / name).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        raise LineFault(f"cannot write to the board's drive {drive}: {error.strerror}") from None


def _run(board: Board, command: list[str], name: str, data: bytes, advice: str) -> None:
    seconds = board.entry.flash_seconds
    with tempfile.TemporaryDirectory(prefix="cipherbench-") as folder:
        Path(folder, name).write_bytes(data)
        try:
            done = run_tool(command, seconds, Path(folder))
        except subprocess.TimeoutExpired:
            raise LineFault(
                f"{command[0]} hung, and was ended after {seconds:g} s: {advice}"
            ) from None
        except OSError as error:
            raise LineFault(f"cannot start {command[0]}: {error.strerror}") from None
    if done.returncode:
        said = last_errors(done.stdout)
        raise LineFault(f"{command[0]} failed with exit status {done.returncode}: {said}")


@dataclass(frozen=True)
class Loader:
    load: Callable[[Board, FlashImage, SerialLink], None]
    tool: tuple[str, str] | None = None  # its program, and the package that has it
    after_cell: Callable[[Image, SerialLink], None] | None = None  # prepares for the next
    advice: str | None = None  # what the user must do before the first cell


LOADERS = {
    "openocd": Loader(_openocd, ("openocd", "openocd")),
    "bossac": Loader(_bossac, ("bossac", "bossa-cli")),
    "teensy": Loader(
        _teensy,
        ("teensy_loader_cli", "teensy-loader-cli"),
        _park_teensy,
        "press its button if the first cell does not start",
    ),
    "copy": Loader(_copy),
}


def require_loader(board: Board) -> None:
    if board.loader == "pyocd":
        if not importlib.util.find_spec("pyocd"):
            raise CipherbenchError(
                f"the board {board.name} needs pyOCD: pip install 'cipherbench[pyocd]'"
            )
    elif tool := LOADERS[board.loader].tool:
        require_tool(tool[0], tool[1:], f"the board {board.name}")
    if board.loader == "copy" and not Path(board.entry.drive or "", "SOFTWARE").is_dir():
        raise CipherbenchError(
            f"the drive of {board.name}, {board.entry.drive}, has no folder SOFTWARE: mount it."
        )
