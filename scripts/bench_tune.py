"""Compares `tune` with plain -O levels and with a random search, and prints docs/tuning.md's table.

Usage: scripts/bench_tune.py [SEED]. It takes about 40 minutes on 2 cores. Exits with 1 unless the
tuner saves 7% of cycles and 5% of ROM, and beats the random search in both.

The random search has the same flags, budget and checks, and also starts with the plain levels.
"""

from __future__ import annotations

import itertools
import random
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from cipherbench.sweep.plan import Request
from cipherbench.sweep.pool import LocalPool
from cipherbench.sweep.runfile import RunFile
from cipherbench.sweep.tune.goal import Goal, Trial, figure
from cipherbench.sweep.tune.proposals import random_point
from cipherbench.sweep.tune.search import Search
from cipherbench.sweep.tune.trials import Trials, spaces_of
from cipherbench.targets.sites.local import LOCAL
from cipherbench.tools import usable_cores

BUDGET = 200
PLATFORMS = ("cortex-m4", "arduino-due")
VARIANTS = {
    "speck-64-128/ref": "ctr",
    "simon-64-128/ref": "ctr",
    "aes-128/ttable": "ctr",
    "present-80/bitsliced": "ctr",
    "gift-64/fixsliced": "ctr",
    "fantomas/ct32": "ctr",
    "chacha20/ref": "stream",
    "sha-256/ref": "hash",
    "ascon-hash256/ref": "hash",
    "tinyjambu-128/ref": "aead",
}
TARGETS = {"cycles": 0.93, "rom": 0.95}


def least(trials: list[Trial], name: str) -> float:
    return min(figure(trial, name) or 0 for trial in trials)


def ratios(variant: str, platform: str, seed: int) -> list[float]:
    """Returns the tuner's and the random search's cycles, and then their ROM, over the plain."""
    (space,) = spaces_of(Request([variant], [platform], [VARIANTS[variant]]), LOCAL)
    found = []
    with (
        tempfile.TemporaryDirectory() as folder,
        RunFile(Path(folder, "trials.jsonl")) as file,
        LocalPool(1) as pool,
    ):
        measure = Trials(LOCAL, pool, file, None).measure
        generator, points = random.Random(seed), dict.fromkeys(space.starts())
        while len(points) < BUDGET:
            points[random_point(space, generator.choice(space.starts()), generator)] = None
        drawn = [trial for _, trial in measure([space.cell(point) for point in points])]
        for name in TARGETS:
            search = Search(space, Goal(name), BUDGET, seed, measure)
            for _ in search.run():
                pass
            assert search.winner
            plain = [search.trials[each] for each in search.ranking() if each in space.starts()]
            plain = [trial for trial in plain if name == "cycles" or trial["flags"] == "-Os"]
            rivals = ([search.winner], list(filter(search.may_win, drawn)))
            found += [least(trials, name) / least(plain, name) for trials in rivals]
    return found


def main() -> int:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    cells = list(itertools.product(VARIANTS, PLATFORMS))
    print("| Variant | Platform | Cycles: `tune` | random | ROM: `tune` | random |")
    print("|---|---|--:|--:|--:|--:|")
    rows = []
    with ProcessPoolExecutor(usable_cores()) as pool:
        results = pool.map(ratios, *zip(*cells, strict=True), itertools.repeat(seed))
        for (variant, platform), row in zip(cells, results, strict=True):
            rows.append(row)
            savings = " | ".join(f"{1 - each:.1%}" for each in row)
            print(f"| `{variant}` | `{platform}` | {savings} |", flush=True)
    means = [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]
    print(f"| Geometric mean | | {' | '.join(f'{1 - each:.1%}' for each in means)} |")
    pairs = zip(means[::2], means[1::2], TARGETS.values(), strict=True)
    return 0 if all(tuned < drawn and tuned <= target for tuned, drawn, target in pairs) else 1


if __name__ == "__main__":
    sys.exit(main())
