"""Says what a search has found: its Pareto front, its winner, and the trials that went wrong."""

from __future__ import annotations

import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cipherbench.cli.options import WIDTH
from cipherbench.model.record import SIMULATED_CLOCKS, effective_status
from cipherbench.results.clocks import time_unit
from cipherbench.sweep.tune.goal import Trial, figure
from cipherbench.sweep.tune.search import Search

_FIGURES = ("cycles", "rom", "ram")
_SHOWN_CHARACTERS = 55  # of the flags in the front; the records have them all


def summarize(search: Search) -> str:
    first = next(iter(search.trials.values()))
    cell = f"{first['variant']} {first['scenario']} {first['platform']}"
    if first["status"] == "unsupported":
        return f"{cell}: unsupported: {first['reason']}\n"
    lines = [f"{cell}: {len(search.trials)} trials", *_losers(search)]
    sound = [search.trials[point] for point in search.ranking()]
    if sound:
        ordered = [*filter(None, [search.winner]), *sound]
        lines += ["", *_front(search.goal.front(ordered), search.winner), ""]
    if search.winner:
        lines += _winner(search, search.winner)
    elif sound:
        least = min(trial["rom_bytes"] for trial in sound)
        lines.append(f"No trial fits in {search.goal.max_rom:,} bytes. The least took {least:,}.")
    else:
        lines.append("No trial can win.")
    return "\n".join([*lines, ""])


def amount(trial: Trial, name: str) -> str:
    unit = time_unit(trial["clock"]) if name == "cycles" else f"bytes of {name.upper()}"
    return f"{_number(trial, name)} {unit}"


def _number(trial: Trial, name: str) -> str:
    value = figure(trial, name)
    return "-" if value is None else f"{value:,.0f}"


def _build(trial: Trial) -> str:
    params = [f"{name}={value}" for name, value in trial["params"].items()]
    return " ".join([Path(trial["compiler"].rpartition(" ")[0]).name, *params, trial["flags"]])


def _brief(trial: Trial) -> str:
    first, *others = [word for word in trial["flags"].split() if word != "-mllvm"] or [""]
    is_long = len(trial["flags"]) > _SHOWN_CHARACTERS
    return _build({**trial, "flags": f"{first} and {len(others)} more flags"} if is_long else trial)


def _wrapped(text: str, lead: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        max(len(lead) + 40, min(WIDTH, shutil.get_terminal_size((WIDTH, 0)).columns)),
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _losers(search: Search) -> Iterator[str]:
    """Yields each sort of trial that cannot win, with its simplest example."""
    sorts = defaultdict(list)
    for trial in search.trials.values():
        if not search.may_win(trial):
            sorts[effective_status(trial["status"], trial["checks"])].append(trial)
    for status, trials in sorts.items():
        trial = min(trials, key=lambda each: len(each["flags"]))
        failed = (name for name, found in trial["checks"].items() if found != "checked")
        reasons = (f"{name}: {trial['provenance']['checks'][name]}" for name in failed)
        what = {"broken": "broke a claim", "ok": "left a claim unchecked"}.get(status)
        what = what or f"ended as {status}"
        yield from _wrapped(f"{len(trials)} {what}, and cannot win. One is {_build(trial)}:")
        for line in (trial["reason"] or "\n".join(reasons)).splitlines():
            yield from _wrapped(line, "    ")


def _front(front: list[Trial], winner: Trial | None) -> Iterator[str]:
    rows = [[time_unit(front[0]["clock"]), "ROM", "RAM"]]
    rows += [[_number(trial, name) for name in _FIGURES] for trial in front]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    head, *figures = ("  ".join(map(str.rjust, row, widths)) for row in rows)
    origin = "simulated" if front[0]["clock"] in SIMULATED_CLOCKS else "measured"
    yield f"The Pareto front, {origin}{', with * on the winner' if winner in front else ''}:"
    yield f"  {head}  build"
    for trial, numbers in zip(front, figures, strict=True):
        warned = " (with a warning)" if trial["provenance"].get("warnings") else ""
        yield from _wrapped(
            _brief(trial) + warned, f"{'*' if trial is winner else ' '} {numbers}  "
        )


def _winner(search: Search, winner: Trial) -> Iterator[str]:
    goal, starts = search.goal, search.space.starts()
    plain = [search.trials[point] for point in search.ranking() if point in starts]
    sentence = f"The winner takes {amount(winner, goal.least)}"
    if plain and not goal.excess(plain[0]):
        before, after = (goal.score(trial)[1] for trial in (plain[0], winner))
        gain = f"{1 - after / before:.1%} less than" if after < before else "the same as"
        sentence += f", {gain} the best plain build ({_build(plain[0])})"
    yield from _wrapped(f"{sentence}.")
    for name, found in winner["checks"].items():
        yield f"{name}: {found}"
    if not winner["checks"]:
        yield "constant-time: not claimed, so not checked"
    for warning in winner["provenance"].get("warnings", ()):
        yield from _wrapped(f"warning: {warning}")
    yield from ("", winner["provenance"]["command"])
