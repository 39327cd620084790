"""A broken variant gets a failed record with its cause, and costs nobody else a cell."""

import pytest

import cipherbench

CLOBBER = {
    "cortex-m3": '__asm__ volatile("mov r9, #1");',
    "host": '__asm__ volatile("mov $1, %r13");',
}
RECURSE = """
__attribute__((noinline)) static int down(volatile int n)
{ volatile int frame[64]; frame[0] = n; return n < 0 ? 0 : down(n + 1) + frame[0]; }
"""
OWN_CTR = """
void cb_ctr(uint8_t *message, size_t length, uint8_t *counter, const void *round_keys)
{
    for (size_t at = 0; at < length; at += 8) {
        uint8_t stream[8];
        store64_le(stream, load64_le(counter));
        cb_encrypt(stream, round_keys);
        for (size_t i = 0; i < 8 && at + i < length; i++)
            message[at + i] ^= stream[i];
        STEP;
    }
}
"""

CASES = {
    "wrong": ({"encrypt": "block[3] ^= 1;"}, "wrong_output", ["vectors.rsp:", "expected"]),
    "syntax": ({"encrypt": "int oops = ;"}, "build_failed", ["inside.h:1", "error"]),
    "unlinked": (
        {"before": "void absent(void);", "encrypt": "absent();"},
        "build_failed",
        ["undefined", "absent"],
    ),
    "endless": ({"encrypt": "for (;;) {}"}, "timeout", ["cb_encrypt"]),
    "fault": (
        {"encrypt": "*(volatile uint32_t *)0x70000000 = x;"},
        "crashed",
        ["inside.h:1", "cb_encrypt"],
    ),
    "recursion": ({"before": RECURSE, "encrypt": "down(0);"}, "crashed", ["stack overflow"]),
    "overrun": ({"encrypt": "block[8] = 0;"}, "crashed", ["past the end of `message`"]),
    "underrun": ({"encrypt": "block[-1] = 0;"}, "crashed", ["before the start of `message`"]),
    "keys": (
        {"encrypt": "((uint8_t *)round_keys)[108] = 0;"},
        "crashed",
        ["past the end of `round_keys`"],
    ),
}


def only(records):
    (record,) = records
    return record


def assert_failed(record, status, words):
    assert record["status"] == status, record["reason"]
    for word in words:
        assert word in record["reason"]
    assert [record[name] for name in ("cycles", "rom_bytes", "ram_bytes")] == [None] * 3
    assert record["phases"] == {}


@pytest.mark.parametrize("platform", ["cortex-m3", "host"])
@pytest.mark.parametrize("case", CASES)
def test_cause_is_named(workspace, case, platform):
    changes, status, words = CASES[case]
    variant = workspace.speck(case, **changes)
    timeout = 1 if case == "endless" else None
    records = cipherbench.run(variant, platforms=platform, scenarios="block", timeout=timeout)
    assert_failed(only(records), status, words)


@pytest.mark.parametrize("platform", CLOBBER)
def test_callee_saved_register(workspace, platform):
    variant = workspace.speck("clobber", encrypt=CLOBBER[platform])
    record = only(cipherbench.run(variant, platforms=platform, scenarios="cbc"))
    assert_failed(record, "crashed", ["callee-saved", "r9" if platform != "host" else "r13"])


@pytest.mark.parametrize("kind", ["const uint8_t big[5 << 20] = {1}", "uint8_t big[5 << 20]"])
def test_too_big_for_the_chip(workspace, kind):
    variant = workspace.speck("big", before=f"volatile {kind};", encrypt="(void)big[x & 7];")
    record = only(cipherbench.run(variant, scenarios="block"))
    assert_failed(record, "build_failed", ["too big for the chip"])


def test_missing_function(workspace):
    variant = workspace.speck("half", before="#define cb_decrypt something_else")
    record = only(cipherbench.run(variant, scenarios="cbc"))
    assert record["status"] == "build_failed"
    assert "cb_decrypt" in record["reason"]


@pytest.mark.parametrize(
    ("step", "words"),
    [("counter[7] += 2", ["block 2 of"]), ("counter[7]++", ["a counter that wraps"])],
)
def test_wrong_only_after_the_first_block(workspace, step, words):
    variant = workspace.speck(
        "counter", before=OWN_CTR.replace("STEP", step), manifest='provides = ["encrypt", "ctr"]'
    )
    assert_failed(only(cipherbench.run(variant, scenarios="ctr")), "wrong_output", words)


def test_wrong_only_in_the_second_block_of_cbc(workspace):
    bug = "static uint8_t *last; if (block == last + 8) block[0] ^= 1; last = block;"
    variant = workspace.speck("second", encrypt=bug)
    assert_failed(only(cipherbench.run(variant, scenarios="cbc")), "wrong_output", ["block 2 of"])


def test_failure_leaves_the_other_cells_and_exits_1(workspace):
    variant = workspace.speck("small", encrypt="#ifdef __OPTIMIZE_SIZE__\nblock[0] ^= 1;\n#endif")
    result = workspace.cli("run", variant, "-s", "0", "--flags=-O2", "--flags=-Os", "--format=json")
    assert result.status == 1
    assert {r["flags"]: r["status"] for r in result.records} == {"-O2": "ok", "-Os": "wrong_output"}
    assert "wrong output" in result.stderr
    (stored,) = (workspace.path / "results/runs").iterdir()
    assert stored.read_text() == result.stdout


def test_a_cause_that_cells_share_is_spelled_out_once(workspace):
    variant = workspace.speck("typo", encrypt="#error unfinished")
    result = workspace.cli("run", variant, "-s", "0", "--flags=-O2", "--flags=-Os", "--format=json")
    assert ["unfinished" in record["reason"] for record in result.records] == [True, True]
    assert result.stderr.count("error: #error unfinished") == 1
    assert result.stderr.count("): build_failed") == 1 and "(arm-none-eabi-gcc " in result.stderr


def test_broken_reference_costs_only_its_own_cells(workspace):
    workspace.speck("ref", encrypt="block[0] ^= 1;")
    records = cipherbench.run(["speck-64-128/ref", workspace.speck("good")], scenarios="cbc")
    by_name = {record["variant"].partition("/")[2]: record for record in records}
    assert by_name["ref"]["status"] == "wrong_output"
    assert by_name["good"]["status"] == "ok"
    assert by_name["good"]["provenance"]["checked_against"] == "its own block function"


def test_what_a_variant_prints_does_not_disturb(workspace):
    variant = workspace.speck("chatty", before="#include <stdio.h>", encrypt='puts("Z hello");')
    assert only(cipherbench.run(variant, platforms="host", scenarios="block"))["status"] == "ok"


def test_unsupported_is_no_failure_unless_nothing_ran(workspace):
    variant = workspace.speck("vector", manifest='requires = ["ssse3"]')
    result = workspace.cli("run", variant, "-s", "block", "--format=json")
    assert (result.status, only(result.records)["status"]) == (1, "unsupported")
    assert "ssse3" in result.stderr
    assert workspace.cli("run", variant, "speck-64-128/ref", "-s", "block").status == 0


def test_instruction_set_that_the_cpu_lacks(workspace):
    workspace.write(
        "platforms/mine/platform.toml",
        'extends = "host"\n[features]\nfuture = ["-mfuture"]\n[probes]\nfuture = "no_such_flag"',
    )
    variant = workspace.speck("future", manifest='requires = ["future"]')
    record = only(cipherbench.run(variant, platforms="mine", scenarios="block"))
    assert_failed(record, "unsupported", ["future", "this CPU"])
