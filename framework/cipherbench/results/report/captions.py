"""Writes a table's caption from what the table holds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import pandas as pd

from cipherbench.model.record import SIMULATED_CLOCKS
from cipherbench.results.analysis import metrics
from cipherbench.results.clocks import time_unit
from cipherbench.results.report import wording

_PHASES = {
    "encrypt": "encryption",
    "decrypt": "decryption",
    "hash": "hashing",
    "authenticate": "authentication",
    "keypair": "key generation",
    "encapsulate": "encapsulation",
    "decapsulate": "decapsulation",
    "sign": "signing",
    "verify": "verification",
}
_MODES = {"cbc": "in CBC mode", "ctr": "in CTR mode"}
_MOST_NAMED = 3


def caption(cells: pd.DataFrame, shown: Sequence[str]) -> str:
    """Returns a sentence such as "Cycles and ROM of aes-128 on ibex: encryption of 16 bytes"."""
    own = cells[~cells["related"]] if not cells["related"].all() else cells
    units = {time_unit(clock) for clock in own["clock"].unique() if clock}
    figures = _and(wording.metric_heading(name, units).replace("/B", " per byte") for name in shown)
    ciphers, places = own["cipher"].unique(), own["platform"].unique()
    subject = [
        figures[0].upper() + figures[1:],
        f"of {_and(ciphers)}" if len(ciphers) <= _MOST_NAMED else f"of {len(ciphers)} ciphers",
        f"on {_and(places)}" if len(places) <= _MOST_NAMED else f"on {len(places)} platforms",
    ]
    related = ", with related work" if len(own) < len(cells) else ""
    return f"{' '.join(subject)}{related}: {_work(own)}.{simulation_remark(own)}"


def simulation_remark(frame: pd.DataFrame) -> str:
    """Returns a sentence, after a space, if any of our times is not from hardware."""
    ours = frame[~frame["clock"].isin(["published", ""])]
    simulated = ours["clock"].isin(SIMULATED_CLOCKS)
    if not simulated.any():
        return ""
    where = "" if simulated.all() else f" on {_and(ours.loc[simulated, 'platform'])}"
    return f" Our times{where} are simulated."


def _work(cells: pd.DataFrame) -> str:
    scenarios, phases = cells["scenario"].unique(), cells["phase"].unique()
    if len(scenarios) > 1:
        return f"the scenarios {_and(scenarios)}"
    lengths = cells[["message_bytes", "ad_bytes"]].fillna(0).drop_duplicates()
    message, extra = lengths.iloc[0] if len(lengths) == 1 else (0, 0)
    size = wording.count(int(message), "byte") if message else ""
    if size and extra:
        size += f" with {wording.count(int(extra), 'byte')} of associated data"
    if metrics.TOTAL in phases or not set(phases) <= set(_PHASES):
        whole = "the whole scenario" if [*phases] == [metrics.TOTAL] else "the scenario"
        one = f"{phases[0].replace('_', ' ')} in " * (len(phases) == 1 and "whole" not in whole)
        return f"{one}{whole} {scenarios[0]}{f' ({size})' * bool(size)}"
    mode = _MODES.get(scenarios[0].partition("-")[0], "")
    words = [_and(_PHASES[phase] for phase in phases), f"of {size}" * bool(size), mode]
    return " ".join(filter(None, words))


def _and(words: Iterable[str]) -> str:
    *first, last = dict.fromkeys(words)
    return f"{', '.join(first)} and {last}" if first else last
