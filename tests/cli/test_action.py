"""The GitHub action's script, on a repository of its own, and the lint of its files."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def shell(folder, line, **variables):
    environment = {**os.environ, "PATH": PATH, **variables}
    return subprocess.run(
        line, shell=True, cwd=folder, env=environment, capture_output=True, text=True, timeout=300
    )


def commit(folder):
    done = shell(
        folder,
        "git add -A && git -c user.name=a -c user.email=a@example.org commit -qm x --allow-empty"
        " && git rev-parse HEAD",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def compare(folder, base, options="-s ctr --flags='-O2 -g0'"):
    summary = folder.parent / "summary.md"
    summary.write_text("")
    inputs = {"VARIANTS": "./ciphers", "OPTIONS": options, "GATE": "--fail-over 1", "BASE": base}
    done = shell(folder, str(ROOT / "action/compare"), GITHUB_STEP_SUMMARY=str(summary), **inputs)
    return done.returncode, summary.read_text()


def test_a_library_from_its_first_pull_request_on(tmp_path):
    (folder := tmp_path / "library").mkdir()
    shell(folder, "git init -q")
    empty = commit(folder)
    shell(folder, "cipherbench new speck-64-128/mine --from speck-64-128/unrolled")
    fast = commit(folder)
    for base in (empty, "0" * 40):
        status, summary = compare(folder, base)
        assert status == 0 and "compared with nothing" in summary and "/mine" in summary
    status, summary = compare(folder, fast)
    assert status == 0 and "compared with nothing" not in summary

    shell(folder, "rm -r ciphers; cipherbench new speck-64-128/mine --from speck-64-128/ref")
    commit(folder)
    status, summary = compare(folder, fast)
    assert status == 1 and re.search(r"\+\d+\.\d+%", summary)

    next(folder.glob("ciphers/*/mine/*.c")).write_text("broken")
    assert compare(folder, empty)[0] == 1
    assert compare(folder, fast, "-p nowhere")[0] == 2
    assert shell(folder, "git worktree list").stdout.count("\n") == 1


@pytest.mark.parametrize(
    "line",
    [
        "shellcheck action/install action/compare",
        "check-jsonschema --builtin-schema vendor.github-actions action.yml",
        "check-jsonschema --builtin-schema vendor.citation-file-format CITATION.cff",
    ],
)
def test_lint(line):
    done = shell(ROOT, line)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_documented_workflow_is_valid(tmp_path):
    (workflow,) = re.findall(
        r"```yaml\n(.*?)```", (ROOT / "docs/guides/ci.md").read_text(), re.DOTALL
    )
    (tmp_path / "w.yml").write_text(workflow)
    done = shell(tmp_path, "check-jsonschema --builtin-schema vendor.github-workflows w.yml")
    assert done.returncode == 0, done.stdout


def test_the_citation_has_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
