"""Tells the user which lines of a CSV of figures were not used, and why."""

from __future__ import annotations

import pandas as pd

from cipherbench.results.analysis.frame import Row, labels, pairs, unpair, warn
from cipherbench.results.analysis.metrics import TOTAL
from cipherbench.results.ties import natural

#: The column that holds the line of each phase of a published cell, as in `encrypt=2 total=3`.
LINES = "lines"
LINES_LISTED = 12


def lines_of(row: Row) -> dict[str, str]:
    """Returns the line of each phase. Records, and the figures that we ship, have none."""
    return unpair(row.get(LINES) or "")


def with_row_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """Gives published figures that came in a DataFrame their row in it, in place of their lines."""
    lines = labels(frame, LINES)
    unplaced = frame[(frame["clock"] == "published") & (lines == "")]
    if unplaced.empty:
        return frame
    numbers = {
        index: pairs(dict.fromkeys([*phases.split(), TOTAL], f"row {index}"))
        for index, phases in unplaced["phases"].items()
    }
    return frame.assign(**{LINES: lines.mask(lines.index.isin(numbers), pd.Series(numbers))})


def from_users_files(frame: pd.DataFrame) -> pd.DataFrame:
    """Returns the published figures whose lines are known."""
    return frame[labels(frame, LINES) != ""]


class Unused:
    """Collects reasons for leaving lines out. A line that is used anywhere is not reported."""

    def __init__(self, outcome: str) -> None:
        """`outcome` says what became of the lines, such as "not shown"."""
        self._outcome = outcome
        self._reasons: dict[tuple[str, str], str] = {}
        self._used: set[tuple[str, str]] = set()

    def add(self, row: Row, phase: str | None, reason: str) -> None:
        """Gives the reason for a phase's line, or with `None` for every line of the cell."""
        for line in self._lines(row, phase):
            self._reasons.setdefault(line, reason)

    def use(self, row: Row, phase: str | None) -> None:
        self._used.update(self._lines(row, phase))

    def warn(self) -> None:
        """Warns once for each file and reason."""
        grouped: dict[tuple[str, str], list[str]] = {}
        for (file, line), reason in self._reasons.items():
            if (file, line) not in self._used:
                grouped.setdefault((file, reason), []).append(
                    f"line {line}" if line.isdigit() else line
                )
        for (file, reason), lines in grouped.items():
            listed = ", ".join(sorted(lines, key=natural)[:LINES_LISTED])
            more = f" and {len(lines) - LINES_LISTED:,} more" * (len(lines) > LINES_LISTED)
            warn(f"{file}, {listed}{more}: {self._outcome}, because {reason}.")

    @staticmethod
    def _lines(row: Row, phase: str | None) -> list[tuple[str, str]]:
        lines = lines_of(row).items()
        return [(row["file"], line) for name, line in lines if phase in (None, name)]
