"""A mistake gets one message with the place and the remedy, and exit status 2."""

import os
import shutil
import sys

import pytest

import cipherbench
from cipherbench import CipherbenchError

REF = "speck-64-128/ref"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "fantomas/tabel32"], ["unknown variant", "fantomas/table32"]),
        (["run", REF, "-p", "cortex-m3x"], ["unknown platform", "cortex-m3"]),
        (["run", REF, "-s", "cbc1k"], ["unknown scenario", "cbc-1k"]),
        (["run", REF, "--cc", "no-such-cc"], ["no-such-cc was not found"]),
        (["run", REF, "--param", "shares"], ["NAME=VALUE"]),
        (["run", REF, "--param", "shares=1..99999999"], ["1024 values"]),
        (["run", REF, "--resume"], ["--out"]),
        (["check", REF, "--vectors", "absent.rsp"], ["absent.rsp", "cannot read"]),
        (["new", "fantomas"], ["CIPHER/VARIANT"]),
        (["new", "../x"], ["CIPHER/VARIANT"]),
        (["new", "fantomas/ref"], ["exists"]),
    ],
)
def test_command_line(cli, workspace, arguments, words):
    result = cli(*arguments)
    assert result.refused(*words)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert not any(path.is_file() for path in workspace.path.rglob("*"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"flags": "O2"}, "start with a dash"),
        ({"flags": "-DX='"}, "quotation"),
        ({"params": {"shares": 2}}, "unknown parameter 'shares'"),
        ({"settings": {"wait_state": 1}}, "Did you mean wait_states"),
        ({"settings": {"ram_bytes": "many"}}, "whole number"),
        ({"settings": {"wait_states": 1}}, "always 0, not 1"),
        ({"platforms": "host", "settings": {"counter": "sundial"}}, "one of auto"),
        ({"platforms": "cortex-m"}, "unknown platform"),
        ({"timeout": 0}, "--timeout"),
        ({"jobs": -1}, "jobs is -1"),
    ],
)
def test_request(workspace, options, message):
    with pytest.raises(CipherbenchError, match=message):
        cipherbench.run(REF, **options)


def test_calibrate_checks_its_timeout(workspace):
    assert workspace.cli("calibrate", "--board", "mine", "--timeout", "0").refused("--timeout")


def test_missing_compiler(workspace, tmp_path):
    for tool in ("gcc", "cc"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    path = {"PATH": os.pathsep.join([str(tmp_path), sys.prefix])}
    assert workspace.cli("run", REF, env=path).refused("apt-get install gcc-arm-none-eabi")
    doctor = workspace.cli("doctor", "-p", "cortex-m3", env=path)
    assert (doctor.status, "gcc-arm-none-eabi" in doctor.stdout) == (2, True)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("round_key_bytes = ", r"not valid TOML.*line 1"),
        ("round_keys_bytes = 108", "unknown key 'round_keys_bytes'. Did you mean round_key_bytes"),
        ("", "'round_key_bytes' is missing"),
        ('round_key_bytes = "8 * shares"', "arithmetic over the variant's params"),
        ("round_key_bytes = 99999999", "from 1 to 1,048,576"),
        ("round_key_bytes = 1.5", "'round_key_bytes' is 1.5"),
        ('round_key_bytes = 8\nclaims = ["constant time"]', "Did you mean constant-time"),
        ('round_key_bytes = 8\nsources = ["spek.c"]', "Did you mean speck.c"),
        ('round_key_bytes = 8\nprovides = ["decrypt"]', "must include"),
        ('round_key_bytes = 8\nprovides = "encrypt"', "'provides' is 'encrypt'.*list"),
        ('round_key_bytes = 8\ncipher = "spek-64-128"', "Did you mean speck-64-128"),
        (
            "[params]\nn = {default = 1, minimum = 1, max = 2}",
            "params.n.max'. Did you mean maximum",
        ),
        ("description = \u201cmine\u201d", "straight quotes"),
    ],
)
def test_variant_manifest(workspace, manifest, message):
    variant = workspace.speck("mine")
    workspace.write(f"ciphers/{variant}/variant.toml", manifest + "\n")
    with pytest.raises(CipherbenchError, match=f"mine/variant.toml: .*{message}"):
        cipherbench.run(variant)


def test_bad_manifest_exits_2_and_is_in_nobody_elses_way(workspace):
    variant = workspace.speck("mine", manifest="colour = 3")
    assert workspace.cli("run", variant).refused("variant.toml", "unknown key 'colour'")
    assert workspace.cli("check", REF).status == 0


@pytest.mark.parametrize(
    ("kind", "manifest", "message"),
    [
        ("scenario", 'mode = "cbcc"', "Did you mean cbc"),
        ("scenario", 'mode = "cbc"', "needs 'message_bytes'"),
        ("scenario", 'mode = "ctr"\nmessage_bytes = 999999999', "1048576"),
        ("scenario", 'mode = "block"\nphases = ["encript"]', "Did you mean encrypt"),
        ("platform", 'extends = "cortex-m5"', "Did you mean"),
        ("platform", 'extends = "mine"', "circle"),
        ("platform", 'extends = "cortex-m3"\nsources = ["hal.c"]', "does not exist"),
    ],
)
def test_other_manifests(workspace, kind, manifest, message):
    workspace.write(f"{kind}s/mine/{kind}.toml", manifest)
    with pytest.raises(CipherbenchError, match=f"{kind}.toml: .*{message}"):
        cipherbench.run(REF, **{f"{kind}s": "mine"})


def test_results_are_not_overwritten(workspace):
    earlier = workspace.write("old.jsonl", "precious\n")
    assert workspace.cli("run", REF, "--out", earlier).refused("exists", "--resume")
    assert workspace.cli("run", REF, "--out", earlier, "--resume").refused("old.jsonl:1")
    assert earlier.read_text() == "precious\n"
