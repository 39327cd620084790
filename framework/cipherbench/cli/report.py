"""`cipherbench report`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

import typer

from cipherbench.cli import options, reporting
from cipherbench.cli.options import Format


def command(
    results: reporting.Results = None,
    scenarios: options.Scenarios = None,
    platforms: options.Platforms = None,
    variants: reporting.Variants = None,
    flags: options.Flags = None,
    where: reporting.Where = None,
    title: reporting.Title = None,
    names: reporting.Names = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page.")] = Path(
        "results", "report.html"
    ),
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Write one offline HTML page with the tables, plots, failures and provenance."""
    from cipherbench.results.analysis.selection import select
    from cipherbench.results.report.output import write_file
    from cipherbench.results.report.page import render_page
    from cipherbench.results.report.spec import Presentation

    filters = reporting.given(
        scenarios=scenarios, platforms=platforms, variants=variants, flags=flags, where=where
    )
    asked = Presentation(**reporting.presentation(title, names, no_notes=False))
    with reporting.warnings_on_stderr():
        frame, files = reporting.read(results, out)
        write_file(out, render_page(select(frame, **filters), asked, files))
    page = str(out.absolute())
    print(json.dumps({"file": page}) if output == Format.json else page)
