"""`cipherbench table`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from cipherbench.cli import options, reporting
from cipherbench.cli.reporting import given, split


def command(
    results: reporting.Results = None,
    scenarios: options.Scenarios = None,
    platforms: options.Platforms = None,
    variants: reporting.Variants = None,
    flags: options.Flags = None,
    where: reporting.Where = None,
    preset: reporting.Preset = None,
    rows: Annotated[
        list[str] | None, typer.Option(metavar="FIELDS", help="What goes down. Default: variant.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELDS", help="What goes across. Default: platform."),
    ] = None,
    metrics: reporting.Metrics = None,
    phases: Annotated[
        list[str] | None,
        typer.Option("--phase", metavar="NAME", help="A phase, a glob or total; repeats."),
    ] = None,
    published: reporting.Published = False,
    against: reporting.Against = None,
    label: Annotated[str | None, typer.Option(metavar="TEXT", help="LaTeX's label.")] = None,
    title: reporting.Title = None,
    names: reporting.Names = None,
    no_notes: reporting.NoNotes = False,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help=f"felics, pqm4, {reporting.FORMATS}. Default: as --out implies.",
        ),
    ] = None,
    template: reporting.Template = None,
    out: reporting.Out = None,
) -> None:
    """Tabulate results: variants down, platforms across, each with its best flags."""
    from cipherbench.results.report import render
    from cipherbench.results.report.spec import TableSpec
    from cipherbench.results.report.tables import build_tables

    spec = TableSpec(
        **given(preset=preset, published=published or None, against=against, label=label),
        **reporting.presentation(title, names, no_notes),
        **given(scenarios=scenarios, platforms=platforms, variants=variants, flags=flags),
        **given(where=where, rows=split(rows), columns=split(columns)),
        **given(metrics=split(metrics), phases=split(phases)),
    )
    format = format and format.lower()
    with reporting.reading(results, out=out) as (frame,):
        if out:
            render.write_table(spec, frame, out, format, template)
            reporting.wrote(out)
        elif format in (None, "terminal"):
            reporting.show_tables(build_tables(spec, frame), format, None, template)
        else:
            sys.stdout.write(render.render_table(spec, frame, format, template))
