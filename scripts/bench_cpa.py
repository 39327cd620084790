"""Runs the attacks that docs/tailored-masking.md quotes, and prints its table.

`leak cpa` must recover the keys of three weak builds, and fail on what `protect` writes by default.
Usage: scripts/bench_cpa.py [TRACES], by default 100,000. Exits with 1 on any other outcome.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from commands import cipherbench

ROOT = Path(__file__).resolve().parents[1]
#: A commit whose `protect` counts key bits, and not their rank. A shallow clone lacks it.
COUNTING_COMMIT = "710efef"
VARIANTS = (
    *("simon-64-128/ref", "simon-128-128/ref", "speck-64-128/ref", "speck-128-128/ref"),
    *("serpent-128/bitsliced", "present-80/bitsliced", "gift-128/fixsliced", "fantomas/ref"),
    *("led64/ref", "aes-128/ref"),
)


def attack(label: str, variant: str | Path, traces: str, home: Path) -> tuple[str, bool]:
    """Prints a row, and returns the outcome and whether the key was recovered."""
    options = ("--platform=cortex-m4", f"--traces={traces}")
    verdict = cipherbench("leak", "cpa", variant, *options, folder=home)
    figures = verdict["figures"]
    if not figures:
        sys.exit(verdict["summary"])
    left = figures["ranks"][-1]["log2_rank"]
    found = figures["key_bits"] - left
    print(f"| {label} | {figures['traces']:,} | {found} of {figures['key_bits']} |", flush=True)
    return verdict["outcome"], figures["recovered"]


def protected(variant: str, home: Path, *options: str, by_counting: bool = False) -> Path:
    out, environment = Path(tempfile.mkdtemp(dir=home)), None
    if by_counting:
        code = tempfile.mkdtemp(dir=home)
        files = subprocess.run(
            ["git", "-C", ROOT, "archive", COUNTING_COMMIT], check=True, stdout=subprocess.PIPE
        )
        subprocess.run(["tar", "-x", "-C", code], input=files.stdout, check=True)
        environment = {**os.environ, "PYTHONPATH": f"{code}/framework"}
    arguments = ("protect", variant, "--order=1", f"--out={out}", *options)
    cipherbench(*arguments, folder=home, environment=environment)
    return out


def main() -> int:
    traces = sys.argv[1] if len(sys.argv) > 1 else "100000"
    print("| Build | Traces | Key bits recovered |\n|---|--:|--:|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        shutil.copytree(ROOT / "tests/protect/ciphers", home / "ciphers")
        weak: dict[str, str | Path] = {
            "`aes-128/ref`, unmasked": "aes-128/ref",
            "LED-64, masked by counting key bits": protected("led64/ref", home, by_counting=True),
            "`aes-128/ref`, `--inputs random`": protected("aes-128/ref", home, "--inputs=random"),
        }
        well = [attack(*each, traces, home) == ("broken", True) for each in weak.items()]
        for name in VARIANTS:
            outcome = attack(f"`{name}`, by default", protected(name, home), traces, home)
            well.append(outcome == ("checked", False))
    return 0 if all(well) else 1


if __name__ == "__main__":
    sys.exit(main())
