"""Tables for LaTeX's booktabs, cut into panels and floats that fit a page."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cipherbench.results.analysis.published import references
from cipherbench.results.report.grid import MISSING, Cell, Note, Section, Table, one_line
from cipherbench.results.report.wording import sentence

PREAMBLE = "% Needs \\usepackage{booktabs,graphicx,url}. The \\cite keys are in sources.bib.\n"
#: Widths are in points, as estimated for the 7-point type that LNCS has as \scriptsize.
PAGE_WIDTH = 345  # of LNCS, the narrowest of the usual classes
COLUMN_WIDTH = 245  # of IEEE's two
FOOTNOTESIZE = 1.17  # how much wider the next size is
GAP = 8
SQUEEZE = 1.15  # a table this much too wide is scaled down where it must be, and not cut
FLOAT_LINES = 46  # with the caption, headings and notes
MOST_NOTE_LINES = 28  # more than these follow the floats, as ordinary text
NOTE_CHARACTERS = 100  # of notes that are as high as a row, on a narrow page
SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # `\\` would take these as its own
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "\N{EN DASH}": r"\textendash{}",
    "\N{EM DASH}": r"\textemdash{}",
    "\N{MULTIPLICATION SIGN}": r"\texttimes{}",
    "\N{MICRO SIGN}": r"\textmu{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
}
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def text(plain: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(map(_character, one_line(plain))))


def _character(character: str) -> str:
    if character in SPECIAL or character.isascii():
        return SPECIAL.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, mark = parts[0], parts[1:]
    if letter.isascii() and mark in ACCENTS:
        return f"\\{ACCENTS[mark]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"  # pdflatex has no glyph for it


def latex(tables: Sequence[Table]) -> str:
    return PREAMBLE + "\n".join(part for table in tables for part in _floats(table))


def _floats(table: Table) -> Iterator[str]:
    """Yields the floats of a table. Its panels share one size of type, and its notes are in the
    last float, under the last rows."""
    whole = sum(_widths(table)) <= PAGE_WIDTH * SQUEEZE
    panels = [table] if whole else list(table.panels(_widths(table), PAGE_WIDTH))
    widest = max(sum(_widths(panel)) for panel in panels)
    size = "footnotesize" if widest * FOOTNOTESIZE <= PAGE_WIDTH else "scriptsize"
    notes, note_lines = _notes(table.notes)
    follow = note_lines > MOST_NOTE_LINES
    floats = _pages(panels, 0 if follow else note_lines)
    scale = 1 if len(panels) == len(floats) == 1 else min(1, PAGE_WIDTH / widest)
    environment = "table" if widest <= COLUMN_WIDTH and len(floats) == 1 else "table*"
    for index, pieces in enumerate(floats):
        caption = f"\\caption{{{text(table.title)}}}\\label{{{table.label}}}"
        if index:
            caption = "\\addtocounter{table}{-1}\\caption[]{Continued.}"
        yield "\n".join(
            [
                f"\\begin{{{environment}}}[tp]",
                caption,
                f"\\centering\\{size}\\setlength{{\\tabcolsep}}{{{GAP // 2}pt}}",
                "\\providecommand{\\resizebox}[3]{#3}",
                *(_tabular(piece, scale) for piece in pieces),
                *(notes if pieces is floats[-1] and not follow else ()),
                f"\\end{{{environment}}}\n",
            ]
        )
    if follow:
        yield "\n".join([f"\\noindent Notes to Table~\\ref{{{table.label}}}:\\par", *notes, ""])


def _text_width(plain: str) -> float:
    return sum(
        2.5
        if letter in " ,.:;()[]-iljftI"
        else 6.0
        if letter.isupper() or letter in "mw+="
        else 4.0
        for letter in plain
    )


def _cell_width(cell: Cell) -> float:
    label_mark = cell.mark if cell.value is None else ""
    return _text_width(cell.text + label_mark + " [00]" * bool(cell.cite)) * (
        1.13 if cell.bold else 1
    )


def _widths(table: Table) -> list[float]:
    rows = table.rows
    widths = [
        GAP + max([_text_width(column.name), *(_cell_width(row[index]) for row in rows)])
        for index, column in enumerate(table.columns)
    ]
    for heading in reversed(table.headings()):
        start = 0
        for cell, span in heading:
            widths[start] += max(0, _cell_width(cell) + GAP - sum(widths[start : start + span]))
            start += span
    return widths


def _notes(notes: Sequence[Note]) -> tuple[list[str], int]:
    """Returns the notes' paragraphs, and about how many lines they take."""
    letters = [note for note in notes if note.mark.isalpha()]
    groups = [*filter(None, [letters, *([note] for note in notes if note not in letters)])]
    bodies = ["\\quad ".join(map(_note, group)) for group in groups]
    lines = sum(math.ceil(len(body) / NOTE_CHARACTERS) for body in bodies)
    return [f"{{\\scriptsize\\raggedright {body}\\par}}" for body in bodies], lines


def _pages(panels: Sequence[Table], note_lines: int) -> list[list[Table]]:
    """Returns the pieces of each float. A panel is cut between rows only if it is too long."""
    pages: list[list[Table]] = [[]]
    used = 0
    for panel in panels:
        extra = len(panel.headings()) + len(panel.sections) + 2
        below = note_lines if panel is panels[-1] else 0
        rows = [(section.title, row) for section in panel.sections for row in section.rows]
        count = math.ceil((len(rows) + below) / (FLOAT_LINES - extra)) or 1
        size = math.ceil((len(rows) + below) / count) or 1
        if len(rows) > 1:  # the notes need a row above them
            size = min(size, len(rows) - 1) if count > 1 else size
        starts = range(0, len(rows), size)
        for start in starts:
            piece = rows[start : start + size]
            lines = len(piece) + extra + (below if start == starts[-1] else 0)
            if pages[-1] and used + lines > FLOAT_LINES:
                pages.append([])
                used = 0
            sections: dict[str, list[Sequence[Cell]]] = {}
            for title, row in piece:
                sections.setdefault(title, []).append(row)
            pages[-1].append(replace(panel, sections=[Section(*each) for each in sections.items()]))
            used += lines
    return pages


def _tabular(table: Table, scale: float) -> str:
    """Returns one piece of a table, scaled by `scale` and then to at most the line's width.

    `scale` is below 1 if one of several pieces cannot be cut to fit.
    """
    width = "\\width" if scale == 1 else f"{scale:.2f}\\width"
    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    lines = [
        f"\\smallskip\\resizebox{{\\ifdim{width}>\\linewidth\\linewidth\\else{width}\\fi}}{{!}}{{%",
        f"\\begin{{tabular}}{{{alignment}}}",
        "\\toprule",
    ]
    for heading in table.headings():
        cells, rules, start = [], [], 1
        for cell, span in heading:
            cells.append(f"\\multicolumn{{{span}}}{{c}}{{{_cell(cell)}}}")
            if cell.text:
                rules.append(f"\\cmidrule(lr){{{start}-{start + span - 1}}}")
            start += span
        lines += [" & ".join(cells) + " \\\\", " ".join(rules)]
    lines.append(" & ".join(text(column.name) for column in table.columns) + " \\\\")
    for section in table.sections:
        lines.append("\\midrule")
        if section.title:
            title = f"\\emph{{{text(section.title)}}}"
            lines.append(f"\\multicolumn{{{len(table.columns)}}}{{l}}{{{title}}} \\\\")
        lines += [" & ".join(map(_cell, row)) + " \\\\" for row in section.rows]
    return "\n".join([*lines, "\\bottomrule", "\\end{tabular}}\\par\\smallskip"])


def _cell(cell: Cell) -> str:
    if cell == MISSING:
        return "--"
    body = f"\\textbf{{{text(cell.text)}}}" if cell.bold else text(cell.text)
    mark = f"\\textsuperscript{{{cell.mark}}}" if cell.mark else ""
    body += f"~\\cite{{{cell.cite}}}" if cell.cite else ""
    return body + (f"\\rlap{{{mark}}}" if mark and cell.value is not None else mark)


def _note(note: Note) -> str:
    mark = f"\\textsuperscript{{{note.mark}}}\\," if note.mark else ""
    cite = f"\\cite{{{note.cite}}} " if note.cite else ""
    # The bibliography has the reference.
    plain = note.text.replace(sentence(references().get(note.cite, note.cite)), "").replace(
        "  ", " "
    )
    body = re.sub(r"(?<=\S{12})/(?=\w)", r"/\\allowbreak{}", text(plain))
    return mark + cite + body
