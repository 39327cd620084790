"""The published figures that ship with cipherbench, their references, and what they bear on."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from cipherbench.errors import CipherbenchError, unknown
from cipherbench.resources import bundled
from cipherbench.results.analysis.felics_csv import SCENARIOS
from cipherbench.results.analysis.frame import CELL, LENGTHS, Row, complete, labels, rows
from cipherbench.results.analysis.load import load
from cipherbench.results.analysis.metrics import RATES, TIMES, TOTAL
from cipherbench.results.analysis.phases import has_rate
from cipherbench.results.analysis.selection import matches
from cipherbench.results.analysis.unused import LINES, lines_of
from cipherbench.results.ties import natural

CIPHER = ["cipher", "block_bits", "key_bits"]


@functools.cache
def bundled_figures() -> pd.DataFrame:
    return load(bundled("published"))


@functools.cache
def references() -> dict[str, str]:
    """A line of text for each key of sources.bib, which has one field on each line."""
    text = (bundled("published") / "sources.bib").read_text(encoding="utf-8")
    found = {}
    for key, body in re.findall(r"^@\w+\{([^,]+),(.*?)^\}", text, re.MULTILINE | re.DOTALL):
        fields = dict(re.findall(r"^\s*(\w+)\s*=\s*\{(.*)\},?$", body, re.MULTILINE))
        names = [name.split(",")[0] for name in fields.get("author", "").split(" and ")]
        authors = ", ".join(names).replace(", others", " et al.")
        rest = [fields.get(name) for name in ("title", "booktitle", "howpublished", "year")]
        line = ": ".join(filter(None, [authors, ", ".join(filter(None, rest))]))
        found[key] = re.sub(r"\\url|[{}]", "", line)
    return found


def from_sources(figures: pd.DataFrame, sources: Sequence[str]) -> pd.DataFrame:
    """The figures of the named sources, each a key or `KEY:TABLE`."""
    tables = figures["source"] + ":" + figures["source_table"]
    keep = pd.Series(False, index=figures.index)
    for name in sources:
        found = matches(figures["source"], [name]) | matches(tables, [name])
        if not found.any():
            known = [*figures["source"], *tables[figures["source_table"] != ""]]
            raise unknown("source", name, known)
        keep |= found
    return figures[keep]


def same_cipher(one: Row, other: Row) -> bool:
    """Whether two names mean one cipher: `speck-64-128` is FELICS's Speck with those sizes."""
    names = [
        re.sub(r"[\W_]+", "-", row["cipher"].casefold().replace("*", "-star"))
        for row in (one, other)
    ]
    sizes = [(one[name], other[name]) for name in ("block_bits", "key_bits")]
    if any(a and b and a != b for a, b in sizes):
        return False
    # Any other number, as in RC5-20, counts rounds and makes another cipher.
    bits = "|".join(str(int(size)) for pair in sizes for size in pair if size and size > 0)
    families = [re.sub(rf"(-({bits}))+$", "", name) for name in names]
    stem = names[0] == families[1] or names[1] == families[0]
    return names[0] == names[1] or (stem and all(a and b for a, b in sizes))


def bears_on(figure: Row, ours: Row, *, any_cipher: bool = False) -> bool:
    """Whether a published figure is for the same cipher and scenario, on a like processor."""
    return (
        figure["scenario"] == ours["scenario"]
        and ours["platform"] in (figure["platform"], *figure["compares_with"].split())
        and (any_cipher or same_cipher(figure, ours))
    )


def related(figures: pd.DataFrame, ours: pd.DataFrame, *, any_cipher: bool = False) -> pd.DataFrame:
    """The figures that bear on any of our results."""
    fields = [*CIPHER, "scenario", "platform"]
    work: dict[str, list[Row]] = {}
    for row in rows(ours[fields].drop_duplicates()):
        work.setdefault(row["scenario"], []).append(row)
    keep = [
        any(
            bears_on(figure, row, any_cipher=any_cipher) for row in work.get(figure["scenario"], [])
        )
        for figure in rows(figures, [*fields, "compares_with"])
    ]
    found = figures[pd.Series(keep, index=figures.index, dtype=bool)]
    in_two_tables = found.duplicated(["source", "cipher", "phases", *CELL])
    return found[~in_two_tables | (labels(found, LINES) != "")]


def rivals(ours: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Returns the shipped figures of these ciphers or sources, for our scenarios and processors."""
    figures = related(bundled_figures(), ours, any_cipher=True)
    keep = pd.Series(False, index=figures.index)
    for name in names:
        found = matches(figures["cipher"], [name]) | matches(figures["source"], [name])
        if not found.any():
            known = ", ".join(sorted({*figures["cipher"]}, key=natural))
            raise CipherbenchError(
                f"no figure of '{name}' ships for these scenarios and processors. "
                + (f"There are some of {known}." if known else "Nor does any other.")
            )
        keep |= found
    return figures[keep]


def names_with_ciphers(figures: pd.DataFrame) -> pd.Series[str]:
    """Returns each published variant's name, after its cipher's unless it holds that already."""
    names, ciphers = figures["variant"], figures["cipher"]
    holds = (figures["source"] == "felics") | (names.map(lambda n: n.split("/")[0]) == ciphers)
    return names.where(holds, ciphers + " " + names)


def in_our_terms(figures: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """Returns the figures with what follows from our results for the same scenario.

    A figure without a length takes ours, if we have only one. Its cycles then give cycles per
    byte. A rate gives cycles only for one block, since it may have been taken at another length.
    Where our scenario has one phase, a total is also a figure for that phase.
    """
    if figures.empty:
        return figures
    work: dict[str, list[Row]] = {}
    fields = [*CIPHER, "scenario", "phases", *LENGTHS]
    for row in rows(ours.loc[ours["status"] == "ok", fields].drop_duplicates()):
        work.setdefault(row["scenario"], []).append(row)
    filled = pd.DataFrame([_filled(row, work.get(row["scenario"], [])) for row in rows(figures)])
    times = {name: float for name in filled if name not in figures or figures[name].dtype == float}
    return complete(filled.astype(times).set_axis(figures.index))


def _filled(figure: dict[str, Any], work: Sequence[Row]) -> dict[str, Any]:
    if figure["message_bytes"] is None:
        alike = [row for row in work if same_cipher(figure, row)] or work
        if len(lengths := {tuple(row[name] for name in LENGTHS) for row in alike}) == 1:
            figure |= dict(zip(LENGTHS, lengths.pop(), strict=True))
    our_phases = {phase for row in work for phase in row["phases"].split()}
    if len(our_phases) == 1 and not figure["phases"]:
        phase = figure["phases"] = our_phases.pop()
        for name in ("cycles", "instructions", "nanoseconds", "rom_bytes", "ram_bytes"):
            figure[f"{phase}.{name}"] = figure.get(name)
        if line := lines_of(figure).get(TOTAL):
            figure[LINES] += f" {phase}={line}"
    if length := figure["message_bytes"]:
        for phase in filter(has_rate, figure["phases"].split()):
            cycles, rate = figure.get(f"{phase}.cycles"), figure.get(f"{phase}.cycles_per_byte")
            if rate is None and cycles is not None:
                figure[f"{phase}.cycles_per_byte"] = cycles / length
            elif cycles is None and rate is not None and figure["scenario"] == SCENARIOS["0"]:
                figure[f"{phase}.cycles"] = rate * length
    if figure["cycles"] is None and our_phases == {figure["phases"]}:
        figure["cycles"] = figure.get(f"{figure['phases']}.cycles")
    return figure


def why_no_time(figure: Row, phase: str, metric: str) -> str:
    """Says why a phase of a published figure does not give a metric of time."""
    prefix = "" if phase == TOTAL else f"{phase}."
    given = [name for name in TIMES if figure.get(prefix + name) is not None]
    wanted = metric.rpartition(".")[2]
    if not given:
        return "it has no time"
    if given == ["instructions"]:
        return "instruction counts are not compared with cycles"
    if wanted not in (*RATES, "cycles", "milliseconds"):
        return f"it gives no {wanted}"
    if given == ["nanoseconds"] or (wanted == "milliseconds" and "cycles" in given):
        return "seconds and cycles convert only with a clock_hz"
    if given == ["cycles_per_byte"]:
        return "it gives only cycles per byte"
    if not has_rate(phase):
        return "that phase has no cycles per byte"
    return "cycles become cycles per byte only with a message_bytes"
