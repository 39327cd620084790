"""`leak static` finds each planted leak at its line, and nothing in code that only looks leaky."""

import contextlib
import re
import shutil

import pytest

from cipherbench.experiments.leakage.static.check import examine
from cipherbench.experiments.run_cell import Bench
from cipherbench.model.failure import CellFailure
from cipherbench.sweep.plan import Plan, Request
from cipherbench.targets.sites.local import LOCAL
from support import ROOT

CLANGS = ["clang", *(name for name in ["clang-19"] if shutil.which(name))]

PLANTED = """\
#include <cipherbench/secret.h>
#include <string.h>
static const uint8_t table[256] = {1, 2, 3};
volatile uint32_t sink, never;
static uint8_t kept[8];
struct context { uint32_t used; uint8_t buffer[16]; const uint8_t *bytes, *constants; };
static uint32_t same(uint32_t x) { return x; }
static void wipe(uint8_t *p) { for (int i = 0; i < 8; i++) sink = p[i]; }
static void spy(uint8_t *p) { sink = table[p[0]]; } /* address */
static void (*const hooks[2])(uint8_t *) = {wipe, spy};

static int differ(const uint8_t *a)
{
    for (int i = 0; i < 8; i++)
        if (a[i] != table[i]) /* branch */
            return 1;
    return 0;
}

static void plant(uint8_t *block, const uint32_t *k)
{
    sink = differ(block);
    sink = table[block[0]]; /* address */
    sink = 1000 / (k[1] | 1); /* division */
    sink = k[1] / 16 + k[2] % 4;
    if (k[0] == 0x5eed1234) /* branch */
        sink = 1;
    if (never)
        sink = table[k[3] & 255]; /* address */
    kept[never & 7] = block[1];
    sink = table[kept[2]]; /* address */
    hooks[never & 1](block);
    sink = memcmp(block, table, 8); /* branch */
    memset(kept, 0, block[2] & 7); /* branch */
    switch (block[3]) { case 1: sink = 4; break; case 9: sink = 5; } /* branch */

    uint8_t implied = 0;
    if (block[4] & 1) /* branch */
        implied = 1;
    sink = table[implied]; /* address */

    uint32_t now = 0, later = 0;
    for (uint32_t i = 0; i < never; i++) {
        sink = table[later & 255]; /* address */
        later = now;
        now = k[i];
    }

    sink = table[same(3)] + same(k[0]);
    struct context c = {0, {0}, block, table}, copy;
    c.buffer[c.used++] = block[0];
    memcpy(c.buffer + c.used, block, never);
    copy = c;
    sink = table[copy.used & 255];
    sink = table[c.constants[1]];
    sink = table[c.bytes[1]]; /* address */
    sink = table[copy.buffer[5]]; /* address */

    uint8_t two[2] = {block[0], block[1]};
    sink = table[two[0]]; /* address */
    CB_DECLASSIFY(two, 1);
    sink = table[two[0]];
    sink = table[two[1]]; /* address */
    two[1] = 0;
    sink = table[two[1]];
}"""


def verdict_of(variant, platform="host", flags="-O0", clang="clang"):
    request = Request([variant], [platform], (), [flags], [clang])
    (cell,) = Plan(request, without_scenarios=True)
    return examine(Bench(cell, LOCAL, None))


@pytest.mark.parametrize("platform", ["host", "cortex-m3"])
@pytest.mark.parametrize("clang", CLANGS)
def test_planted_leaks_are_found_at_their_lines_and_nothing_else(workspace, clang, platform):
    variant = workspace.speck("planted", before=PLANTED, encrypt="plant(block, k);")
    wanted = {
        ("extra.h", number, mark[1])
        for number, line in enumerate(PLANTED.split("\n"), 1)
        if (mark := re.search(r"/\* (\w+) \*/", line))
    }
    verdict = verdict_of(variant, platform, clang=clang)
    assert {(f.file.rpartition("/")[2], f.line, f.kind) for f in verdict.findings} == wanted


@pytest.mark.parametrize(
    ("code", "kind", "varies_on", "steady_on"),
    [
        ("sink = y << (x & 31);", "branch", "msp430f1611", "cortex-m0plus"),
        ("sink = (uint64_t)y << (x & 63) >> 20;", "branch", "cortex-m0plus", "cortex-m4"),
        ("sink = (uint64_t)x * y >> 32;", "multiply", "cortex-m0plus", "cortex-m4"),
        ("sink = (uint32_t)((float)x * 0.5f);", "float", "cortex-m4", "host"),
    ],
)
def test_arithmetic_is_judged_by_what_the_target_makes_of_it(
    workspace, code, kind, varies_on, steady_on
):
    variant = workspace.speck("odd", before="volatile uint32_t sink;", encrypt=code)
    assert {finding.kind for finding in verdict_of(variant, varies_on).findings} == {kind}
    assert verdict_of(variant, steady_on).outcome == "checked"


LINGERING = """\
#include <stdarg.h>
volatile uint32_t sink;
static void look(int count, ...)
{
    va_list list;
    va_start(list, count);
    if (va_arg(list, uint32_t) & 1)
        sink = 1;
    va_end(list);
}
static void remember(uint32_t x)
{
    static uint32_t last;
    if (last & 1)
        sink = 2;
    last = x;
}"""


@pytest.mark.parametrize("platform", ["host", "cortex-m3"])
@pytest.mark.parametrize(
    ("code", "lines"),
    [("look(1, x);", [7]), ("look(1, sink); remember(sink);", []), ("remember(x);", [14])],
)
def test_secrets_are_followed_through_varargs_and_statics(workspace, platform, code, lines):
    verdict = verdict_of(workspace.speck("kept", before=LINGERING, encrypt=code), platform)
    assert [finding.line for finding in verdict.findings] == lines
    assert not verdict.figures["gaps"]


def test_a_long_multiply_counts_only_where_its_time_varies(workspace):
    product = "volatile uint64_t p = (uint64_t)x * y; (void)p;"
    variant = workspace.speck("product", encrypt=product)
    assert [finding.kind for finding in verdict_of(variant, "cortex-m3").findings] == ["multiply"]
    assert verdict_of(variant, "cortex-m4").outcome == "checked"


@pytest.mark.parametrize(
    ("before", "encrypt", "reason"),
    [
        ("void elsewhere(uint8_t *);", "elsewhere(block);", "elsewhere, called at"),
        ("", '__asm__ volatile("nop" : "+r"(x));', "inside.h:1 handles secrets"),
        ("extern void (*hook)(uint8_t *);", "hook(block);", "through an unknown pointer"),
        ("static int f(int n) { return n ? f(n - 1) : 0; }", "f(3);", "f is recursive"),
    ],
)
def test_what_cannot_be_followed_is_not_called_checked(workspace, before, encrypt, reason):
    verdict = verdict_of(workspace.speck("gap", before=before, encrypt=encrypt))
    assert verdict.outcome == "unchecked"
    assert reason in verdict.summary


def test_a_branch_that_the_optimiser_turns_into_a_select_is_still_mentioned(workspace):
    variant = workspace.speck("choice", encrypt="if (x > y) x = y + 7; block[0] = (uint8_t)x;")
    assert verdict_of(variant).outcome == "broken"
    optimised = verdict_of(variant, flags="-O2")
    assert optimised.outcome == "checked"
    assert "inside.h:1, may become a branch" in optimised.summary


def test_the_command_gives_verdicts_and_an_exit_status(cli):
    done = cli("leak", "static", "aes-128/ref", "serpent-128/bitsliced", "--format", "json")
    assert done.status == 1
    assert [row["outcome"] for row in done.records] == ["broken", "checked"]
    places = {finding["function"] for finding in done.records[0]["findings"]}
    assert places == {"sub_bytes", "inv_sub_bytes", "cb_encrypt_key"}
    assert cli("leak", "static", "speck-64-128/ref").status == 0
    assert cli("leak", "static", "speck-64-128/ref", "--cc", "gcc").refused("comes from clang")


def test_a_missing_tool_is_named_with_its_remedy(workspace):
    workspace.write("hidden/llvmlite/__init__.py", "raise ImportError")
    path = f"{workspace.path / 'hidden'}:{ROOT / 'framework'}"
    done = workspace.cli("leak", "static", "speck-64-128/ref", env={"PYTHONPATH": path})
    assert done.refused("llvmlite", "pip install")
    done = workspace.cli("analyze", "speck-64-128/ref", env={"PATH": str(workspace.path)})
    assert done.refused("clang was not found", "apt-get install")


@pytest.mark.exhaustive
@pytest.mark.parametrize("platform", ["host", "cortex-a15"])
def test_no_claim_of_constant_time_is_contradicted(platform):
    request = Request((), [platform], (), ["-O0"], ["clang"])
    broken = []
    for cell in Plan(request, without_scenarios=True):
        with contextlib.suppress(CellFailure):
            if (
                "constant-time" in cell.build.claims
                and examine(Bench(cell, LOCAL, None)).outcome == "broken"
            ):
                broken.append(cell.build.variant.name)
    assert broken == []
