"""The brief power test that `run` gives a masked variant."""

from __future__ import annotations

from dataclasses import replace

from cipherbench.experiments.leakage.power import tvla
from cipherbench.experiments.leakage.power.device import REST, Setup
from cipherbench.experiments.leakage.power.windows import Window
from cipherbench.experiments.leakage.remembered import remembered
from cipherbench.experiments.leakage.verdict import Outcome, Verdict, no_progress_bar
from cipherbench.experiments.program import Program
from cipherbench.experiments.run_cell import Bench
from cipherbench.model.record import MASKING_TEST_TRACES
from cipherbench.targets.sites.local import LOCAL

_MOST_INSTRUCTIONS = 50_000


def check_masking(bench: Bench, program: Program) -> tuple[Outcome, str]:
    """Returns the outcome of a first-order test in the weight model, and what it covered."""
    build = bench.cell.build
    if not build.size("shares"):
        return "unchecked", "the folder does not say what it masks; use `cipherbench leak power`"
    if build.platform.runner == "verilator":
        return "unchecked", "RTL is too slow to trace in a sweep; use `cipherbench leak power`"
    bench = replace(bench, cell=replace(bench.cell, scenario=None), site=LOCAL)
    test = tvla.PowerTest(Setup(window=Window(limit=_MOST_INSTRUCTIONS)), MASKING_TEST_TRACES)

    def examine() -> Verdict:
        verdict = tvla.analyse(bench, test, no_progress_bar).verdict
        varied = " and ".join(verdict.scope["varied"])
        summary = f"weight model, {varied} varied: {verdict.summary}"
        if verdict.outcome == "checked" and REST in verdict.scope["untested"]:
            return Verdict("unchecked", f"{summary}; `cipherbench leak power` tests the rest")
        return replace(verdict, summary=summary)

    return remembered(
        lambda: (bench.program().firmware.image.path.name, build.variant.sizes), examine
    )
