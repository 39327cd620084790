"""The fixed-against-random test (TVLA) on simulated power traces, under many fixed inputs."""

from __future__ import annotations

import contextlib
import functools
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cipherbench import limits
from cipherbench.errors import suggest
from cipherbench.experiments.leakage.power.campaign import Batch, TraceFiles, take_traces
from cipherbench.experiments.leakage.power.device import Device, Setup, with_device
from cipherbench.experiments.leakage.verdict import Finding, Outcome, ProgressBar, Verdict
from cipherbench.experiments.leakage.welch import (
    Experiments,
    Floats,
    Sums,
    product_moments,
    threshold,
)
from cipherbench.experiments.run_cell import Bench
from cipherbench.model.failure import CellFailure

LIMITS = (
    "Simulated. Only the models named were tested, and none has glitches, an address bus, flags or "
    "coupling between bits: passing is no proof for silicon."
)
FIXED_INPUTS = 16
#: By default there are fewer fixed inputs where a group would be smaller, or the sums larger.
_LEAST_GROUP, _MOST_SUMS = 64, 2**25
#: In a long window, each run of so many varying samples is paired with itself and with the next.
_PAIRED_RUN = 1000


@dataclass(frozen=True)
class PowerTest:
    setup: Setup = field(default_factory=Setup)
    traces: int = 10_000
    order: int = 1
    bivariate: bool = False
    vary: Sequence[str] = ()  # the inputs that differ between the groups; by default the secrets
    vary_key: bool = False  # add the key to those
    fixed_inputs: int | None = None
    export: Path | None = None  # an empty folder


@dataclass(frozen=True)
class Analysis:
    verdict: Verdict
    t: dict[str, Floats]  # by channel, for each sample; of pairs, the largest that it is part of
    threshold: float


@dataclass
class _Scores:
    """The result for each sample. Of pairs, it is that of the strongest pair with this sample."""

    t: Floats
    pooled: Floats
    tests: int
    partners: NDArray[np.intp] | None = None
    reach: int | None = None  # pairs were tested up to so many instructions apart, if not all

    @property
    def strength(self) -> Floats:
        return np.maximum(abs(self.t), self.pooled)


def analyse(bench: Bench, test: PowerTest, bar: ProgressBar) -> Analysis:
    """Runs `leak power`, and returns its verdict and t-values. Raises CellFailure."""
    return with_device(bench, test.setup, functools.partial(examine, test=test, bar=bar))


def examine(device: Device, test: PowerTest, bar: ProgressBar) -> Analysis:
    varied = _varied(device, test)
    most = min(FIXED_INPUTS, test.traces // (2 * _LEAST_GROUP), _MOST_SUMS // device.width)
    experiments = test.fixed_inputs or max(most, 1)
    started = time.process_time()
    with contextlib.ExitStack() as stack:
        advance = stack.enter_context(bar(test.traces))
        batches = take_traces(device, varied, experiments, test.traces, advance)
        if test.bivariate:
            folder = test.export or Path(stack.enter_context(tempfile.TemporaryDirectory()))
            scores = _of_pairs(
                device, batches, experiments, TraceFiles(folder, device, test.traces)
            )
        else:
            files = TraceFiles(test.export, device, test.traces) if test.export else None
            scores = _of_samples(device, batches, experiments, test.order, files)
    speed = round(test.traces / max(time.process_time() - started, 1e-6))
    return _conclude(device, replace(test, vary=varied, fixed_inputs=experiments), scores, speed)


def _varied(device: Device, test: PowerTest) -> list[str]:
    buffers = device.trial.job.buffers
    inputs = [name for name, value in device.defaults.items() if value and not buffers[name].opaque]
    wanted = [*(test.vary or device.trial.varied), *["key"] * test.vary_key]
    for name in (name for name in wanted if name not in inputs):
        reason = f"{device.phase} has no input '{name}' to vary. {suggest(name, inputs)}"
        raise CellFailure("unsupported", reason)
    if not wanted:
        reason = f"{device.phase} has no masked input; choose among {', '.join(inputs)} with --vary"
        raise CellFailure("unsupported", reason)
    return [name for name in inputs if name in wanted]


def _of_samples(
    device: Device, batches: Iterable[Batch], experiments: int, order: int, files: TraceFiles | None
) -> _Scores:
    sums = [Sums(device.width, order) for _ in range(2 * experiments)]
    for groups, inputs, traces in batches:
        for group in np.unique(groups):
            sums[group].add(traces[groups == group])
        if files:
            files.add(groups, inputs, traces)
    pool, aligned = Experiments((device.width,)), device.aligned
    each = [pool.add(a.moments(), b.moments()) for a, b in zip(sums[::2], sums[1::2], strict=True)]
    if files:
        files.save("t", np.array(each) * aligned)
    return _Scores(pool.t * aligned, pool.pooled() * aligned, int(aligned.sum()))


def _of_pairs(
    device: Device, batches: Iterable[Batch], experiments: int, files: TraceFiles
) -> _Scores:
    varies, instructions = np.zeros(device.width, bool), len(device.probe.addresses)
    for batch in batches:
        files.add(*batch)
        varies |= (batch[2] != files.traces[0]).any(axis=0)
    samples = np.flatnonzero(varies & device.aligned)
    samples = samples[np.argsort(samples % instructions, kind="stable")]
    run = _PAIRED_RUN if len(samples) > limits.ALL_PAIRS_SAMPLES else limits.ALL_PAIRS_SAMPLES
    scores = _Scores(np.zeros(device.width), np.zeros(device.width), 0)
    scores.partners = np.zeros(device.width, np.intp)
    rows = [files.rows_of(group) for group in range(2 * experiments)]
    for start in range(0, len(samples), run):
        leading, paired = samples[start : start + run], samples[start : start + 2 * run]
        pool, traces = Experiments((len(leading), len(paired))), files.traces[:, paired]
        for pair in zip(rows[::2], rows[1::2], strict=True):
            pool.add(*(product_moments(traces[group], len(leading)) for group in pair))
        pooled = pool.pooled()
        best = np.arange(len(leading)), np.maximum(abs(pool.t), pooled).argmax(axis=1)
        scores.t[leading], scores.pooled[leading] = pool.t[best], pooled[best]
        scores.partners[leading] = paired[best[1]]
        scores.tests += len(leading) * (2 * len(paired) - len(leading) + 1) // 2
        if start + 2 * run < len(samples):
            gap = int(samples[start + 2 * run] % instructions - leading[-1] % instructions) - 1
            scores.reach = min(gap, scores.reach or gap)
    return scores


def _conclude(device: Device, test: PowerTest, scores: _Scores, speed: int) -> Analysis:
    probe, experiments = device.probe, test.fixed_inputs or 1
    bound = threshold(scores.tests * (experiments + 1), test.traces // (2 * experiments))
    findings, aligned = _findings(device, scores, bound), probe.aligned_samples
    t, pooled = (
        dict(zip(device.channels, each.reshape(len(device.channels), -1)[:, :aligned], strict=True))
        for each in (scores.t, scores.pooled)
    )
    name = "bivariate" if test.bivariate else ("first-order", "second-order")[test.order - 1]
    described = f"univariate {name}" if name == "second-order" else name
    summary = (
        f"{'' if findings else 'no '}{described} leak in {test.traces:,} traces of "
        f"{'the first ' * probe.is_cut_short}{aligned:,} instructions, window {probe.window}: "
        f"largest |t| {abs(scores.t).max():.1f}, pooled {scores.pooled.max():.1f}, "
        f"threshold {bound:.1f}"
    )
    figures = {
        "test": name,
        "phase": device.phase,
        "window": str(probe.window),
        "traces": test.traces,
        "instructions": aligned,
        "threshold": round(bound, 2),
        **{
            key: {name: round(float(abs(x).max(initial=0)), 2) for name, x in each.items()}
            for key, each in (("largest_t", t), ("largest_pooled", pooled))
        },
        "traces_per_second": speed,
    }
    outcome: Outcome = "broken" if findings else "checked"
    verdict = Verdict(outcome, summary, findings, LIMITS, figures, _scope(device, test, scores))
    return Analysis(device.noting_fork(verdict), t, bound)


def _scope(device: Device, test: PowerTest, scores: _Scores) -> dict[str, object]:
    buffers = device.trial.job.buffers
    held = (name for name in device.defaults if name not in test.vary and buffers[name].secret)
    pairs = f"up to {scores.reach:,} instructions apart" if scores.reach else "all"
    order, pairs = (2, pairs) if test.bivariate else (test.order, "none")
    common = device.scope(order, pairs, [f"leaks of the {name} alone" for name in held])
    return {"varied": list(test.vary), "fixed_inputs": test.fixed_inputs, **common}


def _findings(device: Device, scores: _Scores, bound: float) -> tuple[Finding, ...]:
    """Returns one finding for each instruction and channel, the strongest first."""
    probe, strength = device.probe, scores.strength
    leaking, instructions = np.flatnonzero(strength > bound), len(probe.addresses)
    samples: dict[tuple[int, int], list[int]] = {}
    for sample in leaking[np.argsort(-strength[leaking], kind="stable")].tolist():
        channel, position = divmod(sample, instructions)
        samples.setdefault((channel, int(probe.addresses[position])), []).append(sample)
    findings = []
    for (channel, address), (sample, *others) in samples.items():
        remark = f"{'|t|' if abs(scores.t[sample]) > bound else 'pooled'} {strength[sample]:.1f}"
        if scores.partners is not None:
            remark += f" with {probe.place_of(scores.partners[sample] % instructions)}"
        findings.append(probe.finding(address, device.channels[channel], remark, 1 + len(others)))
    return tuple(findings)
