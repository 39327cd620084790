"""Runs a scenario on firmware that has just started, to see what known answers would hide.

A phase is timed after the known answers, and on the host many times over. By then a table that is
built on first use has been built, a key that is kept in a static variable has been expanded, and
the heap has held other messages. Only a variant with static variables or a heap is run in this way.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from cipherbench.build.firmware import HEAP_PEAK
from cipherbench.experiments.program import Program
from cipherbench.experiments.remarks import listed, static_variables
from cipherbench.experiments.run_cell import Bench
from cipherbench.experiments.timing import Timing, time_job
from cipherbench.model.failure import CellFailure
from cipherbench.model.image import Symbol
from cipherbench.model.job import Call, Job
from cipherbench.model.record import Clock
from cipherbench.targets.link.session import Session

#: Less than this is a flag or a counter, and no table.
_LEAST_INSTRUCTIONS, _LEAST_KEPT_BYTES = 16, 8


@dataclass
class FirstRun:
    heap_bytes: dict[str, int] = field(default_factory=dict)  # its peak by the end of each phase
    stack_bytes: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def first_run(
    bench: Bench, program: Program, timings: Mapping[str, Timing], clock: Clock
) -> FirstRun:
    """Returns what a first run shows that `timings`, which are of a later one, do not."""
    firmware, (job,) = program.firmware, program.jobs
    if firmware.build.variant.library:
        return FirstRun()
    variables = static_variables(firmware, job.measured_symbols())
    uses_heap = HEAP_PEAK in firmware.image.symbols
    if not (variables or uses_heap or firmware.own_contents.variable_sections):
        return FirstRun()
    is_counted = clock == "instructions" and all(
        each.instructions is not None for each in timings.values()
    )
    if "hosted" in firmware.build.features and not is_counted:
        return FirstRun(warnings=list(_kept_between_calls(bench, program, job, variables)))
    with bench.just_started(program) as session:
        return _compare_counts(
            session, job, timings, variables, counts_ticks=clock != "instructions"
        )


def _compare_counts(
    session: Session,
    job: Job,
    timings: Mapping[str, Timing],
    variables: Sequence[Symbol],
    *,
    counts_ticks: bool,
) -> FirstRun:
    """Where instructions are counted exactly, work that is done only once shows in the count."""
    firmware, found = session.firmware, FirstRun()
    heap = firmware.image.symbols.get(HEAP_PEAK)

    def read_heap(call: Call) -> None:
        if heap:
            found.heap_bytes[call.phase] = int.from_bytes(session.read_variable(heap), "little")

    first = time_job(session, job, counts_ticks=counts_ticks, on_call=read_heap)
    found.stack_bytes = {phase: timing.stack_bytes for phase, timing in first.items()}
    # An allocator's own first call is a little slower, which is no work of the variant's.
    if not (variables or firmware.own_contents.variable_sections):
        return found
    if not any(
        timed.over_inputs or _excess(first[phase], timed) >= _LEAST_INSTRUCTIONS
        for phase, timed in timings.items()
    ):
        return found
    # Code that draws on a generator of its own takes a different time in every run.
    second = time_job(session, job, counts_ticks=counts_ticks)
    for phase, figure in timings.items():
        timed = second[phase] if figure.over_inputs else figure  # a mean is of other inputs
        scatter = abs(_excess(second[phase], timed))
        if (excess := _excess(first[phase], timed)) < _LEAST_INSTRUCTIONS + 4 * scatter:
            continue
        cost = f"{excess:,} instructions"
        if counts_ticks:
            cost = f"{round((first[phase].ticks or 0) - (timed.ticks or 0)):,} cycles"
        places = [listed(each.name for each in variables)] if variables else []
        places += ["the heap"] if heap else []
        found.warnings.append(
            f"{firmware.build.variant.name} takes {cost} more on its first call of `{phase}` than "
            f"the figure says. It keeps work from one call to the next in static storage"
            f"{': ' if places else ''}{', '.join(places)}."
        )
    return found


def _excess(timing: Timing, other: Timing) -> int:
    return (timing.instructions or 0) - (other.instructions or 0)


def _kept_between_calls(
    bench: Bench, program: Program, job: Job, variables: Sequence[Symbol]
) -> Iterator[str]:
    """Yields a warning if a call fills a variable which a repetition of that call does not fill.

    This needs no clock, whose noise would hide the difference between the two calls.
    """
    variables = [s for s in variables if s.size >= _LEAST_KEPT_BYTES]
    if not variables:
        return
    with bench.just_started(program) as session:
        session.arrange(job)
        for call in job.calls:
            if call.measured and (kept := _kept_variable(session, job, call, variables)):
                yield (
                    f"{program.firmware.build.variant.name} fills the static variable "
                    f"`{kept.name}` on its first call of `{call.phase}` only. The figure is of "
                    "later calls, and leaves that work out."
                )
                return
            session.make(job, [call])


def _kept_variable(
    session: Session, job: Job, call: Call, variables: Sequence[Symbol]
) -> Symbol | None:
    """Spoils what the call stored, and returns a variable that the same call then does not mend."""
    states = [{each: session.read_variable(each) for each in variables}]
    for _ in range(2):
        session.sample(job, call, 1)
        states.append({each: session.read_variable(each) for each in variables})
    for variable in variables:
        before, once, twice = (state[variable] for state in states)
        stored = [at for at in range(variable.size) if before[at] != once[at] == twice[at]]
        if len(stored) < _LEAST_KEPT_BYTES:
            continue
        # A flag that says whether a table is built tends to lie at one end, and must stay set.
        spoilt, middle = bytearray(twice), stored[len(stored) // 4 : -(len(stored) // 4)]
        for at in middle:
            spoilt[at] ^= 0xFF
        session.write_variable(variable, bytes(spoilt))
        with contextlib.suppress(CellFailure):  # a crash also shows that the call relies on them
            session.sample(job, call, 1)
            after = session.read_variable(variable)
            if any(after[at] != spoilt[at] for at in middle):
                continue
        return variable
    for variable, before in states[0].items():
        session.write_variable(variable, before)
    return None
