"""The fixed-against-random test on measured times (Reparaz, Balasch and Verbauwhede, 2017)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cipherbench.experiments.leakage.variation import varied_buffers, with_keys_in_ram, with_secrets
from cipherbench.experiments.leakage.verdict import Finding, ProgressBar, Verdict
from cipherbench.experiments.leakage.welch import Floats, Sums, welch
from cipherbench.experiments.run_cell import Bench, Running
from cipherbench.experiments.timing import require_advancing
from cipherbench.model.failure import CellFailure
from cipherbench.model.job import Job
from cipherbench.targets.link.session import Session

LIMITS = (
    "A timing test can only find leaks, never rule them out. "
    "Calls follow one another, so tables stay in the caches."
)
#: Real timings drift and are far from normal, so this is higher than for simulated power.
THRESHOLD = 10.0
_CROPS = 1 - 0.5 ** (np.arange(1, 41) / 4)  # the shares of the fastest calls that a test keeps
_BATCH = 64


def largest_t(ticks: Floats, fixed: NDArray[np.bool_]) -> tuple[float, str]:
    """Returns the largest |t| and its test: of the means, of cropped means, or of the variances."""
    everything = np.ones_like(fixed)
    tests = [("means", 1, everything), ("variances", 2, everything)]
    for share, bound in zip(_CROPS, np.quantile(ticks, _CROPS), strict=True):
        tests.append((f"means of the fastest {share:.1%}", 1, ticks <= bound))
    results = []
    for name, order, kept in tests:
        groups = (Sums(1, order).add(ticks[kept & group, None]) for group in (fixed, ~fixed))
        results.append((abs(float(welch(*(each.moments() for each in groups))[0])), name))
    return max(results, key=lambda result: result[0])


def examine(bench: Bench, count: int, seed: int, timeout_s: float, bar: ProgressBar) -> Verdict:
    """Runs `leak dudect`, and returns its verdict. `timeout_s` covers all of its measurements."""
    bench = with_keys_in_ram(bench)
    program = bench.program()
    (job,) = program.jobs

    def work(running: Running) -> Verdict:
        if running.clock == "instructions":
            raise CellFailure("unsupported", "an emulator has no times to test; use --ssh")
        if running.is_rehearsal:
            running.session.run(job)
            return Verdict("unchecked", "a rehearsal times nothing")
        with bar(len(list(_sequences(job))) * count) as advance:
            return _time_phases(running.session, job, count, seed, advance)

    return replace(bench, timeout_s=timeout_s).run(program, work).result


def _suppliers(job: Job, at: int) -> Iterator[int]:
    """Yields the earlier calls that turn a secret of their own into one that this call uses."""
    call = job.calls[at]
    hidden = {n for n, b in job.buffers.items() if b.secret and b.opaque and n in call.arguments}
    own = set(varied_buffers(job, call))
    for before, other in enumerate(job.calls[:at]):
        if hidden.intersection(other.arguments) and set(varied_buffers(job, other)) - own:
            yield before


def _sequences(job: Job) -> Iterator[tuple[str, int, int]]:
    """Yields each phase that is given a secret, with the span of calls that one trial repeats.

    A secret buffer whose input is all public is a state that a call clears. The calls that work on
    it are repeated from that one, so that the state follows from a trial's own secrets alone. So is
    the key schedule whose round keys the phase uses.
    """
    states = {
        name for name, buffer in job.buffers.items() if buffer.public == (range(buffer.size),)
    }
    for phase in job.phases():
        own = [at for at, call in enumerate(job.calls) if call.measured and call.phase == phase]
        clearing = (at for at in range(own[0] + 1) if states & job.calls[at].inputs.keys())
        start, stop = max(clearing, default=own[0]), own[-1] + 1
        start = max(_suppliers(job, start), default=start)
        if any(varied_buffers(job, call) for call in job.calls[start:stop]):
            yield phase, start, stop


def _time_phases(
    session: Session, job: Job, count: int, seed: int, advance: Callable[[int], None]
) -> Verdict:
    """Times each phase `count` times, choosing at random between zero and random secrets."""
    random = np.random.default_rng(seed)
    findings, figures = [], {}
    for phase, start, stop in _sequences(job):
        session.run(replace(job, calls=job.calls[:stop]))
        sequence = job.calls[start:stop]
        counted = np.array([call.measured and call.phase == phase for call in sequence])
        fixed = random.random(count) < 0.5
        ticks = np.empty(count)
        for at in range(0, count, _BATCH):
            batch = fixed[at : at + _BATCH]
            calls = [
                call
                for each in batch
                for call in with_secrets(job, sequence, bytes if each else random.bytes)
            ]
            taken = np.array([outcome.ticks for outcome in session.make(job, calls)])
            ticks[at : at + _BATCH] = taken.reshape(len(batch), -1)[:, counted].sum(axis=1)
            advance(len(batch))
        require_advancing(int(ticks.max()))
        t, test = largest_t(ticks, fixed)
        figures[phase] = round(t, 2)
        if t > THRESHOLD:
            functions = [call.function for call in job.phases()[phase]]
            address = session.address(functions[0]) & ~1
            detail = f"|t| {t:.1f} between the {test}"
            found = Finding.at(session.firmware.image, address, "time", detail)
            findings.append(replace(found, function=" + ".join(functions)))
    if not figures:
        return Verdict("unchecked", "no phase is given a secret")
    summary = (
        f"{'the time depends on secrets' if findings else 'nothing found'} in {count:,} "
        f"measurements of each phase: largest |t| {max(figures.values()):.1f}, "
        f"threshold {THRESHOLD:g}"
    )
    facts = {"measurements": count, "threshold": THRESHOLD, "largest_t": figures}
    verdict = Verdict("broken" if findings else "checked", summary, tuple(findings), LIMITS, facts)
    return verdict.with_scope(
        varied="the key and the secret data, all zeros against random",
        timed=f"only {', '.join(figures)}",
    )
