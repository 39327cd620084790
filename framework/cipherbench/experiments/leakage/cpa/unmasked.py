"""Tests the part of a cipher that `protect` left unmasked against what is claimed of it."""

from __future__ import annotations

from dataclasses import replace

from cipherbench.experiments.leakage.cpa.attack import findings_of
from cipherbench.experiments.leakage.cpa.locate import Locator
from cipherbench.experiments.leakage.power.device import OUTSIDE, Device, Setup, with_device
from cipherbench.experiments.leakage.power.windows import UNMASKED, Window
from cipherbench.experiments.leakage.verdict import Verdict
from cipherbench.experiments.run_cell import Bench
from cipherbench.model.attacker import Inputs
from cipherbench.model.failure import CellFailure
from cipherbench.protect.tailoring.cipher import UnrolledCipher
from cipherbench.protect.tailoring.resistance import analyse

#: A value in the clear shows within a few hundred traces, so more would only cost time.
_MOST_TRACES = 2000
_BEST_TO_WORST = ("checked", "unchecked", "broken")


def examine(
    verdict: Verdict, bench: Bench, cipher: UnrolledCipher, setup: Setup, traces: int
) -> Verdict:
    """Adds to a verdict whether a value that less than the key predicts shows outside the masks."""
    inputs = Inputs.chosen if bench.cell.build.size("resists_chosen") else Inputs.random

    def work(device: Device) -> Verdict:
        analysis = analyse(cipher, device.phase, inputs)
        rivals = analysis.sensitive.keys() - analysis.exposed
        locator = Locator(device, analysis, analysis.exposed, rivals)
        locator.take(min(traces, _MOST_TRACES), lambda count: None)
        seen = locator.sightings()
        what = f"that less than the whole key predicts from {inputs} inputs"
        summary = f"{len(seen):,} values {what} show" if seen else f"no value {what} shows"
        findings = findings_of(device, seen)
        return device.noting_fork(Verdict("broken" if seen else "checked", summary, findings))

    try:
        part = with_device(bench, replace(setup, window=Window(UNMASKED)), work)
    except CellFailure as failure:
        part = Verdict("unchecked", failure.reason)
    return _joined(verdict, part)


def _joined(verdict: Verdict, part: Verdict) -> Verdict:
    """Returns the verdict on the masked part, joined with that on the unmasked part."""
    untested = [each for each in verdict.scope["untested"] if each != OUTSIDE]
    return replace(
        verdict,
        outcome=max(verdict.outcome, part.outcome, key=_BEST_TO_WORST.index),
        summary=f"{verdict.summary}; in the unmasked part, {part.summary}",
        findings=(*verdict.findings, *part.findings),
    ).with_scope(untested=untested, unmasked_part=part.outcome)
