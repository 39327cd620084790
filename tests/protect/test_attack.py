"""`leak cpa` breaks what is weak, and not what `protect` writes. scripts/bench_cpa.py does more."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from cipherbench.model.attacker import Inputs
from cipherbench.protect.masking.folder import choose_extent, protect, write_folder
from cipherbench.protect.tailoring import resistance
from cipherbench.sweep.protection import unrolled


def leak(cli, command, *arguments, status):
    done = cli("leak", command, *arguments, "-p", "cortex-m4", "--format=json", timeout=600)
    assert done.status == status, done
    (verdict,) = done.records
    return verdict


def test_assembly_is_attacked_with_the_guesses_of_the_ciphers_plain_c(workspace, cli):
    options = ("--inputs=random", "--plot=rank.svg")
    verdict = leak(cli, "cpa", "aes-128/ttable_armv7m", *options, status=1)
    ranks = [each["log2_rank"] for each in verdict["figures"]["ranks"]]
    assert (ranks[0], ranks[-1], verdict["scope"]["guesses_from"]) == (128, 0, "aes-128/ref")
    assert "rank" in (workspace.path / "rank.svg").read_text()


def test_chosen_inputs_break_aes_under_the_papers_model(cli):
    cli("protect", "aes-128/ref", "--order=1", "--inputs=random", "--out=paper")
    verdict = leak(cli, "cpa", "./paper", "--traces=400", status=1)
    assert verdict["figures"]["recovered"]
    assert "chosen inputs" in verdict["summary"]


def test_led_falls_if_key_bits_are_counted_in_place_of_their_rank(workspace, cli, monkeypatch):
    """Its last round but one follows from 16 bits of the key after the inverse of MixColumns."""
    shutil.copytree(Path(__file__).with_name("ciphers"), workspace.path / "ciphers")
    cipher = unrolled("led64/ref")
    by_rank = choose_extent(cipher, Inputs.random)
    ranks_from = resistance.ranks_from

    def no_ranks(*arguments):
        ranks = ranks_from(*arguments)
        return replace(ranks, least=dict.fromkeys(ranks.least, ranks.most))

    monkeypatch.setattr(resistance, "ranks_from", no_ranks)
    for name, extent in (("rank", by_rank), ("count", choose_extent(cipher, Inputs.random))):
        write_folder(protect(cipher, extent, 1)[0], workspace.path / name)
    options = ("--inputs=random", "--traces=200")
    assert leak(cli, "cpa", "./count", *options, status=1)["figures"]["recovered"]
    assert leak(cli, "cpa", "./rank", *options, status=0)["outcome"] == "checked"
    assert (
        leak(cli, "power", "./count", "--traces=200", status=1)["scope"]["unmasked_part"]
        == "broken"
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sha-256/ref"], "block ciphers only"),
        (["speck-64-128/ref", "--guesses-from=simon-64-128/ref"], "no variant of speck-64-128"),
        (["speck-64-128/ref", "-p", "host"], "on microcontrollers"),
    ],
)
def test_what_cannot_be_attacked_says_why(cli, arguments, words):
    done = cli("leak", "cpa", *arguments)
    assert done.status != 0
    assert words in done.stdout + done.stderr
