"""Runs the power tests that docs/techniques/masking.md quotes, and prints its table.

Usage: scripts/bench_leakage.py [TRACES], by default 10,000. Exits with 1 if an outcome is not the
expected one.
"""

from __future__ import annotations

import sys

from commands import cipherbench

from cipherbench.experiments.leakage.power.probe import MODELS

PAIRS = ("--bivariate", "--window=round:1")
#: Each variant, with the models under which it should leak.
VARIANTS = {
    "fantomas/masked1_armv7m": (),
    "fantomas/masked_ct": ("transition", "pipeline"),
    "fantomas/masked_table": ("transition", "pipeline"),
    "fantomas/masked_plain_key": ("transition", "pipeline"),
    "present-80/masked": ("transition", "pipeline"),
}


def strengths(variant: str, traces: str, *options: str) -> dict[str, tuple[float, bool]]:
    """Returns each model's largest |t| or pooled statistic, and whether that is a leak."""
    where = ("--platform=cortex-m4", f"--traces={traces}")
    figures = cipherbench("leak", "power", variant, *where, *options)["figures"]
    found = {}
    for model, channels in MODELS.items():
        each = (figures[key].get(c, 0) for key in ("largest_t", "largest_pooled") for c in channels)
        found[model] = (strength := max(each)), strength > figures["threshold"]
    return found


def row(variant: str, traces: str) -> bool:
    results = list(strengths(variant, traces, *(f"--model={name}" for name in MODELS)).values())
    results.append(strengths(variant, traces, *PAIRS)["weight"])
    expected = [*(model in VARIANTS[variant] for model in MODELS), True]
    if "masked1" not in variant:
        results.append(strengths(variant, traces, *PAIRS, "--param=shares=3")["weight"])
        expected.append(False)
    cells = [f"**broken** ({t:.0f})" if leaks else f"checked ({t:.1f})" for t, leaks in results]
    print(f"| `{variant}` | {' | '.join([*cells, ''][:5])} |", flush=True)
    without_masks = strengths(variant, "1000", "--window=round:1", "--zero-randomness")
    return [leaks for _, leaks in results] == expected and without_masks["weight"][1]


def main() -> int:
    traces = sys.argv[1] if len(sys.argv) > 1 else "10000"
    print(f"| Variant | {' | '.join(MODELS)} | Pairs, 2 shares | Pairs, 3 shares |")
    print("|---" * 6 + "|", flush=True)
    surprises = [variant for variant in VARIANTS if not row(variant, traces)]
    for variant in surprises:
        print(f"Not as expected: {variant}", file=sys.stderr)
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
