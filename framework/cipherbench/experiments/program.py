"""Makes a cell's program: its image, the jobs that check it, and the jobs that are examined."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cipherbench.build.firmware import Firmware
from cipherbench.catalog.kinds import kinds_of
from cipherbench.experiments.reference import LiveReference, firmware_for
from cipherbench.model.cell import Build, Cell
from cipherbench.model.failure import CellFailure
from cipherbench.model.job import Job
from cipherbench.model.kind import Mode
from cipherbench.model.scenario import Scenario
from cipherbench.model.variant import Vector


@dataclass(frozen=True)
class Program:
    """Its jobs are adapted to the variant's layout, and hold their right outputs."""

    firmware: Firmware
    preparation: Sequence[Job]  # run once, before any other
    known_answers: Sequence[Job]  # what the image must get right before any experiment
    jobs: Sequence[Job]  # the scenario's one job; without a scenario, a short one for each mode
    checked_against: str  # what worked out the right outputs of `jobs`
    other_inputs: Sequence[Job] = ()  # the scenario's job again, where its time varies
    randomness_probe: Job | None = None
    timeout_s: float | None = None  # for a slow scheme, in place of the default deadline

    @property
    def forgeries(self) -> list[Job]:
        """The known answers in which a call must reject its input."""
        return [job for job in self.known_answers if any(call.rejects for call in job.calls)]

    @property
    def warnings(self) -> list[str]:
        """What a reader must know about how little the outputs could be checked."""
        build = self.firmware.build
        by_itself = (build.variant.name, build.kind.without_reference)
        if build.cipher.vectors or self.checked_against not in by_itself:
            return []
        return [f"{build.variant.name} has no known answers, and no other variant to agree with."]


def scenario_program(
    cell: Cell, timeout_s: float | None = None, more_jobs: Sequence[Job] = ()
) -> Program:
    """Returns the program of a cell that has a scenario. Raises CellFailure."""
    build, scenario = cell.build, cell.scenario
    assert scenario
    mode = _supported_mode(build, scenario)
    with LiveReference(cell, timeout_s) as reference:
        answers = mode.known_answers(build, scenario, build.cipher.vectors, reference)
        job = mode.job(build, scenario, reference)
        others = mode.other_inputs(build, scenario, reference)
    _require_room(build, job)
    probe = build.kind.randomness_probe(build)
    more_jobs = [*more_jobs, *filter(None, [probe])]
    program = _program(cell, answers, [job, *others], mode.sources(build), reference, more_jobs)
    first, *others = (mode.marking_phases(each, scenario) for each in program.jobs)
    return replace(program, jobs=[first], other_inputs=others, randomness_probe=probe)


def trial_program(
    cell: Cell, vectors: Sequence[Vector], timeout_s: float | None, more_jobs: Sequence[Job] = ()
) -> Program:
    """Returns one program for the vectors, and for a short message in each mode of the variant."""
    build = cell.build
    sources: list[Path] = []
    answers, jobs = [], []
    earlier: dict[str, Job] = {}
    with LiveReference(cell, timeout_s) as reference:
        for mode, scenario in build.kind.trials(build):
            sources += mode.sources(build)
            for job in mode.known_answers(build, scenario, vectors, reference):
                # Modes often check a vector with the same calls, which need to run only once.
                first = earlier.setdefault(job.label, job)
                if first is job or first.calls[: len(job.calls)] != job.calls:
                    answers.append(job)
            jobs.append(mode.job(build, scenario, reference))
    return _program(cell, answers, jobs, list(dict.fromkeys(sources)), reference, more_jobs)


def _program(
    cell: Cell,
    answers: Sequence[Job],
    jobs: Sequence[Job],
    sources: Sequence[Path],
    reference: LiveReference,
    more_jobs: Sequence[Job] = (),
) -> Program:
    build = cell.build
    preparation = build.kind.preparation(build)
    answers, jobs = ([build.adapted(job) for job in group] for group in (answers, jobs))
    everything = [*preparation, *answers, *jobs, *more_jobs]
    if cell.scenario is None:  # `check` also runs the jobs with unaligned buffers
        everything += [replace(job, misalignment=1) for job in jobs]
    firmware = firmware_for(build, everything, sources, cell.scenario)
    timeout_s = reference.fitting_timeout(len(answers)) if build.kind.may_be_slow else None
    return Program(firmware, preparation, answers, jobs, reference.name, timeout_s=timeout_s)


def _require_room(build: Build, job: Job) -> None:
    _require_bytes(build, sum(each.size for each in job.buffers.values() if not each.opaque))


def _require_bytes(build: Build, needed: int) -> None:
    """Raises `unsupported` if the scenario's own data could never fit, whatever the variant."""
    ram_bytes = build.platform.settings.get("ram_bytes")
    if isinstance(ram_bytes, int) and needed >= ram_bytes:
        room = f"the {ram_bytes:,} bytes of RAM of {build.platform.name}"
        raise CellFailure("unsupported", f"the message does not fit in {room}")


def _supported_mode(build: Build, scenario: Scenario) -> Mode:
    mode = build.kind.modes.get(scenario.mode)
    if mode is None:
        others = " or ".join(f"'{kind.name}'" for kind in kinds_of(scenario))
        reason = f"{build.cipher.name} is of the kind '{build.kind.name}', and the scenario of"
        raise CellFailure("unsupported", f"{reason} {others}")
    _require_bytes(build, (scenario.message_bytes or 0) + (scenario.ad_bytes or 0))
    if unsupported := mode.unsupported_reason(build, scenario):
        raise CellFailure("unsupported", unsupported)
    return mode
