"""Calls a function in the simulator repeatedly, and samples its power within a window."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Sequence
from ctypes import c_uint32
from ctypes import c_void_p as pointer
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherbench import limits
from cipherbench.experiments.leakage.native import instruction_at, library
from cipherbench.experiments.leakage.power.windows import Window, selector, trim
from cipherbench.experiments.leakage.verdict import Finding
from cipherbench.model.failure import CellFailure
from cipherbench.model.image import Image
from cipherbench.targets.trace.chunks import Chunk, Tracer
from cipherbench.targets.trace.isa import Isa

#: Each model's channels. Together they are `enum channel` in core/probe.c, in its order.
MODELS = {
    "weight": ("weight",),
    "transition": ("register", "bus", "memory"),
    "pipeline": ("operand_a", "operand_b", "result", "load", "store"),
}
_CHANNELS = [channel for channels in MODELS.values() for channel in channels]
_USES_BYTES = 16  # of `struct uses` in core/isa.h
_CHUNK_STEPS = 2**11  # a call that is abandoned runs on for at most this long
_LEAD_CYCLES = 1000  # traced before a window opens, so that the latches hold what they would


def channels_of(models: Iterable[str]) -> list[str]:
    return [channel for model in dict.fromkeys(models) for channel in MODELS[model]]


class _Probe(ctypes.Structure):
    _fields_ = (
        *((name, pointer) for name in ("path", "inside", "uses")),
        ("out", pointer * len(_CHANNELS)),
        *((name, c_uint32) for name in ("length", "position")),
        ("latches", c_uint32 * len(_CHANNELS)),
        *((name, c_uint32) for name in ("forbidden_base", "forbidden_bytes", "forbidden_read_at")),
    )


class WindowDone(Exception):
    """Raised by a tracer once all the samples of its window have been taken."""


#: Makes the call under test, and gives its trace to the tracer until that raises WindowDone. It may
#: first run so many cycles untraced, and must then tell the last argument how many instructions.
TracedCall = Callable[[Tracer, int, Callable[[int], None]], None]


class Probe:
    """Records power traces of one function.

    It runs one call to learn the path and the instructions in the window. `sample` then records a
    trace of each later call, for as long as that follows the same path.
    """

    def __init__(
        self, isa: Isa, image: Image, call: TracedCall, window: Window, forbidden: range
    ) -> None:
        self._isa, self._library, self._image, self._call = isa, library(isa), image, call
        self.window = window
        self._path, encodings, cycles, self._inside = self._survey()
        trim(window, self._inside)
        positions = np.flatnonzero(self._inside)
        #: Whether the window goes on beyond its limit.
        self.is_cut_short = len(positions) > (window.limit or len(positions))
        self._positions = positions[: window.limit]
        if not len(self._positions):
            raise CellFailure("unsupported", f"the window '{window}' does not open")
        self._length = int(self._positions[-1]) + 1
        chunk_steps = min(self._length + 16, _CHUNK_STEPS)
        self._sampler = Tracer(self._take, values=True, chunk_steps=chunk_steps)
        self._untraced_cycles = max(int(cycles[: self._positions[0]].sum()) - _LEAD_CYCLES, 0)
        self._uses = np.empty((self._length, _USES_BYTES), np.uint8)
        #: The instruction of each sample.
        self.addresses: NDArray[np.uint32] = self._path[self._positions]
        self._state = _Probe(
            *(array.ctypes.data for array in (self._path, self._inside, self._uses)),
            length=self._length,
            forbidden_base=forbidden.start,
            forbidden_bytes=len(forbidden),
        )
        self._library.probe_learn(ctypes.byref(self._state), encodings.ctypes.data)

    def _survey(self) -> list[NDArray[Any]]:
        """Returns each instruction's address, encoding and cycles, and whether it is inside."""
        select, limit = selector(self._image, self.window), self.window.limit
        parts: list[tuple[NDArray[Any], ...]] = []
        steps = samples = 0

        def keep(chunk: Chunk) -> None:
            nonlocal steps, samples
            columns = (chunk.steps[name].copy() for name in ("pc", "encoding", "cycles"))
            parts.append((*columns, select(chunk.steps)))
            steps, samples = steps + len(chunk.steps), samples + int(parts[-1][-1].sum())
            if limit and samples > limit + _CHUNK_STEPS:
                raise WindowDone
            if steps > limits.POWER_PATH_INSTRUCTIONS:
                raise CellFailure(
                    "unsupported",
                    f"the call runs over {limits.POWER_PATH_INSTRUCTIONS:,} instructions; "
                    "look at its start with --limit",
                )

        self._call(Tracer(keep), 0, lambda instructions: None)
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    def sample(self, row: NDArray[np.int16], channels: Sequence[str]) -> None:
        """Calls the function once, and writes its trace to `row`, one line for each channel."""
        state, start = self._state, row.ctypes.data
        state.position, state.latches[:] = 0, [0] * len(_CHANNELS)
        for line, name in enumerate(channels):
            state.out[_CHANNELS.index(name)] = start + line * row.strides[0]
        self._call(self._sampler, self._untraced_cycles, self._skip)
        state.length = state.position
        if state.forbidden_read_at:
            place = self._image.locate(state.forbidden_read_at)
            raise CellFailure(
                "crashed", f"{place} reads more randomness than the manifest asks for"
            )

    def _skip(self, instructions: int) -> None:
        self._state.position = min(instructions, int(self._positions[0]), self._state.length)

    def _take(self, chunk: Chunk) -> None:
        arrays = (array.ctypes.data for array in (chunk.steps, chunk.registers, chunk.accesses))
        done = self._library.probe_sample(ctypes.byref(self._state), *arrays, len(chunk.steps))
        if done and not chunk.last:
            raise WindowDone

    @property
    def aligned_samples(self) -> int:
        """The number of samples that came from the same instructions in every trace."""
        return int(np.searchsorted(self._positions, self._state.length))

    @property
    def fork(self) -> Finding | None:
        """Where the traces were first seen to differ in their path, or None if they never did."""
        length = int(self._state.length)
        return (
            self.finding(int(self._path[length - 1]), "branch") if length < self._length else None
        )

    def finding(self, address: int, kind: str, remark: str = "", count: int = 1) -> Finding:
        instruction = instruction_at(self._isa, self._image, address)
        detail = ", ".join(filter(None, (instruction, remark)))
        return Finding.at(self._image, address, kind, detail, count)

    def place_of(self, position: int) -> str:
        return self._image.locate(int(self.addresses[position]))
