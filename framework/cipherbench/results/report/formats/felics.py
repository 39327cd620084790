"""FELICS's own CSV, which its FOM tool reads and so does `load`."""

from __future__ import annotations

import re

import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.results.analysis import felics_csv
from cipherbench.results.analysis.felics_csv import (
    CBC_BYTES,
    CTR_BYTES,
    FOUR_PHASES,
    IDENTITY,
    ONE_PHASE,
    PHASES,
    SCENARIOS,
)
from cipherbench.results.analysis.frame import Row, rows, warn, warnings_of
from cipherbench.results.analysis.latest import without_outdated
from cipherbench.results.analysis.places import with_places
from cipherbench.results.report import notes
from cipherbench.results.report.formats.data import inert
from cipherbench.results.report.grid import one_line
from cipherbench.results.report.wording import count
from cipherbench.results.ties import natural

# The two rows above the headings: a title for the column at each position.
FOUR_TITLES = ({6: "Code Size", 11: "RAM", 21: "Execution Time"}, {11: "Stack", 15: "Data"})
ONE_TITLES = ({6: "Code Size", 7: "RAM", 9: "Execution Time"}, {7: "Stack", 8: "Data"})


def felics_tables(frame: pd.DataFrame, *, titled: bool) -> dict[str, str]:
    """The text of a file for each platform and scenario, by the name that FELICS gives it.

    If `titled`, a title cell names the platform and scenario, so that the file can be read back
    under any name, and is not taken for FELICS's own measurements.
    """
    numbers = {name: number for number, name in SCENARIOS.items()}
    usable = frame[frame["scenario"].isin(list(numbers)) & (frame["status"] == "ok")]
    felics_bytes = usable["scenario"].map({"cbc": CBC_BYTES, "ctr": CTR_BYTES})
    felics_bytes = felics_bytes.fillna(usable["block_bits"] // 8)
    usable = usable[usable["message_bytes"].fillna(felics_bytes) == felics_bytes]
    complete = usable[["cycles", "rom_bytes", "ram_bytes"]].notna().all(axis=1)
    usable = with_places(usable[complete | (usable["source"] == felics_csv.SOURCE)])
    usable = without_outdated(usable, ["variant", "params", "scenario", "place"])
    usable = usable.assign(warnings=warnings_of(usable))
    if usable.empty:
        raise CipherbenchError(
            "FELICS's CSV holds the scenarios block, cbc and ctr at its own lengths, with cycles, "
            "ROM and RAM. These results have no such cell."
        )
    if len(usable) < len(frame):
        warn(
            f"left out {count(len(frame) - len(usable), 'cell')}: FELICS's CSV cannot hold "
            "failures, other scenarios or lengths, missing figures, or builds from older sources."
        )
    for note in notes.warnings(usable):
        warn(one_line(note.text))
    architectures = {target.platform: name for name, target in felics_csv.targets().items()}
    files = {}
    for (place, scenario), part in usable.groupby(["place", "scenario"]):
        name = architectures.get(str(place)) or "_".join(re.findall(r"[\w-]+", str(place)))
        file = f"{name}_scenario{numbers[str(scenario)]}.csv"
        title = felics_csv.export_title(str(place), str(scenario))
        is_felics_own = (part["source"] == felics_csv.SOURCE).all()
        files[file] = _table(part, scenario == "ctr", title if titled and not is_felics_own else "")
    return files


def _table(frame: pd.DataFrame, one_phase: bool, title: str) -> str:
    layout, (upper, lower) = (ONE_PHASE, ONE_TITLES) if one_phase else (FOUR_PHASES, FOUR_TITLES)
    headings = [*IDENTITY, *layout.values()]
    titles = [{0: "Cipher Info", 3: "Implementation Info", **upper}, {0: title, **lower}]
    several_compilers = frame["compiler"].nunique() > 1
    lines = [[_quoted(row.get(i, "")) for i in range(len(headings))] for row in titles]
    lines.append([_quoted(heading) for heading in headings])
    for row in sorted(rows(frame), key=lambda row: natural(row["variant"])):
        numbered = re.fullmatch(r"(.+)_[0-9]+_[0-9]+_v(.+)", row["variant"].split("/")[-1])
        name, version = (
            numbered.groups() if numbered else (row["cipher"], row["variant"].split("/", 1)[-1])
        )
        language = (
            row["description"] if row["clock"] == "published" else row.get("provenance.language")
        )
        if row["warnings"]:
            language = felics_csv.WARNING + row["warnings"]
        identity = [
            name,
            row["block_bits"],
            row["key_bits"],
            " ".join(filter(None, [version, row["params"], several_compilers * row["compiler"]])),
            language,
        ]
        figures = row if any(row.get(column) is not None for column in layout) else _as_felics(row)
        lines.append(
            [
                *map(_quoted, identity),
                _options(row["flags"]),
                *(_figure(figures, column) for column in layout),
            ]
        )
    return "".join(",".join(line) + "\n" for line in lines)


def _as_felics(row: Row) -> Row:
    """Our own accounting in FELICS's columns, so that its totals come out as ours."""
    data_bytes = row["ram_bytes"] - max(row.get(f"{p}.stack_bytes") or 0 for p in PHASES)
    names = {"code_bytes": "rom_bytes", "stack_bytes": "stack_bytes", "cycles": "cycles"}
    return {
        "felics.code_bytes": row["rom_bytes"],
        "felics.common_bytes": data_bytes,
        "felics.data_bytes": data_bytes,
        **{f"felics.phases.{phase}.data_bytes": 0 for phase in PHASES},
        **{
            f"felics.phases.{phase}.{theirs}": row.get(f"{phase}.{ours}")
            for phase in PHASES
            for theirs, ours in names.items()
        },
    }


def _figure(figures: Row, column: str) -> str:
    """A phase that a variant lacks gets a dash. As 0, it would win by doing half of the work."""
    return _quoted(figures.get(column)) if figures.get(column) is not None else '"-"'


def _quoted(value: object) -> str:
    return '"' + str(inert("" if value is None else value)).replace('"', '""') + '"'


def _options(flags: str) -> str:
    """FELICS writes ="-O3", which only stays one cell without commas and quotes."""
    return f'="{one_line(flags)}"' if not set(flags) & set('",;') else _quoted(flags)
