"""The footnotes of tables and plots: how the figures came about, what failed, and citations."""

from __future__ import annotations

import re
import string
from collections.abc import Mapping

import pandas as pd

from cipherbench.results.analysis.frame import Row, rows, warnings_of
from cipherbench.results.analysis.published import references
from cipherbench.results.phrases import listed
from cipherbench.results.report import wording
from cipherbench.results.report.grid import WARNED, Note

SET_UP = [
    *("place", "source", "board", "clock", "compiler", "flags"),
    *("provenance.cpu", "provenance.clock_hz", "provenance.wait_states", "provenance.accuracy"),
    "provenance.inputs",
]
FAILURES_LISTED = 8
WARNINGS_LISTED = 12
NAMES_LISTED = 12


def method(frame: pd.DataFrame) -> list[Note]:
    """For each place: compiler, flags, clock and wait states, and how far to trust the clock."""
    good = _distinct(frame[(frame["status"] == "ok") & (frame["clock"] != "published")])
    accuracy: dict[str, list[str]] = {}
    for row in good:
        accuracy.setdefault(row["provenance.accuracy"], []).append(row["place"])
    inputs = sorted({row["provenance.inputs"] for row in good if row.get("provenance.inputs")})
    counts = " or ".join(f"{count:,}" for count in inputs)
    means = f"Times of schemes that draw randomness are means over {counts} inputs, and include it."
    texts = [
        *_set_ups(good),
        *([means] if inputs else []),
        *(
            f"{listed(places, 20)}: {wording.sentence(text)}"
            for text, places in accuracy.items()
            if text
        ),
    ]
    return [Note(text, is_method=True) for text in texts]


def citations(frame: pd.DataFrame, marks: Mapping[str, str]) -> list[Note]:
    """For each source: its reference, boards and compilers, and its remarks."""
    notes = []
    published = frame[frame["clock"] == "published"]
    for source, figures in published.groupby("source", sort=False):
        name = str(source)
        remarks = (s for text in figures["note"].unique() for s in re.split(r"(?<=\.) ", text))
        parts = [
            f"Published figures. {references().get(name, name)}",
            *_set_ups(_distinct(figures)),
            *dict.fromkeys(remarks),
        ]
        text = " ".join(wording.sentence(part) for part in parts if part)
        is_key = re.fullmatch(r"[A-Za-z][A-Za-z0-9:+./_-]*", name) and "//" not in name
        notes.append(Note(text, marks.get(name, ""), name if is_key else ""))
    return sorted(notes, key=lambda note: (len(note.mark), note.mark))


def failures(frame: pd.DataFrame) -> list[Note]:
    fields = ["variant", "params", "scenario", "length", "platform", "flags", "status", "reason"]
    fields = [name for name in fields if name in frame]
    failed = frame.loc[~frame["status"].isin(["ok", "unsupported"]), fields].drop_duplicates()
    notes = [
        Note(
            f"Failed: {wording.cell_name(row)}: {row['status']}: "
            + _without_bytes(wording.first_line(row["reason"], 1000)),
            essential=True,
        )
        for row in rows(failed.head(FAILURES_LISTED))
    ]
    if len(failed) > FAILURES_LISTED:
        more = len(failed) - FAILURES_LISTED
        notes.append(remark(f"{more:,} more failed; `cipherbench report` lists them all."))
    return notes


def _without_bytes(reason: str) -> str:
    """Returns the reason up to the clause that quotes an output. The record has all of it."""
    if dump := re.search(r"\b[0-9a-f]{12,}", reason):
        clause = max(reason.rfind(sign, 0, dump.start()) for sign in (": ", ", ", "; "))
        reason = reason[:clause] if clause > 0 else reason[: dump.start()] + "..."
    return wording.first_line(reason, 120)


def warnings(frame: pd.DataFrame, most: int = WARNINGS_LISTED) -> list[Note]:
    """Returns a note for each warning on these results' figures, which the mark points to."""
    good = frame[frame["status"] == "ok"]
    warned = good[["variant", "platform"]].assign(text=warnings_of(good))
    texts = wording.warning_lines(rows(warned[warned["text"] != ""].drop_duplicates()), most)
    return [Note(text, WARNED, essential=True) for text in texts]


def left_out(frame: pd.DataFrame, reason: str, most: int = NAMES_LISTED) -> list[Note]:
    """Returns a note that names the results, or none if there are none."""
    if frame.empty:
        return []
    cells = frame[["variant", "scenario", "platform"]].drop_duplicates()
    names = cells["variant"] + " (" + cells["scenario"] + " on " + cells["platform"] + ")"
    return [remark(f"Builds left out, because {reason}: {listed(names, most)}.")]


def published_left_out(frame: pd.DataFrame, reason: str) -> list[Note]:
    """Returns a note that counts the related work among the results, or none if there is none."""
    sources = frame.loc[frame["related"], "source"]
    if sources.empty:
        return []
    counts = (f"{number:,} from {name}" for name, number in sources.value_counts().items())
    return [remark(f"Published figures left out, because {reason}: {listed(counts)}.")]


def remark(text: str) -> Note:
    """Returns a note that must reach the reader even in a format without footnotes."""
    return Note(text, essential=True)


def letters(index: int) -> str:
    rest, last = divmod(index, 26)
    return (letters(rest - 1) if rest else "") + string.ascii_lowercase[last]


def _distinct(frame: pd.DataFrame) -> list[Row]:
    return [*rows(frame[[name for name in SET_UP if name in frame]].drop_duplicates())]


def _set_ups(distinct: list[Row]) -> list[str]:
    by_place: dict[str, list[Row]] = {}
    for row in distinct:
        by_place.setdefault(row["place"], []).append(row)
    by_text: dict[str, list[str]] = {}
    for place, alike in sorted(by_place.items()):
        by_text.setdefault(wording.set_up(alike), []).append(place)
    return [_about(", ".join(places), text) for text, places in by_text.items() if text]


def _about(places: str, text: str) -> str:
    """Returns the text after the places' names, unless it starts with a board of that name."""
    words = [re.sub(r"[\W_]", "", each.casefold()) for each in (places, text)]
    return f"{text}." if words[1].startswith(words[0]) else f"{places}: {text}."
