"""Lays out a breakdown for the terminal."""

from __future__ import annotations

import linecache
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from cipherbench.experiments.profile.rows import Breakdown, Place, Row

_CAUSES = {
    "branch": "taken branches",
    "load": "loads that did not pipeline",
    "store": "stores that did not pipeline",
    "address": "addresses computed by the instruction before",
    "unaligned": "unaligned accesses",
    "arithmetic": "multiplications and divisions",
    "flash_code": "waiting for code from flash",
    "flash_data": "waiting for data from flash",
    "bus": "waiting for the write buffer, or for the bus to reach another memory",
    "fetch": "waiting for the instruction to be fetched",
    "operand": "waiting for an earlier result",
}
_WIDTH = 100
_NAME_WIDTH = 44


def describe(breakdown: Breakdown, top: int, listing: bool) -> Iterator[str]:
    total = breakdown.total
    lost = sorted(total.lost.items(), key=lambda item: -item[1])
    work = total.cycles - sum(total.lost.values())
    yield f"{'cycles':>11} {'%':>5}  cause"
    yield f"{_share(work, total)}  work: a cycle for each instruction, or each word moved"
    for cause, cycles in lost:
        yield f"{_share(cycles, total)}  {cause}: {_CAUSES[cause]}"

    functions = [(row, row.place.function or "?") for row in breakdown.functions]
    yield from _table("function", functions, total, top)
    lines = [(row, _source(row.place)) for row in breakdown.lines]
    yield from _table("line", lines, total, top)
    if listing:
        yield from _listing(breakdown.listing, total)


def _share(cycles: int, total: Row) -> str:
    return f"{cycles:>11,} {100 * cycles / total.cycles:>5.1f}"


def _with_losses(start: str, row: Row) -> str:
    """Appends the row's largest losses, as many as fit the line."""
    ordered = sorted(row.lost.items(), key=lambda item: -item[1])
    losses = [f"{cause} {cycles:,}" for cause, cycles in ordered]
    while len(losses) > 1 and len(start) + 2 + len(", ".join(losses)) > _WIDTH:
        losses.pop()
    return f"{start}  {', '.join(losses)}"


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def _source(place: Place) -> str:
    if place.file is None or place.line is None:
        return f"{place.function or '?'}, no source"
    code = " ".join(linecache.getline(place.file, place.line).split())
    text = f"{PurePath(place.file).name}:{place.line}  {code}"
    return "".join(filter(str.isprintable, text))


def _table(title: str, rows: Sequence[tuple[Row, str]], total: Row, top: int) -> Iterator[str]:
    width = min(_NAME_WIDTH, max(len(title), *(len(name) for _, name in rows[:top])))
    yield ""
    yield f"{'cycles':>11} {'%':>5} {'executed':>11}  {title:<{width}}  most lost to"
    for row, name in rows[:top]:
        figures = f"{_share(row.cycles, total)} {row.instructions:>11,}"
        yield _with_losses(f"{figures}  {_cut(name, width):<{width}}", row)
    if rest := rows[top:]:
        cycles, count = sum(r.cycles for r, _ in rest), sum(r.instructions for r, _ in rest)
        yield f"{_share(cycles, total)} {count:>11,}  {len(rest)} more"


def _listing(rows: Sequence[Row], total: Row) -> Iterator[str]:
    yield ""
    yield f"{'cycles':>11} {'%':>5} {'executed':>11}  {'address':<8}  {'instruction':<36}  lost to"
    before = Place()
    for row in rows:
        place = row.place
        if place.function != before.function:
            yield f"{place.function}:"
        if place.file and (place.file, place.line) != (before.file, before.line):
            yield _cut(f"{'':31}; {_source(place)}", _WIDTH)
        figures = f"{_share(row.cycles, total)} {row.instructions:>11,}"
        yield _with_losses(f"{figures}  {place.address:08x}  {place.text:<36}", row)
        before = place
