"""Writes tables in a format, to text or to a file."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from cipherbench.errors import CipherbenchError, unknown
from cipherbench.outfile import write_files
from cipherbench.results.analysis.frame import warn
from cipherbench.results.analysis.load import holds_records
from cipherbench.results.report.display import displayed
from cipherbench.results.report.formats import data, latex, markup
from cipherbench.results.report.formats.terminal import terminal
from cipherbench.results.report.grid import Table, one_line

WRITERS: dict[str, Callable[[Sequence[Table]], str]] = {
    "terminal": terminal,
    "markdown": markup.markdown,
    "latex": latex.latex,
    "html": markup.html_tables,
    "mediawiki": markup.mediawiki,
    "csv": data.comma_separated,
    "json": data.json_lines,
}
FORMATS = (*WRITERS, "xlsx")
DATA = ("csv", "json")
WITHOUT_NOTES = (*DATA, "template")
FOR_PAPERS = ("latex", "html")  # the others keep the names that commands take
SUFFIXES = {
    **markup.BY_SUFFIX,
    **{".txt": "terminal", ".html": "html", ".csv": "csv", ".xlsx": "xlsx"},
    **{".json": "json", ".jsonl": "json"},
}


def _format_for(out: Path, format: str | None) -> str:
    """The named format; or else the one that the file's name implies."""
    if format is not None:
        return format
    if out.suffix.lower() not in SUFFIXES:
        raise CipherbenchError(
            f"{out}: its name tells no format. End it in one of {', '.join(SUFFIXES)}, or name one."
        )
    return SUFFIXES[out.suffix.lower()]


def for_format(tables: Sequence[Table], format: str) -> list[Table]:
    """Returns the tables as the format shows them, and warns of essential notes that it lacks."""
    bare = (table for table in tables if format in WITHOUT_NOTES or not table.shows_notes)
    for text in dict.fromkeys(n.text for table in bare for n in table.notes if n.essential):
        warn(one_line(text))
    if format in DATA:
        return list(tables)
    return [
        displayed(table, for_paper=format in FOR_PAPERS, cites=format == "latex")
        for table in tables
    ]


def as_text(tables: Sequence[Table], format: str, template: Path | None = None) -> str:
    tables = for_format(tables, "template" if template else format)
    if template:
        return markup.from_template(tables, template)
    if format == "xlsx":
        raise CipherbenchError("a workbook cannot be printed. Add --out FILE.xlsx.")
    if format not in WRITERS:
        raise unknown("format", format, FORMATS)
    return WRITERS[format](tables)


def write_tables(
    tables: Sequence[Table], out: Path, format: str | None = None, template: Path | None = None
) -> None:
    format = "terminal" if template else _format_for(out, format)
    if format == "xlsx":
        write_file(out, data.workbook(for_format(tables, format)))
    else:
        write_file(out, as_text(tables, format, template))


def write_file(out: Path, content: str | bytes) -> None:
    write_outputs({out: content})


def write_outputs(files: Mapping[Path, str | bytes]) -> None:
    """Replaces earlier tables or plots, but never a file of records."""
    for out in files:
        if out.is_file() and holds_records(out):
            raise CipherbenchError(f"{out} holds results. Write to another file.")
    write_files(
        {
            out: content.encode(errors="backslashreplace") if isinstance(content, str) else content
            for out, content in files.items()
        }
    )
