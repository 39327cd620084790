"""What the commands print fits 100 columns, and their help is for users."""

import re
from pathlib import Path

import pytest

from cipherbench.cli import COMMANDS
from cipherbench.cli.help import EXAMPLES
from support.samples import command


@pytest.fixture(autouse=True)
def hundred_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")


def test_every_command_has_examples():
    assert {name.split()[0] for name in EXAMPLES} == set(COMMANDS)


@pytest.mark.parametrize("name", EXAMPLES)
def test_help_has_examples_and_no_python_types(name):
    text = command(*name.split(), "--help").out
    usage, _, page = text.rpartition("More: ")
    assert f"Examples:\n  cipherbench {name}" in usage
    assert not re.findall(r"list\[|<\w+>|INTEGER|FLOAT|x[<>]=|docs/", usage)
    assert Path(page.strip()).is_file()


@pytest.mark.parametrize(
    ("line", "most"),
    [
        ("list", 70),
        ("list variants", 200),
        ("list variants fantomas", 120),
        ("list platforms", 90),
        ("profile aes-128/ttable -s ctr -p arduino-due", 50),
    ],
)
def test_output_fits(line, most):
    outcome = command(*line.split())
    lines = outcome.out.splitlines()
    assert outcome.status == 0 and 10 < len(lines) <= most and max(map(len, lines)) <= 100
