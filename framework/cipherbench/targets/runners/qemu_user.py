"""Runs another processor's Linux program under QEMU, and counts each call's instructions."""

from __future__ import annotations

import contextlib
import functools
import os
import pathlib
import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TypeVar

from cipherbench.build.native import build_native
from cipherbench.errors import CipherbenchError
from cipherbench.model.chips import EmulatedLinuxModel
from cipherbench.model.failure import CellFailure
from cipherbench.model.image import Image
from cipherbench.model.platform import Platform
from cipherbench.targets.link.base import Observation, Simulator
from cipherbench.targets.runners import pipes, process
from cipherbench.tools import require_tool, run_tool, tool_version


class CountingLink(pipes.ProcessLink):
    counts: pipes.NumberFile

    def observations(self) -> list[Observation]:
        return [Observation(instructions=count) for (count,) in self.counts.take()]


@dataclass(frozen=True)
class Path:
    """The blocks that a call ran and the addresses that it accessed, as qemu_count.c notes them."""

    digest: int
    events: bytes  # only the first so many

    def parting_from(self, other: Path) -> tuple[int, str] | None:
        """Returns the instruction at which two paths part, and whether by `branch` or `address`."""
        block_end = 0
        for ours, theirs in zip(
            *(struct.iter_unpack("=2I", p.events) for p in (self, other)), strict=False
        ):
            if ours != theirs:
                return (ours[0], "address") if ours[0] == theirs[0] else (block_end, "branch")
            block_end = block_end if ours[1] else ours[0]
        return None


class PathLink(CountingLink):
    path_file: int

    def last_path(self) -> Path:
        digest, count = struct.unpack("=2Q", os.pread(self.path_file, 16, 0))
        return Path(digest, os.pread(self.path_file, 8 * count, 16))


Link = TypeVar("Link", bound=CountingLink)


def _emulator(platform: Platform) -> list[str]:
    words = platform.chip_as(EmulatedLinuxModel).emulator
    return [require_tool(words[0], ["qemu-user"], f"the platform {platform.name}"), *words[1:]]


@functools.cache
def _interface_version(qemu: str) -> int | None:
    """Returns a version of the plugin interface that this QEMU accepts, or None if it has none."""
    try:
        usage, banner = (run_tool([qemu, option], 30).stdout for option in ("-h", "-version"))
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CipherbenchError(f"{qemu} does not run: {error}") from error
    found = re.search(r"version (\d+)\.(\d+)", banner)
    if "-plugin" not in usage or found is None:
        return None
    release = (int(found[1]), int(found[2]))
    return 1 if release < (9, 0) else 2 if release < (11, 1) else 7


def _plugin(qemu: str) -> pathlib.Path | None:
    source, version = pathlib.Path(__file__).with_name("qemu_count.c"), _interface_version(qemu)
    return build_native([source], [f"-DINTERFACE_VERSION={version}"]) if version else None


def require(platform: Platform) -> None:
    process.require(platform)
    _plugin(_emulator(platform)[0])


def simulator(platform: Platform) -> Simulator:
    qemu = _emulator(platform)[0]
    lack = "" if _interface_version(qemu) else ", which has no plugins and so counts nothing"
    return Simulator(f"QEMU {tool_version(qemu, '-version')}{lack}")


def start(
    image: Image, platform: Platform, cycle_limit: int | None
) -> AbstractContextManager[CountingLink]:
    return _start(CountingLink, image, platform, {})


@contextlib.contextmanager
def start_recording(image: Image, platform: Platform) -> Iterator[PathLink]:
    if not _interface_version(qemu := _emulator(platform)[0]):
        raise CellFailure("unsupported", f"{qemu} was built without plugins, so it shows no path")
    with (
        tempfile.TemporaryFile() as file,
        _start(PathLink, image, platform, {"path": file.fileno()}) as link,
    ):
        link.path_file = file.fileno()
        yield link


@contextlib.contextmanager
def _start(
    kind: type[Link], image: Image, platform: Platform, files: dict[str, int]
) -> Iterator[Link]:
    command = _emulator(platform)
    with tempfile.TemporaryFile() as counts:
        files = {"output": counts.fileno(), **files}
        if plugin := _plugin(command[0]):
            options = {
                "file": str(plugin).replace(",", ",,"),
                "enter": image.symbols["hal_call_enter"].value,
                "return": image.symbols["hal_call_return"].value,
                **files,
            }
            command += ["-plugin", ",".join(f"{name}={value}" for name, value in options.items())]
        with pipes.spawn([*command, str(image.path)], descriptors=[*files.values()]) as child:
            link = kind(child)
            link.counts = pipes.NumberFile(counts.fileno(), 1)
            yield link
