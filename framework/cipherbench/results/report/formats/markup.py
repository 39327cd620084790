"""Markdown, MediaWiki and HTML, and the environment in which users' own templates run."""

from __future__ import annotations

import functools
import html
import re
from collections.abc import Sequence
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from cipherbench.errors import CipherbenchError
from cipherbench.resources import manual_page
from cipherbench.results.report.formats import latex
from cipherbench.results.report.grid import Cell, Table, one_line
from cipherbench.textfile import read_text

TEMPLATES = Path(__file__).parents[1] / "templates"


def markdown_text(text: str) -> str:
    # An underscore inside a word is already text, and names are full of them.
    escaped = re.sub(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return html.escape(escaped, quote=False)


def mediawiki_text(text: str) -> str:
    special = r"[&<>|!\[\]{}'=~#*]|^[:;]|(?<=_)_|:(?=//)"
    return re.sub(special, lambda found: f"&#{ord(found[0])};", one_line(text))


ESCAPES = {"latex": latex.text, "markdown": markdown_text, "mediawiki": mediawiki_text}
BY_SUFFIX = {".tex": "latex", ".md": "markdown", ".mwk": "mediawiki", ".wiki": "mediawiki"}


class _Raw(str):
    """A template's value that is already markup."""


@functools.cache
def environment(language: str) -> jinja2.Environment:
    """Every value that a template prints is escaped for `language`, unless it is `| raw`."""
    escape = ESCAPES.get(language)

    @jinja2.pass_context  # so that it sees the printed values only, and no literal text
    def finalize(_: object, value: object) -> object:
        if isinstance(value, _Raw) or not isinstance(value, str):
            return value
        return escape(value) if escape else value

    made = SandboxedEnvironment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=language == "html",
        finalize=finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    made.filters["raw"] = made.filters["safe"] if language == "html" else _Raw
    made.filters["one_line"] = one_line
    return made


def html_tables(tables: Sequence[Table]) -> str:
    return environment("html").get_template("tables.html").render(tables=tables)


def html_fragment(tables: Sequence[Table]) -> str:
    """Returns the tables without a page around them, for a notebook."""
    return environment("html").get_template("notebook.html").render(tables=tables)


def from_template(tables: Sequence[Table], path: Path) -> str:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    language = next((BY_SUFFIX[each] for each in suffixes if each in BY_SUFFIX), "text")
    if {".html", ".htm", ".xml"} & set(suffixes):
        language = "html"
    data = [row for table in tables for row in table.data()]
    source = read_text(path)
    try:
        return environment(language).from_string(source).render(tables=tables, data=data)
    except jinja2.TemplateSyntaxError as error:
        raise CipherbenchError(f"{path}, line {error.lineno}: {error.message}") from None
    except (jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise CipherbenchError(
            f"{path}: {error}. A template is given `tables` and `data`; see "
            f"{manual_page('reports')}"
        ) from None


def markdown(tables: Sequence[Table]) -> str:
    def cell(each: Cell) -> str:
        text = markdown_text(each.text)
        return (f"**{text}**" if each.bold else text) + _sup(each.mark)

    def line(texts: Sequence[str]) -> str:
        return f"| {' | '.join(texts)} |"

    blocks = []
    for table in tables:
        names, previous = [], None
        for column in table.columns:  # Markdown has no spans: a heading tops its first column
            above = [] if column.group == previous else [cell(each) for each in column.group]
            names.append("<br>".join([*above, markdown_text(column.name)]))
            previous = column.group
        lines = [line(names), line(["--:" if each.numeric else ":--" for each in table.columns])]
        for section in table.sections:
            if section.title:
                lines.append(line([f"*{markdown_text(section.title)}*", *[""] * (len(names) - 1)]))
            lines += [line([cell(each) for each in row]) for row in section.rows]
        notes = [
            f"- {_sup(note.mark)}{' ' * bool(note.mark)}{markdown_text(note.text)}"
            for note in table.notes
        ]
        blocks += [f"**{markdown_text(table.title)}**", "\n".join(lines), "\n".join(notes)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def mediawiki(tables: Sequence[Table]) -> str:
    def cell(each: Cell) -> str:
        text = mediawiki_text(each.text)
        return (f"'''{text}'''" if each.bold else text) + _sup(each.mark)

    lines = []
    for table in tables:
        lines += ['{| class="wikitable sortable"', f"|+ {mediawiki_text(table.title)}"]
        for heading in table.headings():
            lines += ["|-", *(f'! colspan="{span}" | {cell(each)}' for each, span in heading)]
        lines += ["|-", *(f"! {mediawiki_text(column.name)}" for column in table.columns)]
        starts = ['| align="right" | ' if each.numeric else "| " for each in table.columns]
        for section in table.sections:
            if section.title:
                lines += [
                    "|-",
                    f"| colspan=\"{len(starts)}\" | ''{mediawiki_text(section.title)}''",
                ]
            for row in section.rows:
                lines += ["|-", *(a + cell(b) for a, b in zip(starts, row, strict=True))]
        lines.append("|}")
        lines += [f"* {_sup(note.mark)} {mediawiki_text(note.text)}" for note in table.notes]
        lines.append("")
    return "\n".join(lines)


def _sup(mark: str) -> str:
    return f"<sup>{mark}</sup>" if mark else ""
