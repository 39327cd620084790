"""Says which trials may win, and which of two is better."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from cipherbench.results.clocks import time_unit

#: A trial's record, as a dictionary.
Trial = Mapping[str, Any]


def figure(trial: Trial, name: str) -> float | None:
    """Returns a trial's `cycles`, `rom` or `ram`.

    Where a platform counts no cycles, its instructions or nanoseconds stand for them.
    """
    if name != "cycles" or trial["cycles"] is not None:
        value: float | None = trial[name if name == "cycles" else f"{name}_bytes"]
        return value
    parts = [phase[time_unit(trial["clock"])] for phase in trial["phases"].values()]
    return sum(parts) if parts and None not in parts else None


@dataclass(frozen=True)
class Goal:
    least: str  # cycles, rom or ram
    max_rom: int | None = None

    @property
    def traded_figures(self) -> tuple[str, str]:
        """The two figures of the Pareto front."""
        return "cycles", "rom" if self.least == "cycles" else self.least

    def excess(self, trial: Trial) -> int:
        """Returns the bytes by which a trial is over the budget of ROM."""
        return max(0, trial["rom_bytes"] - self.max_rom) if self.max_rom else 0

    def score(self, trial: Trial) -> tuple[int, float]:
        """Less is better. Any trial that fits is better than one that does not."""
        return self.excess(trial), figure(trial, self.least) or 0

    def is_as_good(self, trial: Trial, other: Trial) -> bool:
        """Where timings vary, a difference within their spread is none."""
        samples = [phase["samples"] for phase in other["phases"].values() if phase["samples"]]
        noise = sum(each["spread"] for each in samples) if self.least == "cycles" else 0
        excess, value = self.score(other)
        return self.score(trial) <= (excess, value + noise)

    def front(self, trials: Iterable[Trial]) -> list[Trial]:
        """Returns the trials that no other beats in both traded figures, the fastest first.

        Of equal trials, it keeps the first.
        """

        def pair(trial: Trial) -> list[float]:
            return [figure(trial, name) or 0 for name in self.traded_figures]

        front: list[Trial] = []
        for trial in sorted(trials, key=pair):
            if not front or pair(trial)[1] < pair(front[-1])[1]:
                front.append(trial)
        return front
