"""Checks on the machine code that what `protect` writes at order 1 does not leak.

Each build must pass `leak power` in the Hamming-weight model, and fail with its masks zeroed. Of a
cipher with tables, one round is tested.
Usage: scripts/bench_protect.py [TRACES], by default 10,000.
It prints the table of docs/tailored-masking.md, and exits with 1 if anything falls short.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from commands import cipherbench

#: With the window, for the ciphers whose masked part is too long to trace whole.
VARIANTS = {
    "serpent-128/bitsliced": "masked",
    "simon-128-128/ref": "masked",
    "speck-64-128/ref": "masked",
    "aes-128/ref": "round:1",
    "misty1/ref": "round:2",
}


def examine(variant: str, traces: str, home: Path) -> bool:
    cells, well = [], []
    for extent in ([], ["--full"]):
        out = Path(tempfile.mkdtemp(dir=home))
        cipherbench("protect", variant, "--order=1", "--out", out, *extent)
        window = (f"--window={VARIANTS[variant]}", "--limit=50000")
        test = ("leak", "power", str(out), "--platform=cortex-m4", *window)
        verdict = cipherbench(*test, f"--traces={traces}")
        zeroed = cipherbench(*test, "--traces=500", "--zero-randomness")
        well.append((verdict["outcome"], zeroed["outcome"]) == ("checked", "broken"))
        cells.append(f"{verdict['outcome']} ({verdict['figures']['largest_t']['weight']:.1f})")
    print(f"| `{variant}` | `{VARIANTS[variant]}` | {' | '.join(cells)} |", flush=True)
    return all(well)


def main() -> int:
    traces = sys.argv[1] if len(sys.argv) > 1 else "10000"
    print("| Variant | Window | Tailored | Full |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as home:
        well = [examine(variant, traces, Path(home)) for variant in VARIANTS]
    return 0 if all(well) else 1


if __name__ == "__main__":
    sys.exit(main())
