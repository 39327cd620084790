"""FELICS's figure of merit. docs/reports.md gives the definition."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import pandas as pd

from cipherbench.errors import CipherbenchError, unknown
from cipherbench.results.analysis import felics_csv, metrics
from cipherbench.results.analysis.frame import (
    LENGTHS,
    column,
    combine,
    ranks,
    rows,
    tie_ranks,
    warn,
    warnings_of,
)
from cipherbench.results.analysis.latest import without_outdated
from cipherbench.results.analysis.lengths import one_block_remarks, shipped_lengths, with_lengths
from cipherbench.results.analysis.load import Results, read_results
from cipherbench.results.analysis.places import with_places
from cipherbench.results.analysis.published import bundled_figures
from cipherbench.results.analysis.selection import in_order, scenario_names, select
from cipherbench.results.analysis.unused import Unused, from_users_files
from cipherbench.results.clocks import SAMPLED_CLOCKS, time_unit
from cipherbench.results.phrases import length_name, listed
from cipherbench.results.ties import natural

Kind = Literal["balanced", "small", "fast"]
Weights = tuple[float, float, float]

FIGURES = ["rom_bytes", "ram_bytes", "time"]
WEIGHTS: dict[str, Weights] = {"balanced": (1, 1, 1), "small": (1, 1, 0), "fast": (0, 0, 1)}

CHOICE = ["variant", "params", "compiler", "flags", "clock", "rom_bytes", "ram_bytes", "warnings"]


@dataclass(frozen=True)
class Ranking:
    scenario: str
    length: str  # empty unless the results have the scenario at several lengths
    kind: Kind
    weights: Weights
    places: list[str]
    entries: list[dict[str, Any]]  # best first; after them, those with no `fom` and a `missing`
    chosen: pd.DataFrame  # the results behind the entries
    failed: pd.DataFrame
    candidates: int
    notes: list[str]


def fom(
    results: Results | None = None,
    *,
    scenario: str | None = None,
    platforms: Sequence[str] = (),
    ranking: Kind = "balanced",
    weights: Weights | None = None,
    with_published: bool = False,
    mix_clocks: bool = False,
) -> pd.DataFrame:
    """One row per cipher, best first, with its `fom` and the variant chosen on each platform.

    `weights` are those of ROM, RAM and time. A cipher that is missing on a platform comes last,
    with no `fom` and the platforms under `missing`. The scenario is by default the first of
    `cbc`, `ctr` and the others that the results hold. If they hold it at several message lengths,
    each is ranked by itself, and `length` tells them apart.
    """
    frame = (read_results() if results is None else read_results(results)).frame
    platforms = [platforms] if isinstance(platforms, str) else platforms
    frame = select(frame, scenarios=[scenario] if scenario else [], platforms=platforms)
    name = scenario_names([scenario])[0] if scenario else default_scenarios(frame)[0]
    found = rank(frame, name, ranking, weights, platforms, with_published, mix_clocks)
    for note in dict.fromkeys(note for each in found for note in each.notes):
        warn(note)
    flat = pd.json_normalize([entry for each in found for entry in each.entries])
    return flat.rename(columns=lambda name: name.removeprefix("platforms."))


_USUAL_SCENARIOS = ["cbc", "ctr", "aead", "hash", "stream", "mac", "kem"]


def default_scenarios(frame: pd.DataFrame) -> list[str]:
    present = list(frame.loc[frame["status"] == "ok", "scenario"].unique())
    if not present:
        raise CipherbenchError("there is nothing to rank: the results hold no cell that ran.")
    return in_order(present, _USUAL_SCENARIOS) or in_order(present, ["*"])


def unranked_scenarios(frame: pd.DataFrame, ranked: Sequence[str]) -> list[str]:
    """Returns a sentence that names the scenarios which the default choice left out, if any."""
    others = sorted(set(frame["scenario"].unique()) - set(ranked), key=natural)
    return [f"Scenarios not ranked: {', '.join(others)}. -s chooses them."] if others else []


def rank(
    frame: pd.DataFrame,
    scenario: str,
    kind: Kind = "balanced",
    weights: Weights | None = None,
    platforms: Sequence[str] = (),
    with_published: bool = False,
    mix_clocks: bool = False,
) -> list[Ranking]:
    """Returns a ranking for each message length at which `frame` has the scenario.

    `platforms` are those that the user named, and are already selected.
    """
    if kind not in get_args(Kind):
        raise unknown("ranking", kind, get_args(Kind))
    used = _checked(weights, kind)
    frame = felics_csv.without_identity(frame[frame["scenario"] == scenario])
    if not (frame["status"] == "ok").any():
        raise CipherbenchError(f"there is nothing to rank: no cell of scenario {scenario} ran.")
    frame = with_lengths(frame).assign(time=metrics.values(frame, "cycles"), entrant="")
    if with_published:
        frame, notes = _among_felics(frame, scenario, reweighted=used != WEIGHTS[kind])
        return [_ranking(frame, kind, used, platforms, notes, felics_minima=True)]
    ran = frame.loc[frame["status"] == "ok", "length"].unique()
    about_lengths = one_block_remarks(frame)
    if len(lengths := sorted(frame["length"].unique(), key=natural)) > 1:
        each_length = (length if length in ran else f"{length} (no cell ran)" for length in lengths)
        about_lengths.append(f"Each message length is ranked by itself: {', '.join(each_length)}.")
    rankings = []
    for length in sorted(ran, key=natural):
        part = with_places(frame[frame["length"] == length], cited_apart=True)
        kept, notes = _one_clock(part, bool(platforms), mix_clocks)
        _report_lines(part.drop(kept.index), "only --mix-clocks ranks it beside your results")
        rankings.append(_ranking(kept, kind, used, platforms, about_lengths + notes))
    return rankings


def _ranking(
    frame: pd.DataFrame,
    kind: Kind,
    used: Weights,
    platforms: Sequence[str],
    notes: list[str],
    *,
    felics_minima: bool = False,
) -> Ranking:
    """Ranks the cells of one scenario at one length."""
    scenario, length = frame["scenario"].iloc[0], frame["length"].iloc[0]
    frame = frame.assign(group=_ciphers(frame), warnings=warnings_of(frame))
    needed = [name for name, weight in zip(FIGURES, used, strict=True) if weight]
    ok = frame[frame["status"] == "ok"]
    complete = ok[_does_all_phases(ok)].dropna(subset=needed)
    candidates = without_outdated(complete, ["variant", "params", "place"])
    _report_lines(ok.drop(complete.index), "it lacks a figure of the whole scenario")
    if candidates.empty:
        raise CipherbenchError(
            f"there is nothing to rank: no cell of {scenario} has ROM, RAM and time. "
            "`--ranking fast` needs time alone."
        )
    scales = _scales(candidates, kind, scenario if felics_minima else None)
    score = pd.Series(0.0, index=candidates.index)
    for name, weight in zip(FIGURES, used, strict=True):
        if weight:
            if not (scales[name] > 0).all():
                worst = rows(candidates.nsmallest(1, name))[0]
                raise CipherbenchError(
                    f"{worst['variant']} has {name} 0 on {worst['platform']}, and scores are "
                    "relative to the least. Leave it out, or give that figure the weight 0."
                )
            score += weight * (candidates[name] / scales[name])
    ordered = candidates.assign(score=score, tie=tie_ranks(candidates)).sort_values(
        ["score", "tie"]
    )
    chosen = ordered.drop_duplicates(["group", "place"])
    usable = candidates.assign(order=ranks(candidates["place"])).sort_values("order")
    named = in_order(list(usable["platform"].unique()), [*platforms, "*"])
    places = [p for name in named for p in usable.loc[usable["platform"] == name, "place"].unique()]
    if unusable := sorted(set(frame["place"]) - set(places)):
        notes.append(f"Left out, because no cell there has the figures: {', '.join(unusable)}.")
    for left_out, reason in (
        (
            ok[ok["place"].isin(places)].drop(complete.index, errors="ignore"),
            "lack a phase or a figure",
        ),
        (complete.drop(candidates.index), "are from older sources"),
    ):
        if len(left_out):
            names = listed(left_out["variant"] + " on " + left_out["place"])
            notes.append(f"Some builds do not compete, because they {reason}: {names}.")
    common = {"scenario": scenario, "ranking": kind, **({"length": length} if length else {})}
    entries = _entries(frame, chosen, places, common)
    failed = frame[frame["status"] != "ok"]
    return Ranking(
        scenario, length, kind, used, places, entries, chosen, failed, len(candidates), notes
    )


def _report_lines(left_out: pd.DataFrame, reason: str) -> None:
    unused = Unused("not ranked")
    for figure in rows(from_users_files(left_out)):
        unused.add(figure, None, reason)
    unused.warn()


def _checked(weights: Weights | None, kind: Kind) -> Weights:
    if weights is None:
        return WEIGHTS[kind]
    valid = len(weights) == 3 and all(0 <= weight < math.inf for weight in weights)
    if valid:
        rom, ram, time = (a * b for a, b in zip(weights, WEIGHTS[kind], strict=True))
        if rom or ram or time:
            return rom, ram, time
    raise CipherbenchError(
        "give three weights, for ROM, RAM and time, as in 1,1,2. None may be negative, and one "
        f"that the {kind} ranking uses must be above 0."
    )


def _ciphers(frame: pd.DataFrame) -> pd.Series[int]:
    """A number for each cipher: its name and sizes. A failed record may lack the sizes."""
    name = frame["entrant"] + "/" + frame["cipher"].str.casefold()
    sizes = frame[["block_bits", "key_bits"]]
    sizes = sizes.fillna(sizes.groupby(name).transform("first")).fillna(0)
    return sizes.assign(name=name).groupby(["name", "block_bits", "key_bits"]).ngroup()


def _does_all_phases(frame: pd.DataFrame) -> pd.Series[bool]:
    """A variant that cannot decrypt would win by doing half of the work."""
    count = frame["phases"].map({text: len(text.split()) for text in frame["phases"].unique()})
    ours = frame["clock"] != "published"
    return ~ours | count.eq(count[ours].max())


def _one_clock(frame: pd.DataFrame, named: bool, mix: bool) -> tuple[pd.DataFrame, list[str]]:
    good = frame[frame["status"] == "ok"]
    places = good.groupby("clock")["place"].unique()
    if len(places) == 1:
        return frame, []
    clocks = "; ".join(f"{clock}: {', '.join(names)}" for clock, names in places.items())
    if mix:
        return frame, [f"This ranking mixes clocks, as asked ({clocks})."]
    if named:
        raise CipherbenchError(
            f"these results come from different clocks ({clocks}). Rank them apart, or add "
            "--mix-clocks."
        )
    main = max(
        places.index, key=lambda c: (c != "published", c not in SAMPLED_CLOCKS, len(places[c]))
    )
    others = "; ".join(f"{', '.join(n)} ({clock})" for clock, n in places.items() if clock != main)
    note = f"Left out, because of another clock: {others}. --mix-clocks includes them."
    return frame[frame["place"].isin(list(places[main]))], [note]


def _among_felics(
    frame: pd.DataFrame, scenario: str, *, reweighted: bool
) -> tuple[pd.DataFrame, list[str]]:
    """Our rows on FELICS's platforms and under its accounting, with the rows it selected."""
    targets = {t.platform: t for t in felics_csv.targets().values() if t.minima}
    if not all(scenario in (target.minima or {}) for target in targets.values()):
        raise CipherbenchError(f"FELICS ranks the scenarios cbc and ctr, not {scenario}.")
    usual = shipped_lengths()[scenario]._asdict()
    same_length = frame[LENGTHS].fillna(0).eq([usual[name] or 0 for name in LENGTHS]).all(axis=1)
    same_length |= frame["message_bytes"].isna()
    if not (same_length & (frame["status"] == "ok")).any():
        raise CipherbenchError(
            f"FELICS's figures for {scenario} are for a message of {length_name(usual)}, and these "
            "results are for other lengths."
        )
    ours = frame[same_length & frame["platform"].isin(list(targets))]
    present = list(ours.loc[ours["status"] == "ok", "platform"].unique())
    if not present:
        raise CipherbenchError(
            f"FELICS's figures are for {', '.join(targets)}, and these results have none of "
            f"those. Run with {' '.join(f'-p {name}' for name in targets)}."
        )
    ours = with_places(ours[ours["platform"].isin(present)])
    if ours.loc[ours["status"] == "ok", "place"].nunique() > len(present):
        raise CipherbenchError(
            f"FELICS has one set-up of each platform, and these results have several "
            f"({'; '.join(ours['place'].unique())}). Choose one with --where."
        )
    accounted = column(ours, "felics.code_bytes").notna()
    ours = ours.assign(
        rom_bytes=column(ours, "felics.code_bytes").fillna(ours["rom_bytes"]),
        ram_bytes=column(ours, "felics.ram_bytes").fillna(ours["ram_bytes"]),
        time=column(ours, "felics.cycles").fillna(ours["time"]),
    )
    theirs = bundled_figures()
    theirs = theirs[(theirs["source"] == felics_csv.SOURCE) & (theirs["scenario"] == scenario)]
    theirs = theirs[theirs["platform"].isin(present)]
    both = combine([ours, theirs.assign(time=theirs["cycles"], entrant=felics_csv.SOURCE)])
    both = both.assign(place=both["platform"], length=ours["length"].iloc[0])
    for name in ("flash_bytes", "ram_bytes"):
        both[f"settings.{name}"] = [getattr(targets[p], name) for p in both["platform"]]
    clocks = ", ".join(sorted(set(ours["clock"]) - {""}))
    notes = [
        f"This ranking mixes clocks, as asked: FELICS's published figures and ours ({clocks}). "
        "Scores are relative to FELICS's minima over all its rows, so a better figure counts "
        "below 1.",
        *(targets[name].caveat for name in present if targets[name].caveat),
    ]
    if others := listed(frame.loc[~frame["platform"].isin(list(targets)), "platform"]):
        notes.append(f"Left out, because FELICS has no figures for them: {others}.")
    if not same_length.all():
        notes.append(f"Left out: message lengths other than FELICS's {length_name(usual)}.")
    if absent := [name for name in targets if name not in present]:
        notes.append(
            f"The results have no {' or '.join(absent)}, so every FOM here is over the other "
            "platforms only, and differs from the one FELICS published."
        )
    if (~accounted & (ours["status"] == "ok")).any():
        notes.append(
            "Variants in FELICS's folder layout use FELICS's accounting. The others use ours, "
            "which also counts library routines and bss, and leaves out unused code."
        )
    if reweighted:
        notes.append("FELICS's ciphers compete with the rows that its own weights selected.")
    return both, notes


def _scales(candidates: pd.DataFrame, kind: Kind, felics_scenario: str | None) -> pd.DataFrame:
    """What each row's figures are divided by."""
    if kind == "small":
        scales = pd.DataFrame(
            {
                "rom_bytes": column(candidates, "settings.flash_bytes"),
                "ram_bytes": column(candidates, "settings.ram_bytes"),
            }
        )
        if (unsized := scales.isna().any(axis=1)).any():
            raise CipherbenchError(
                "the small ranking divides by a chip's flash and RAM, and the results do not give "
                f"those of {candidates.loc[unsized, 'platform'].iloc[0]}. Choose platforms with "
                "-p, or use --weights 1,1,0."
            )
        return scales
    if felics_scenario is None:
        return candidates.groupby("place")[FIGURES].transform("min")
    minima = {
        t.platform: t.minima[felics_scenario] for t in felics_csv.targets().values() if t.minima
    }
    return pd.DataFrame([minima[p] for p in candidates["platform"]], candidates.index, FIGURES)


def _entries(
    frame: pd.DataFrame, chosen: pd.DataFrame, places: list[str], common: dict[str, str]
) -> list[dict[str, Any]]:
    choices: dict[int, dict[str, Any]] = {}
    for row in rows(chosen, ["group", "place", "time", "score", *CHOICE]):
        choice = {name: row[name] for name in CHOICE}
        choice |= {time_unit(row["clock"]): row["time"], "score": float(row["score"])}
        choices.setdefault(row["group"], {})[row["place"]] = choice
    ciphers = frame.sort_values("key_bits", kind="stable").drop_duplicates("group")
    entries = []
    for row in rows(ciphers, ["group", "cipher", "block_bits", "key_bits", "entrant"]):
        found = choices.get(row["group"], {})
        missing = [place for place in places if place not in found]
        total = sum(found[place]["score"] for place in places if place in found)
        entries.append(
            {
                "rank": None,
                **{name: row[name] for name in ("cipher", "block_bits", "key_bits")},
                "fom": None if missing else total / len(places),
                **common,
                "source": row["entrant"] or None,
                "missing": missing,
                "platforms": {place: found[place] for place in places if place in found},
            }
        )
    entries.sort(
        key=lambda e: (
            e["fom"] is None,
            e["fom"] or 0,
            e["cipher"].casefold(),
            -(e["key_bits"] or 0),
        )
    )
    for position, entry in enumerate(entries, 1):
        entry["rank"] = None if entry["missing"] else position
    return entries
