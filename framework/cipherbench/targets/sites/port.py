"""A board's serial port. It is opened exclusively, so it also serves as the board's lock."""

from __future__ import annotations

import contextlib
import errno
import grp
import os
import select
import stat
import termios
import time
from collections.abc import Iterator
from pathlib import Path

import serial

from cipherbench.model.failure import CellFailure
from cipherbench.targets.link.base import Observation
from cipherbench.targets.link.channel import LineFault

BAUD = 115_200
_POLL_SECONDS = 0.05
_APPEARING_SECONDS = 1.0  # a USB port comes back a moment after its board is reset
_WRITING_SECONDS = 2.0


class SerialLink:
    lossless = False
    watches_stack = True  # the stack was measured in the simulator beforehand

    def __init__(self, port: serial.Serial) -> None:
        self._port = port

    def send(self, data: bytes) -> None:
        with self._guarded():
            self._port.write(data)

    def receive(self, timeout_s: float) -> bytes:
        with self._guarded():
            select.select([self._port], [], [], timeout_s)
            return self._port.read(2**12)

    def observations(self) -> list[Observation]:
        return []

    def restart(self, baud: int = BAUD) -> None:
        """Discards pending input, and sets the baud rate, which a loader may have changed."""
        with self._guarded():
            self._port.baudrate = baud
            self._port.reset_input_buffer()

    def set_dtr(self, ready: bool) -> None:
        """Sets DTR, on a port that has it."""
        with contextlib.suppress(OSError):
            self._port.dtr = ready

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except serial.SerialTimeoutException:
            raise LineFault(f"the port {self._port.port} takes no more bytes") from None
        except (OSError, termios.error) as error:
            raise LineFault(
                f"the port {self._port.port} vanished, or another program reads it: {error}"
            ) from None


@contextlib.contextmanager
def open_port(path: str, wait_s: float) -> Iterator[SerialLink]:
    """Opens the port, waiting up to `wait_s` seconds if another program is using it."""
    started = time.monotonic()
    while True:
        try:
            port = serial.Serial(
                path, BAUD, timeout=0, write_timeout=_WRITING_SECONDS, exclusive=True
            )
            break
        except (OSError, termios.error) as error:
            waited = time.monotonic() - started
            if getattr(error, "errno", None) in (errno.EAGAIN, errno.EBUSY):
                if waited > wait_s:
                    reason = f"the port {path} is busy{holders(path)}; waited {wait_s:g} s"
                    raise CellFailure("runner_failed", reason) from None
            elif waited > _APPEARING_SECONDS:
                gone = not Path(path).exists()
                why = f"the port {path} vanished" if gone else port_problem(path)
                raise LineFault(why or f"the port {path} does not open: {error}") from None
            time.sleep(_POLL_SECONDS)
    with contextlib.closing(port):
        yield SerialLink(port)


def port_problem(path: str) -> str | None:
    """Returns why this user cannot open the port, or None if they can.

    It does not try to open it, because that would reset an Arduino.
    """
    try:
        if not stat.S_ISCHR(Path(path).stat().st_mode):
            return f"{path} is not a serial port"
    except OSError as error:
        return f"the port {path}: {error.strerror}. `cipherbench doctor` lists connected boards"
    return access_problem(Path(path))


def access_problem(device: Path) -> str | None:
    if os.access(device, os.R_OK | os.W_OK, effective_ids=True):
        return None
    status = device.stat()
    remedy = "add a udev rule that grants it, and plug the board in again"
    if status.st_gid and status.st_mode & 0o060 == 0o060:
        with contextlib.suppress(KeyError):
            group = grp.getgrgid(status.st_gid).gr_name
            remedy = f"run `sudo usermod -aG {group} $USER`, and log in again"
    return f"no permission to use {device}: {remedy}"


def holders(path: str) -> str:
    """Returns a clause that names the others who use the file, or "" if none is visible."""
    device = Path(path).resolve()
    names = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if process.name != str(os.getpid()) and any(
                link.readlink() == device for link in (process / "fd").iterdir()
            ):
                names.add(f"{(process / 'comm').read_text().strip()} (process {process.name})")
    return f", in use by {', '.join(sorted(names))}" if names else ""
