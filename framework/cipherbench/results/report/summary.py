"""What `run` prints after a sweep. It reads plain records, so that pandas is not imported."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from cipherbench.model.record import effective_status
from cipherbench.results.analysis.phases import message_phase
from cipherbench.results.clocks import time_unit
from cipherbench.results.phrases import length_name, listed, scenario_title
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
from cipherbench.results.report.overview import Plain, overview, warnings_of

MOST_ROWS = 60  # beyond this, a table for each scenario has each variant at its fastest
MOST_REASONS = 20
FEW_REASONS = 5
_CHECK_HEADINGS = {"masking": "masking (weight model)"}


def summarize(records: Sequence[Plain], width: int = 100, color: bool = False) -> str:
    """Returns the count of cells and which failed, then the tables, then notes on them."""
    lengths: dict[tuple[str, str], set[str]] = {}
    for record in records:
        if record.get("message_bytes") is not None:
            lengths.setdefault((record["scenario"], record["variant"]), set()).add(
                length_name(record)
            )
    several = {scenario for (scenario, _), names in lengths.items() if len(names) > 1}
    brief = len(records) > MOST_ROWS
    groups: dict[tuple[str, int, int, str], list[Plain]] = {}
    for record in records:
        if record["status"] != "unsupported":
            apart = record if record["scenario"] in several else {}
            message_bytes, ad_bytes = apart.get("message_bytes") or 0, apart.get("ad_bytes") or 0
            key = (record["scenario"], message_bytes, ad_bytes, "" if brief else record["platform"])
            groups.setdefault(key, []).append(record)
    tables = []
    for (scenario, *_, platform), group in sorted(groups.items()):
        length = length_name(group[0]) if scenario in several else ""
        title = scenario_title(scenario, length)
        tables.append(
            overview(title, group, _namer(group)) if brief else _table(title, platform, group)
        )
    opening = terminal([], width, color, _outcome(records))
    return f"{opening}\n{terminal(tables, width, color, _notes(records, brief))}".rstrip()


def _namer(records: Sequence[Plain]) -> Callable[[Plain], str]:
    """Returns what names a row: the variant, with all that varies on its platform but flags."""
    values: dict[tuple[str, str], set[object]] = defaultdict(set)
    for record in records:
        for field, value in [*(record.get("settings") or {}).items(), ("", record["compiler"])]:
            values[record["platform"], field].add(value)

    def name(record: Plain) -> str:
        settings = (record.get("settings") or {}).items()
        varied = {key: value for key, value in settings if len(values[record["platform"], key]) > 1}
        compiler = [record["compiler"]] * (len(values[record["platform"], ""]) > 1)
        return " ".join(
            [record["variant"], *_pairs(record.get("params")), *_pairs(varied), *compiler]
        )

    return name


def _table(scenario: str, platform: str, records: list[Plain]) -> Table:
    name = _namer(records)
    good = [record for record in records if record["status"] == "ok"]
    unit = time_unit(good[0]["clock"]) if good else "cycles"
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
            figures, mark = record["phases"], WARNED * bool(warnings_of(record))
            line += [number(figures.get(phase, {}).get(unit), mark=mark) for phase in phases]
            if per_byte:
                line.append(number(figures.get(rated, {}).get("cycles_per_byte"), 2, mark=mark))
            line += [number(record[size], mark=mark) for size in ("rom_bytes", "ram_bytes")]
            line += [Cell((record.get("checks") or {}).get(check, "-")) for check in checks]
        else:
            line += [FAILED] + [MISSING] * (len(columns) - 3)
        lines.append(line)
    return Table(f"{scenario} on {platform}", columns, [Section("", lines)], stub=2)


def _pairs(values: Plain | None) -> list[str]:
    return [f"{name}={value}" for name, value in sorted((values or {}).items())]


def _outcome(records: Sequence[Plain]) -> list[Note]:
    """Counts the cells, and names those that failed. `run` has given the reasons as they came."""
    statuses = Counter(effective_status(r["status"], r.get("checks") or {}) for r in records)
    tally = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    failed: dict[tuple[str, str, str], list[Plain]] = defaultdict(list)
    for record in records:
        status = effective_status(record["status"], record.get("checks") or {})
        if status not in ("ok", "unsupported"):
            failed[status, record["variant"], record["compiler"]].append(record)
    lines = [f"{wording.count(len(records), 'cell')}{': ' if tally else ''}{tally}."]
    for (status, variant, compiler), alike in sorted(failed.items())[:MOST_REASONS]:
        places = listed(sorted(record["platform"] for record in alike))
        cells = wording.count(len(alike), "cell")
        lines.append(f"{status}: {variant} with {compiler}, {cells} on {places}")
    if len(failed) > MOST_REASONS:
        lines.append(f"{len(failed) - MOST_REASONS} more are in the records.")
    return [*map(Note, lines)]


def _notes(records: Sequence[Plain], brief: bool) -> list[Note]:
    clocks: dict[str, list[str]] = defaultdict(list)
    unsupported: dict[str, list[str]] = defaultdict(list)
    for record in records:
        if record["status"] == "ok":
            accuracy = (record.get("provenance") or {}).get("accuracy")
            text = accuracy or wording.CLOCKS.get(record["clock"], "not timed")
            clocks[text].append(record["platform"])
        elif record["status"] == "unsupported":
            unsupported[wording.first_line(record["reason"], 400)].append(record["variant"])
    lines = [
        f"{listed(sorted(places), 20)}: {wording.sentence(text)}"
        for text, places in sorted(clocks.items())
    ]
    if compilers := listed(sorted(r["compiler"] for r in records if r["status"] == "ok")):
        lines.append(f"Built with {compilers}.")
    if brief:
        lines.append(
            "Figures are of the whole scenario, with each variant's fastest flags; ROM in bytes. "
            "`cipherbench table` has more."
        )
    most = FEW_REASONS if brief else MOST_REASONS
    for reason, variants in sorted(unsupported.items())[:most]:
        lines.append(f"unsupported: {listed(sorted(variants), 3)}: {reason}")
    if len(unsupported) > most:
        lines.append(f"{len(unsupported) - most} more reasons are in the records.")
    good = (record for record in records if record["status"] == "ok")
    warned = [{**record, "text": text} for record in good for text in warnings_of(record)]
    warnings = wording.warning_lines(warned, MOST_REASONS)
    return [*(Note(text, WARNED) for text in warnings), *map(Note, lines)]
