"""The experiment of `cipherbench run`: times and sizes a cell, and checks its claims."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence

from cipherbench.build.firmware import HEAP_PEAK, Firmware
from cipherbench.build.sizing import Footprint, footprint
from cipherbench.experiments.first_run import FirstRun, first_run
from cipherbench.experiments.inputs import time_inputs
from cipherbench.experiments.leakage.constant_time import check_claim
from cipherbench.experiments.leakage.verdict import CONSTANT_TIME, MASKING
from cipherbench.experiments.program import Program
from cipherbench.experiments.provenance import blank_record, retries
from cipherbench.experiments.remarks import link_notes, link_warnings
from cipherbench.experiments.run_cell import Bench, Running
from cipherbench.experiments.timing import Timing, time_job
from cipherbench.model.failure import CellFailure
from cipherbench.model.job import Job
from cipherbench.model.kind import GENERATOR_STATE
from cipherbench.model.layout import CallCost
from cipherbench.model.record import Clock, Phase, Record
from cipherbench.targets.link.base import HasCaveats, MarksCode


def measure(bench: Bench, *, checks_claims: bool = True) -> Record:
    """Returns the record of a cell that works. Raises CellFailure."""
    build = bench.cell.build
    record = blank_record(bench.cell, bench.site)
    program = bench.program()
    firmware, (job,) = program.firmware, program.jobs
    run = bench.run(program, functools.partial(_time, [job, *program.other_inputs]))
    timings, with_generation, caveats = run.result
    if run.rehearsal:
        timings = _with_simulated(timings, run.rehearsal[0])
    first = first_run(bench, program, run.rehearsal[0] if run.rehearsal else timings, run.clock)
    whole = footprint(firmware, job.measured_symbols())
    phases = {
        name: _phase(firmware, job, name, timing, first, run.clock)
        for name, timing in timings.items()
    }
    record = _with_figures(record, job, phases, whole, first, run.clock)
    costs = _call_costs(job, timings, run.clock)
    record = build.variant.layout.with_own_figures(record, build, job, firmware.objects, costs)
    if with_generation:
        record = _with_generation(record, with_generation)
    record = _with_checks(record, bench, program, checks_claims=checks_claims)
    record = record.with_provenance(
        **bench.site.describe(build.platform, run.clock),
        **retries(run.faults),
        **({"inputs": 1 + len(program.other_inputs)} if program.randomness_probe else {}),
        **_cost_of_randomness(bench, program),
        build_id=firmware.build_id.hex(),
        checked_against=program.checked_against,
    )
    record = record.with_warnings(*program.warnings, *first.warnings, *caveats)
    if whole:
        record = record.with_warnings(*link_warnings(firmware, job, whole))
        record = record.with_notes(*link_notes(firmware, job, whole))
    return record


def _with_checks(record: Record, bench: Bench, program: Program, *, checks_claims: bool) -> Record:
    """Adds the outcome of testing the claim to constant time, and the masking, if there is any."""
    checks = {CONSTANT_TIME: check_claim} if CONSTANT_TIME in record.claims else {}
    if bench.cell.build.size("shares") or GENERATOR_STATE in program.firmware.image.symbols:
        from cipherbench.experiments.leakage.power.claim import check_masking

        checks[MASKING] = check_masking
    if not checks:
        return record
    found = {
        name: check(bench, program) if checks_claims else ("unchecked", "checks were turned off")
        for name, check in checks.items()
    }
    record = dataclasses.replace(record, checks={name: each[0] for name, each in found.items()})
    return record.with_provenance(checks={name: each[1] for name, each in found.items()})


def build_ahead(bench: Bench) -> None:
    """Fills the cache with all that `measure` will build, so that it holds a board only briefly."""
    program = bench.program()
    (job,) = program.jobs
    for phase in (*job.phases(), None):
        footprint(program.firmware, job.measured_symbols(phase))


def _time(
    jobs: Sequence[Job], running: Running
) -> tuple[dict[str, Timing], dict[str, Timing] | None, list[str]]:
    """Returns each phase's timing, and warnings of what the simulator has left out of it.

    A masked variant is timed again, generating its randomness.
    """
    session, build = running.session, running.session.firmware.build
    if isinstance(session.link, MarksCode):
        session.link.mark_code(session.firmware.code_of(build.variant.layout.hashing_sources()))
    timings = time_inputs(session, jobs, counts_ticks=running.clock != "instructions")
    caveats = session.link.caveats() if isinstance(session.link, HasCaveats) else []
    generating = build.kind.generating_randomness(build)
    if not generating or running.clock in ("instructions", "timer"):
        return timings, None, caveats
    session.run(generating)
    return timings, time_inputs(session, jobs, counts_ticks=True), caveats


def _cost_of_randomness(bench: Bench, program: Program) -> dict[str, object]:
    """Returns what provenance says of the `randombytes` that the figures include, if any."""
    if not (probe := program.randomness_probe):
        return {}

    def work(running: Running) -> Timing:
        counts_ticks = running.clock != "instructions"
        (timing,) = time_job(running.session, probe, counts_ticks=counts_ticks).values()
        return timing

    timing = bench.run(dataclasses.replace(program, known_answers=()), work).result
    cost = timing.instructions if timing.ticks is None else round(timing.ticks)
    return {"randombytes": {"bytes": timing.random_bytes, "cost": cost}}


def _with_simulated(
    timings: Mapping[str, Timing], rehearsal: Mapping[str, Timing]
) -> dict[str, Timing]:
    """Returns a board's ticks with the simulator's stack and instructions, which are exact."""
    for phase, timing in timings.items():
        instructions = rehearsal[phase].instructions or 0
        if 2 * (timing.ticks or 0) + 16 < instructions:
            raise CellFailure(
                "runner_failed",
                f"the counter gave {timing.ticks} for {instructions} instructions, so it does not "
                "count cycles: is this an emulator?",
            )
    return {phase: _with_ticks(rehearsal[phase], timing) for phase, timing in timings.items()}


def _with_ticks(simulated: Timing, timed: Timing) -> Timing:
    parts = tuple(map(_with_ticks, simulated.parts, timed.parts))
    return dataclasses.replace(
        simulated, ticks=timed.ticks, over_inputs=timed.over_inputs, parts=parts, marked_cycles=0
    )


def _cycles(timing: Timing, clock: Clock) -> int | None:
    return None if timing.ticks is None or clock == "timer" else round(timing.ticks)


def _call_costs(job: Job, timings: Mapping[str, Timing], clock: Clock) -> Iterator[CallCost]:
    for phase, calls in job.phases().items():
        for call, timing in zip(calls, timings[phase].parts or [timings[phase]], strict=True):
            yield CallCost(call, _cycles(timing, clock), timing.stack_bytes, timing.overcount)


def _with_figures(
    record: Record,
    job: Job,
    phases: dict[str, Phase],
    whole: Footprint | None,
    first: FirstRun,
    clock: Clock,
) -> Record:
    buffers = sum(buffer.size for buffer in job.buffers.values())
    heap = max(first.heap_bytes.values(), default=0)
    deepest = max(phase.stack_bytes or 0 for phase in phases.values())
    cycles = [phase.cycles for phase in phases.values() if phase.cycles is not None]
    return dataclasses.replace(
        record,
        clock=clock,
        cycles=sum(cycles) if cycles else None,
        rom_bytes=whole.rom_bytes if whole else None,
        ram_bytes=whole.static_ram_bytes + buffers + heap + deepest if whole else None,
        random_bytes=sum(phase.random_bytes or 0 for phase in phases.values()) or None,
        phases=phases,
    )


def _with_generation(record: Record, timings: Mapping[str, Timing]) -> Record:
    """Adds `timings`, which are of the same calls when each generates its randomness first."""
    cycles = {name: round(timing.ticks or 0) for name, timing in timings.items()}
    phases = {
        name: dataclasses.replace(phase, cycles_with_randomness=cycles[name])
        for name, phase in record.phases.items()
    }
    return dataclasses.replace(record, cycles_with_randomness=sum(cycles.values()), phases=phases)


def _phase(
    firmware: Firmware, job: Job, phase: str, timing: Timing, first: FirstRun, clock: Clock
) -> Phase:
    calls, alone = job.phases()[phase], footprint(firmware, job.measured_symbols(phase))
    stack = max(timing.stack_bytes, first.stack_bytes.get(phase, 0))
    heap = first.heap_bytes.get(phase, 0)
    if heap and alone and HEAP_PEAK not in alone.link.symbols:
        heap = 0
    passed = {argument for call in calls for argument in call.arguments}
    buffers = sum(buffer.size for name, buffer in job.buffers.items() if name in passed)
    size = sum(call.message_bytes or 0 for call in calls)
    drawn = [call.random_bytes for call in calls if call.random_bytes is not None]
    cycles = _cycles(timing, clock)
    per_byte = cycles / size if cycles is not None and size else None
    return Phase(
        cycles=cycles,
        cycles_per_byte=per_byte,
        instructions=timing.instructions,
        rom_bytes=alone.rom_bytes if alone else None,
        ram_bytes=alone.static_ram_bytes + buffers + heap + stack if alone else None,
        stack_bytes=stack,
        nanoseconds=round(timing.ticks or 0, 1) if clock == "timer" else None,
        samples=timing.samples,
        random_bytes=sum(drawn) if drawn else timing.random_bytes,
        over_inputs=timing.over_inputs,
        hashing_cycles=timing.marked_cycles or None,
    )
