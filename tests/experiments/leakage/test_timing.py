"""`leak timing`, the checks of `run`, and `leak dudect`, on planted leaks."""

import shutil
from pathlib import Path

import pytest

from cipherbench.catalog.catalog import Catalog
from support import ROOT

BEFORE = """\
#include <cipherbench/secret.h>
#include <string.h>
static volatile uint32_t sink, stash;
static const volatile uint8_t table[256] = {1, 2, 3};
"""
CLAIM = 'claims = ["constant-time"]'
# The leak is on the last line of each. x and y are the state, and so secret.
PLANTED = {
    "early_exit": (
        "branch",
        "for (int i = 0; i < 8; i++) { sink = 1;\nif (block[i] != table[i]) break; }",
    ),
    "lookup": ("address", "sink = 0;\nsink = table[x & 255];"),
    "magic_key": (
        "branch",
        "sink = 0;\nif (*(const uint32_t *)round_keys == 0x5EC2E7AB) { sink = 1; sink = 2; }",
    ),
    "through_memory": (
        "address",
        "stash = x;\nuint8_t copy[4]; memcpy(copy, (const void *)&stash, 4); "
        "stash = copy[2];\nsink = table[stash];",
    ),
    "library": ("branch", "volatile size_t n = 8;\nsink = memcmp(block, round_keys, n);"),
}
ARM_PLANTED = {
    "division": ("division", "sink = 0;\nsink = x / (sink + 3);"),
    "through_flags": (
        "address",
        'uint32_t c = 0; __asm__(".syntax unified; cmp %1, %2; adcs %0, %0"'
        ' : "+l"(c) : "l"(x), "l"(y) : "cc");\nsink = table[c];',
    ),
    "through_it": (
        "address",
        'uint32_t c = 0; __asm__("cmp %1, #77; it eq; moveq %0, #1"'
        ' : "+r"(c) : "r"(x) : "cc");\nsink = table[c];',
    ),
    "load_in_it": (
        "branch",
        'uint32_t c = 0;\n__asm__ volatile("cmp %1, #77; it eq; ldreq %0, [sp]"'
        ' : "+r"(c) : "r"(x) : "cc");',
    ),
    "long_multiply": ("multiply", "sink = 0;\nsink = (uint64_t)x * y >> 32;"),
}


def plant(workspace, name, code, manifest=""):
    return workspace.speck(name, before=BEFORE, encrypt=code, manifest=manifest)


def places(verdict):
    return {(f["kind"], Path(f["file"]).name, f["line"]) for f in verdict["findings"]}


def verdicts(cli, *arguments, status, check="timing"):
    result = cli("leak", check, *arguments, "--format", "json")
    assert result.status == status, result
    return result.records


@pytest.mark.parametrize("platform", ["cortex-m3", "host"])
def test_planted_leaks_are_found_at_their_lines(workspace, cli, platform):
    planted = PLANTED if platform == "host" else PLANTED | ARM_PLANTED
    names = [plant(workspace, name, code) for name, (_, code) in planted.items()]
    found = verdicts(cli, *names, "-p", platform, "-s", "encrypt", "--flags=-O2", status=1)
    for (kind, code), verdict in zip(planted.values(), found, strict=True):
        assert verdict["outcome"] == "broken"
        assert places(verdict) == {(kind, "inside.h", code.count("\n") + 1)}, verdict


def test_the_host_sees_what_memcheck_alone_does_not(workspace, cli):
    planted = [
        ("address", "(void)((volatile uint8_t *)table)[block[0]];"),
        ("address", "__builtin_prefetch(block + block[0]);"),
        ("division", "sink = x / (sink | 3329);"),
        ("division", "volatile uint32_t d = k[0] | 1; sink = 1000 / d;"),
        ("float", "volatile float q = 1.5f / (float)(x >> 8); (void)q;"),
        (None, "sink = 1000 / (sink | 1); __builtin_prefetch(block);"),
    ]
    names = [plant(workspace, f"silent{n}", code) for n, (_, code) in enumerate(planted)]
    found = verdicts(cli, *names, "-p", "host", "-s", "encrypt", "--flags=-O2", status=1)
    for (kind, _), verdict in zip(planted, found, strict=True):
        assert verdict["outcome"] == ("broken" if kind else "checked"), verdict
        assert {each[0] for each in places(verdict)} == {kind} - {None}, verdict


def test_what_varies_depends_on_the_core(workspace, cli):
    names = [plant(workspace, name, ARM_PLANTED[name][1]) for name in ("long_multiply", "division")]
    options = ("-p", "cortex-m4", "-p", "cortex-m0plus", "-s", "encrypt")
    multiply, _, divide, in_software = verdicts(cli, *names, *options, status=1)
    assert multiply["outcome"] == "checked"
    assert places(divide) == {("division", "inside.h", 2)}
    assert places(in_software) == {("branch", "inside.h", 2)}


def test_declassified_bytes_are_public_and_their_neighbours_are_not(workspace, cli):
    code = "CB_DECLASSIFY(block, 3);\nsink = table[block[2]];\nsink = table[block[3]];"
    name = plant(workspace, "public", code)
    platforms = ("-p", "cortex-m0plus", "-p", "host", "--cc", "gcc", "--cc", "clang")
    for verdict in verdicts(cli, name, *platforms, "-s", "encrypt", status=1):
        assert places(verdict) == {("address", "inside.h", 3)}, verdict
        assert verdict["scope"]["declassified"]


def test_round_keys_in_flash_are_secret(workspace, cli):
    name = plant(workspace, "flash", PLANTED["magic_key"][1])
    for verdict in verdicts(cli, name, "-s", "ctr", "-p", "cortex-m3", "-p", "host", status=1):
        assert places(verdict) == {("branch", "inside.h", 2)}


def test_a_felics_folder_is_checked_like_any_variant(workspace, cli):
    folder = workspace.path / "Speck_64_128_v01"
    shutil.copytree(ROOT / "tests/catalog/layouts/felics" / folder.name, folder)
    verdicts(cli, folder, "-s", "encrypt", status=0)
    source = folder / "source/encrypt.c"
    body = source.read_text().rstrip().removesuffix("}")
    source.write_text(body + "static volatile char seen[256]; seen[block[0]] = 1; }\n")
    (verdict,) = verdicts(cli, folder, "-s", "encrypt", status=1)
    assert places(verdict) == {("address", "encrypt.c", body.count("\n") + 1)}


def test_an_observer_of_cache_lines(cli):
    names = [f"fantomas/{name}32" for name in ("table", "cachefill", "compact")]

    def seen(size):
        found = verdicts(cli, *names, "-s", "block", "--line-size", size, status=1)
        return [(v["figures"]["line_sequence"], v["figures"]["line_set"]) for v in found]

    assert seen(64) == [("broken", "broken"), ("broken", "checked"), ("checked", "checked")]
    assert seen(16) == [("broken", "broken")] * 3
    assert cli("leak", "timing", names[0], "--line-size", 48).refused("power of two")


def test_what_cannot_be_checked_does_not_pass(cli):
    for options in (["-p", "mips32", "--line-size", "64"], ["-p", "host", "--line-size", "64"]):
        (verdict,) = verdicts(cli, "speck-64-128/ref", *options, status=1)
        assert (verdict["status"], verdict["outcome"]) == ("unsupported", "unchecked")


def test_an_instruction_that_valgrind_lacks_leaves_a_claim_unchecked(workspace, cli):
    # vpxord zmm0, zmm0, zmm0
    name = plant(workspace, "wide", '__asm__ volatile(".byte 0x62, 0xF1, 0x7D, 0x48, 0xEF, 0xC0");')
    (verdict,) = verdicts(cli, name, "-p", "host", "-s", "encrypt", status=1)
    assert verdict["outcome"] == "unchecked"
    assert "AVX-512" in verdict["summary"]


def test_run_checks_claims(workspace, cli):
    names = [plant(workspace, "false", PLANTED["lookup"][1], CLAIM), "speck-64-128/ref"]
    names.append(plant(workspace, "modest", PLANTED["lookup"][1]))
    command = ("run", *names, "-s", "encrypt", "-j1", "--format", "json")
    result = cli(*command, "--out", "run.jsonl")
    assert result.status == 1
    assert "inside.h:2" in result.stderr
    assert [r["checks"].get("constant-time") for r in result.records] == ["broken", "checked", None]
    assert all(record["cycles"] for record in result.records)
    assert cli(*command, "--out", "run.jsonl", "--resume").status == 1
    assert "broken" in cli("table", "run.jsonl").stdout
    off = cli(*command, "--no-checks")
    assert (off.status, off.records[0]["checks"]) == (0, {"constant-time": "unchecked"})


def test_dudect_finds_a_slow_path_and_promises_nothing_else(workspace, cli):
    """On a simulated board, whose times do not depend on this machine's load."""
    names = [
        plant(workspace, "slow", "for (uint32_t n = x & 3; n; n--) sink = n;"),
        "speck-64-128/ref",
    ]
    options = ("-p", "arduino-due", "-s", "encrypt", "--measurements", 400)
    slow, steady = verdicts(cli, *names, *options, status=1, check="dudect")
    assert [f["function"] for f in slow["findings"]] == ["cb_encrypt"]
    assert steady["summary"].startswith("nothing found in 400 measurements")


def test_dudect_runs_on_the_host(cli):
    result = cli(
        "leak",
        "dudect",
        "speck-64-128/ref",
        "-s",
        "block",
        "--measurements",
        100,
        "--format",
        "json",
    )
    (verdict,) = result.records
    assert (verdict["platform"], verdict["status"]) == ("host", "ok")
    assert len(verdict["figures"]["largest_t"]) == 4


@pytest.mark.parametrize(("name", "core"), [("radix32", "m0plus"), ("radix32_armv7em", "m4")])
def test_the_curves_field_holds_under_clang(cli, name, core):
    """It makes a branch of a bare mask on the M0+, and its assembler takes fewer short forms."""
    where = ("-p", f"cortex-{core}", "-s", "key-exchange", "--cc", "clang", "--flags=-O2")
    (verdict,) = cli("leak", "timing", f"x25519/{name}", *where, "--format", "json").records
    assert verdict["outcome"] == "checked", verdict


SHIPPED = [v for v in Catalog().select([]) if not v.library]
CORES = ("-p", "cortex-m0plus", "-p", "cortex-m3", "-p", "cortex-m4", "-p", "host")


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", [v.name for v in SHIPPED if v.claims])
def test_every_shipped_claim_holds(cli, name):
    levels = [f"--flags=-O{level}" for level in "123s"]
    options = (*CORES, "--cc", "gcc", "--cc", "clang", *levels, "--format", "json")
    found = cli("leak", "timing", name, *options, timeout=3600).records
    assert len(found) == 32
    for verdict in found:
        if verdict["claims"] and verdict["status"] != "unsupported":
            assert verdict["outcome"] == "checked" or "AVX-512" in verdict["summary"], verdict


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "name", [v.name for v in SHIPPED if "table" in v.description.lower() and not v.claims]
)
def test_every_shipped_table_is_flagged(cli, name):
    found = cli("leak", "timing", name, *CORES, "--format", "json").records
    assert {v["outcome"] for v in found if v["status"] != "unsupported"} <= {"broken"}
    assert len(found) == 4
