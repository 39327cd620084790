"""Follows the manual's pages as a reader would, and writes what their commands print into them.

A page takes part if it has the line `<!-- transcript -->`. Its code blocks are followed in order,
in an empty folder: one with `title="PATH"` is saved as that file, and the `$` lines of a `console`
block are run. A command must succeed, unless it ends with the comment `# exits with 1`.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if "\n<!-- transcript -->\n" in page.read_text()
]
TUTORIAL = ROOT / "docs/tutorial.md"

_BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)$", re.MULTILINE)


def _run(command: str, folder: Path) -> str:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env={**os.environ, "PATH": path, "COLUMNS": "100", "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    if done.returncode != int(command.endswith("# exits with 1")):
        raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stdout}")
    shown = done.stdout.replace(f"{ROOT}/", ".../").replace(f"{folder}/", ".../").rstrip()
    return "".join(f"{line.rstrip()}\n" for line in shown.splitlines())


def follow(page: Path, folder: Path) -> str:
    """Follows the page in `folder`, and returns its text with the commands' present output."""

    def step(block: re.Match[str]) -> str:
        language, file, body = block.groups()
        if file:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(body)
        if language != "console":
            return block[0]
        parts = (f"$ {each}\n{_run(each, folder)}" for each in _COMMAND.findall(body))
        return f"```console\n{''.join(parts)}```"

    return _BLOCK.sub(step, page.read_text())


def typeset(folder: Path, document_class: str) -> str:
    """Compiles the tutorial's `paper.tex` in that class, and returns the last pass's log."""
    paper = folder / "paper.tex"
    paper.write_text(re.sub(r"(?<=documentclass{)\w+", document_class, paper.read_text()))
    latex = "pdflatex -interaction=nonstopmode paper"
    _run(f"{latex} && bibtex paper && {latex}", folder)
    return _run(latex, folder)


def _keep_pictures(folder: Path) -> None:
    pictures = ROOT / "docs/plots/tutorial"
    pictures.mkdir(exist_ok=True)
    typeset(folder, "llncs")
    _run("pdftoppm -png -r 110 -singlefile -x 175 -y 150 -W 590 -H 900 paper.pdf paper", folder)
    shutil.copy(folder / "paper.png", pictures)


def main() -> None:
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        with tempfile.TemporaryDirectory() as folder:
            page.write_text(follow(page, Path(folder)))
            if page == TUTORIAL:
                _keep_pictures(Path(folder))


if __name__ == "__main__":
    main()
