"""`cipherbench plot`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cipherbench.cli import options, reporting
from cipherbench.cli.reporting import given, split


class Kind(StrEnum):
    pareto = "pareto"
    fom = "fom"
    length = "length"
    parameter = "parameter"


class FileType(StrEnum):
    pdf = "pdf"
    svg = "svg"
    png = "png"
    json = "json"


def command(
    results: reporting.Results = None,
    scenarios: options.Scenarios = None,
    platforms: options.Platforms = None,
    variants: reporting.Variants = None,
    flags: options.Flags = None,
    where: reporting.Where = None,
    preset: reporting.Preset = None,
    kind: Annotated[
        Kind | None,
        typer.Option(case_sensitive=False, help="Default: pareto, which is speed against size."),
    ] = None,
    metrics: reporting.Metrics = None,
    parameter: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Plot cost against this parameter or setting."),
    ] = None,
    degree: Annotated[
        int | None, typer.Option(min=0, max=5, metavar="N", help="Of the fitted curve. Default: 2.")
    ] = None,
    log: Annotated[
        bool | None, typer.Option("--log/--linear", help="Default: as the figures need.")
    ] = None,
    width: Annotated[
        float | None,
        typer.Option(min=2, max=20, metavar="INCHES", help="Of a panel. Default: 3.4."),
    ] = None,
    published: reporting.Published = False,
    against: reporting.Against = None,
    title: reporting.Title = None,
    names: reporting.Names = None,
    no_notes: reporting.NoNotes = False,
    format: Annotated[
        FileType | None,
        typer.Option(
            case_sensitive=False, help="Default: as --out implies. json prints the file's name."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: results/KIND.pdf.")
    ] = None,
) -> None:
    """Plot speed against size, the figure of merit, or cost against length or a parameter."""
    from cipherbench.results.report.render import write_plot
    from cipherbench.results.report.spec import PlotSpec

    kind = kind or (Kind.parameter if parameter else None)
    spec = PlotSpec(
        **reporting.presentation(title, names, no_notes),
        **given(
            preset=preset, published=published or None, against=against, kind=kind and kind.value
        ),
        **given(scenarios=scenarios, platforms=platforms, variants=variants, flags=flags),
        **given(where=where, metrics=split(metrics), parameter=parameter),
        **given(degree=degree, log=log, width=width),
    )
    as_json = format == FileType.json
    format = None if as_json else format
    out = out or Path("results", f"{preset or spec.kind}.{format or FileType.pdf}")
    with reporting.reading(results, out=out) as (frame,):
        write_plot(spec, frame, out, format)
    reporting.wrote(out, as_json=as_json)
