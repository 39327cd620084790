"""Runs firmware on a soft core's RTL, with the variant's own unit if it has one."""

from __future__ import annotations

import contextlib
import re
import struct
import tempfile
from collections.abc import Iterator
from typing import cast

from cipherbench.model.failure import CellFailure, Failure
from cipherbench.model.image import Image
from cipherbench.model.platform import Platform
from cipherbench.targets.link.base import Observation, Simulator
from cipherbench.targets.rtl.core import core_of
from cipherbench.targets.rtl.model import build_model, require_tools
from cipherbench.targets.runners import pipes, process
from cipherbench.targets.trace.isa import RV32
from cipherbench.targets.trace.piped import TracePipe
from cipherbench.tools import tool_version

ISA = RV32
_BYPASS = 0x80000000
_REGIONS = (
    ("code_base", "flash_bytes", False),
    ("constants_base", "flash_bytes", False),
    ("ram_base", "ram_bytes", True),
)


class BenchLink(pipes.TracingLink):
    watches_stack = True
    image: Image
    depths: pipes.NumberFile

    def observations(self) -> list[Observation]:
        return [Observation(stack_bytes=depth) for (depth,) in self.depths.take()]

    def ended(self, status: int) -> CellFailure:
        stop = re.search(
            r"^stop (\w+) (\d+) (.*)", self.messages.decode(errors="replace"), re.MULTILINE
        )
        if stop is None:
            return super().ended(status)
        place = self.image.locate(int(stop[2]))
        return CellFailure(cast(Failure, stop[1]), f"{stop[3]}, near {place}")


def require(platform: Platform) -> None:
    process.require(platform)
    require_tools(platform)


def simulator(platform: Platform) -> Simulator:
    return Simulator(f"Verilator {tool_version(require_tools(platform), '--version')}")


@contextlib.contextmanager
def start(image: Image, platform: Platform, cycle_limit: int | None) -> Iterator[BenchLink]:
    bench = build_model(platform)
    with (
        tempfile.NamedTemporaryFile() as setup,
        tempfile.TemporaryFile() as depths,
        TracePipe(ISA.registers) as pipe,
    ):
        marks = [image.symbols[name].value for name in ("hal_call_enter", "hal_call_return")]
        limit = image.symbols.get("cb_stack_limit")  # a platform's own linker script may lack it
        marks.append(limit.value if limit else 0)
        head = (cycle_limit or 0, platform.settings["wait_states"], platform.unit is not None)
        tail = (len(_REGIONS), core_of(platform).has_pipelined_buses, *pipe.descriptors)
        setup.write(struct.pack("=11Q", *head, *marks, depths.fileno(), *tail))
        memory = []
        for base, size, writable in _REGIONS:
            start, length = getattr(platform.chip, base), int(platform.settings[size])
            memory.append(range(start, start + length))
            setup.write(_region(image, start, length, writable))
        setup.flush()
        descriptors = [depths.fileno(), *pipe.descriptors]
        with pipes.spawn([str(bench), setup.name], descriptors=descriptors) as child:
            link = BenchLink(child, ISA, memory, pipe)
            link.depths = pipes.NumberFile(depths.fileno(), 1)
            link.image = image
            yield link


def _region(image: Image, base: int, size: int, writable: bool) -> bytes:
    contents = bytearray()
    for section in image.sections:
        offset = (section.address & ~_BYPASS) - base
        if section.offset is not None and section.size and 0 <= offset < size:
            contents += bytes(max(0, offset + section.size - len(contents)))
            contents[offset : offset + section.size] = image.read(section.address, section.size)
    return struct.pack("=4Q", base, size, writable, len(contents)) + contents
