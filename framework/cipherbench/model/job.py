"""A job describes work for the firmware: buffers, and calls with inputs and expected outputs.

Known answers and scenarios are both jobs. Measuring, profiling and leakage checks all run them.
"""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

#: The monitor passes this many words itself: HAL_ARGUMENTS in hal.h.
DIRECT_ARGUMENTS = 5
NULL = 0
_TYPE_CODES = {"uintptr_t": "w", "uint32_t": "l", "uint64_t": "q"}


@dataclass(frozen=True)
class Integer:
    """A number whose type is wider than a pointer on some platform."""

    value: int
    ctype: Literal["uint32_t", "uint64_t"]


def long_long(value: int) -> Integer:
    return Integer(value, "uint64_t")


#: A buffer of the job or a symbol of the image, a number as wide as a pointer, or a wider number.
Argument = str | int | Integer


@dataclass(frozen=True)
class Buffer:
    size: int
    secret: bool = False  # the leakage checks follow what is written to it
    #: Only the variant knows its format, as with round keys. It is always aligned, and no check
    #: fills it with random bytes.
    opaque: bool = False
    public: tuple[range, ...] = ()  # the parts of a secret buffer that are not secret, in order
    #: Its first four bytes count the random bytes that have been drawn.
    counts_draws: bool = False
    block_bytes: int = 32  # a wrong output is shown as the first piece of this size that differs


@dataclass(frozen=True)
class Call:
    phase: str  # the measured calls of one phase are added up
    function: str
    arguments: tuple[Argument, ...]
    inputs: Mapping[str, bytes] = field(default_factory=dict)  # written before the call
    outputs: Mapping[str, bytes | None] = field(default_factory=dict)  # None is read, not compared
    result: int | None = None  # what it must return
    message_bytes: int | None = None  # what its cycles per byte are counted over
    random_bytes: int | None = None  # how much randomness it draws
    measured: bool = True  # False for a call that only prepares for the next
    rejects: bool = False  # it is given a forgery, and must return anything but 0
    #: What some of the outputs must not be, because it belongs to other inputs: a forgery's tag.
    unlike: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def argument_types(self) -> list[str]:
        return [a.ctype if isinstance(a, Integer) else "uintptr_t" for a in self.arguments]

    @property
    def stub(self) -> str | None:
        """The function of the harness that makes this call, or None if the monitor makes it."""
        codes = "".join(_TYPE_CODES[each] for each in self.argument_types)
        is_direct = len(codes) <= DIRECT_ARGUMENTS and set(codes) <= {"w"}
        return None if is_direct else f"cb_stub_{codes}"


@dataclass(frozen=True)
class Job:
    label: str  # for messages: "known answer vectors.rsp:12"
    buffers: Mapping[str, Buffer]
    calls: tuple[Call, ...]
    constants: Mapping[str, bytes] = field(default_factory=dict)  # symbols to link into flash
    secret_symbols: tuple[str, ...] = ()  # data of the image that is secret from the start
    harness_sources: tuple[Path, ...] = ()  # unmeasured C with functions that it calls
    misalignment: int = 0  # of every buffer that is not opaque

    def symbols(self, call: Call) -> list[str]:
        """Returns the symbols that the call needs in the image: its function, and any data."""
        named = (a for a in call.arguments if isinstance(a, str) and a not in self.buffers)
        return [call.function, *named]

    def measured_symbols(self, phase: str | None = None) -> list[str]:
        """Returns what the measured calls need of the image, or those of one phase."""
        calls = (call for call in self.calls if call.measured and phase in (None, call.phase))
        return [name for call in calls for name in self.symbols(call)]

    def phases(self) -> dict[str, list[Call]]:
        """Returns the measured calls, by their phase."""
        phases: dict[str, list[Call]] = {}
        for call in self.calls:
            if call.measured:
                phases.setdefault(call.phase, []).append(call)
        return phases


def pattern(label: str, size: int) -> bytes:
    """Returns bytes that look random, and that are the same in every run."""
    return hashlib.shake_128(label.encode()).digest(size)
