"""Checks constant time under QEMU, by comparing the instructions and addresses of several runs."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cipherbench import limits
from cipherbench.build.firmware import Firmware
from cipherbench.experiments.leakage.variation import varied_buffers, with_keys_in_ram, with_secrets
from cipherbench.experiments.leakage.verdict import Finding, Verdict, tally
from cipherbench.experiments.run_cell import Bench, Running
from cipherbench.model.job import Call, Job
from cipherbench.resources import bundled
from cipherbench.targets.link.session import Session
from cipherbench.targets.runners import qemu_user
from cipherbench.targets.runners.qemu_user import Path, PathLink
from cipherbench.targets.sites.local import Local

LIMITS = (
    "This is the weaker test: it compares runs under a few secrets, and so misses a leak that "
    "needs a rare value. It sees no instruction whose own time varies, such as a division."
)
_RANDOM_SECRETS = 4
#: The modes of scenarios/driver/public.c.
_IGNORE, _RECORD, _REPLAY = range(3)
_CONTROL = Call("control", "cb_set_public_mode", (_IGNORE,))


@dataclass(frozen=True)
class _RecordingPaths(Local):
    """The site that is this machine, with QEMU noting the path of each call."""

    @contextlib.contextmanager
    def open(self, firmware: Firmware, timeout_s: float | None) -> Iterator[Session]:
        with qemu_user.start_recording(firmware.image, firmware.build.platform) as link:
            yield Session(link, firmware, timeout_s or limits.CELL_SECONDS)


def compare(bench: Bench) -> Verdict:
    """Returns the verdict. What CB_DECLASSIFY makes public is held the same in every run."""
    bench = replace(with_keys_in_ram(bench), site=_RecordingPaths())
    source = bundled("scenarios") / "driver/public.c"
    program = bench.program(more_jobs=[Job("control", {}, (_CONTROL,), harness_sources=(source,))])

    def work(running: Running) -> list[Finding]:
        found = [f for job in program.jobs for f in _under_other_secrets(running.session, job)]
        return [*dict.fromkeys([*found, *_among_forgeries(running.session, program.forgeries)])]

    findings = tuple(bench.run(replace(program, known_answers=()), work).result)
    runs = f"{_RANDOM_SECRETS} random secrets, all zeros and all ones"
    summary = (
        tally(findings) or f"the same instructions and addresses under {runs} (the weaker test)"
    )
    verdict = Verdict("broken" if findings else "checked", summary, findings, LIMITS)
    return verdict.with_scope(varied=runs, declassified=["what CB_DECLASSIFY names"])


def _paths(session: Session, job: Job, calls: Sequence[Call], mode: int) -> list[Path]:
    assert isinstance(session.link, PathLink)
    session.renew_deadline()
    session.arrange(job)
    session.make(job, [replace(_CONTROL, arguments=(mode,))])
    paths = []
    for call in calls:
        session.make(job, [call])
        paths.append(session.link.last_path())
    return paths


def _under_other_secrets(session: Session, job: Job) -> Iterator[Finding]:
    if not any(varied_buffers(job, call) for call in job.calls):
        return
    _paths(session, job, job.calls, _RECORD)
    draws = [*[random.Random(0).randbytes] * _RANDOM_SECRETS, bytes, lambda size: b"\xff" * size]
    runs = (_paths(session, job, with_secrets(job, job.calls, draw), _REPLAY) for draw in draws)
    first = next(runs)
    for other in runs:
        for call, one, another in zip(job.calls, first, other, strict=True):
            yield from _difference(session, call, one, another)


def _among_forgeries(session: Session, jobs: Sequence[Job]) -> Iterator[Finding]:
    """Forgeries of one length must all be rejected alike, wherever they are wrong."""
    first: dict[object, Path] = {}
    for job in jobs:
        for call, path in zip(job.calls, _paths(session, job, job.calls, _IGNORE), strict=True):
            if call.rejects:
                alike = first.setdefault(session.resolve_call(call), path)
                yield from _difference(session, call, alike, path)


def _difference(session: Session, call: Call, one: Path, other: Path) -> Iterator[Finding]:
    if one.digest != other.digest:
        parting = one.parting_from(other)
        address, kind = parting or (session.address(call.function), "branch")
        detail = "" if parting else "somewhere late in this call"
        yield Finding.at(session.firmware.image, address, kind, detail)
