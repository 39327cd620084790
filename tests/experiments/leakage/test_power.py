"""`leak power`. scripts/bench_leakage.py repeats the shipped variants' tests with more traces."""

import re

import numpy as np
import pytest
from scalib.metrics import Ttest

from cipherbench.experiments.leakage.power.device import Setup
from cipherbench.experiments.leakage.power.tvla import PowerTest, analyse
from cipherbench.experiments.leakage.power.windows import Window
from cipherbench.experiments.leakage.verdict import no_progress_bar
from cipherbench.experiments.run_cell import Bench
from cipherbench.sweep.plan import Plan, Request
from cipherbench.targets.sites.local import LOCAL
from support import ROOT

MASKED = ("fantomas/masked_ct", "fantomas/masked_table", "present-80/masked")
ASSEMBLY = "fantomas/masked1_armv7m"


def power(cli, *arguments, status, traces=600):
    result = cli(
        "leak", "power", *arguments, "-p", "cortex-m4", "--traces", traces, "--format", "json"
    )
    assert result.status == status, result
    return result.records


def outcomes(verdicts):
    return {verdict["outcome"] for verdict in verdicts}


def altered(workspace, old, new, manifest=("", "")):
    """fantomas/masked_ct with one change to its rounds."""
    source = ROOT / "ciphers/fantomas"
    rounds = (source / "common/masked.h").read_text()
    assert old in rounds
    main = (source / "masked_ct/fantomas.c").read_text()
    folder = "ciphers/fantomas/altered"
    workspace.write(f"{folder}/rounds.h", rounds.replace(old, new, 1))
    workspace.write(f"{folder}/main.c", main.replace("fantomas/common/masked.h", "rounds.h"))
    text = (source / "masked_ct/variant.toml").read_text()
    workspace.write(f"{folder}/variant.toml", text.replace(*manifest))
    return "fantomas/altered", rounds[: rounds.index(old)].count("\n") + 1


def test_two_shares_hide_values_unless_the_masks_are_zero(cli):
    assert outcomes(power(cli, *MASKED, status=0)) == {"checked"}
    bare = power(cli, *MASKED, ASSEMBLY, "--zero-randomness", "--limit", 600, status=1, traces=200)
    assert outcomes(bare) == {"broken"}
    assert outcomes(power(cli, "fantomas/ct32", "--limit", 600, status=1, traces=200)) == {"broken"}


@pytest.mark.exhaustive
def test_no_compiler_or_level_cancels_a_mask(cli):
    levels = [f"--flags=-O{level}" for level in "123s"]
    options = ("--cc", "gcc", "--cc", "clang", "--limit", 2500)
    assert outcomes(power(cli, *MASKED, *levels, *options, status=0, traces=1000)) == {"checked"}


def test_only_the_assembly_hides_transitions(cli):
    options = ("--model", "weight", "--model", "transition", "--model", "pipeline")
    assembly, compiled = power(cli, ASSEMBLY, MASKED[0], *options, status=1)
    assert (assembly["outcome"], compiled["outcome"]) == ("checked", "broken")
    assert {"register", "bus"} <= {finding["kind"] for finding in compiled["findings"]}
    assert "weight" not in {finding["kind"] for finding in compiled["findings"]}


def test_pairs_of_samples_break_two_shares_and_not_three(cli):
    options = ("--param", "shares=2,3", "--bivariate", "--window", "round:1", "--limit", 400)
    two, three = power(cli, MASKED[0], *options, status=1, traces=5000)
    assert (two["outcome"], three["outcome"]) == ("broken", "checked")


def test_a_plain_key_leaks_and_a_masked_schedule_does_not(cli):
    (held,) = power(cli, "fantomas/masked_plain_key", "--limit", 600, status=0)
    assert "leaks of the key alone" in held["scope"]["untested"]
    power(cli, "fantomas/masked_plain_key", "--vary-key", "--limit", 600, status=1)
    power(cli, "present-80/masked", "--phase", "encrypt_key", "--limit", 3000, status=0)


def test_a_recombined_value_is_found_at_its_line_and_in_its_window(workspace, cli):
    opening = "        CB_WINDOW_OPEN(round);"
    slip = "if (round == 1) cb_opaque(x[0].rows[3] ^ x[1].rows[3]);"
    name, line = altered(workspace, opening, f"{opening} {slip}")
    (verdict,) = power(cli, name, "--window", "round:2", "--plot", "t.svg", status=1)
    assert {finding["line"] for finding in verdict["findings"]} == {line}
    assert (workspace.path / "t.svg").stat().st_size > 5000


def test_a_window_named_masked_is_the_default(workspace, cli):
    old = "        fresh = sbox((share *)x, fresh);"
    slip = "cb_opaque(x[0].rows[3] ^ x[1].rows[3]);"
    name, _ = altered(
        workspace, old, f"CB_WINDOW_OPEN(masked); {old} CB_WINDOW_CLOSE(masked); {slip}"
    )
    (verdict,) = power(cli, name, status=0, traces=300)
    assert verdict["figures"]["window"] == "masked"
    power(cli, name, "--window", "all", status=1, traces=300)


def test_traces_that_part_are_not_passed(workspace, cli):
    old = "        fresh = sbox((share *)x, fresh);"
    name, line = altered(workspace, old, f"for (volatile int n = *fresh & 1; n; n--) {{}} {old}")
    (verdict,) = power(cli, name, status=1, traces=100)
    assert (verdict["outcome"], verdict["findings"][0]["line"]) == ("unchecked", line)


def test_reading_more_randomness_than_declared_is_refused(workspace, cli):
    name, _ = altered(workspace, "#ifndef", "#ifndef", ('"132 *', '"130 *'))
    (verdict,) = power(cli, name, status=1, traces=100)
    assert "more randomness" in verdict["summary"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--window", "round:0"], "NAME:N"),
        (["--plot", "t.gif"], ".png"),
        (["--plot", "t.png", "--param", "shares=2,3"], "one cell"),
        (["--noise", "nan"], "--noise"),
        (["--fixed-inputs", "64", "--traces", "200"], "--traces"),
    ],
)
def test_bad_options(cli, options, words):
    assert cli("leak", "power", MASKED[0], *options).refused(words)


def test_what_cannot_be_traced_says_why(cli):
    assert "Did you mean round?" in power(cli, ASSEMBLY, "--window", "rond", status=1)[0]["summary"]
    assert "Did you mean key?" in power(cli, ASSEMBLY, "--vary", "kye", status=1)[0]["summary"]
    assert "no phase" in power(cli, ASSEMBLY, "--phase", "hash", status=1)[0]["summary"]


OPENING = "        CB_WINDOW_OPEN(round);"


def test_a_recombined_key_is_found_by_default_and_by_run(workspace, cli):
    slip = "cb_opaque(*(const uint8_t *)round_keys ^ ((const uint8_t *)round_keys)[16]);"
    name, _ = altered(workspace, OPENING, f"{OPENING} {slip}")
    power(cli, name, "--limit", 300, status=1)
    power(cli, name, "--limit", 300, "--vary", "message", status=0)
    done = cli("run", name, ASSEMBLY, "-p", "cortex-m4", "-s", "encrypt", "--out", "run.jsonl")
    assert (done.status, "its masking is broken" in done.stderr) == (1, True)
    table = cli("table", "run.jsonl").stdout
    assert re.search(r"altered.* broken", table)
    assert re.search(r"masked1_armv7m.* checked +checked", table)
    assert "Hamming-weight model" in " ".join(table.split())


def test_no_fixed_input_is_a_lucky_one(workspace, cli):
    """Under one fixed input, two bits in the clear pass whenever just one of them is set."""
    slip = "if (!round) cb_opaque(cb_opaque(x[0].rows[3] & 3) ^ cb_opaque(x[1].rows[3] & 3));"
    name, _ = altered(workspace, OPENING, f"{OPENING} {slip}")
    (cell,) = Plan(Request([name], ["cortex-m4"]), without_scenarios=True)

    def found(fixed_inputs):
        setups = (Setup(window=Window(limit=150), seed=seed) for seed in range(6))
        tests = (PowerTest(setup, 2048, fixed_inputs=fixed_inputs) for setup in setups)
        bench = Bench(cell, LOCAL, None)
        return {analyse(bench, test, no_progress_bar).verdict.outcome for test in tests}

    assert found(1) == {"broken", "checked"}
    assert found(None) == {"broken"}


def test_pairs_are_tested_to_the_end_of_a_long_window(workspace, cli):
    bits = ("x[0].rows[3] ^ x[1].rows[3]", "x[2].rows[3]")
    slip = f"if (round == 11) cb_opaque(({bits[0]}) & 1), cb_opaque({bits[1]} & 1);"
    name, line = altered(workspace, OPENING, f"{OPENING} {slip}")
    options = ("--param", "shares=3", "--bivariate", "--fixed-inputs", 1)
    (verdict,) = power(cli, name, *options, status=1, traces=1000)
    assert line in {finding["line"] for finding in verdict["findings"]}
    assert "instructions apart" in verdict["scope"]["pairs"]


@pytest.mark.parametrize("order", [1, 2])
def test_scalib_gives_our_t_values_from_an_export(workspace, cli, order):
    options = ("--limit", 200, "--noise", 2, "--order", order, "--export", "out/traces")
    (verdict,) = power(cli, "fantomas/ct32", *options, status=1)
    files = {p.stem: np.load(p) for p in (workspace.path / "out/traces").iterdir()}
    for number, ours in enumerate(files["t"]):
        rows = files["experiments"] == number
        test = Ttest(d=order)
        test.fit_u(files["traces"][rows], files["groups"][rows])
        assert test.get_ttest()[order - 1] == pytest.approx(ours, abs=1e-6)
        fixed, random = (files["key"][rows & (files["groups"] == group)] for group in (0, 1))
        assert (len(np.unique(fixed, axis=0)), len(np.unique(random, axis=0))) == (1, len(random))
    assert abs(files["t"]).max() == pytest.approx(
        verdict["figures"]["largest_t"]["weight"], abs=0.01
    )
    assert files["traces"][:, 0].std() == pytest.approx(2, abs=0.3)  # a push, of constants
    assert cli("leak", "power", "fantomas/ct32", *options).refused("not empty")


SHARING = """\
#include <stdlib.h>
#include <string.h>
static volatile unsigned char sink;
__attribute__((noinline)) void crypto_aead_encrypt_shared(const volatile unsigned char *shares)
{
    for (int i = 0; i < 32; i++)
        sink = shares[i];
}
static void mask(const unsigned char *k)
{
    unsigned char *shares = malloc(32);
    randombytes(shares, 16);
    for (int i = 0; i < 16; i++)
        shares[16 + i] = shares[i] ^ k[i];
    crypto_aead_encrypt_shared(shares);
    free(shares);
}
"""


def test_an_aead_that_shares_its_own_inputs_is_traced_where_it_works_on_shares(workspace, cli):
    """A copy of our Ascon, which first walks over two shares of its key."""
    folder, interface = "crypto_aead/asconaead128/toy", "common/aead_interface.h"
    head, name, rest = (ROOT / "ciphers" / interface).read_text().partition("int crypto_aead_enc")
    workspace.write(
        f"{folder}/{interface}", head + SHARING + name + rest.replace("{", "{ mask(k);", 1)
    )
    (main,) = (ROOT / "ciphers/ascon-aead128/ref").glob("*.c")
    workspace.write(f"{folder}/a.c", '#include "randombytes.h"\n' + main.read_text())
    sizes = {"KEY": 16, "NSEC": 0, "NPUB": 16, "A": 16}
    workspace.write(
        f"{folder}/api.h", "".join(f"#define CRYPTO_{n}BYTES {v}\n" for n, v in sizes.items())
    )
    where = (f"./{folder}", f"--flags=-O2 -idirafter{ROOT}/ciphers")
    (verdict,) = power(cli, *where, status=0, traces=300)
    assert verdict["figures"]["window"] == "crypto_aead_encrypt_shared"
    power(cli, *where, "--zero-randomness", status=1, traces=300)
    power(cli, *where, "--window", "crypto_aead_encrypt", status=1, traces=300)


def test_masks_may_come_from_the_chips_generator(workspace, cli):
    helper = """\
volatile uint32_t sink;
__attribute__((noinline)) void handle(uint32_t share) { sink = share; }
static uint32_t draw(void)
{
    while (!(*(volatile uint32_t *)0x50060804 & 1)) {}
    return *(volatile uint32_t *)0x50060808;
}"""
    name = workspace.speck("drawing", before=helper, encrypt="handle(x ^ draw());")
    board = ("-p", "stm32f4discovery", "--format", "json")
    (record,) = cli("run", name, "-s", "encrypt", *board).records
    assert "random number generator" in record["provenance"]["warnings"][0]
    test = ("leak", "power", name, *board, "--window", "handle", "--traces", 300)
    assert cli(*test).records[0]["outcome"] == "checked"
    assert cli(*test, "--zero-randomness").records[0]["outcome"] == "broken"
