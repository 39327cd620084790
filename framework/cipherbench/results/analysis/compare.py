"""What changed between two runs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.model.record import FIRST_MODEL_REVISION, SIMULATED_CLOCKS
from cipherbench.results.analysis import metrics
from cipherbench.results.analysis.frame import (
    LENGTHS,
    column,
    labels,
    phase_names,
    unpair,
    warn,
    warnings_of,
)
from cipherbench.results.analysis.lengths import with_lengths
from cipherbench.results.analysis.load import Results, read_results
from cipherbench.results.analysis.noise import Noise
from cipherbench.results.analysis.pairing import SAME, pair_cells
from cipherbench.results.analysis.versus_published import against_published
from cipherbench.results.clocks import time_unit

SHOWN = [*(name for name in SAME if name != "length"), "settings", "compiler"]
CHANGE = ["metric", "old", "new", "change_percent", "verdict", "caveat"]
COLUMNS = [*SHOWN, *CHANGE, *LENGTHS, "length", "old_warnings", "new_warnings"]
#: The verdicts that fail a gate whatever its limits are.
ALWAYS_FAILING = ["failed", "broken", "withdrawn", "unchecked", "unmeasured"]
WORST_FIRST = [
    *ALWAYS_FAILING,
    "worse",
    "model error",
    "model changed",
    "removed",
    "added",
    "fixed",
    "better",
]


@dataclass(frozen=True)
class Gate:
    """By how many per cent each kind of figure may rise. `None` sets no limit."""

    cycles: float | None = None
    rom: float | None = None
    ram: float | None = None
    missing: bool = False  # whether a cell that the new run lacks fails


@dataclass(frozen=True)
class Comparison:
    changes: pd.DataFrame  # COLUMNS, worst first
    pairs: int
    within_noise: int
    noise_factor: float
    caveats: list[str]
    warned: pd.DataFrame  # the compared records of either run that have warnings

    def failing(self, gate: Gate) -> pd.DataFrame:
        """Returns the changes that fail the gate. A rise from 0 is over any limit."""
        changes = self.changes
        verdict, size = changes["verdict"], changes["change_percent"].abs().fillna(np.inf)
        sizes = {"rom_bytes": gate.rom, "ram_bytes": gate.ram}
        limit = changes["metric"].map(lambda name: sizes.get(name, gate.cycles)).astype(float)
        over = verdict.isin(["worse", "model error"]) & (size > limit)
        absent = (verdict == "removed") & (changes["old"] != "unsupported") & changes["new"].isna()
        return changes[over | verdict.isin(ALWAYS_FAILING) | (absent & gate.missing)]


def compare(old: Results, new: Results | None = None, *, published: bool = False) -> pd.DataFrame:
    """One row for each figure that changed from `old` to `new`, worst first.

    `verdict` is failed, broken, withdrawn, unchecked, unmeasured, worse, removed, added, fixed or
    better. Where one run is simulated and the other from hardware it is "model error", and
    `change_percent` is relative to the hardware. Where two revisions of a timing model counted the
    times it is "model changed". With `published=True` each variant is set beside the best published
    figure instead.
    """
    if published:
        return against_published(read_results(*([old] if new is None else [old, new])).frame)
    if new is None:
        raise CipherbenchError("compare needs two runs, or published=True.")
    comparison = compare_runs(read_results(old).frame, read_results(new).frame)
    for caveat in comparison.caveats:
        warn(caveat)
    return comparison.changes


def compare_runs(old: pd.DataFrame, new: pd.DataFrame) -> Comparison:
    fields = ["scenario", *LENGTHS, "block_bits"]
    length = with_lengths(pd.concat([old[fields], new[fields]], ignore_index=True))["length"]
    old = old.assign(length=length.to_numpy()[: len(old)], old_warnings=warnings_of(old))
    new = new.assign(length=length.to_numpy()[len(old) :], new_warnings=warnings_of(new))
    left, right = pair_cells(old, new)
    if not left:
        raise CipherbenchError(
            "the two runs have no cell in common. Cells match by variant, parameters, scenario, "
            "message length, platform and flags."
        )
    before, after = old.loc[left].reset_index(drop=True), new.loc[right].reset_index(drop=True)
    noisy = Noise(before, after)
    caveat = _caveats(before, after)
    caveat = caveat.mask(noisy.busy, (caveat + "; the machine was busy").str.removeprefix("; "))
    figures = list(_figures(before, after, noisy))
    noise = sum(int(each["noise"].sum()) for each in figures)
    found = [*_status_changes(before, after), *_claim_changes(before, after)]
    found += [*(each[~each["noise"]] for each in figures)]
    named = [*SHOWN, *LENGTHS, "length"]
    cells = after[[*named, "new_warnings"]].assign(
        caveat=caveat, old_warnings=before["old_warnings"]
    )
    parts = [cells.loc[each.index].join(each) for each in found]
    for alone, verdict, side in (
        (old.drop(left), "removed", "old"),
        (new.drop(right), "added", "new"),
    ):
        lone = alone[[*named, "status"]].rename(columns={"status": side})
        parts.append(lone.assign(metric="status", verdict=verdict, caveat=""))
    changes = pd.concat([part.astype(object) for part in parts], ignore_index=True)
    changes = changes.reindex(columns=COLUMNS).astype({"change_percent": float})
    changes = changes.assign(**{n: labels(changes, n) for n in ("old_warnings", "new_warnings")})
    is_new_failure = (changes["verdict"] == "added") & ~changes["new"].isin(["ok", "unsupported"])
    changes.loc[is_new_failure, "verdict"] = "failed"
    signed = changes["change_percent"].fillna(np.inf)
    order = pd.DataFrame(
        {
            "verdict": changes["verdict"].map(WORST_FIRST.index),
            "size": -signed.mask(changes["verdict"] == "model error", signed.abs()),
        }
    )
    order = order.join(changes[SAME]).sort_values(["verdict", "size", *SAME], kind="stable")
    caveats = [f"{text[0].upper()}{text[1:]}." for text in _distinct(caveat)]
    warned = pd.concat([run[warnings_of(run) != ""] for run in (before, after)])
    changes = changes.loc[order.index].reset_index(drop=True)
    return Comparison(changes, len(left), noise, noisy.factor, caveats, warned)


def _model_revisions(frame: pd.DataFrame) -> pd.Series[str]:
    """Returns the revision of the model that counted each record's time, or "" if none did."""
    revisions = labels(frame, "provenance.model_revision").replace("", FIRST_MODEL_REVISION)
    return revisions.where(frame["clock"].isin(SIMULATED_CLOCKS), "")


def _caveats(before: pd.DataFrame, after: pd.DataFrame) -> pd.Series[str]:
    """For each pair, what else differs besides the code."""
    caveat = pd.Series("", index=before.index, dtype=object)
    fields = {"compiler": "compilers", "clock": "clocks", "provenance.cpu": "processors"}
    fields |= {"model": "timing models", "simulator": "simulators"}
    before, after = (
        frame.assign(model=_model_revisions(frame), simulator=labels(frame, "provenance.simulator"))
        for frame in (before, after)
    )
    for field, plural in {**fields, "settings": "settings"}.items():
        differs = (before[field] != after[field]) & (before[field] != "") & (after[field] != "")
        for index, old, new in zip(
            before.index[differs], before[field][differs], after[field][differs], strict=True
        ):
            if field == "settings":
                a, b = unpair(old), unpair(new)
                old, new = (
                    " ".join(f"{k}={v}" for k, v in x.items() if y.get(k, v) != v)
                    for x, y in ((a, b), (b, a))
                )
            if old != new:
                caveat[index] += f"{'; ' if caveat[index] else ''}{plural} differ: {old} and {new}"
    unlike = "; times are not compared, since they are means over different numbers of inputs"
    return caveat.mask(_other_inputs(before, after), (caveat + unlike).str.removeprefix("; "))


def _other_inputs(before: pd.DataFrame, after: pd.DataFrame) -> pd.Series[bool]:
    old, new = (column(frame, "provenance.inputs") for frame in (before, after))
    return old.notna() & new.notna() & (old != new)


def _distinct(caveat: pd.Series[str]) -> list[str]:
    return list(
        dict.fromkeys(part for text in caveat.unique() if text for part in text.split("; "))
    )


def _status_changes(before: pd.DataFrame, after: pd.DataFrame) -> Iterator[pd.DataFrame]:
    old, new = before["status"], after["status"]
    verdict = np.select(
        [
            (new == "ok") & (old == "unsupported"),
            new == "ok",
            (new == "unsupported") & (old != "ok"),
        ],
        ["added", "fixed", "removed"],
        "failed",
    )
    yield pd.DataFrame({"metric": "status", "old": old, "new": new, "verdict": verdict})[old != new]


def _claim_changes(before: pd.DataFrame, after: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yields the claims that broke, were withdrawn, are no longer checked, or were fixed."""
    columns = map(str, [*before.columns, *after.columns])
    claims = {name.removeprefix("checks.") for name in columns if name.startswith("checks.")}
    claims |= {name for text in before["claims"].unique() for name in text.split()}
    for claim in sorted(claims):
        old, new = (_claim_state(run, claim) for run in (before, after))
        verdict = np.select(
            [
                new == "broken",
                (new == "") & (old != ""),
                (new == "unchecked") & old.isin(["checked", "broken"]),
                (new == "checked") & (old == "broken"),
            ],
            ["broken", "withdrawn", "unchecked", "fixed"],
            "",
        )
        found = pd.DataFrame({"metric": f"checks.{claim}", "old": old, "new": new})
        yield found.assign(verdict=verdict)[
            (verdict != "") & (old != new) & (after["status"] == "ok")
        ]


def _claim_state(run: pd.DataFrame, claim: str) -> pd.Series[str]:
    """Returns `checked`, `broken` or `unchecked` for each cell, or "" if it makes no such claim."""
    found = labels(run, f"checks.{claim}")
    claimed = run["claims"].isin([text for text in run["claims"].unique() if claim in text.split()])
    return found.mask((found == "") & claimed, "unchecked")


def _figures(before: pd.DataFrame, after: pd.DataFrame, noisy: Noise) -> Iterator[pd.DataFrame]:
    """For each metric, the pairs in which it differs, and whether that is noise."""
    phases = list(dict.fromkeys([*phase_names(after), *phase_names(before)]))
    both_ok = (before["status"] == "ok") & (after["status"] == "ok")
    units = [frame["clock"].map(time_unit) for frame in (before, after)]
    model_is_old = (before["clock"] == "model") & (after["clock"] == "counter")
    validating = model_is_old | ((before["clock"] == "counter") & (after["clock"] == "model"))
    revisions = [_model_revisions(frame) for frame in (before, after)]
    remodelled = (revisions[0] != revisions[1]) & (before["clock"] == after["clock"])
    total = [metrics.values(frame, "cycles") for frame in (before, after)]
    any_phase_moved = pd.Series(not phases, index=before.index)

    for metric in [*(f"{phase}.cycles" for phase in phases), "cycles", "rom_bytes", "ram_bytes"]:
        old, new = metrics.values(before, metric), metrics.values(after, metric)
        rows = pd.DataFrame({"metric": metric, "old": old, "new": new, "noise": False})
        rows["change_percent"] = 100 * (new - old) / old.where(old > 0)
        rows["verdict"] = np.where(new > old, "worse", "better")
        keep = old.notna() & new.notna() & (old != new)
        lost, gained = old.notna() & new.isna(), old.isna() & new.notna()
        if metrics.is_time(metric):
            phase = metric.rpartition(".")[0]
            noise = noisy.explains(phase)
            rows["noise"] = noise if phase else noise | (noisy.sampled & ~any_phase_moved)
            any_phase_moved |= keep & ~noise
            error = 100 * (old - new) / new.where(new > 0)
            rows["change_percent"] = rows["change_percent"].mask(model_is_old, error)
            rows["verdict"] = rows["verdict"].mask(validating, "model error")
            rows["verdict"] = rows["verdict"].mask(remodelled, "model changed")
            rows["noise"] &= ~validating
            keep = (keep | (validating & rows["change_percent"].notna())) & (units[0] == units[1])
            unlike = _other_inputs(before, after)
            keep &= ~unlike
            if phase:  # a scenario's only phase says the same as its total
                keep &= (old != total[0]) | (new != total[1])
            else:  # a time in another unit says nothing of the old one
                lost |= old.notna() & ((units[0] != units[1]) | unlike)
            for unit in set(units[0].unique()) - {"cycles"}:
                rows.loc[units[0] == unit, "metric"] = metric.replace("cycles", unit)
        yield rows[keep]
        one_sided = rows.assign(noise=False, change_percent=np.nan)
        yield one_sided[both_ok & lost].assign(verdict="unmeasured", new=np.nan)
        yield one_sided[both_ok & gained].assign(verdict="added")
