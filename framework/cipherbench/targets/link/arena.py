"""Places a job's buffers in the arena, the RAM that the firmware reserves for them.

Each buffer has guard bytes before and after it, which reveal writes outside it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cipherbench.model.job import Job
from cipherbench.model.platform import Platform

_STUB_WORDS = 10


@dataclass(frozen=True)
class Guard:
    offset: int
    size: int
    meaning: str  # its position in words, for the message about a stray write
    follows: str | None = None  # the buffer whose end it guards


@dataclass(frozen=True)
class Arena:
    offsets: Mapping[str, int]
    guards: tuple[Guard, ...]
    size: int


def stub_words_bytes(job: Job) -> int:
    """Returns the room at the arena's start, from which a stub reads its function and arguments.

    All but the widest calls get the same room, so that these words do not land where an earlier
    job kept a secret buffer.
    """
    words = [1 + len(call.arguments) for call in job.calls if call.stub]
    return 4 * max(_STUB_WORDS, *words) if words else 0


def shape_of(job: Job) -> object:
    """Returns a value that is the same for all jobs whose buffers lie in the same places."""
    return (tuple(job.buffers.items()), job.misalignment, stub_words_bytes(job))


def lay_out(job: Job, platform: Platform) -> Arena:
    """Returns where the buffers go. Guards fill the gaps, so an overrun of one byte is caught."""
    alignment = platform.alignment
    least = 64 if "32-bit" in platform.features else 16
    offsets: dict[str, int] = {}
    guards = []
    end, meaning, last = stub_words_bytes(job), "", None
    for name, buffer in job.buffers.items():
        start = -(-(end + least) // alignment) * alignment
        start += 0 if buffer.opaque else job.misalignment
        before = f"before the start of `{name}`"
        meaning = f"{meaning}, or {before}" if meaning else before
        guards.append(Guard(end, start - end, meaning, last))
        offsets[name] = start
        end, last = start + buffer.size, name
        meaning = f"past the end of `{name}` ({buffer.size} bytes)"
    guards.append(Guard(end, least, meaning, last))
    return Arena(offsets, tuple(guards), end + least)


def arena_bytes(jobs: Iterable[Job], platform: Platform) -> int:
    """Returns the room for the largest job, or twice that under Linux, where calls are repeated.

    Rounding up lets many cells share one object file for the arena.
    """
    shapes = {shape_of(job): job for job in jobs}
    size = max(lay_out(job, platform).size for job in shapes.values())
    if "hosted" in platform.features:
        return -(-2 * size // 2**16) * 2**16
    step = 256 if "32-bit" in platform.features else 16
    return -(-size // step) * step
