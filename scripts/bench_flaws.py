"""Counts the planted flaws that the default power test finds, and its false alarms.

Usage: scripts/bench_flaws.py [FLAWS [SOUND_RUNS]], by default 1,000 of each. Exits with 1 if it
finds under 99% of the flaws, or raises any false alarm.

The subject is Simon64/128 on two shares. A flaw computes one value that it should not, and stores
it. Flaws do not touch each other, so a build holds one in each of 40 rounds, and a flaw is found
only if a finding names its own line. The sound runs test the first three rounds with new seeds.
"""

from __future__ import annotations

import random
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from cipherbench.experiments.leakage.power.device import Setup
from cipherbench.experiments.leakage.power.tvla import PowerTest, analyse
from cipherbench.experiments.leakage.power.windows import Window
from cipherbench.experiments.leakage.verdict import Verdict, no_progress_bar
from cipherbench.experiments.run_cell import Bench
from cipherbench.sweep.plan import Plan, Request
from cipherbench.targets.sites.local import LOCAL

ROUNDS, FLAWS_IN_A_BUILD, SOUND_INSTRUCTIONS = 44, 40, 110
#: `{bits}` is a run of 1 to 32 bits. `a` and `b` are the factors of the round's product.
FLAWS = {
    "data recombined": "H(x[0] & {bits}) ^ H(x[1] & {bits})",
    "key recombined": "H(k[0] & {bits}) ^ H(k[1] & {bits})",
    "bits of a mask missing": "H(x[0] ^ H(spare & ~{bits})) ^ x[1]",
    "one mask for two values": "(H(H(x[0] ^ spare) ^ x[1]) ^ H(H(y[0] ^ spare) ^ y[1])) & {bits}",
    "biased mask": "H(H(x[0] ^ H(spare & r)) ^ x[1]) & {bits}",
    "product without its mask": "H(a[0] & b[0] & {bits}) ^ H(a[0] & b[1] & {bits})",
    "product of related shares": "H(x[0] & {bits}) & x[1]",
}
MANIFEST = f"""\
cipher = "simon-64-128"
provides = ["encrypt"]
shares = 2
random_bytes = {12 * ROUNDS}
round_key_bytes = {8 * ROUNDS}
"""
START = """\
#include <cipherbench/masked.h>
#define H cb_opaque
static volatile uint32_t sink;

void cb_masked_encrypt_key(void *round_keys, const uint8_t *key, const uint32_t *random)
{
    uint32_t(*k)[2] = round_keys;
    uint64_t z = 0x3C2CE51207A635DBu;

    (void)random;
    for (unsigned i = 0; i < 8; i++)
        k[i % 4][i / 4] = load32_le(key + 4 * i);
    for (unsigned i = 4; i < 44; i++, z >>= 1) {
        for (unsigned s = 0; s < 2; s++) {
            const uint32_t t = rotr32(k[i - 1][s], 3) ^ k[i - 3][s];
            k[i][s] = k[i - 4][s] ^ t ^ rotr32(t, 1);
        }
        k[i][0] ^= ~3u ^ (uint32_t)(z & 1);
    }
}

#define PREPARE \\
    r = *random++, q = *random++, spare = *random++; \\
    for (unsigned s = 0; s < 2; s++) \\
        a[s] = H(rotl32(x[s], 1)), b[s] = H(rotl32(x[s], 8) ^ r);
#define FINISH \\
    for (unsigned s = 0; s < 2; s++) { \\
        const uint32_t c = H(H(H(a[s] & b[0]) ^ q) ^ H(a[s] & b[1])), old = x[s]; \\
        x[s] = H(H(H(c ^ y[s]) ^ rotl32(old, 2)) ^ k[s]), y[s] = old; \\
    } \\
    k += 2;

void cb_masked_encrypt(uint8_t *block, const void *round_keys, const uint32_t *random)
{
    const uint32_t *k = round_keys;
    uint32_t y[2] = {load32_le(block), load32_le(block + 8)}, a[2], b[2], r, q, spare;
    uint32_t x[2] = {load32_le(block + 4), load32_le(block + 12)};
"""
END = """\
    for (unsigned s = 0; s < 2; s++)
        store32_le(block + 8 * s, y[s]), store32_le(block + 8 * s + 4, x[s]);
}
"""


def write(folder: Path, flaws: Mapping[int, str]) -> dict[int, int]:
    """Writes the variant with a flaw in each of the rounds given, and returns their lines."""
    lines, places = START.splitlines(), {}
    for number in range(ROUNDS):
        lines.append("    PREPARE")
        if number in flaws:
            lines.append(f"    sink = {flaws[number]};")
            places[number] = len(lines)
        lines.append("    FINISH")
    folder.mkdir()
    (folder / "variant.toml").write_text(MANIFEST)
    (folder / "simon.c").write_text("\n".join([*lines, END]))
    return places


def verdict_of(folder: Path, setup: Setup) -> Verdict:
    (cell,) = Plan(Request([str(folder)], ["cortex-m4"]), without_scenarios=True)
    return analyse(Bench(cell, LOCAL, None), PowerTest(setup), no_progress_bar).verdict


def find_flaws(count: int, home: Path) -> bool:
    draw, planted, found = random.Random(1), Counter[str](), Counter[str]()
    for start in range(0, count, FLAWS_IN_A_BUILD):
        kinds = draw.choices(list(FLAWS), k=min(FLAWS_IN_A_BUILD, count - start))
        widths = draw.choices([1, 2, 4, 8, 16, 32], k=len(kinds))
        masks = [2**width - 1 << draw.randint(0, 32 - width) for width in widths]
        flaws = (FLAWS[k].format(bits=f"{m:#x}u") for k, m in zip(kinds, masks, strict=True))
        places = write(home / f"flawed{start}", dict(enumerate(flaws)))
        findings = verdict_of(home / f"flawed{start}", Setup(seed=start)).findings
        lines = {each.line for each in findings if (each.file or "").endswith("simon.c")}
        planted.update(kinds)
        found.update(kind for number, kind in enumerate(kinds) if places[number] in lines)
    for kind in planted:
        print(f"{kind}: {found[kind]} of {planted[kind]}")
    print(f"{found.total():,} of {count:,} flaws found", flush=True)
    return found.total() >= 0.99 * count


def stays_quiet(runs: int, home: Path) -> bool:
    write(home / "sound", {})
    whole = verdict_of(home / "sound", Setup()).outcome
    setups = (Setup(window=Window(limit=SOUND_INSTRUCTIONS), seed=seed) for seed in range(runs))
    alarms = sum(verdict_of(home / "sound", setup).outcome != "checked" for setup in setups)
    print(f"{alarms} false alarms in {runs:,} runs on sound code; the whole cipher is {whole}")
    return not alarms and whole == "checked"


def main() -> int:
    flaws, runs, *_ = *map(int, sys.argv[1:]), 1000, 1000
    with tempfile.TemporaryDirectory() as home:
        return 0 if all([find_flaws(flaws, Path(home)), stays_quiet(runs, Path(home))]) else 1


if __name__ == "__main__":
    sys.exit(main())
