"""The words for clocks, metrics and set-ups that all reports share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cipherbench.results.phrases import listed

CLOCKS = {
    "model": "cycles from a timing model, not from hardware",
    "counter": "cycles from a hardware counter",
    "tsc": "time-stamp counter ticks, medians",
    "rtl": "cycles from simulated RTL",
    "published": "published figures",
    "instructions": "instruction counts, not cycles",
    "timer": "nanoseconds from a timer, medians",
}
UNITS = {"cycles": "cycles", "instructions": "instr.", "nanoseconds": "ns"}
METRICS = {  # heading, decimals
    "cycles": ("{unit}", 0),
    "cycles_per_byte": ("{unit}/B", 2),
    "cycles_per_128_bits": ("{unit}/128 bits", 0),
    "cycles_with_randomness": ("cycles with randomness", 0),
    "instructions": ("instr.", 0),
    "nanoseconds": ("ns", 1),
    "milliseconds": ("ms", 3),
    "rom_bytes": ("ROM", 0),
    "rom_kib": ("ROM (KiB)", 1),
    "ram_bytes": ("RAM", 0),
    "stack_bytes": ("stack", 0),
    "random_bytes": ("random bytes", 0),
}


def metric_heading(metric: str, units: Iterable[str] = ("cycles",)) -> str:
    *prefix, name = metric.split(".")
    unit = " or ".join(UNITS[each] for each in sorted(set(units)) or ["cycles"])
    words = METRICS[name][0].format(unit=unit) if name in METRICS else name.replace("_", " ")
    return " ".join([*prefix, words])


def decimals(metric: str) -> int | None:
    return METRICS.get(metric.rpartition(".")[2], ("", None))[1]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


def first_line(text: str | None, most: int = 160) -> str:
    line = (text or "").strip().partition("\n")[0]
    return line if len(line) <= most else f"{line[: most - 3]}..."


def cell_name(row: Mapping[str, Any]) -> str:
    fields = ("variant", "params", "scenario", "length", "platform", "flags")
    return " ".join(filter(None, map(row.get, fields)))


def warning_lines(warned: Iterable[Mapping[str, Any]], most: int) -> list[str]:
    """Returns a sentence for each distinct `text`, with the variants and platforms that have it."""
    by_text: dict[str, list[Mapping[str, Any]]] = {}
    for row in warned:
        by_text.setdefault(row["text"], []).append(row)
    lines = [
        f"Warning for {listed((row['variant'] for row in alike), 4)} on "
        f"{listed(row['platform'] for row in alike)}: {sentence(text.replace('.; ', '. '))}"
        for text, alike in list(by_text.items())[:most]
    ]
    if len(by_text) > most:
        more = count(len(by_text) - most, "more warning")
        lines.append(f"{more}; `cipherbench table --format json` has them all.")
    return lines


def set_up(rows: Sequence[Mapping[str, Any]]) -> str:
    """How these rows of one place were measured: clock, rate, wait states, compiler and flags."""

    def each(name: str) -> list[Any]:
        return [row[name] for row in rows if row.get(name) not in (None, "")]

    waits = listed(each("provenance.wait_states"))
    rates = listed(f"{hertz / 1e6:.4g}" for hertz in each("provenance.clock_hz"))
    parts = [
        listed(each("board") + each("provenance.cpu")),
        listed(CLOCKS[clock] for clock in each("clock") if clock != "published"),
        rates and f"{rates} MHz",
        waits and f"{waits} wait state{'' if waits == '1' else 's'}",
        listed(each("compiler")),
        listed(sorted(each("flags"))),
    ]
    return "; ".join(filter(None, parts))
