"""The interface of masked variants, their randomness, and the shipped ones."""

import ctypes
import hashlib

import pytest

from cipherbench.build.native import build_native
from support import ROOT, require_compiler

PORTABLE = (
    "fantomas/masked_ct",
    "fantomas/masked_table",
    "fantomas/masked_plain_key",
    "present-80/masked",
)


def drbg(material):
    flags = [f"-I{ROOT / 'scenarios/include'}"]
    library = ctypes.CDLL(str(build_native([ROOT / "scenarios/masking/hash_drbg.c"], flags)))
    state = ctypes.create_string_buffer(256)
    library.cb_drbg_instantiate(state, material, ctypes.c_size_t(len(material)))

    def generate(size):
        out = ctypes.create_string_buffer(size)
        library.cb_drbg_generate(state, out, ctypes.c_size_t(size))
        return out.raw

    return generate


def test_the_generator_gives_nists_answer():
    """CAVP's Hash_DRBG.rsp without reseeding: SHA-256, no additional input, COUNT = 0."""
    entropy = "a65ad0f345db4e0effe875c3a2e71f42c7129d620ff5c119a9ef55f05185e0fb"
    generate = drbg(bytes.fromhex(entropy + "8581f9317517276e06e9607ddbcbcc2e"))
    generate(128)
    assert generate(128).hex() == (
        "d3e160c35b99f340b2628264d1751060e0045da383ff57a57d73a673d2b8d80d"
        "aaf6a6c35a91bb4579d73fd0c8fed111b0391306828adfed528f018121b3febd"
        "c343e797b87dbb63db1333ded9d1ece177cfa6b71fe8ab1da46624ed6415e51c"
        "cde2c7ca86e283990eeaeb91120415528b2295910281b02dd431f4c9f70427df"
    )


@pytest.mark.parametrize("seed_bytes", [48, 50, 51, 59, 130])
def test_the_generator_follows_its_definition_at_other_lengths(seed_bytes):
    def sha(data):
        return hashlib.sha256(data).digest()

    material = bytes(range(seed_bytes))
    v = int.from_bytes(
        b"".join(sha(bytes([i]) + (440).to_bytes(4) + material) for i in (1, 2))[:55]
    )
    stream = b"".join(sha((v + i).to_bytes(55)) for i in range(300))
    assert drbg(material)(9_599) == stream[:9_599]


def test_masked_fantomas_meets_its_targets_and_records_its_randomness(cli):
    options = ("-p", "cortex-m4", "-s", "block", "--param", "shares=2,10", "--format", "json")
    two, ten = cli("run", "fantomas/masked_ct", *options, "-j1").records
    for record, shares in ((two, 2), (ten, 10)):
        # Ten shares take more instructions than the brief test of `run` traces.
        masking = "checked" if shares == 2 else "unchecked"
        assert record["checks"] == {"constant-time": "checked", "masking": masking}
        for phase in (record["phases"][name] for name in ("encrypt", "decrypt")):
            assert phase["random_bytes"] == 12 * 11 * shares * (shares - 1) + 16 * (shares - 1)
            # Each 32 bytes take one SHA-256 block, of 64 rounds of over ten instructions.
            assert phase["cycles_with_randomness"] > phase["cycles"] + 20 * phase["random_bytes"]
    assert ten["ram_bytes"] < 1500 < ten["random_bytes"]
    require_compiler(ten["compiler"], "arm-none-eabi-gcc 12.2.1")
    for record, target in ((two, 14_000), (ten, 120_000)):
        assert max(record["phases"][name]["cycles"] for name in ("encrypt", "decrypt")) <= target


def test_each_masked_variant_is_right_in_every_mode(cli):
    result = cli("check", *PORTABLE, "-p", "host", "--flags=-O1", "--param", "shares=3", "-j1")
    assert result.status == 0, result
    assert cli("check", "fantomas/masked1_armv7m", "-j1").status == 0
    assert cli("check", "fantomas/masked_neon", "-p", "cortex-a15", "-j1").status == 0


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("names", "platform"), [(PORTABLE, "cortex-m4"), (["fantomas/masked_neon"], "cortex-a15")]
)
def test_every_share_count_is_right(cli, names, platform):
    result = cli("check", *names, "-p", platform, "--param", "shares=2..10", "--format", "json")
    assert [record["status"] for record in result.records] == ["ok"] * 9 * len(names)


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ("shares = 2", "'random_bytes'"),
        ("shares = 1\nrandom_bytes = 4", "from 2 to 32"),
        ("shares = 2\nrandom_bytes = 6", "multiple of 4"),
        ('shares = "order + 1"\nrandom_bytes = 4', "params"),
        ("shares = 2\nrandom_bytes = 4\nparallel_blocks = 2", "one block at a time"),
    ],
)
def test_bad_manifests(workspace, cli, manifest, words):
    assert cli("check", workspace.speck("bad", manifest=manifest)).refused("variant.toml", words)
