"""Tells a change in sampled timings from what a shared machine does by itself."""

from __future__ import annotations

import pandas as pd

from cipherbench.results.analysis import metrics
from cipherbench.results.analysis.frame import column, labels, phase_names
from cipherbench.results.clocks import SAMPLED_CLOCKS

QUIET_FACTOR = 1.1  # medians of one binary differ by several per cent even on a quiet machine
SHARED_CORE_FACTOR = 2  # what a busy sibling thread can cost, for all the samples of a cell
LEAST_COUNTS = 30  # ticks or nanoseconds: about one step of the coarser clocks
BUSY_LOAD = 2


class Noise:
    """The noise between two runs, whose rows are paired by position.

    Images that did not change are the controls: they show how far times move by themselves.
    """

    def __init__(self, before: pd.DataFrame, after: pd.DataFrame) -> None:
        self.runs = before, after
        phases = phase_names(after)
        self.sampled = before["clock"].isin(SAMPLED_CLOCKS) | after["clock"].isin(SAMPLED_CLOCKS)
        for run in self.runs:
            for phase in phases:
                self.sampled |= column(run, f"{phase}.samples.count").notna()
        loads = pd.concat([column(run, "provenance.load_average") for run in self.runs], axis=1)
        self.busy = self.sampled & (loads.max(axis=1) >= BUSY_LOAD)
        controls = self.sampled & (labels(after, "provenance.build_id") != "")
        for name in ("provenance.build_id", "provenance.cpu", "clock"):
            controls &= labels(before, name) == labels(after, name)
        self.factor = QUIET_FACTOR
        for phase in phases:
            low, high = _low_and_high(*self._medians(phase))
            moved = (high / low)[controls & (high - low > LEAST_COUNTS)]
            self.factor = max([self.factor, *moved[moved < SHARED_CORE_FACTOR]])

    def explains(self, phase: str) -> pd.Series[bool]:
        """A change counts only if the median moves beyond the noise, and the minimum with it."""
        old, new = self._medians(phase)
        least = [column(run, f"{phase}.samples.minimum") for run in self.runs]
        spreads = sum(column(run, f"{phase}.samples.spread").fillna(0) for run in self.runs)
        opposed = (new - old) * (least[1] - least[0]) < 0
        within = _within(old, new, self.factor) | ((new - old).abs() <= spreads)
        return self.sampled & (within | opposed | _within(least[0], least[1], QUIET_FACTOR))

    def _medians(self, phase: str) -> tuple[pd.Series[float], pd.Series[float]]:
        old, new = (metrics.values(run, f"{phase}.cycles".lstrip(".")) for run in self.runs)
        return old, new


def _low_and_high(
    a: pd.Series[float], b: pd.Series[float]
) -> tuple[pd.Series[float], pd.Series[float]]:
    return a.where(a < b, b), b.where(a < b, a)


def _within(a: pd.Series[float], b: pd.Series[float], factor: float) -> pd.Series[bool]:
    low, high = _low_and_high(a, b)
    return (high - low <= LEAST_COUNTS) | (high / low <= factor)
