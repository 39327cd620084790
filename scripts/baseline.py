"""Runs studies afresh, and keeps their records as the baseline that the docs quote.

Usage: scripts/baseline.py [--keep-host] [STUDY...], by name; without any, all. Host figures need a
quiet machine, and `--keep-host` leaves them as they are.
"""

from __future__ import annotations

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
#: A virtual machine's neighbours slow it for seconds on end, so each host cell keeps its best run.
HOST_RUNS = 5
_ORDER = ("variant", "scenario", "platform", "flags", "compiler", "params", "settings")
_OF_THIS_MACHINE = ("host", "build_steps", "build_seconds")


def records_of(*arguments: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "records.jsonl")
        command = [sys.executable, "-m", "cipherbench", *arguments, f"--out={out}", "--format=json"]
        subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
        return [json.loads(line) for line in out.read_text().splitlines()]


def fastest(record: dict[str, Any]) -> dict[str, Any]:
    """Runs a host cell again, and returns the faster record. Other records stay as they are."""
    if record["platform"] != "host" or not record["cycles"]:
        return record
    (again,) = records_of(*shlex.split(record["provenance"]["command"])[1:])
    return again if again["cycles"] < record["cycles"] else record


def measure(study: Path) -> list[dict[str, Any]]:
    records = records_of("run", f"--study={study}")
    for _ in range(HOST_RUNS - 1):
        records = list(map(fastest, records))
    return records


def simulate_again(study: Path, baseline: Path) -> list[dict[str, Any]]:
    """Returns the baseline's host records, with new ones for all other platforms."""
    old = [json.loads(line) for line in baseline.read_text().splitlines()]
    kept = [record for record in old if record["platform"] == "host"]
    new = records_of("run", f"--study={study}") if len(kept) < len(old) else []
    return kept + [record for record in new if record["platform"] != "host"]


def refresh(study: Path, keep_host: bool) -> bool:
    baseline = ROOT / "results/baseline" / f"{study.stem}.jsonl"
    try:
        records = simulate_again(study, baseline) if keep_host else measure(study)
    except subprocess.CalledProcessError as error:
        print(f"{error.stderr}{study.stem} failed; its baseline stays as it was.", file=sys.stderr)
        return False
    for record in records:
        for name in _OF_THIS_MACHINE:
            record["provenance"].pop(name, None)
    records.sort(key=lambda record: [str(record[name]) for name in _ORDER])
    text = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    baseline.write_text(text.replace(f"{ROOT}/", ""))
    print(f"{study.stem}: {len(records)} records", file=sys.stderr)
    return True


def main() -> int:
    folder = ROOT / "results/studies"
    names = [argument for argument in sys.argv[1:] if argument != "--keep-host"]
    studies = [folder / f"{name}.toml" for name in names] or sorted(folder.glob("*.toml"))
    failed = [study for study in studies if not refresh(study, "--keep-host" in sys.argv)]
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
