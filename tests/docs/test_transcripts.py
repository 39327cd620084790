"""The tutorial and the guides work as they are written, and show what their commands print."""

import re
import runpy
import subprocess

import pytest

from support import ROOT, require_compiler

SCRIPT = runpy.run_path(str(ROOT / "scripts/transcripts.py"))
TUTORIAL = SCRIPT["TUTORIAL"]


def check_output(page, text):
    version = subprocess.check_output(["arm-none-eabi-gcc", "-dumpversion"], text=True).strip()
    require_compiler(version, "12.2.1")
    assert text == page.read_text(), "run scripts/transcripts.py"


@pytest.mark.parametrize(
    "page", [page for page in SCRIPT["PAGES"] if page != TUTORIAL], ids=lambda page: page.name
)
def test_a_guide_prints_what_it_shows(page, tmp_path):
    check_output(page, SCRIPT["follow"](page, tmp_path))


def test_the_tutorial_ends_in_a_paper_that_needs_no_editing(tmp_path):
    text = SCRIPT["follow"](TUTORIAL, tmp_path)
    for document_class in ("llncs", "IEEEtran"):
        log = SCRIPT["typeset"](tmp_path, document_class)
        assert f"{document_class}.cls" in log
        assert "Output written on paper.pdf" in log
        assert not re.findall("Overfull|undefined|too large", log)
    check_output(TUTORIAL, text)


def test_a_command_that_fails_would_be_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```console\n$ cipherbench list nothing | cat\n```\n")
    with pytest.raises(RuntimeError, match="exited with 2"):
        SCRIPT["follow"](page, tmp_path)
