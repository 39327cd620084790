"""How commands speak of cells: their labels, prose, warnings, the tally and the exit status."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable

import typer

from cipherbench.cli.options import WIDTH
from cipherbench.model.record import NO_SCENARIO, Record


def label(record: Record) -> str:
    params = [f"{name}={value}" for name, value in record.params.items()]
    scenario = [] if record.scenario == NO_SCENARIO else [record.scenario]
    return " ".join(
        [record.variant, *params, *scenario, *lengths_of(record), record.platform, record.flags]
    )


def lengths_of(record: Record) -> list[str]:
    """Returns the options that gave the cell other lengths than its scenario has."""
    words = record.provenance.get("command", "").split()
    return [word for word in words if word.startswith(("--bytes=", "--ad-bytes="))]


def print_prose(text: str, indent: str = "") -> None:
    """Prints sentences, wrapped to the terminal or to 100 columns."""
    width = max(40, min(WIDTH, shutil.get_terminal_size((WIDTH, 0)).columns))
    wrapper = textwrap.TextWrapper(
        width, indent, indent + "  ", break_long_words=False, break_on_hyphens=False
    )
    print(wrapper.fill(text), flush=True)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def tally(statuses: Counter[str]) -> str:
    return ", ".join(f"{count} {status}" for status, count in statuses.most_common()) or "no cells"


def exit_for(statuses: Counter[str], unsupported: str | None) -> typer.Exit:
    """Returns the exit to raise: status 1 if a cell failed or none was supported, or else 0.

    If none was supported, it prints `unsupported`, which is the reason that one of them gave.
    """
    if set(statuses) == {"unsupported"}:
        print(f"Nothing ran{f': {unsupported}' if unsupported else ''}.", file=sys.stderr)
        return typer.Exit(1)
    return typer.Exit(1 if set(statuses) - {"ok", "unsupported"} else 0)
