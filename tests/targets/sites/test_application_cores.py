"""cortex-a15, cortex-a53 and mips32 under QEMU, and `host` on an AArch64 machine."""

import os

import pytest

from cipherbench.catalog.catalog import Catalog
from support import qemu_has_plugins

PLATFORMS = ["cortex-a15", "cortex-a53", "mips32"]

# Each runs `spin` rounds of three instructions, a skipped one or a delay slot among them.
LOOPS = {
    "cortex-a15": "1: subs %0, %0, #1; it eq; addeq %0, %0, #0; bne 1b",
    "cortex-a53": "1: subs %w0, %w0, 1; nop; b.ne 1b",
    "mips32": ".set push; .set noreorder; 1: addiu %0, %0, -1; bnez %0, 1b; nop; .set pop",
}
CLOBBERS = {
    "cortex-a15": ("mov r9, #0; vmov.i64 d15, #0", "r9, d15"),
    "cortex-a53": ("mov x28, 0; movi d15, 0", "x28, d15"),
    "mips32": ("move $s7, $zero", "s7"),
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_instructions_are_counted_exactly(workspace, platform):
    spin = f'uint32_t left = rounds; __asm__ volatile("{LOOPS[platform]}" : "+r"(left) : : "cc");'
    names = [
        workspace.speck(f"spin{n}", before=f"static volatile uint32_t rounds = {n};", encrypt=spin)
        for n in (1, 1_000_001)
    ]
    result = workspace.cli("run", *names, "-p", platform, "-s", "block", "--format", "json")
    counts = [record["phases"]["encrypt"]["instructions"] for record in result.records]
    assert max(counts) - min(counts) == 3_000_000 if qemu_has_plugins() else counts == [None, None]
    for record in result.records:
        assert (record["clock"], record["cycles"]) == ("instructions", None)
        assert record["phases"]["encrypt"]["rom_bytes"] < 1024  # so none of the C library


@pytest.mark.parametrize("platform", PLATFORMS)
def test_faults_are_named(workspace, platform):
    clobber, registers = CLOBBERS[platform]
    workspace.speck("clobbers", encrypt=f'__asm__ volatile("{clobber}");')
    workspace.speck("wild", encrypt="*(volatile int *)16 = 1;")
    names = ["speck-64-128/clobbers", "speck-64-128/wild"]
    result = workspace.cli("check", *names, "-p", platform, "--format", "json")
    reasons = {record["variant"]: record["reason"] for record in result.records}
    assert f"not restored: {registers} " in reasons[names[0]]
    assert "segmentation fault in cb_encrypt (inside.h:1), at address 0x10" in reasons[names[1]]


def test_clang_builds_for_all_and_neon_runs(cli):
    where = [word for name in PLATFORMS for word in ("-p", name)]
    result = cli("check", "fantomas/shuffle1_neon", "speck-64-128/ref", *where, "--cc", "clang")
    assert result.status == 0, result
    assert "5 ok, 1 unsupported" in result.stderr


def test_the_string_routines_are_right(workspace):
    trial = """
        static uint8_t a[40], b[40];
        static volatile size_t zero;
        for (size_t at = 0; at < 9; at++) {
            const size_t size = 19 + zero;
            for (size_t i = 0; i < 40; i++) a[i] = b[i] = (uint8_t)i;
            memset(b + at, 0xAB, size);
            for (size_t i = 0; i < 40; i++) block[0] |= b[i] ^ (i - at < size ? 0xAB : i);
            block[0] |= memcmp(a, b, size) >= 0;
            memcpy(b + at, a + at, size);
            block[0] |= memcmp(a, b, 40 + zero) != 0;
            memmove(b + at, b + 4, size);
            for (size_t i = 0; i < 40; i++) block[0] |= b[i] ^ (i - at < size ? i - at + 4 : i);
        }"""
    name = workspace.speck("strings", before="#include <string.h>", encrypt=trial)
    assert workspace.cli("check", name, "-p", "cortex-a53", "-p", "mips32").status == 0


def test_host_follows_the_machine(monkeypatch):
    monkeypatch.setattr(os, "uname", lambda: os.uname_result(("Linux", "", "", "", "aarch64")))
    host, cross = Catalog().platform("host"), Catalog().platform("cortex-a53")
    assert host.callee_saved == cross.callee_saved
    assert set(host.toolchains["gcc"].flags) <= set(cross.toolchains["gcc"].flags)
    assert set(cross.sources) <= set(host.sources)
