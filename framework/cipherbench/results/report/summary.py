"""What `run` prints after a sweep. It reads plain records, so that pandas is not imported."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from cipherbench.results.analysis.phases import message_phase
from cipherbench.results.phrases import length_name, scenario_title
from cipherbench.results.report import wording
from cipherbench.results.report.formats.terminal import terminal
from cipherbench.results.report.grid import (
    FAILED,
    MISSING,
    WARNED,
    Cell,
    Column,
    Note,
    Section,
    Table,
    number,
)
from cipherbench.results.ties import tie_key

Plain = Mapping[str, Any]

MOST_ROWS = 60  # beyond this, only the best flags of each variant
MOST_REASONS = 20
_CHECK_HEADINGS = {"masking": "masking (weight model)"}


def summarize(records: Sequence[Plain], width: int = 100, color: bool = False) -> str:
    """A table for each scenario and platform, then why cells failed, then the count."""
    lengths: dict[tuple[str, str], set[str]] = {}
    for record in records:
        if record.get("message_bytes") is not None:
            lengths.setdefault((record["scenario"], record["variant"]), set()).add(
                length_name(record)
            )
    several = {scenario for (scenario, _), names in lengths.items() if len(names) > 1}
    groups: dict[tuple[str, int, int, str], list[Plain]] = {}
    for record in records:
        if record["status"] != "unsupported":
            apart = record if record["scenario"] in several else {}
            message_bytes, ad_bytes = apart.get("message_bytes") or 0, apart.get("ad_bytes") or 0
            key = (record["scenario"], message_bytes, ad_bytes, record["platform"])
            groups.setdefault(key, []).append(record)
    brief = len(records) > MOST_ROWS
    tables = []
    for (scenario, *_, platform), group in sorted(groups.items()):
        length = length_name(group[0]) if scenario in several else ""
        tables.append(_table(scenario_title(scenario, length), platform, group, brief))
    notes = _notes(records, brief)
    return terminal(tables, width, color, notes)


def _table(scenario: str, platform: str, records: list[Plain], brief: bool) -> Table:
    settings = {pair for r in records for pair in _pairs(r.get("settings"))}
    varied = Counter(pair.partition("=")[0] for pair in settings)
    compilers = len({record["compiler"] for record in records}) > 1

    def name(record: Plain) -> str:
        own = [p for p in _pairs(record.get("settings")) if varied[p.partition("=")[0]] > 1]
        parts = [record["variant"], *_pairs(record.get("params")), *own]
        return " ".join([*parts, *([record["compiler"]] if compilers else [])])

    if brief:
        fastest: dict[str, Plain] = {}
        for record in sorted(
            records, key=lambda r: (_total(r) is None, _total(r) or 0, tie_key(r))
        ):
            fastest.setdefault(name(record), record)
        records = list(fastest.values())
    good = [record for record in records if record["status"] == "ok"]
    unit = _unit(good[0]) if good else "cycles"
    phases = list(dict.fromkeys(phase for record in good for phase in record["phases"]))
    rated = message_phase(phases)
    per_byte = any((r["phases"].get(rated) or {}).get("cycles_per_byte") for r in good)
    checks = list(dict.fromkeys(check for record in good for check in record.get("checks") or {}))
    columns = [
        Column("variant", numeric=False),
        Column("flags", numeric=False),
        *(Column(phase, (Cell(unit),)) for phase in phases),
        *([Column(f"{rated}/B", (Cell(unit),))] if per_byte else []),
        *(Column(size, (Cell("bytes"),)) for size in ("ROM", "RAM")),
        *(Column(_CHECK_HEADINGS.get(check, check), numeric=False) for check in checks),
    ]
    lines = []
    for record in sorted(records, key=lambda record: (name(record), record["flags"])):
        line = [Cell(name(record)), Cell(record["flags"])]
        if record["status"] == "ok":
            figures, mark = record["phases"], WARNED * bool(_warnings(record))
            line += [number(figures.get(phase, {}).get(unit), mark=mark) for phase in phases]
            if per_byte:
                line.append(number(figures.get(rated, {}).get("cycles_per_byte"), 2, mark=mark))
            line += [number(record[size], mark=mark) for size in ("rom_bytes", "ram_bytes")]
            line += [Cell((record.get("checks") or {}).get(check, "-")) for check in checks]
        else:
            line += [FAILED] + [MISSING] * (len(columns) - 3)
        lines.append(line)
    return Table(f"{scenario} on {platform}", columns, [Section("", lines)], stub=2)


def _unit(record: Plain) -> str:
    return {"instructions": "instructions", "timer": "nanoseconds"}.get(record["clock"], "cycles")


def _total(record: Plain) -> float | None:
    if record["status"] != "ok":
        return None
    return float(sum(phase.get(_unit(record)) or 0 for phase in record["phases"].values()))


def _warnings(record: Plain) -> Sequence[str]:
    return (record.get("provenance") or {}).get("warnings") or ()


def _pairs(values: Plain | None) -> list[str]:
    return [f"{name}={value}" for name, value in sorted((values or {}).items())]


def _notes(records: Sequence[Plain], brief: bool) -> list[Note]:
    clocks: dict[str, list[str]] = {}
    reasons: dict[tuple[bool, str, str], list[str]] = {}
    for record in records:
        if record["status"] == "ok":
            accuracy = (record.get("provenance") or {}).get("accuracy")
            clocks.setdefault(
                accuracy or wording.CLOCKS.get(record["clock"], "not timed"), []
            ).append(record["platform"])
            continue
        unsupported = record["status"] == "unsupported"
        cell = wording.cell_name({**record, "params": " ".join(_pairs(record.get("params")))})
        key = (unsupported, record["status"], wording.first_line(record["reason"], 400))
        reasons.setdefault(key, []).append(record["variant"] if unsupported else cell)
    lines = [
        f"{wording.listed(sorted(places), 20)}: {wording.sentence(text)}"
        for text, places in sorted(clocks.items())
    ]
    if brief:
        lines.append("Each variant is shown with its fastest flags; `cipherbench table` has more.")
    for (_, status, reason), cells in sorted(reasons.items())[:MOST_REASONS]:
        lines.append(f"{status}: {wording.listed(sorted(cells), 3)}: {reason}")
    if len(reasons) > MOST_REASONS:
        lines.append(f"{len(reasons) - MOST_REASONS} more reasons are in the records.")
    statuses = Counter(record["status"] for record in records)
    tally = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    lines.append(f"{wording.count(len(records), 'cell')}{': ' if tally else ''}{tally}.")
    good = (record for record in records if record["status"] == "ok")
    warned = [{**record, "text": text} for record in good for text in _warnings(record)]
    warnings = wording.warning_lines(warned, MOST_REASONS)
    return [*(Note(text, WARNED) for text in warnings), *map(Note, lines)]
