"""pqm4's benchmarks.csv, which its convert_benchmarks.py writes and `load` reads."""

from __future__ import annotations

import csv
import io

import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.results.analysis import metrics, pqm4_csv
from cipherbench.results.analysis.frame import rows, warn
from cipherbench.results.analysis.latest import without_outdated
from cipherbench.results.analysis.places import with_places
from cipherbench.results.report import notes
from cipherbench.results.report.captions import simulation_remark
from cipherbench.results.report.formats.data import inert
from cipherbench.results.report.grid import one_line
from cipherbench.results.report.wording import count
from cipherbench.results.ties import natural

_WIDTH = 11


def pqm4_table(frame: pd.DataFrame) -> str:
    """Returns the file's text, with a title that keeps it from passing for pqm4's own figures."""
    usable = _usable(frame)
    names = dict.fromkeys(name for part in pqm4_csv.parts() for name in part.headings)
    figures = pd.DataFrame({name: metrics.values(usable, name) for name in names})
    for name in names:  # of a single input, the minimum and the maximum are the mean
        if ".over_inputs." in name:
            figures[name] = figures[name].fillna(figures[f"{name.partition('.')[0]}.cycles"])
    about = usable.reindex(columns=["variant", "scenario", "provenance.inputs"])
    cells = sorted(rows(pd.concat([about, figures], axis=1)), key=lambda r: natural(r["variant"]))
    lines: list[list[object]] = [[f"{pqm4_csv.EXPORTED}: {usable['place'].iloc[0]}"]]
    lines[0].append(simulation_remark(usable).strip())
    for part in pqm4_csv.parts():
        lines += [[part.title]] if part.scenario == "kem" else []
        lines += [[pqm4_csv.SCENARIOS[part.scenario][0]]]
        lines += [[*pqm4_csv.IDENTITY, *part.headings.values()]]
        for row in (each for each in cells if each["scenario"] == part.scenario):
            scheme, _, implementation = row["variant"].rpartition("/")
            scheme = scheme.rpartition("/")[2] or implementation
            if part.title.startswith("Speed"):
                scheme += f" ({row['provenance.inputs'] or 1} executions)"
            values = [_shown(name, row[name]) for name in part.headings]
            lines += [[inert(scheme), inert(implementation), *values]] if any(values) else []
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([*e, *[""] * (_WIDTH - len(e))] for e in lines)
    return text.getvalue()


def _shown(name: str, value: float | None) -> str:
    return "" if value is None else f"{value:.1f}" if name.endswith("percent") else f"{value:.0f}"


def _usable(frame: pd.DataFrame) -> pd.DataFrame:
    is_kem, is_signature = (frame["scenario"] == name for name in pqm4_csv.SCENARIOS)
    is_signature &= frame["message_bytes"] == pqm4_csv.SIGNED_BYTES
    usable = with_places(frame[(is_kem | is_signature) & frame["cycles"].notna()])
    usable = without_outdated(usable, ["variant", "scenario", "place"])
    signatures = f"signatures with --bytes {pqm4_csv.SIGNED_BYTES}"
    holds = f"pqm4's CSV holds the cycles of KEMs, and of {signatures}"
    if usable.empty:
        raise CipherbenchError(f"{holds}. These results have no such cell.")
    if usable["place"].nunique() > 1 or usable["variant"].duplicated().any():
        raise CipherbenchError(
            "pqm4's CSV holds one platform and one build of each variant. Choose them with -p, "
            "--flags and --where."
        )
    if len(usable) < len(frame):
        warn(f"left out {count(len(frame) - len(usable), 'cell')}: {holds}.")
    for note in notes.warnings(usable):
        warn(one_line(note.text))
    return usable
