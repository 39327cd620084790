"""Talks to firmware through the pipes of a child process: a program, a simulator or ssh."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import struct
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from cipherbench.model.failure import CellFailure
from cipherbench.targets.link.base import Observation
from cipherbench.targets.trace.isa import Isa

if TYPE_CHECKING:
    from cipherbench.targets.trace.chunks import Tracer
    from cipherbench.targets.trace.piped import TracePipe

_KEPT_MESSAGE_BYTES = 4096
#: How platforms/linux/counter.c ends. A variant's own `exit` could give the status alone.
_UNAVAILABLE, _NO_COUNTER = 69, "this machine lacks the counter"


class ProcessLink:
    """The pipes of a child process."""

    lossless = True
    watches_stack = False

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process = process
        self._input = process.stdin.fileno()
        self._output = process.stdout.fileno()
        self._errors = process.stderr.fileno()
        self._open = [self._output, self._errors]
        self._watched: list[int] = []  # further pipes, whose data ends a wait with no bytes
        self._unsent = b""
        self.messages = b""  # the start of what it wrote to stderr
        os.set_blocking(self._input, False)

    def send(self, data: bytes) -> None:
        self._unsent += data

    def receive(self, timeout_s: float) -> bytes:
        deadline = time.monotonic() + timeout_s
        while self._open and (left := deadline - time.monotonic()) > 0:
            writing = [self._input] if self._unsent else []
            readable, writable, _ = select.select([*self._open, *self._watched], writing, [], left)
            if writable:
                try:
                    self._unsent = self._unsent[os.write(self._input, self._unsent) :]
                except BrokenPipeError:
                    self._unsent = b""
            if readable and set(readable) <= set(self._watched):
                return b""
            for pipe in (each for each in readable if each in self._open):
                data = os.read(pipe, 2**16)
                if not data:
                    self._open.remove(pipe)
                elif pipe == self._output:
                    return data
                else:
                    self.keep(data)
        if self._open:
            return b""
        try:
            raise self.ended(self._process.wait(5))
        except subprocess.TimeoutExpired:
            raise CellFailure("crashed", "the program closed its output") from None

    def keep(self, message: bytes) -> None:
        self.messages = (self.messages + message)[:_KEPT_MESSAGE_BYTES]

    def wait_for(self, sign: bytes, seconds: float) -> bool:
        """Discards the output up to a sign that ends it, and returns whether that came in time."""
        deadline, heard = time.monotonic() + seconds, b""
        while not heard.endswith(sign):
            if (left := deadline - time.monotonic()) <= 0:
                return False
            heard = heard[-len(sign) :] + self.receive(left)
        return True

    def ended(self, status: int) -> CellFailure:
        how = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
        said = self.messages.decode(errors="replace").strip()
        if status == _UNAVAILABLE and said.startswith(_NO_COUNTER):
            return CellFailure("unsupported", said)
        return CellFailure("crashed", f"the program ended ({how}){': ' + said if said else ''}")

    def observations(self) -> list[Observation]:
        return []


class TracingLink(ProcessLink):
    """A simulator that also sends traces, through a pipe of their own."""

    def __init__(
        self, process: subprocess.Popen[bytes], isa: Isa, memory: Sequence[range], pipe: TracePipe
    ) -> None:
        super().__init__(process)
        self.isa, self.memory, self._pipe = isa, memory, pipe
        self._watched.append(pipe.reading)

    def trace(self, tracer: Tracer | None) -> None:
        self._pipe.trace(tracer)

    def receive(self, timeout_s: float) -> bytes:
        """A call's trace is sent before its reply, so all of it is there by then."""
        data = super().receive(timeout_s)
        self._pipe.drain()
        return data


class NumberFile:
    """A simulator appends some numbers about each call to a file, before the firmware replies."""

    def __init__(self, descriptor: int, numbers: int) -> None:
        self._descriptor, self._format = descriptor, struct.Struct(f"={numbers}Q")
        self._taken = 0

    def take(self) -> Iterator[tuple[int, ...]]:
        size = self._format.size
        whole = (os.fstat(self._descriptor).st_size - self._taken) // size * size
        data = os.pread(self._descriptor, whole, self._taken)
        self._taken += whole
        return self._format.iter_unpack(data)


@contextlib.contextmanager
def spawn(
    command: Sequence[str],
    environment: Mapping[str, str] | None = None,
    descriptors: Sequence[int] = (),
) -> Iterator[subprocess.Popen[bytes]]:
    """A child with pipes, which is ended on leaving. It inherits the descriptors."""
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env={**os.environ, **(environment or {})},
            pass_fds=descriptors,
        )
    except OSError as error:
        raise CellFailure("runner_failed", f"cannot start {command[0]}: {error}") from error
    with process:
        try:
            yield process
        finally:
            process.kill()
