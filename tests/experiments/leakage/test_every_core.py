"""One table of planted leaks and non-leaks, on every simulated microcontroller."""

import pytest
from experiments.leakage.test_timing import BEFORE, PLANTED, places, plant, verdicts

from support import qemu_has_plugins

SMALL = ("atmega128", "msp430f1611")
CORES = (
    *("cortex-m0plus", "cortex-m3", "cortex-m4", "cortex-m33", "cortex-m7", "rpi-pico"),
    *("vexriscv", "ibex", *SMALL),
)
LIBRARY_DIVISION = ("cortex-m0plus", "rpi-pico", *SMALL)
#: For each piece of code, what is found on each core. `x` and `y` are secret.
TABLE = {
    **{name: (code, dict.fromkeys(CORES, kind)) for name, (kind, code) in PLANTED.items()},
    "store": (
        "static volatile uint8_t bins[16];\nbins[x & 15] = 1;",
        dict.fromkeys(CORES, "address"),
    ),
    "shift": ("sink = 5;\nsink = sink << (x & 15);", dict.fromkeys(SMALL, "branch")),
    "division": (
        "sink = 0;\nsink = x / (sink + 3);",
        dict.fromkeys(set(CORES) - {"vexriscv"}, "division")
        | dict.fromkeys(LIBRARY_DIVISION, "branch"),
    ),
    "select": ("uint32_t m = sink - (x >> 31);\nsink = (y & m) | (x & ~m);", {}),
    "public_index": ("stash = x; stash = 3;\nsink = table[stash];", {}),
    "masked_away": ("stash = x & 0xF0;\nsink = table[stash & 15];", {}),
    "other_byte": ("stash = x << 8;\nsink = table[*(volatile uint8_t *)&stash];", {}),
    "declassified": ("CB_DECLASSIFY(block, 1);\nsink = table[block[0]];", {}),
    "short_product": ("stash = x;\nsink = (uint16_t)((unsigned)(uint8_t)x * (uint8_t)y);", {}),
}


@pytest.mark.parametrize("platform", CORES)
def test_no_miss_and_no_false_alarm(workspace, cli, platform):
    names = [plant(workspace, name, code) for name, (code, _) in TABLE.items()]
    found = verdicts(cli, *names, "-p", platform, "-s", "encrypt", "--flags=-O2", status=1)
    for (name, (code, kinds)), verdict in zip(TABLE.items(), found, strict=True):
        last_line = code.count("\n") + 1
        expected = {(kinds[platform], "inside.h", last_line)} if platform in kinds else set()
        assert places(verdict) == expected, (name, verdict)
        assert verdict["outcome"] == ("broken" if expected else "checked"), (name, verdict)


def test_a_multiplier_that_ends_early_leaks_its_operand(workspace, cli):
    name = plant(workspace, "product", "sink = 0;\nsink = x * y;")
    where = ("-p", "ibex", "-s", "encrypt", "--set", "multiplier=single_cycle,slow")
    steady, slow = verdicts(cli, name, *where, status=1)
    assert (places(steady), places(slow)) == (set(), {("multiply", "inside.h", 2)})


@pytest.mark.parametrize("platform", ["cortex-a53", "cortex-a15", "mips32"])
def test_the_weaker_test_compares_runs(workspace, cli, platform):
    pieces = {
        "lookup": TABLE["lookup"][0],
        "loop": "sink = 0;\nfor (uint32_t n = x & 3; n; n--) sink = n;",
        "select": TABLE["select"][0],
        "declassified": TABLE["declassified"][0],
    }
    names = [plant(workspace, name, code) for name, code in pieces.items()]
    found = verdicts(cli, *names, "-p", platform, "-s", "encrypt", "--flags=-O1", status=1)
    if not qemu_has_plugins():
        assert {(v["outcome"], "without plugins" in v["summary"]) for v in found} == {
            ("unchecked", True)
        }
        return
    expected = [{("address", "inside.h", 2)}, {("branch", "inside.h", 2)}, set(), set()]
    assert [places(verdict) for verdict in found] == expected
    assert all("weaker test" in verdict["limits"] for verdict in found)


@pytest.mark.parametrize("platform", CORES)
def test_a_profile_adds_up_to_the_record(cli, platform):
    cell = ("speck-64-128/ref", "-p", platform, "-s", "block", "--flags=-O2", "--format", "json")
    (record,) = cli("run", *cell).records
    rows = cli("profile", *cell, "--listing").records
    totals = {row["phase"]: row for row in rows if row["kind"] == "phase"}
    overheads = {t["cycles"] - record["phases"][name]["cycles"] for name, t in totals.items()}
    assert totals.keys() == record["phases"].keys()
    # All that a profile has beyond the record is the return, which an empty phase has too.
    assert max(overheads) - min(overheads) <= 2 and min(overheads) >= 0, overheads
    for name, total in totals.items():
        parts = [row for row in rows if (row["kind"], row["phase"]) == ("instruction", name)]
        assert sum(row["cycles"] for row in parts) == total["cycles"]
        assert all(row["text"] for row in parts)


@pytest.mark.parametrize("platform", ["cortex-m33", "cortex-m7", "vexriscv", "ibex"])
def test_masks_hide_power_unless_they_are_zero(cli, platform):
    test = ("fantomas/masked_ct", "-p", platform, "--traces", 100, "--limit", 300)
    (hidden,) = verdicts(cli, *test, check="power", status=0)
    (bare,) = verdicts(cli, *test, "--zero-randomness", check="power", status=1)
    assert (hidden["outcome"], bare["outcome"]) == ("checked", "broken")


@pytest.mark.parametrize("platform", SMALL)
def test_power_shows_the_data_of_plain_code_and_nothing_else(workspace, cli, platform):
    code = "CB_WINDOW_OPEN(idle); for (int i = 0; i < 9; i++) sink = 7; CB_WINDOW_CLOSE(idle);"
    name = workspace.speck(
        "idle", before=f"#include <cipherbench/masked.h>\n{BEFORE}", encrypt=code
    )
    test = (name, "-p", platform, "--traces", 100, "--flags=-O2")
    (whole,) = verdicts(cli, *test, check="power", status=1)
    assert {f["function"] for f in whole["findings"]} == {"cb_encrypt"}
    (idle,) = verdicts(cli, *test, "--window", "idle", check="power", status=0)
    assert idle["figures"]["instructions"] > 9


@pytest.mark.parametrize("platform", ["ibex", *SMALL])
def test_static_analysis_knows_which_shifts_are_loops(workspace, cli, platform):
    names = [plant(workspace, name, TABLE[name][0]) for name in ("lookup", "shift", "select")]
    lookup, shift, select = verdicts(cli, *names, "-p", platform, check="static", status=1)
    assert places(lookup) == {("address", "inside.h", 2)}
    assert places(shift) == ({("branch", "inside.h", 2)} if platform in SMALL else set())
    assert select["outcome"] == "checked"


def test_a_subroutine_with_only_a_local_label_is_profiled_apart(workspace, cli):
    before = """__asm__(".syntax unified; .section .text.helper; .thumb;"
        "helper: movs r3, #100; 1: subs r3, #1; bne 1b; bx lr");"""
    code = '__asm__ volatile("bl helper" ::: "r3", "lr", "cc");'
    name = workspace.speck("local", before=before, encrypt=code)
    rows = cli("profile", name, "-s", "encrypt", "--phase", "encrypt", "--format", "json").records
    functions = {row["function"]: row["instructions"] for row in rows if row["kind"] == "function"}
    assert functions["helper"] == 202
