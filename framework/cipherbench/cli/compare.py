"""`cipherbench compare`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from cipherbench.cli import options, reporting
from cipherbench.errors import CipherbenchError


def command(
    results: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="OLD NEW",
            help="Two runs; or with --published any results, by default the newest run.",
            show_default=False,
        ),
    ] = None,
    scenarios: options.Scenarios = None,
    platforms: options.Platforms = None,
    variants: reporting.Variants = None,
    flags: options.Flags = None,
    where: reporting.Where = None,
    fail_over: Annotated[
        str | None,
        typer.Option(
            metavar="PERCENT",
            help="Exit 1 if a figure rose by more, or a cell, claim or figure was lost.",
        ),
    ] = None,
    fail_over_cycles: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="The limit for times alone.")
    ] = None,
    fail_over_rom: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="The limit for ROM alone.")
    ] = None,
    fail_over_ram: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="The limit for RAM alone.")
    ] = None,
    fail_on_missing: Annotated[
        bool, typer.Option("--fail-on-missing", help="Also exit 1 if NEW lacks a cell of OLD.")
    ] = False,
    published: Annotated[
        bool, typer.Option("--published", help="Compare with the best published figures.")
    ] = False,
    title: reporting.Title = None,
    names: reporting.Names = None,
    no_notes: reporting.NoNotes = False,
    format: reporting.Format = None,
    template: reporting.Template = None,
    out: reporting.Out = None,
) -> None:
    """Show what changed between two runs, or where a run stands against related work."""
    from cipherbench.results.analysis.compare import Gate, compare_runs
    from cipherbench.results.analysis.frame import combine, rows
    from cipherbench.results.analysis.places import with_places
    from cipherbench.results.analysis.selection import select
    from cipherbench.results.analysis.versus_published import against_published
    from cipherbench.results.report.changes import changes_table, gate_lines, standing_table
    from cipherbench.results.report.display import presented, titled
    from cipherbench.results.report.spec import Presentation

    filters = reporting.given(
        scenarios=scenarios, platforms=platforms, variants=variants, flags=flags, where=where
    )
    asked = Presentation(**reporting.presentation(title, names, no_notes))
    limit = _percent("--fail-over", fail_over, None)
    gate = Gate(
        _percent("--fail-over-cycles", fail_over_cycles, limit),
        _percent("--fail-over-rom", fail_over_rom, limit),
        _percent("--fail-over-ram", fail_over_ram, limit),
        fail_on_missing,
    )
    is_gate = gate != Gate()
    if published:
        if is_gate:
            raise CipherbenchError(
                "--fail-over and --fail-on-missing compare two runs. Leave out --published."
            )
        with reporting.reading(results, out=out) as (frame,):
            cited = frame["clock"] == "published"
            ours = select(frame[~cited], **filters)
            standing = against_published(combine([ours, frame[cited]]))
            tables = titled([standing_table(standing, with_places(ours))], title)
            reporting.show_tables(presented(tables, ours, asked), format, out, template)
        return
    if len(results or ()) != 2 or not results:
        raise CipherbenchError("name two runs, OLD and NEW, or add --published.")
    with reporting.reading(results[:1], results[1:], out=out) as frames:
        select(combine(frames), **filters)  # a name has to be in one of them
        comparison = compare_runs(*(select(each, strict=False, **filters) for each in frames))
        tables = titled([changes_table(comparison)], title)
        reporting.show_tables(presented(tables, combine(frames), asked), format, out, template)
    if is_gate and (failing := rows(comparison.failing(gate))):
        print("\n".join(gate_lines(failing)), file=sys.stderr)
        raise typer.Exit(1)


def _percent(option: str, text: str | None, default: float | None) -> float | None:
    if text is None:
        return default
    try:
        if 0 <= (percent := float(text.removesuffix("%"))) < float("inf"):
            return percent
    except ValueError:
        pass
    raise CipherbenchError(f"{option} is '{text}'. Give a percentage, such as 2 or 0.5.")
