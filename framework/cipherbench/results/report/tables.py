"""From a table request to tables: which figures, and how they are labelled and ordered."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from cipherbench.errors import CipherbenchError, suggest
from cipherbench.results.analysis import metrics, published
from cipherbench.results.analysis.frame import LENGTHS, combine, labels, phase_names, ranks, unpair
from cipherbench.results.analysis.lengths import with_lengths
from cipherbench.results.analysis.load import Results, read_results
from cipherbench.results.analysis.places import with_places, with_processors
from cipherbench.results.analysis.selection import in_order, scenario_names
from cipherbench.results.report import notes
from cipherbench.results.report.captions import caption, simulation_remark
from cipherbench.results.report.display import presented
from cipherbench.results.report.gather import gather
from cipherbench.results.report.grid import Note, Table
from cipherbench.results.report.pivot import TableLayout, pivot
from cipherbench.results.report.published_lines import PublishedLines
from cipherbench.results.report.spec import TableSpec

CARRIED = [
    *notes.SET_UP,
    *("variant", "cipher", "params", "scenario", "platform", "settings", "status", "reason"),
    *("related", "note", "source_table", "length", *LENGTHS, "provenance.warnings", "outdated"),
    *("record", "processor", "claims"),
]


def build_tables(spec: TableSpec, results: Results) -> list[Table]:
    """One table, or one for each scenario and platform that is neither a row nor a column."""
    frame = with_lengths(gather(read_results(results).frame, spec))
    full = spec.resolved()
    rows, columns = _axes(spec, full)
    _check_fields(frame, rows + columns, strict=spec.preset is None)
    wanted = [metrics.canonical(name) for name in full.metrics]
    if spec.metrics:
        metrics.check(frame, wanted)
    frame = with_processors(with_places(frame, rows + columns))
    placed = {"platform" if name == "processor" else name for name in rows + columns}
    apart = [name for name in ("scenario", "platform") if name not in placed]
    lines = PublishedLines(frame, phases_chosen=bool(full.phases))
    asked_for: set[tuple[str, str]] = set()
    tables: list[Table] = []
    on_empty_tables: list[Note] = []
    parts = list(_parts(frame, apart, full))
    for names, part in parts:
        shown = wanted or _default_metrics(part)
        phases = _phases(part, full)
        asked_for.update(itertools.product(itertools.chain(*phases.values()), shown))
        long = _by_phase(part, phases, shown, rows + columns)
        if long.empty:
            _account(lines, part, phases, shown, long, long)
            on_empty_tables += _left_out(part)
            continue
        several = (long.groupby("scenario")["phase"].nunique() > 1).any()
        down = rows + (["length"] if _needs_length(frame, long, rows + columns) else [])
        down += ["phase"] if several and "phase" not in rows + columns else []
        for field in down + columns:
            long[f"label:{field}"] = _label(long, field, down + columns)
            long[f"order:{field}"] = _order(long, field, full)
        if "phase" not in down + columns and long["phase"].nunique() == 1:
            names += [phase for phase in long["phase"].unique() if phase != metrics.TOTAL]
        title = ", ".join(dict.fromkeys(names))
        if spec.title and len(parts) == 1:
            title = spec.title
        elif full.title:  # which need not repeat what the request fixes
            fixed = [each[0] for each in (full.scenarios, full.phases) if len(each) == 1]
            title = f"{full.title} ({', '.join(n for n in names if n not in fixed)})"
        label = "-".join([full.label or f"tab:{full.preset or 'results'}", *dict.fromkeys(names)])
        layout = TableLayout(down, columns, shown, full.best_of, list(map(Note, full.notes)))
        table, cells = pivot(
            long, layout, title.removesuffix(" ()") or "Results", _latex_label(label)
        )
        _account(lines, part, phases, shown, long, cells)
        sentence = caption(cells, shown)
        if full.title:  # the user's own stands as it is, and a preset's says what is simulated
            sentence = "" if spec.title else f"{table.title}.{simulation_remark(cells)}"
        left_out = _left_out(part.drop(long["result"]))
        tables.append(replace(table, notes=[*table.notes, *left_out], caption=sentence))
    lines.warn(asked_for, "it has none of the table's figures")
    if not tables:
        held = ", ".join(phase_names(frame))
        raise CipherbenchError(f"no result has the phases asked for. They have {held or 'none'}.")
    if len(tables) == 1 and full.label:
        tables = [replace(tables[0], label=_latex_label(full.label))]
    tables[-1] = replace(tables[-1], notes=[*tables[-1].notes, *on_empty_tables])
    return presented(tables, frame, full)


def _left_out(absent: pd.DataFrame) -> list[Note]:
    """Returns the notes on results that have none of a table's phases or metrics."""
    ran = absent[(absent["status"] == "ok") & ~absent["related"]]
    return [
        *notes.left_out(ran, "they have none of these figures"),
        *notes.published_left_out(absent, "they are of other phases or metrics"),
        *notes.failures(absent),
    ]


def _latex_label(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9:.-]+", "-", text)


def _needs_length(frame: pd.DataFrame, long: pd.DataFrame, fields: Sequence[str]) -> bool:
    """Whether a table has one of several lengths of a scenario, and no field to tell which."""
    if "length" in fields or (long["length"] == "").all():
        return False
    several = frame[frame["length"] != ""]
    return any(name not in fields and several[name].fillna(0).nunique() > 1 for name in LENGTHS)


def _account(
    lines: PublishedLines,
    part: pd.DataFrame,
    phases: dict[str, list[str]],
    shown: Sequence[str],
    long: pd.DataFrame,
    cells: pd.DataFrame,
) -> None:
    """Tells `lines` which published figures of `part` were candidates, and which are in `cells`."""
    cited = part[part["clock"] == "published"]
    for scenario, figures in cited.groupby("scenario"):
        for phase in phases[str(scenario)]:
            candidates, taken = (
                set(each.loc[each["phase"] == phase, "result"]) if len(each) else set()
                for each in (long, cells)
            )
            beside = set(figures.index[figures["related"]])
            # Where published figures are the subject, showing the best of each is what was asked.
            lines.offer(figures.index, phase, shown, taken | (candidates - beside))
            lines.leave_out(
                candidates & beside, phase, "a better figure has its place in the table"
            )


def _axes(asked: TableSpec, full: TableSpec) -> tuple[list[str], list[str]]:
    """A field that the user puts on one axis leaves the other, where it was by default."""
    rows, columns = list(dict.fromkeys(full.rows)), list(dict.fromkeys(full.columns))
    if "columns" not in asked.model_fields_set:
        columns = [name for name in columns if name not in rows]
    elif "rows" not in asked.model_fields_set:
        rows = [name for name in rows if name not in columns] or ["platform"]
    if both := set(rows) & set(columns):
        raise CipherbenchError(f"{min(both)} cannot be both a row and a column. Choose the rows.")
    if not rows:
        raise CipherbenchError("a table needs a field for its rows, such as variant.")
    return rows, columns


def _check_fields(frame: pd.DataFrame, fields: Sequence[str], *, strict: bool) -> None:
    known = [*frame.columns, "technique", "phase", "processor"]
    for field in fields:
        if field not in known and (strict or "." not in field):
            raise CipherbenchError(f"the results have no field '{field}'. {suggest(field, known)}")


def _parts(
    frame: pd.DataFrame, apart: list[str], spec: TableSpec
) -> Iterator[tuple[list[str], pd.DataFrame]]:
    if not apart:
        yield [], frame
        return
    field = "place" if apart[0] == "platform" else apart[0]
    for _, part in frame.groupby(_order(frame, apart[0], spec)):
        for names, inner in _parts(part, apart[1:], spec):
            yield [part[field].iloc[0], *names], inner


def _default_metrics(frame: pd.DataFrame) -> list[str]:
    time = "cycles_per_byte" if _per_byte(frame) else "cycles"
    return [time, "rom_bytes", "ram_bytes"]


def _per_byte(frame: pd.DataFrame) -> list[str]:
    phases = phase_names(frame)
    return [p for p in phases if metrics.values(frame, f"{p}.cycles_per_byte").notna().any()]


def _phases(frame: pd.DataFrame, spec: TableSpec) -> dict[str, list[str]]:
    """The phases to show of each scenario."""
    chosen = {}
    for scenario, part in frame.groupby("scenario"):
        present = phase_names(part)
        if spec.phases:
            prefixed = [each.rpartition(":") for each in spec.phases]
            patterns = [phase for only, _, phase in prefixed if only in ("", scenario)]
            phases = [p for each in patterns for p in present if in_order([p], [each])]
            if metrics.TOTAL in patterns or (patterns and not present):
                phases.append(metrics.TOTAL)
        elif spec.metrics:
            phases = present if "phase" in spec.rows + spec.columns else []
            phases = phases or [metrics.TOTAL]
        else:
            phases = _per_byte(part) or present or [metrics.TOTAL]
        chosen[str(scenario)] = list(dict.fromkeys(phases))
    return chosen


def _by_phase(
    frame: pd.DataFrame, phases: dict[str, list[str]], shown: list[str], fields: list[str]
) -> pd.DataFrame:
    """A row for each result and phase, with its figures as `value:METRIC`."""
    checks = [name for name in frame.columns if name.startswith("checks.")]
    carried = [name for name in dict.fromkeys(CARRIED + checks + fields) if name in frame]
    parts = []
    for scenario, part in frame.groupby("scenario", sort=False):
        for position, phase in enumerate(phases[str(scenario)]):
            figures = pd.DataFrame({f"value:{m}": metrics.of_phase(part, m, phase) for m in shown})
            keep = figures.notna().any(axis=1) | (part["status"] != "ok")
            slim = part[carried].assign(phase=phase, position=position, result=part.index)
            parts.append(pd.concat([slim, figures], axis=1)[keep])
    return combine(parts)


def _label(frame: pd.DataFrame, field: str, shown: Sequence[str]) -> pd.Series[str]:
    if field == "platform":
        return frame["place"]
    if field not in ("variant", "technique"):
        return labels(frame, field)
    names = frame["variant"]
    technique = names.map({name: name.split("/", 1)[-1] for name in names.unique()})
    if field == "technique":
        names = names.where(frame["related"], technique)
    elif "cipher" not in shown and frame["cipher"].nunique() > 1:
        names = names.mask(frame["related"], published.names_with_ciphers(frame))
    hidden = {
        text: " ".join(f"{k}={v}" for k, v in unpair(text).items() if f"params.{k}" not in shown)
        for text in frame["params"].unique()
    }
    if "params" in shown or not any(hidden.values()):
        return names
    return (names + " " + frame["params"].map(hidden)).str.rstrip()


def _order(frame: pd.DataFrame, field: str, spec: TableSpec) -> pd.Series[int]:
    """Each row's place along a field: as the user named them, then in natural order."""
    if field == "phase":
        first = frame.sort_values("position", kind="stable")["phase"].unique()
        return ranks(frame["phase"], list(first))
    if field == "platform":  # a published board follows the platform of ours that it is like
        first = _order(frame, "processor", spec) * 2 + (frame["place"] != frame["processor"])
        return first.groupby(frame["place"]).transform("min") * len(frame) + ranks(frame["place"])
    named = {
        "scenario": scenario_names(spec.scenarios),
        "processor": spec.platforms,
        "variant": spec.variants,
        "technique": spec.variants,
        "cipher": spec.variants,
    }.get(field, [])
    text = frame.get(f"label:{field}")
    text = labels(frame, field) if text is None else text
    order = ranks(text)
    if field in ("variant", "technique"):  # published rows keep the order of their paper
        order = order.mask(frame["related"], pd.Series(pd.factorize(text)[0], frame.index))
    if not named:
        return order
    by = labels(frame, {"technique": "variant", "processor": "platform"}.get(field, field))
    tiers = {
        name: next((i for i, each in enumerate(named) if in_order([name], [each])), len(named))
        for name in {*by.unique(), *frame["cipher"].unique()}
    }
    tier = pd.concat([by.map(tiers), frame["cipher"].map(tiers)], axis=1).min(axis=1)
    return (tier.groupby(text).transform("min") * (len(frame) + 1) + order).astype(int)
