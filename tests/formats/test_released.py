"""What users wrote against a release, and what it stored for them, keeps working.

`workspace-0.1.0` is a working directory as a user of that release left it. The release itself wrote
`stored.jsonl`, `table.expected` and `commands-0.1.0.txt`. Never edit these to make a test pass.
"""

import inspect
import shutil
from pathlib import Path

import pytest
import typer

import cipherbench
from cipherbench.cli import build_app
from support import require_compiler
from support.processes import records_in

HERE = Path(__file__).parent


@pytest.fixture
def released(workspace):
    shutil.copytree(HERE / "workspace-0.1.0", workspace.path, dirs_exist_ok=True)
    return workspace


def lasting_figures(records):
    """Cycles are left out, because a better timing model corrects them."""
    found = {}
    for record in records:
        phases = {
            name: (phase["instructions"], phase["rom_bytes"], phase["stack_bytes"])
            for name, phase in record["phases"].items()
        }
        figures = [record[name] for name in ("status", "rom_bytes", "ram_bytes", "checks")]
        cell = [record[name] for name in ("variant", "params", "scenario", "settings", "compiler")]
        found[str(cell)] = (*figures, record["description"], phases)
    return found


def test_its_study_gives_the_same_figures_and_drawings(released):
    result = released.cli("run", "--study", "study.toml", "--out", "now.jsonl", "--format=json")
    assert (result.status, "warning" in result.stderr) == (0, False), result.stderr
    stored = lasting_figures(records_in(released.path / "stored.jsonl"))
    assert len(stored) == 7
    drawn = {path.name for path in (released.path / "now").iterdir()}
    assert drawn >= {"all.md", "all.tex", "ranked.md", "ranked.tex"}
    assert released.cli("compare", "stored.jsonl", "now.jsonl").status == 0
    before = records_in(released.path / "stored.jsonl")
    require_compiler(*(sorted({r["compiler"] for r in each}) for each in (result.records, before)))
    assert lasting_figures(result.records) == stored


def test_its_template_gives_the_same_text(released):
    result = released.cli("table", "stored.jsonl", "--template", "table.tex")
    assert result.stdout == (released.path / "table.expected").read_text()


def test_its_related_work_and_its_boards_are_read(released):
    assert "theirs" in released.cli("table", "stored.jsonl", "related.csv").stdout
    assert released.cli("run", "xtea/ref", "--board", "bench-zero", "--dry-run").status == 0


def test_its_python_program_runs(released):
    records = cipherbench.run(
        "xtea/ref", platforms="lab-board", scenarios="ctr", flags="-O2", params={"step": [1, 2]}
    )
    stored = cipherbench.load("stored.jsonl")
    assert sorted(cipherbench.load(records)["rom_bytes"]) == [464, 492]
    assert list(cipherbench.fom(stored, scenario="ctr")["cipher"]) == ["xtea"]
    assert "rom_bytes" not in set(cipherbench.compare(stored, records)["metric"])
    taken = "variants platforms scenarios flags cc params settings boards ssh jobs timeout out"
    parameters = inspect.signature(cipherbench.run).parameters
    assert {*taken.split(), "resume", "checks"} <= parameters.keys()


@pytest.mark.parametrize("line", (HERE / "commands-0.1.0.txt").read_text().splitlines())
def test_its_commands_have_their_options(line):
    words, _, options = line.partition(":")
    command = typer.main.get_command(build_app())
    for word in words.split():
        command = command.commands[word]
    taken = {option for each in command.params for option in (*each.opts, *each.secondary_opts)}
    assert set(options.split()) <= taken


def leaves(fields, prefix=""):
    """Each number and text, by the name of its column."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield prefix + name, ("; " if name == "warnings" else " ").join(value)
        elif value is not None:
            yield prefix + name, value


@pytest.mark.parametrize("path", sorted(HERE.glob("*.jsonl")), ids=lambda p: p.stem)
def test_every_format_still_opens_whole(path):
    records, frame = records_in(path), cipherbench.load(path)
    for record, (_, row) in zip(records, frame.iterrows(), strict=True):
        del record["schema"]
        phases = record.pop("phases")
        stored = dict(leaves(record | phases))
        assert {name: row[name] for name in stored} == stored
