"""The oldest releases that pyproject.toml allows must do the main job."""

import json
import os
import subprocess
import sys
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from support import ROOT


def test_the_main_job_works_at_the_lower_bounds(workspace):
    def run(*command):
        environment = {**os.environ, "PYTHONPATH": str(ROOT / "framework")}
        done = subprocess.run(
            command, cwd=workspace.path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    uv, python = (sys.executable, "-m", "uv"), str(workspace.path / "old/bin/python")
    run(*uv, "venv", "--python", sys.executable, "old")
    # A newer Python has no wheels of some, and gets the oldest that it has.
    oldest = ("--resolution=lowest-direct", "--only-binary=:all:")
    run(*uv, "pip", "install", "--python", python, *oldest, *wanted)
    listed = json.loads(run(*uv, "pip", "list", "--python", python, "--format=json"))
    installed = {canonicalize_name(each["name"]): Version(each["version"]) for each in listed}
    for each in map(Requirement, wanted) if sys.version_info[:2] == (3, 11) else ():
        (bound,) = (Version(part.version) for part in each.specifier if part.operator == ">=")
        assert installed[each.name].release[: len(bound.release)] == bound.release, each

    def cipherbench(*arguments):
        return run(python, "-m", "cipherbench", *arguments)

    assert "--board" in cipherbench("run", "--help")
    cells = ("speck-64-128/ref", "aes-128/ttable", "-p", "cortex-m3", "-s", "cbc")
    cipherbench("run", *cells, "--out", "run.jsonl")
    assert "speck-64-128/ref" in cipherbench("table", "run.jsonl")
    assert "speck-64-128" in cipherbench("fom", "run.jsonl")
    cipherbench("plot", "run.jsonl", "--out", "plot.pdf")
    cipherbench("report", "run.jsonl", "--out", "report.html")
    assert (workspace.path / "plot.pdf").read_bytes().startswith(b"%PDF")
    assert "speck-64-128/ref" in (workspace.path / "report.html").read_text()
