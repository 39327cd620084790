"""Where our figures stand against the best published ones for the same work."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.resources import manual_page
from cipherbench.results.analysis import published
from cipherbench.results.analysis.felics_csv import SCENARIOS
from cipherbench.results.analysis.frame import (
    LENGTHS,
    Row,
    combine,
    rows,
    unpair,
    warnings_of,
)
from cipherbench.results.analysis.lengths import with_lengths
from cipherbench.results.analysis.metrics import TOTAL
from cipherbench.results.analysis.places import with_places
from cipherbench.results.analysis.spellings import CONSTANT_TIME, MASKED
from cipherbench.results.analysis.unused import Unused, lines_of
from cipherbench.results.clocks import time_unit
from cipherbench.results.phrases import length_name
from cipherbench.results.ties import natural, tie_key

SIMULATED = {"model": "timing model", "rtl": "simulated RTL"}


def against_published(frame: pd.DataFrame) -> pd.DataFrame:
    """A row for each variant, place and phase, at its fastest flags. `ratio` is ours to theirs.

    It warns of each line of the user's own figures that took part in no comparison.
    """
    cited = frame["clock"] == "published"
    ours = with_lengths(with_places(frame[~cited & (frame["status"] == "ok")]))
    if ours.empty:
        raise CipherbenchError("there is nothing to compare: no cell of your own ran.")
    ours = ours.assign(warnings=warnings_of(ours))
    related = [
        published.related(each, ours) for each in (frame[cited], published.bundled_figures())
    ]
    figures = rows(published.in_our_terms(combine(related), ours))
    unused = Unused("not compared")
    fastest: dict[tuple[str, ...], tuple[tuple[Any, ...], dict[str, Any]]] = {}
    for _, work in ours.groupby(["cipher", "scenario", "platform"]):
        first = rows(work.head(1))[0]
        rivals = [figure for figure in figures if published.bears_on(figure, first)]
        for row in rows(work) if rivals else ():
            cell = [row[name] for name in ("scenario", "length", "place", "variant", "params")]
            for found in _compare(row, rivals, unused):
                key = (*cell, found["phase"])
                order = (bool(row["outdated"]), found["ours"], tie_key(row))
                if key not in fastest or order < fastest[key][0]:
                    fastest[key] = order, found
    for figure in figures:
        for phase in lines_of(figure):
            unused.add(figure, phase, f"your results for that work have no phase '{phase}'")
    for figure in rows(frame[cited]):
        unused.add(
            figure,
            None,
            "the results do not have its cipher, scenario or platform, as `cipherbench list` "
            "spells them. `table` and `plot` show other ciphers too",
        )
    unused.warn()
    if not fastest:
        raise CipherbenchError(
            "no published figure in cycles is for the same cipher, scenario and processor as these "
            f"results. {manual_page('related-work')} lists the figures, and tells "
            "how to add your own."
        )
    return pd.DataFrame(
        fastest[key][1] for key in sorted(fastest, key=lambda k: natural(" ".join(k[:-1])))
    )


def _compare(row: Row, figures: Sequence[Row], unused: Unused) -> Iterator[dict[str, Any]]:
    """Yields a comparison for each phase, and for the total if some figure has only a total."""
    if time_unit(row["clock"]) != "cycles":
        for figure in figures:
            unused.add(
                figure, None, f"your results there are {time_unit(row['clock'])}, not cycles"
            )
        return
    phases = row["phases"].split()
    if any(figure["cycles"] is not None and not _has_phase_times(figure) for figure in figures):
        phases.append(TOTAL)
    for phase in phases:
        prefix = "" if phase == TOTAL else f"{phase}."
        per_byte = row.get(f"{prefix}cycles_per_byte") and row["scenario"] != SCENARIOS["0"]
        rate = "cycles_per_byte" if per_byte else "cycles"
        if (ours := row.get(prefix + rate)) is None:
            continue
        timed = []
        for figure in figures:
            if figure.get(prefix + rate):
                timed.append({**figure, "time": figure[prefix + rate]})
            else:
                unused.add(figure, phase, published.why_no_time(figure, phase, rate))
        if not (rivals := _most_alike(row, timed, phase, unused)):
            continue
        best = min(rivals, key=lambda figure: figure["time"])
        yield {
            **{name: row[name] for name in ("variant", "params", "scenario")},
            "platform": row["place"],
            "phase": phase,
            "metric": rate,
            "ours": ours,
            "published": best["time"],
            "ratio": ours / best["time"],
            "same_lengths": _same_lengths(row, best),
            "rom_bytes": row.get(f"{prefix}rom_bytes"),
            "published_rom_bytes": best.get(f"{prefix}rom_bytes"),
            **{name: row[name] for name in ("clock", "compiler", "flags")},
            "source": best["source"],
            **{f"published_{name}": best[name] for name in ("variant", "platform", "board")},
            "caveat": "; ".join(_caveats(row, best)),
            "note": best["note"],
            **{name: row[name] for name in (*LENGTHS, "length", "warnings")},
        }
    for figure in figures:
        if figure["cycles"] is None:
            unused.add(figure, TOTAL, published.why_no_time(figure, TOTAL, "cycles"))
        else:
            unused.add(figure, TOTAL, "its phases are compared, and not their total")


def _has_phase_times(figure: Row) -> bool:
    names = ("cycles", "cycles_per_byte")
    return any(
        figure.get(f"{phase}.{name}") for phase in figure["phases"].split() for name in names
    )


def _most_alike(row: Row, figures: Sequence[Row], phase: str, unused: Unused) -> list[Row]:
    """Returns the figures that compete: those that fit our parameters, and meet most wishes."""
    params, settings = unpair(row["params"]), unpair(row["settings"])
    alike = []
    for figure in figures:
        if unpair(figure["params"]).items() <= params.items() and all(
            settings.get(name, value) == value for name, value in unpair(figure["settings"]).items()
        ):
            alike.append(figure)
        else:
            unused.add(figure, phase, "your results do not have its params or settings")
    wishes: dict[str, Callable[[Row], bool]] = {
        "has your parameters": lambda figure: bool(figure["params"]),
        "is for your message length": lambda figure: _same_lengths(row, figure),
        "claims constant time, as your variant does": lambda f: (
            _constant_time(f) or not _constant_time(row)
        ),
        "is from your very platform": lambda figure: figure["platform"] == row["platform"],
    }
    for wish, meets in wishes.items():
        if any(map(meets, alike)):
            for figure in itertools.filterfalse(meets, alike):
                unused.add(figure, phase, f"another figure {wish}")
            alike = list(filter(meets, alike))
    for figure in alike:
        unused.use(figure, phase)
    return alike


def _same_lengths(row: Row, figure: Row) -> bool:
    if None in (row["message_bytes"], figure["message_bytes"]):
        return True
    return all((row[name] or 0) == (figure[name] or 0) for name in LENGTHS)


def _constant_time(row: Row) -> bool:
    return CONSTANT_TIME in row["claims"].split() and row.get(f"checks.{CONSTANT_TIME}") != "broken"


def _masked(row: Row) -> bool:
    return MASKED in row["claims"].split()


def _caveats(row: Row, figure: Row) -> Iterator[str]:
    if row["clock"] in SIMULATED:
        theirs = "their simulator" if "simulat" in figure["board"].casefold() else "silicon"
        yield f"{SIMULATED[row['clock']]} against {theirs}"
    if figure["platform"] != row["platform"]:
        yield f"theirs is on {figure['platform']}"
    elif (waits := figure.get("provenance.wait_states")) not in (
        None,
        row.get("provenance.wait_states"),
    ):
        yield f"theirs has {waits} wait states"
    if not _same_lengths(row, figure):
        yield f"theirs is for a message of {length_name(figure)}"
    if _masked(row) and not _masked(figure):
        yield "theirs is not masked"
    elif _constant_time(row) and not _constant_time(figure):
        yield "theirs is not known to be constant-time"
