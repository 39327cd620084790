"""The one way to run a cell, which `run`, `check`, `profile` and every `leak` command use.

An experiment is a function of a `Bench`. It asks the bench for the cell's program, and has the
bench run it. The bench checks the known answers, rehearses and retries. `run_cell` starts the
experiment again where the variant's layout makes an allowance for a fault.
"""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from cipherbench import limits
from cipherbench.build import inputs
from cipherbench.build.diagnostics import with_warnings
from cipherbench.build.toolchain import required_features
from cipherbench.experiments.program import Program, scenario_program, trial_program
from cipherbench.experiments.remarks import possible_causes
from cipherbench.model.cell import Cell
from cipherbench.model.failure import CellFailure, Interrupted
from cipherbench.model.job import Job
from cipherbench.model.record import Clock
from cipherbench.model.variant import Vector
from cipherbench.targets.link.channel import LineFault
from cipherbench.targets.link.session import Session
from cipherbench.targets.sites.base import Site
from cipherbench.targets.sites.local import LOCAL

Result = TypeVar("Result")

#: A board's call may take this long, and this many times as long as the whole rehearsal.
_LEAST_SECONDS, _SLOWDOWN = 2, 25
_MOST_ALLOWANCES = 5
#: The deadline starts afresh after this many known answers, so that a long file needs no other.
ANSWERS_PER_DEADLINE = 64
#: With these, the compiler's warnings often name the faulty line.
_RAN_WRONGLY = ("wrong_output", "crashed", "timeout")


@dataclass(frozen=True)
class Running:
    """Firmware that has started and has passed its known answers."""

    session: Session
    clock: Clock
    is_rehearsal: bool  # it is in the simulator, and will run on a board next


@dataclass(frozen=True)
class Run(Generic[Result]):
    result: Result
    clock: Clock
    rehearsal: Result | None  # what the same work gave in the simulator, before a board ran it
    faults: list[str]  # of the line, which spoilt earlier attempts


@dataclass(frozen=True)
class Bench:
    """What an experiment works with: a cell, the site where it runs, and its deadline."""

    cell: Cell
    site: Site
    timeout_s: float | None

    def program(
        self, vectors: Sequence[Vector] | None = None, more_jobs: Sequence[Job] = ()
    ) -> Program:
        """Builds the cell's image, which also has what `more_jobs` need.

        If the cell has no scenario, the image tries each mode on `vectors`, by default on the
        cipher's last known answer only.
        """
        if self.cell.scenario:
            return scenario_program(self.cell, self.timeout_s, more_jobs)
        chosen = self.cell.build.cipher.vectors[-1:] if vectors is None else vectors
        return trial_program(self.cell, chosen, self.timeout_s, more_jobs)

    def run(self, program: Program, work: Callable[[Running], Result]) -> Run[Result]:
        """Starts the firmware, checks its known answers, and then runs `work` on it.

        For a board, all of that happens in the simulator first. After a fault on the serial line
        it starts again, and keeps nothing of the attempt before. Raises CellFailure.
        """
        rehearsal, timeout_s = None, self.timeout_s or program.timeout_s
        if self.site.rehearses(self.cell.build.platform):
            with LOCAL.open(program.firmware, timeout_s) as session:
                started = time.monotonic()
                try:
                    rehearsal = _check_and_work(program, work, session, LOCAL.clock(session), True)
                except CellFailure as failure:
                    where = "; in the simulator, so the image was not flashed"
                    raise failure.extended(where) from None
                timeout_s = timeout_s or _LEAST_SECONDS + _SLOWDOWN * (time.monotonic() - started)
        faults: list[str] = []
        while len(faults) < limits.ATTEMPTS:
            try:
                with self.site.open(program.firmware, timeout_s) as session:
                    clock = self.site.clock(session)
                    result = _check_and_work(program, work, session, clock, False)
                    return Run(result, clock, rehearsal, faults)
            except LineFault as fault:
                faults.append(fault.reason)
        causes = "; then ".join(dict.fromkeys(faults))
        raise CellFailure("runner_failed", f"{causes} ({len(faults)} attempts)")

    @contextlib.contextmanager
    def just_started(self, program: Program) -> Iterator[Session]:
        """Starts firmware that `run` has checked once more, and runs no known answer on it.

        For a board this is in the simulator, where a crash does no harm.
        """
        site = LOCAL if self.site.rehearses(self.cell.build.platform) else self.site
        with site.open(program.firmware, self.timeout_s or program.timeout_s) as session:
            for job in program.preparation:
                session.run(job)
            yield session


def _check_and_work(
    program: Program,
    work: Callable[[Running], Result],
    session: Session,
    clock: Clock,
    is_rehearsal: bool,
) -> Result:
    try:
        for number, job in enumerate((*program.preparation, *program.known_answers), 1):
            session.run(job)
            if number % ANSWERS_PER_DEADLINE == 0:
                session.renew_deadline()
        return work(Running(session, clock, is_rehearsal))
    except CellFailure as failure:
        if failure.status not in ("wrong_output", "crashed") or failure.call is None:
            raise
        causes = possible_causes(program.firmware, program.jobs, failure.call)
        raise failure.extended("".join(f". {cause}" for cause in causes)) from None


Experiment = Callable[[Bench], Result]


def run_cell(
    cell: Cell, site: Site, experiment: Experiment[Result], timeout_s: float | None = None
) -> tuple[Result, list[str]]:
    """Conducts the experiment, and returns its result with a warning for each allowance made.

    Raises the CellFailure of the first attempt if no allowance helps.
    """
    required_features(cell.build)
    collected = inputs.current()
    first: CellFailure | None = None
    build, warnings = cell.build, {}
    for _ in range(1 + _MOST_ALLOWANCES):
        try:
            with inputs.collecting(collected):
                result = experiment(Bench(replace(cell, build=build), site, timeout_s))
        except CellFailure as failure:
            if isinstance(failure.cause, Interrupted):
                raise
            first = first or failure
            if not (allowance := build.variant.layout.allowance(build, failure)):
                break
            build = allowance.build
            warnings[type(failure.cause)] = f"{build.variant.name} {allowance.warning}"
        else:
            return result, list(warnings.values())
    assert first
    first = cell.build.variant.layout.explained(cell.build, first)
    advice = cell.build.kind.advice(cell, first)
    first = first.extended(f". {advice}") if advice else first
    raise with_warnings(first, collected.warnings) if first.status in _RAN_WRONGLY else first
