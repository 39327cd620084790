"""Times the sequences and some ciphers. The rehearsal before a board gives the model's figures."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from cipherbench import __version__
from cipherbench.build import cache
from cipherbench.experiments.calibration.file import Calibration, TimedPhase, TimedSequence
from cipherbench.experiments.calibration.sequences import BUFFER_BYTES, cycles_of_turn, sequences
from cipherbench.experiments.run_cell import Bench, Running, run_cell
from cipherbench.experiments.timing import require_advancing, time_job
from cipherbench.model.cell import Cell
from cipherbench.model.job import Buffer, Call, Job
from cipherbench.targets.runners import cortex_m
from cipherbench.targets.sim import Chip
from cipherbench.targets.sites.base import Site

#: Tables, additions and rotations, logic, and multiplications.
VARIANTS = (
    "speck-64-128/ref",
    "aes-128/ttable",
    "ascon-aead128/interleaved",
    "chacha20-poly1305/radix32",
)


def calibrate(
    cells: Sequence[Cell], site: Site, timeout_s: float | None, on_step: Callable[[str], None]
) -> Calibration:
    """The sequences go into an image of the first cell. Raises CellFailure."""
    on_step("instruction sequences")
    calibration, _ = run_cell(cells[0], site, _time_sequences, timeout_s)
    phases: list[TimedPhase] = []
    for cell in cells:
        on_step(f"{cell.build.variant.name} {cell.scenario.name if cell.scenario else ''}")
        phases += run_cell(cell, site, lambda bench: list(_time_phases(bench)), timeout_s)[0]
    return calibration.model_copy(update={"phases": phases})


def _time_sequences(bench: Bench) -> Calibration:
    build = bench.cell.build
    named = {f"cb_sequence_{n}": each for n, each in enumerate(sequences(build.features))}
    text = [".syntax unified; .thumb; .text", *(each.function(n) for n, each in named.items()), ""]
    job = Job(
        "calibration",
        {"buffer": Buffer(BUFFER_BYTES)},
        tuple(Call(name, name, ("buffer", 1)) for name in named),
        harness_sources=(cache.store("\n".join(text).encode(), ".s"),),
    )

    def work(running: Running) -> tuple[list[float], int]:
        session = running.session
        session.arrange(job)

        def ticks(call: Call, turns: int) -> int:
            (outcome,) = session.make(job, [replace(call, arguments=("buffer", turns))])
            return require_advancing(outcome.ticks)

        turns = [cycles_of_turn(functools.partial(ticks, call)) for call in job.calls]
        return turns, session.address("buffer")

    program = bench.program(more_jobs=[job])
    run, image = bench.run(program, work), program.firmware.image
    assert run.rehearsal
    timed = []
    for name, board, model in zip(named, run.result[0], run.rehearsal[0], strict=True):
        address = image.start_of(symbol := image.symbols[name])
        function = image.read(address, symbol.size).hex()
        found = {"address": address, "function": function, "board": board, "model": model}
        timed.append(TimedSequence.model_validate(vars(named[name]) | found))
    platform, loading = build.platform, build.platform.chip.loading
    return Calibration(
        cipherbench=__version__,
        platform=platform.name,
        clock=run.clock,
        compiler=build.compiler.name,
        settings=dict(platform.settings),
        caches=loading.caches if loading else None,
        model_revision=cortex_m.simulator(platform).model_revision,
        chip=Chip.of(platform).model_dump(exclude={"loading", "faults"}, exclude_defaults=True),
        buffer=run.result[1],
        stack=image.symbols["cb_stack_top"].value,
        sequences=timed,
        phases=[],
    )


def _time_phases(bench: Bench) -> Iterator[TimedPhase]:
    program, cell = bench.program(), bench.cell
    run = bench.run(program, lambda it: time_job(it.session, program.jobs[0], counts_ticks=True))
    assert run.rehearsal
    assert cell.scenario
    for phase, timing in run.result.items():
        yield TimedPhase(
            variant=cell.build.variant.name,
            scenario=cell.scenario.name,
            phase=phase,
            board=round(timing.ticks or 0),
            model=round(run.rehearsal[phase].ticks or 0),
        )
