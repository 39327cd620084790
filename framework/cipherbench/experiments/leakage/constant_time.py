"""Checks that an image is constant-time, in the strongest way that its platform allows."""

from __future__ import annotations

from dataclasses import replace

from cipherbench.build.library import find_library
from cipherbench.experiments.leakage.remembered import remembered
from cipherbench.experiments.leakage.secrets import TimingTest
from cipherbench.experiments.leakage.verdict import Outcome, Verdict
from cipherbench.experiments.program import Program
from cipherbench.experiments.run_cell import Bench
from cipherbench.model.failure import CellFailure
from cipherbench.model.platform import Platform
from cipherbench.targets.sites.local import LOCAL, isa_of


def examine(bench: Bench, test: TimingTest) -> Verdict:
    """Runs `leak timing`, and returns its verdict. Raises CellFailure.

    It checks the cell's scenario or, if there is none, every mode and the known answers.
    """
    _require_support(bench.cell.build.platform, test)
    program = bench.program()
    if bench.cell.scenario:
        return _follow_secrets(bench, _with_forgeries(program), test)
    program = replace(program, known_answers=(), jobs=[*program.known_answers, *program.jobs])
    return _follow_secrets(bench, program, test)


def check_claim(bench: Bench, program: Program) -> tuple[Outcome, str]:
    """Checks the constant-time claim of a measured program, and returns the outcome and reason."""
    passed = replace(_with_forgeries(program), preparation=(), known_answers=())
    build, image = program.firmware.build, program.firmware.image

    def subject() -> object:
        library = find_library(build.variant).release
        return image.path.name, passed.jobs, sorted(build.features), library

    def follow() -> Verdict:
        verdict = _follow_secrets(replace(bench, site=LOCAL), passed, TimingTest())
        if verdict.outcome == "unchecked":
            raise CellFailure("unsupported", verdict.summary)
        return verdict

    return remembered(subject, follow)


def _with_forgeries(program: Program) -> Program:
    """Returns the program with its forgeries among its jobs, since rejecting has its own code."""
    return replace(program, jobs=[*program.jobs, *program.forgeries])


def _require_support(platform: Platform, test: TimingTest) -> None:
    if test != TimingTest() and isa_of(platform) is None:
        reason = f"--line-size and --public need a simulated microcontroller, not {platform.name}"
        raise CellFailure("unsupported", reason)


def _follow_secrets(bench: Bench, program: Program, test: TimingTest) -> Verdict:
    platform = program.firmware.build.platform
    if isa_of(platform):
        from cipherbench.experiments.leakage import taint

        return taint.track(bench, program, test)
    from cipherbench.experiments.leakage import memcheck, paths

    return memcheck.track(bench, program) if platform.runner == "process" else paths.compare(bench)
