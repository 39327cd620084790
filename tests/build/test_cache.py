"""Repeating a sweep rebuilds nothing, and any change that matters does."""

import os
import shutil

import pytest

import cipherbench
from cipherbench.build import cache

PADDING = '__asm__ volatile(".rept " TURNS "; nop; .endr");'


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CIPHERBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def run(variant, **options):
    (record,) = cipherbench.run(variant, scenarios="ctr", **options)
    assert record["status"] == "ok", record["reason"]
    return record["provenance"]["build_steps"], record["phases"]["encrypt"]["instructions"]


def test_repeating_rebuilds_nothing_and_changes_do(workspace, own_cache):
    """In a shared cache, another test could replace an object with one from its own folder."""
    header = workspace.write("ciphers/common/turns.h", '#define TURNS "1"')
    variant = workspace.speck("mine", before='#include "common/turns.h"', encrypt=PADDING)
    steps, instructions = run(variant)
    assert steps > 0
    assert run(variant) == (0, instructions)

    times = header.stat().st_atime_ns, header.stat().st_mtime_ns
    header.write_text('#define TURNS "5"')
    os.utime(header, ns=times)
    assert run(variant)[1] == instructions + 2 * 4
    assert run(variant, flags="-O1")[0] > 0


def test_new_header_that_hides_another(workspace):
    workspace.write("ciphers/common/turns.h", '#define TURNS "1"')
    variant = workspace.speck("mine", before='#include "common/turns.h"', encrypt=PADDING)
    instructions = run(variant)[1]
    workspace.write(f"ciphers/{variant}/common/turns.h", '#define TURNS "3"')
    assert run(variant)[1] == instructions + 2 * 2


def test_file_that_only_the_assembler_reads(workspace):
    included = workspace.write("ciphers/speck-64-128/mine/pad.inc", "nop\n")
    variant = workspace.speck("mine", encrypt=f'__asm__ volatile(".include \\"{included}\\"");')
    instructions = run(variant)[1]
    included.write_text("nop\nnop\n")
    assert run(variant)[1] == instructions + 2


def test_changed_compiler(workspace):
    variant = workspace.speck("mine", encrypt=PADDING)
    results = []
    for turns in (1, 11):
        script = f'#!/bin/sh\nexec arm-none-eabi-gcc \'-DTURNS="{turns}"\' "$@"\n'
        workspace.write("my-gcc", script).chmod(0o755)
        results.append(run(variant, cc="./my-gcc")[1])
    assert results[1] == results[0] + 2 * 10


def test_damaged_entries_are_made_again(workspace, own_cache):
    instructions = run("speck-64-128/ref")[1]
    for number, path in enumerate(sorted(own_cache.glob("*/*"))):
        data = path.read_bytes()
        if number % 3 == 0:
            path.unlink()
        else:
            path.write_bytes(data[: len(data) // 2] if number % 3 == 1 else data[:-1] + b"\x01")
    steps, again = run("speck-64-128/ref")
    assert (steps > 0, again) == (True, instructions)
    shutil.rmtree(own_cache)
    assert run("speck-64-128/ref")[1] == instructions


def test_size_is_bounded_and_the_oldest_go_first(own_cache, monkeypatch):
    monkeypatch.setenv("CIPHERBENCH_CACHE_BYTES", "1000000")
    stored = []
    for number in range(400):
        stored.append(cache.store(number.to_bytes(4) * 2500, ".o"))
        os.utime(stored[-1], (number, number))
    assert sum(path.stat().st_size for path in own_cache.glob("outputs/*")) < 1_200_000
    assert (stored[0].exists(), stored[-1].exists()) == (False, True)


def test_cache_that_cannot_be_written(workspace):
    blocker = workspace.write("file", "")
    result = workspace.cli("run", "speck-64-128/ref", env={"CIPHERBENCH_CACHE": str(blocker)})
    assert result.refused("build cache", "CIPHERBENCH_CACHE")
