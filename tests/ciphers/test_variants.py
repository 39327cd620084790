"""Every shipped variant: its known answers, random inputs against `ref`, and its stated claims."""

import dataclasses
import functools
import random
import re
import subprocess
import sys

import pytest

from cipherbench.catalog.catalog import Catalog
from cipherbench.catalog.kinds.block import calls as block
from cipherbench.catalog.kinds.block.modes import cbc_encrypt, ctr_encrypt
from cipherbench.catalog.vectors.read import KnownAnswers
from cipherbench.experiments.reference import LiveReference, firmware_for
from cipherbench.sweep.check import check_tasks
from cipherbench.sweep.plan import Plan, Request
from cipherbench.sweep.tasks import Task
from cipherbench.targets.sites.local import LOCAL
from support import ROOT

CATALOG = Catalog(ROOT)
VARIANTS = {variant.name: variant for variant in CATALOG.select([])}
BLOCK_VARIANTS = [name for name, variant in VARIANTS.items() if variant.cipher.kind.name == "block"]
MESSAGE_VARIANTS = [
    name
    for name, variant in VARIANTS.items()
    if variant.cipher.kind.name in ("aead", "hash", "xof", "stream", "mac")
]
CLANG_PLATFORMS = ("host", "cortex-m0plus", "cortex-m3", "cortex-m4")
STRICT = "-Wall -Wextra -Werror"
SANITIZED = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
TIMEOUT_S = 300


@functools.cache
def platforms_of(name):
    """Those that have the features that it requires, the most usual first."""
    usual = ["host", "cortex-m4", "cortex-m0plus"]
    wanted = [set(each.replace(" ", "").split("|")) for each in VARIANTS[name].requires]
    return [
        platform
        for platform in dict.fromkeys([*usual, *CATALOG.platform_names()])
        if all(options & features_of(platform) for options in wanted)
    ]


@functools.cache
def features_of(platform):
    return LOCAL.features(CATALOG.platform(platform))


def plan(name, platform, flags, compilers=()):
    request = Request([name], [platform], flags=[flags], compilers=compilers)
    return Plan(request, catalog=CATALOG, without_scenarios=True)


def checked(name, platform, flags, compilers=()):
    (task,) = check_tasks(plan(name, platform, flags, compilers), LOCAL, (), TIMEOUT_S)
    return task.perform()


def home_of(name):
    if not platforms_of(name):
        pytest.skip(f"this CPU lacks {VARIANTS[name].requires}")
    return platforms_of(name)[0]


@pytest.mark.parametrize("name", VARIANTS)
def test_known_answers_with_no_warning(name):
    """On the host if it runs there. Portable code also meets the M0+, the plainest 32-bit core."""
    home = home_of(name)
    record = checked(name, home, f"-O2 {STRICT}")
    assert record.status == "ok", record.reason
    if home == "host" and "cortex-m0plus" in platforms_of(name):
        (cell,) = plan(name, "cortex-m0plus", f"-Os {STRICT}")
        record = Task(
            cell, LOCAL, TIMEOUT_S, KnownAnswers(VARIANTS[name].cipher.vectors[-2:])
        ).perform()
        assert record.status == "ok", record.reason


@pytest.mark.exhaustive
@pytest.mark.parametrize("level", ["-O1", "-O2", "-O3", "-Os"])
@pytest.mark.parametrize(("name", "platform"), [(n, p) for n in VARIANTS for p in platforms_of(n)])
def test_known_answers_everywhere(name, platform, level):
    record = checked(name, platform, f"{level} {STRICT}")
    assert record.status == "ok", record.reason


@pytest.mark.exhaustive
@pytest.mark.parametrize("level", ["-O3", "-Os"])
@pytest.mark.parametrize(
    ("name", "platform"),
    [(n, p) for n in MESSAGE_VARIANTS for p in platforms_of(n) if p in CLANG_PLATFORMS],
)
def test_known_answers_under_clang(name, platform, level):
    record = checked(name, platform, f"{level} {STRICT}", ["clang"])
    assert record.status == "ok", record.reason


@pytest.mark.parametrize("name", [n for n in MESSAGE_VARIANTS if "atmega128" in platforms_of(n)])
def test_known_answers_with_a_16_bit_int_and_tables_in_flash(name):
    (cell,) = plan(name, "atmega128", f"-Os {STRICT}")
    record = Task(
        cell, LOCAL, TIMEOUT_S, KnownAnswers(VARIANTS[name].cipher.vectors[-1:])
    ).perform()
    assert record.status == "ok", record.reason


def random_jobs(build, trusted, rng):
    cipher, provides = build.variant.cipher, build.variant.provides
    size = cipher.bytes_of("block")
    batch = size * block.parallel_blocks(build)
    has_cbc = "cbc" in provides or ("decrypt" in provides and batch == size)
    lengths = [
        1,
        batch - 1,
        batch,
        batch + 1,
        *(rng.randrange(1, 2 * batch + 99) for _ in range(8)),
    ]
    for number, length in enumerate(lengths):
        key, message = rng.randbytes(cipher.bytes_of("key")), rng.randbytes(length)
        # Somewhere in the message, a carry runs through a random number of the counter's bytes.
        ones = rng.randrange(1, size + 1)
        below = 256**ones - 1 - rng.randrange(min(256, -(-length // size)))
        counter = rng.randbytes(size - ones) + below.to_bytes(ones)
        groups = [[block.ctr_call(counter, message, ctr_encrypt(trusted, key, counter, message))]]
        if has_cbc:
            iv, message = rng.randbytes(size), rng.randbytes(size * rng.randrange(1, 10))
            ciphertext = cbc_encrypt(trusted, key, iv, message)
            groups.append(block.cbc_calls(iv, message, ciphertext, decrypt=True))
        for calls in groups:
            job = block.keyed_job(f"random case {number}", build, key, calls)
            yield dataclasses.replace(job, misalignment=rng.randrange(16))


@pytest.mark.parametrize("name", BLOCK_VARIANTS)
def test_random_keys_lengths_and_alignments_agree_with_ref(name):
    home = home_of(name)
    (cell,) = plan(name, home, SANITIZED if home == "host" else "-O2")
    with LiveReference(cell, TIMEOUT_S) as trusted:
        jobs = list(random_jobs(cell.build, trusted, random.Random(name)))
    assert trusted.name == f"{cell.build.variant.cipher.name}/ref"
    modes = ["ctr", "cbc"] if any("cbc_encrypt" in str(job.calls) for job in jobs) else ["ctr"]
    sources = [
        source for mode in modes for source in cell.build.kind.modes[mode].sources(cell.build)
    ]
    with LOCAL.open(firmware_for(cell.build, jobs, sources), TIMEOUT_S) as session:
        for job in jobs:
            session.run(job)  # raises at a wrong output or a sanitizer's report


def test_sanitizer_sees_a_read_past_the_block(workspace):
    variant = workspace.speck("peek", encrypt="(void)*(volatile uint8_t *)(block + 8);")
    (record,) = workspace.cli(
        "check", variant, "-p", "host", f"--flags={SANITIZED}", "--format=json"
    ).records
    assert (record["status"], "AddressSanitizer" in record["reason"]) == ("crashed", True)


@pytest.mark.parametrize("name", VARIANTS)
def test_source_states_the_manifests_claim(name):
    variant = VARIANTS[name]
    own = [path for path in variant.folder.iterdir() if path.suffix in (".c", ".S", ".h")]
    lines = [m for p in own or variant.sources for m in re.findall(r"Timing: +(.*)", p.read_text())]
    assert lines, "no source says `Timing:`"
    stated = any(line.startswith("no branch or address depends on") for line in lines)
    assert stated == ("constant-time" in variant.claims)


@pytest.mark.parametrize("script", sorted(ROOT.glob("scripts/generate_*.py")), ids=lambda p: p.stem)
def test_generated_files_are_current(script):
    done = subprocess.run(
        [sys.executable, script, "--check"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
