"""Gives a variant its inputs, split into shares, and takes a power trace of each call."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from cipherbench import limits
from cipherbench.experiments.leakage.power import windows
from cipherbench.experiments.leakage.power.callers import Directly, ThroughMonitor
from cipherbench.experiments.leakage.power.probe import Probe, channels_of
from cipherbench.experiments.leakage.power.windows import Window
from cipherbench.experiments.leakage.verdict import Verdict
from cipherbench.experiments.run_cell import Bench, Running
from cipherbench.model.failure import CellFailure
from cipherbench.model.job import Call
from cipherbench.model.kind import GENERATOR_STATE, PowerTrial
from cipherbench.model.platform import Platform
from cipherbench.targets.link.session import Session
from cipherbench.targets.runners.cortex_m import SimulatedLink
from cipherbench.targets.sites.local import isa_of
from cipherbench.targets.trace.isa import TracedLink

Result = TypeVar("Result")
#: Each input of the calls by its name, with a row of bytes for each trace.
Inputs = Mapping[str, NDArray[np.uint8]]
#: A row for each trace. Its samples are those of the first channel, then of the second, and so on.
Traces = NDArray[np.int16]

OUTSIDE, REST = "instructions outside the window", "the rest of the window"
_BATCH_SAMPLES, _BATCH_TRACES = 2**22, 2048


@dataclass(frozen=True)
class Setup:
    """How traces are taken."""

    models: Sequence[str] = ("weight",)
    phase: str | None = None  # by default the kind's first
    window: Window = field(default_factory=Window)
    noise: float = 0  # the standard deviation that is added to each sample
    zero_randomness: bool = False
    seed: int = 0


def require_traces(platform: Platform) -> None:
    if isa_of(platform) is None:
        reason = f"power is simulated on microcontrollers, not on {platform.name}"
        raise CellFailure("unsupported", reason)


def with_device(
    bench: Bench, setup: Setup, work: Callable[[Device], Result], *, window: str | None = None
) -> Result:
    """Starts the variant, checks it, and runs `work` on it. Raises CellFailure.

    `window` replaces the masked part of the call as the default window.
    """
    build = bench.cell.build
    require_traces(build.platform)
    trial = build.kind.power_trial(build, setup.phase)
    trial = replace(trial, job=build.adapted(trial.job))
    program = bench.program(more_jobs=[trial.job])
    present = windows.names(program.firmware.image)
    masked = next((name for name in trial.masked_parts if name in present), windows.WHOLE_CALL)
    name = setup.window.name or window or masked
    if name == windows.UNMASKED and windows.MASKED not in present:
        name = windows.WHOLE_CALL
    chosen = replace(setup.window, name=name)

    def start(running: Running) -> Result:
        for job in program.jobs:
            running.session.run(job)
        return work(Device(running.session, trial, replace(setup, window=chosen)))

    return bench.run(program, start).result


class Device:
    """The host splits each input into shares, so the unmasked value never appears in a trace."""

    def __init__(self, session: Session, trial: PowerTrial, setup: Setup) -> None:
        link, self.image = session.link, session.firmware.image
        assert isinstance(link, TracedLink)
        self.trial, self.setup, self.channels = trial, setup, channels_of(setup.models)
        self._random = np.random.default_rng([setup.seed, 0])
        self._caller: Directly | ThroughMonitor = ThroughMonitor(session, link, trial)
        if isinstance(link, SimulatedLink):
            self._caller, link.machine.draw_random = Directly(session, link), self._masks
        session.arrange(trial.job)
        *self._keying, self._traced = trial.job.calls
        #: The inputs that a trace has unless it is given others.
        self.defaults = {n: value for call in trial.job.calls for n, value in call.inputs.items()}
        self._load(self.defaults, with_key=True)
        self._caller.call(self._traced, None)  # a first call may take a path of its own
        self._load(self.defaults, with_key=True)
        pool = session.address(trial.pool) if trial.pool else 0
        self.probe = Probe(
            link.isa,
            self.image,
            lambda *tracing: self._caller.call(self._traced, *tracing),
            setup.window,
            range(pool + trial.forbidden.start, pool + trial.forbidden.stop),
        )
        self.width = len(self.channels) * len(self.probe.addresses)
        if self.width > limits.POWER_SAMPLES:
            raise CellFailure(
                "unsupported",
                f"a trace has {self.width:,} samples, and the limit is {limits.POWER_SAMPLES:,}; "
                "narrow it with --window or --limit",
            )

    @property
    def phase(self) -> str:
        return self._traced.phase

    @property
    def aligned(self) -> NDArray[np.bool_]:
        """Whether each sample came from the same instruction in every trace so far."""
        positions = np.arange(len(self.probe.addresses))
        return np.tile(positions < self.probe.aligned_samples, len(self.channels))

    def scope(
        self, order: int, pairs: str = "none", untested: Sequence[str] = ()
    ) -> dict[str, object]:
        """Returns what a verdict on these traces says of its scope."""
        is_partial = self.probe.window.name != windows.WHOLE_CALL
        return {
            "models": list(dict.fromkeys(self.setup.models)),
            "order": order,
            "pairs": pairs,
            "noise": self.setup.noise,
            "untested": [*untested, *[OUTSIDE] * is_partial, *[REST] * self.probe.is_cut_short],
        }

    def noting_fork(self, verdict: Verdict) -> Verdict:
        """Returns the verdict with the place where the traces parted, if they did."""
        if not (fork := self.probe.fork):
            return verdict
        return replace(
            verdict,
            outcome="broken" if verdict.outcome == "broken" else "unchecked",
            summary=f"{verdict.summary}; then the traces part at a branch, and the test ends",
            findings=(fork, *verdict.findings),
        )

    def batches(self, count: int) -> Iterator[slice]:
        """Splits so many traces into runs that fit in memory."""
        size = max(1, min(_BATCH_SAMPLES // self.width, _BATCH_TRACES))
        return (slice(start, min(start + size, count)) for start in range(0, count, size))

    def traces(self, inputs: Inputs) -> Traces:
        """Takes a trace for each row of the inputs. The key is shared anew if it is among them."""
        count = len(next(iter(inputs.values())))
        with_key = any(name in inputs for call in self._keying for name in call.inputs)
        rows = np.zeros((count, len(self.channels), len(self.probe.addresses)), np.int16)
        for at, row in enumerate(rows):
            given = {name: values[at].tobytes() for name, values in inputs.items()}
            self._load(self.defaults | given, with_key=with_key)
            self.probe.sample(row, self.channels)
        if self.setup.noise:
            noise = self._random.standard_normal(rows.shape, np.float32) * self.setup.noise
            rows += noise.round().astype(np.int16)
        return rows.reshape(count, self.width)

    def _load(self, values: Mapping[str, bytes], *, with_key: bool) -> None:
        for call in self._keying if with_key else ():
            self._supply(call, values)
            self._caller.call(call, None)
        self._supply(self._traced, values)

    def _supply(self, call: Call, values: Mapping[str, bytes]) -> None:
        for name in call.inputs:
            self._caller.write(name, self._shared(values[name]))
        if call.random_bytes and self.trial.pool:
            self._caller.write(self.trial.pool, self._masks(call.random_bytes))
        if GENERATOR_STATE in self.image.symbols:
            self._caller.write(GENERATOR_STATE, self._masks(4))

    def _masks(self, size: int) -> bytes:
        if self.setup.zero_randomness:
            return bytes(size)
        return self._random.bit_generator.random_raw(-(-size // 8)).tobytes()[:size]

    def _shared(self, value: bytes) -> bytes:
        if self.trial.shares == 1:
            return value
        size, first = len(value), int.from_bytes(value)
        masks = self._masks((self.trial.shares - 1) * size)
        for at in range(0, len(masks), size):
            first ^= int.from_bytes(masks[at : at + size])
        return first.to_bytes(size) + masks
