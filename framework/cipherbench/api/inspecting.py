"""`cipherbench.profile` and `cipherbench.leak`, which return DataFrames."""

from __future__ import annotations

import contextlib
import functools
import warnings
from typing import Any, Literal, Unpack

import pandas as pd

from cipherbench.api.counts import with_integers
from cipherbench.api.measuring import Choices, Names, request_for
from cipherbench.errors import CipherbenchError, unknown
from cipherbench.experiments.leakage.verdict import Verdict
from cipherbench.experiments.profile.collect import collect
from cipherbench.experiments.profile.rows import break_down
from cipherbench.experiments.run_cell import Bench, Experiment, run_cell
from cipherbench.model.failure import CellFailure
from cipherbench.sweep.inspection import examine_cell, profile_rows, traced_isa
from cipherbench.sweep.plan import Plan
from cipherbench.sweep.protection import with_unmasked_part
from cipherbench.sweep.run import check_timeout
from cipherbench.targets.sites.local import LOCAL

_LEVELS = ("phase", "function", "line", "instruction")
_CHECKS = ("timing", "static", "power")


def profile(
    variant: Names,
    *,
    by: Literal["phase", "function", "line", "instruction"] = "function",
    timeout: float | None = None,
    **choices: Unpack[Choices],
) -> pd.DataFrame:
    """Returns where the simulated cycles go, with a row for each function or whatever `by` says.

    The cells are chosen as for `run`. One that fails raises CipherbenchError.
    """
    check_timeout(timeout)
    if by not in _LEVELS:
        raise unknown("level", by, _LEVELS)
    rows: list[dict[str, Any]] = []
    for cell in Plan(request_for(variant, choices)):
        isa = traced_isa(cell)
        try:
            found, remarks = run_cell(cell, LOCAL, collect, timeout)
        except CellFailure as failure:
            name = cell.build.variant.name
            raise CipherbenchError(f"{name}: {failure.status}: {failure.reason}") from None
        for remark in remarks:
            warnings.warn(remark, stacklevel=2)
        for phase in found.phases:
            breakdown = break_down(isa, found.image, phase)
            rows += profile_rows(cell, phase.name, phase.reported_cycles, breakdown, True)
    frame = pd.json_normalize([row for row in rows if row.pop("kind") == by])
    lost = {str(name): 0 for name in frame if str(name).startswith("lost.")}
    return _frame(frame.fillna(lost))


def leak(
    variants: Names = (),
    *,
    check: Literal["timing", "static", "power"] = "timing",
    traces: int = 10_000,
    timeout: float | None = None,
    **choices: Unpack[Choices],
) -> pd.DataFrame:
    """Looks for side channels as `cipherbench leak` does, and returns a row for each cell.

    `outcome` is the verdict, `findings` lists the places that leak, and `limits` says what the
    check cannot see. "power" tests simulated `traces` at first order, in the Hamming-weight model.
    """
    check_timeout(timeout)
    if check not in _CHECKS:
        raise unknown("check", check, _CHECKS)
    if check == "static":
        defaults: Choices = {"flags": "-O0", "cc": "clang"}
        choices = defaults | choices
    request = request_for(variants, choices)
    has_work = any(choices.get(name) is not None for name in ("scenarios", "bytes", "ad_bytes"))
    if has_work and check != "timing":
        raise CipherbenchError(f"the {check} check takes no scenario and no length.")
    experiment = _experiment(check, traces)
    plan = Plan(request, without_scenarios=not has_work)
    rows = [examine_cell(check, cell, experiment, LOCAL, timeout)[1] for cell in plan]
    return _frame(pd.json_normalize(rows))


def _experiment(check: str, traces: int) -> Experiment[Verdict]:
    from cipherbench.experiments.leakage import constant_time, secrets
    from cipherbench.experiments.leakage.power import tvla
    from cipherbench.experiments.leakage.static.check import examine

    def test_power(bench: Bench) -> Verdict:
        test = tvla.PowerTest(traces=traces)
        analysis = tvla.analyse(bench, test, lambda _: contextlib.nullcontext(lambda _: None))
        return with_unmasked_part(analysis.verdict, bench, test)

    if check == "power" and traces < 100:
        raise CipherbenchError(f"traces is {traces}; give 100 or more.")
    if check == "timing":
        return functools.partial(constant_time.examine, test=secrets.TimingTest())
    return examine if check == "static" else test_power


def _frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Puts the settings last, so that a notebook's first columns are the ones to read."""
    return with_integers(frame[sorted(frame, key=lambda name: str(name).startswith("settings."))])
