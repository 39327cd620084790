"""Runs a side-channel check over cells, and prints its verdicts."""

from __future__ import annotations

import contextlib
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import Progress

from cipherbench.cli.options import Format
from cipherbench.cli.printing import label, print_prose, print_warnings, tally
from cipherbench.experiments.leakage.verdict import Finding, Verdict
from cipherbench.experiments.provenance import identify
from cipherbench.experiments.run_cell import Experiment
from cipherbench.model.cell import Cell
from cipherbench.sweep.inspection import examine_cell
from cipherbench.targets.sites.base import Site
from cipherbench.targets.sites.local import LOCAL

_PLACES_SHOWN = 20


def print_verdicts(
    check: str,
    cells: Iterable[Cell],
    experiment: Experiment[Verdict],
    output: Format,
    site: Site = LOCAL,
    timeout_s: float | None = None,
) -> typer.Exit:
    """Runs the check on each cell, prints the verdicts, and returns the exit to raise.

    The exit status is 1 if a cell leaks or fails, or if none could be checked.
    """
    outcomes: Counter[str] = Counter()
    limits: dict[str, None] = {}
    for cell in cells:
        record = identify(cell)
        verdict, row = examine_cell(check, cell, experiment, site, timeout_s)
        word = verdict.outcome if row["status"] == "ok" else row["status"]
        outcomes[word] += 1
        print_warnings(row.get("warnings", ()))
        if output == Format.json:
            print(json.dumps(row, allow_nan=False), flush=True)
        else:
            # A verdict stays on one line, where a script can find it.
            print(f"{label(record)} ({record.compiler}): {word}, {verdict.summary}", flush=True)
            _print_scope(verdict.scope)
            _print_places(verdict.findings)
            limits[verdict.limits] = None
    for sentence in filter(None, limits):
        print_prose(sentence)
    print(tally(outcomes), file=sys.stderr)
    passed = outcomes["checked"] and not set(outcomes) - {"checked", "unchecked", "unsupported"}
    return typer.Exit(0 if passed else 1)


@contextlib.contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int], None]]:
    """Shows a progress bar on a terminal, and gives the function that advances it."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=total)
        yield lambda count: progress.advance(bar, count)


def _print_scope(scope: Mapping[str, object]) -> None:
    def words(value: object) -> str:
        if isinstance(value, list):
            return ", ".join(map(str, value)) or "nothing"
        return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)

    if scope:
        print_prose(f"({'; '.join(f'{k}: {words(value)}' for k, value in scope.items())})", "    ")


def _print_places(findings: Iterable[Finding]) -> None:
    """Prints one row for each source line and type of leak."""
    places: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        places.setdefault((_place(finding), finding.kind), []).append(finding)
    for (place, kind), (first, *others) in list(places.items())[:_PLACES_SHOWN]:
        function = f" in {first.function}" if first.function else ""
        detail = f": {first.detail}" if first.detail else ""
        more = f" (and {len(others)} more here)" if others else ""
        print(f"    {place}: {kind}{function}{detail}{more}")
    if len(places) > _PLACES_SHOWN:
        print(f"    and {len(places) - _PLACES_SHOWN} more places; --format json lists all")


def _place(finding: Finding) -> str:
    if finding.file is None:
        return "no source line" if finding.address is None else f"{finding.address:#x}"
    path, here = Path(finding.file), Path.cwd().resolve()
    return f"{path.relative_to(here) if path.is_relative_to(here) else path}:{finding.line}"
