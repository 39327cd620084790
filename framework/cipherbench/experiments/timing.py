"""Turns a scenario's calls into net figures: the cost of an empty phase is taken off each."""

from __future__ import annotations

import dataclasses
import functools
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from cipherbench.model.failure import CellFailure
from cipherbench.model.job import Call, Job
from cipherbench.model.record import OverInputs, Samples
from cipherbench.targets.link import protocol
from cipherbench.targets.link.session import Outcome, Session

EMPTY = Call("empty", "hal_empty", ())
_WARM_UP_SECONDS = 0.01
_SAMPLING_SECONDS = 0.03
_LEAST_SAMPLES = 31
_GROUP = 16


@dataclass(frozen=True)
class Timing:
    ticks: float | None
    instructions: int | None
    stack_bytes: int
    samples: Samples | None = None
    overcount: int = 0  # as in `Observation`
    marked_cycles: int = 0  # as in `Observation`
    random_bytes: int | None = None  # drawn, where the firmware counts them
    over_inputs: OverInputs | None = None
    parts: tuple[Timing, ...] = ()  # of each call, if there are several


def time_job(
    session: Session, job: Job, *, counts_ticks: bool, on_call: Callable[[Call], None] | None = None
) -> dict[str, Timing]:
    """Returns the figures of each phase. `on_call` is told of each measured call when it ends."""
    repeats = counts_ticks and "hosted" in session.firmware.build.features
    session.arrange(job)
    overheads = {call.stub: _overhead(session, job, call) for call in _one_for_each_stub(job)}
    if counts_ticks and not repeats and any(each.ticks == 0 for each, _ in overheads.values()):
        raise _stuck()
    timings: dict[str, list[Timing]] = {}
    counter = next((name for name, each in job.buffers.items() if each.counts_draws), None)
    drawn = 0
    for call in job.calls:
        if not call.measured:
            session.make(job, [call])
            continue
        empty, frame_bytes = overheads[call.stub]
        sampled = _sample(session, job, call) if repeats else None
        counted = {counter: None} if counter else {}
        reading = dataclasses.replace(call, outputs={**call.outputs, **counted})
        (outcome,) = session.make(job, [reading], stack=True)
        if on_call:
            on_call(call)
        instructions = None
        if outcome.instructions is not None and empty.instructions is not None:
            instructions = max(0, outcome.instructions - empty.instructions)
        stack_bytes = max(0, (outcome.stack_bytes or 0) - frame_bytes)
        overcount = outcome.overcount - empty.overcount
        timing = Timing(
            None,
            instructions,
            stack_bytes,
            overcount=overcount,
            marked_cycles=outcome.marked_cycles,
        )
        if counter:
            before, drawn = drawn, int.from_bytes(outcome.outputs[counter][:4], "little")
            timing = dataclasses.replace(timing, random_bytes=drawn - before)
        if sampled:
            timing = dataclasses.replace(timing, ticks=sampled[0], samples=sampled[1])
        elif counts_ticks:
            ticks = require_advancing(outcome.ticks)
            timing = dataclasses.replace(timing, ticks=max(0, ticks - empty.ticks))
        timings.setdefault(call.phase, []).append(timing)
    return {phase: functools.reduce(_added, each) for phase, each in timings.items()}


def _one_for_each_stub(job: Job) -> Iterable[Call]:
    return {call.stub: call for call in job.calls if call.measured}.values()


def _like(call: Call, function: str) -> Call:
    """Returns a call of a function of the harness, made in the same way as `call`."""
    return Call(EMPTY.phase, function, call.arguments if call.stub else ())


def _overhead(session: Session, job: Job, call: Call) -> tuple[Outcome, int]:
    """Returns what an empty call of this sort costs, and the bytes of stack that its stub takes."""
    frame_bytes = 0
    if call.stub:
        probes = [_like(EMPTY, "cb_stack_position"), _like(call, "cb_stack_position")]
        direct, through_stub = session.make(job, probes)
        frame_bytes = (direct.result - through_stub.result) & 0xFFFF
    # The first call of all may find flash buffers and caches in a state that no later one does.
    return session.make(job, [_like(call, EMPTY.function)] * 2)[1], frame_bytes


def _added(first: Timing, second: Timing) -> Timing:
    """Returns the figures of two calls that are made one after the other."""
    samples = None
    if (a := first.samples) and (b := second.samples):
        minimum, spread = round(a.minimum + b.minimum, 1), round(a.spread + b.spread, 1)
        samples = Samples(min(a.count, b.count), minimum, spread)
    drawn = [each.random_bytes for each in (first, second) if each.random_bytes is not None]
    return Timing(
        None if first.ticks is None else first.ticks + (second.ticks or 0),
        None if first.instructions is None else first.instructions + (second.instructions or 0),
        max(first.stack_bytes, second.stack_bytes),
        samples,
        first.overcount + second.overcount,
        first.marked_cycles + second.marked_cycles,
        random_bytes=sum(drawn) if drawn else None,
        parts=(*(first.parts or [first]), second),
    )


def require_advancing(ticks: int) -> int:
    """Returns the gross ticks of a call, which no counter that works gives as 0."""
    if ticks == 0:
        raise _stuck()
    return ticks


def _stuck() -> CellFailure:
    return CellFailure("runner_failed", "the cycle counter does not advance")


def _sample(session: Session, job: Job, call: Call) -> tuple[float, Samples]:
    count, seconds = 2, session.sample(job, call, 2)[1]
    while seconds < _WARM_UP_SECONDS and count < protocol.MAX_SAMPLES:
        count = min(4 * count, protocol.MAX_SAMPLES)
        seconds = session.sample(job, call, count)[1]
    count = max(_LEAST_SAMPLES, min(int(_SAMPLING_SECONDS / seconds * count), protocol.MAX_SAMPLES))
    ticks = session.sample(job, call, count)[0]
    overhead = session.sample(job, _like(call, EMPTY.function), 32 * _GROUP)[0]
    if not any(ticks):
        raise _stuck()
    return summarize(ticks, overhead)


def summarize(ticks: Sequence[int], overhead: Sequence[int]) -> tuple[float, Samples]:
    """The median, minimum and spread of the ticks, less the median of the overhead."""
    empty = statistics.median(_smoothed(overhead))
    net = [max(0.0, value - empty) for value in _smoothed(ticks)]
    low, middle, high = statistics.quantiles(net, n=4)
    return middle, Samples(len(ticks), round(min(net), 1), round(high - low, 1))


def _smoothed(ticks: Sequence[int]) -> Sequence[float]:
    """Counters step by tens of ticks, so short calls are averaged in groups to see between."""
    if len(ticks) < 16 * _GROUP:
        return ticks
    starts = range(0, len(ticks) - _GROUP + 1, _GROUP)
    return [statistics.fmean(ticks[at : at + _GROUP]) for at in starts]
