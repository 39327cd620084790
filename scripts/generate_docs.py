"""Fills the manual from results/baseline and from the C headers.

A table stands between `<!-- table STUDY/NAME -->` and `<!-- end -->`, and a header's declarations
between `<!-- header NAME -->` and the same. Each study also gets a page in docs/results, with its
plots and the tables that no other page has. With --check, nothing is written, and the exit status
is 1 if a page is out of date. Plots are not checked: their bytes depend on matplotlib's version.
"""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from cipherbench.results.analysis.load import load
from cipherbench.results.report.output import as_text
from cipherbench.results.report.render import write_plot
from cipherbench.sweep.study.draw import tables_of
from cipherbench.sweep.study.file import read_study

ROOT = Path(__file__).resolve().parents[1]
STUDY_PAGES = ROOT / "docs/results"
STUDIES = {file.stem: read_study(file) for file in sorted(ROOT.glob("results/studies/*.toml"))}

_PLACE = re.compile(r"^(<!-- (table|header) ([\w/-]+) -->\n).*?^(<!-- end -->)", re.S | re.M)
_FOR_ASSEMBLY = re.compile(r"^#ifdef __ASSEMBLER__$.*?^#else$", re.S | re.M)
_MACRO_BODY = re.compile(r"^(#define \w+\(.*?\)) .*", re.M)
_OTHER_DIRECTIVE = re.compile(r"^#(?!define \w+\().*\n", re.M)


def _records(study: str) -> Path:
    return ROOT / "results/baseline" / f"{study}.jsonl"


@functools.cache
def _tables(study: str) -> dict[str, str]:
    drawn = tables_of(STUDIES[study], load(_records(study)))
    return {f"{study}/{name}": as_text(tables, "markdown").strip() for name, tables in drawn}


def _declarations(header: str) -> str:
    """Returns the header's comments and prototypes, and the heads of its macros."""
    text = (ROOT / "scenarios/include/cipherbench" / f"{header}.h").read_text()
    text = _OTHER_DIRECTIVE.sub("", _MACRO_BODY.sub(r"\1", _FOR_ASSEMBLY.sub("#", text)))
    text = re.sub(r"\n{3,}", "\n\n", text).strip()
    return f"```c\n#include <cipherbench/{header}.h>\n\n{text}\n```"


def _filled(place: re.Match[str]) -> str:
    opening, kind, name, closing = place.groups()
    body = _tables(name.partition("/")[0])[name] if kind == "table" else _declarations(name)
    return f"{opening}{body}\n\n{closing}"


def _study_page(study: str, placed: set[str]) -> str:
    parts = [
        f"# {STUDIES[study].description}",
        "This page is generated. [Results](../results.md) says how to read it, "
        "and this repeats it:",
        f"```sh\ncipherbench run --study results/studies/{study}.toml\n```",
        *(text for name, text in _tables(study).items() if name not in placed),
        *(f"![{plot.name}](../plots/{study}/{plot.name}.png)" for plot in STUDIES[study].plots),
    ]
    return "\n\n".join(parts) + "\n"


def _pages() -> Iterator[tuple[Path, str]]:
    """Yields each page with the text that it should have."""
    placed: set[str] = set()
    for page in sorted((ROOT / "docs").rglob("*.md")):
        if page.parent != STUDY_PAGES:
            text = page.read_text()
            placed |= {place[3] for place in _PLACE.finditer(text)}
            yield page, _PLACE.sub(_filled, text)
    for study in STUDIES:
        yield STUDY_PAGES / f"{study}.md", _study_page(study, placed)


def main() -> int:
    outdated = {
        page: text for page, text in _pages() if not page.exists() or page.read_text() != text
    }
    if "--check" in sys.argv:
        for page in outdated:
            print(f"{page.relative_to(ROOT)} is out of date: run scripts/generate_docs.py")
        return 1 if outdated else 0
    STUDY_PAGES.mkdir(exist_ok=True)
    for page, text in outdated.items():
        page.write_text(text)
    for name, study in STUDIES.items():
        for plot in study.plots:
            write_plot(plot.spec(), _records(name), ROOT / "docs/plots" / name / f"{plot.name}.png")
    return 0


if __name__ == "__main__":
    sys.exit(main())
