"""What the commands that read results share: their options, loading, and printing tables."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cipherbench.cli.options import WIDTH
from cipherbench.errors import CipherbenchError
from cipherbench.resources import bundled

if TYPE_CHECKING:
    import pandas as pd

    from cipherbench.results.analysis.load import Loaded
    from cipherbench.results.report.grid import Table

FORMATS = "terminal, markdown, latex, html, mediawiki, csv, json or xlsx"

Results = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="RESULTS",
        help="Files of records, FELICS CSVs, CSVs of published figures, or folders of them. "
        "Default: the newest run.",
        show_default=False,
    ),
]
Variants = Annotated[
    list[str] | None,
    typer.Option("--variant", metavar="GLOB", help="Only this variant or cipher; repeats."),
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD=GLOB", help="Only where this holds, as in params.shares=2."),
]
Format = Annotated[
    str | None,
    typer.Option("--format", metavar="FORMAT", help=f"{FORMATS}. Default: as --out implies."),
]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Write this file instead.")]
Template = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Lay it out with your own Jinja2 template.")
]
Preset = Annotated[
    str | None, typer.Option(metavar="NAME", help="Start from a named request, such as felics.")
]
Metrics = Annotated[
    list[str] | None,
    typer.Option("--metric", metavar="NAME", help="cycles, encrypt.cycles_per_byte, rom_bytes..."),
]
Published = Annotated[
    bool, typer.Option("--published", help="Add the published figures for the same work.")
]
Against = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Add another cipher's published figures, or a source's."),
]
Title = Annotated[str | None, typer.Option(metavar="TEXT", help="The caption.")]
Names = Annotated[
    list[str] | None,
    typer.Option(
        "--name", metavar="NAME=TEXT", help="Show a variant, cipher or platform as TEXT; repeats."
    ),
]
NoNotes = Annotated[
    bool, typer.Option("--no-notes", help="Leave out the notes; essential ones go to stderr.")
]


@contextmanager
def reading(
    *results: Sequence[Path] | None, out: Path | None = None
) -> Iterator[list[pd.DataFrame]]:
    """Loads each set of results. Whatever is left out meanwhile is reported on stderr."""
    with warnings_on_stderr():
        yield [read(paths, out).frame for paths in results]


@contextmanager
def warnings_on_stderr() -> Iterator[None]:
    """Prints each distinct warning once."""
    from cipherbench.results.analysis.frame import ResultsWarning

    shown: set[str] = set()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            print(f"warning: {message}", file=sys.stderr)

    with warnings.catch_warnings():
        warnings.simplefilter("always", ResultsWarning)
        warnings.showwarning = show
        yield


def read(paths: Sequence[Path] | None, out: Path | None) -> Loaded:
    """Loads results, and names on stderr the files that the user did not name."""
    from cipherbench.results.analysis.load import read_results

    loaded = read_results(*(paths or ()))
    if out and out.resolve() in {file.resolve() for file in loaded.files}:
        raise CipherbenchError(f"{out} is one of the results. Write to another file.")
    if unnamed := [str(file) for file in loaded.files if file not in (paths or ())]:
        print(f"Read {', '.join(unnamed)}", file=sys.stderr)
    return loaded


def given(**fields: Any) -> dict[str, Any]:
    """The options that the user typed, so that the others leave a preset's values alone."""
    return {name: value for name, value in fields.items() if value not in (None, [])}


def presentation(title: str | None, names: Sequence[str] | None, no_notes: bool) -> dict[str, Any]:
    """Returns the fields of a `Presentation` that the user gave."""
    chosen = {}
    for pair in names or ():
        name, _, text = (part.strip() for part in pair.partition("="))
        if not (name and text):
            raise CipherbenchError(f"--name is '{pair}'. Write it as aes-128/mine='This work'.")
        chosen[name] = text
    return given(title=title, names=chosen or None, no_notes=no_notes or None)


def split(values: Sequence[str] | None) -> list[str]:
    """Lists can be repeated options, or one with commas."""
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def show_tables(
    tables: Sequence[Table], format: str | None, out: Path | None, template: Path | None = None
) -> None:
    from cipherbench.results.report import output
    from cipherbench.results.report.formats.terminal import terminal

    format = format and format.lower()
    if out:
        output.write_tables(tables, out, format, template)
        wrote(out)
    elif template or format not in (None, "terminal"):
        sys.stdout.write(output.as_text(tables, format or "terminal", template))
    else:
        tables = output.for_format(tables, "terminal")
        interactive = sys.stdout.isatty()
        width = shutil.get_terminal_size((WIDTH, 0)).columns
        sys.stdout.write(
            terminal(tables, width, color=interactive and not os.environ.get("NO_COLOR"))
        )


def wrote(out: Path, *, as_json: bool = False) -> None:
    """Says on stderr that a file was written and, for LaTeX, where its citations are.

    With `as_json` it also names the file on stdout, for a command whose only result that is.
    """
    if as_json:
        print(json.dumps({"file": str(out)}))
    print(f"Wrote {out}", file=sys.stderr)
    if out.suffix.lower() != ".tex" or not out.is_file():
        return
    from cipherbench.results.analysis.published import references

    keys = set(re.findall(r"\\cite\{(.+?)\}", out.read_text(errors="replace")))
    if own := sorted(keys - references().keys()):
        print(f"Your bibliography needs an entry for {', '.join(own)}", file=sys.stderr)
    if keys & references().keys():
        bibliography = bundled("published") / "sources.bib"
        print(f"BibTeX entries for its citations are in {bibliography}", file=sys.stderr)
