"""Prints rows of facts, as a table or as JSON Lines."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from cipherbench.cli.options import WIDTH, Format


def print_rows(title: str, rows: Sequence[Mapping[str, object]], output: Format) -> None:
    if output == Format.json:
        for row in rows:
            print(json.dumps(row))
        return
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    columns = [name for name in rows[0] if any(row[name] for row in rows)] if rows else []
    for position, name in enumerate(columns):
        table.add_column(name.replace("_", " "), no_wrap=position == 0, overflow="fold")
    for row in rows:
        table.add_row(*(_text(row[name]) for name in columns))
    width = shutil.get_terminal_size((WIDTH, 0)).columns
    console = Console(markup=False, highlight=False, emoji=False, width=width)
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name}={item}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)
