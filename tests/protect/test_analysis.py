"""Dependencies that are known by hand, and those that flipping key bits shows."""

import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cipherbench.model.attacker import Inputs
from cipherbench.protect.tailoring.dependencies import on_user_key
from cipherbench.protect.tailoring.evaluate import evaluate, outputs
from cipherbench.protect.tailoring.resistance import analyse
from cipherbench.protect.tailoring.sides import FIRST_TARGET
from cipherbench.protect.tailoring.summary import Totals, runs, summarise
from cipherbench.protect.tailoring.target import bind
from cipherbench.sweep.protection import unrolled
from support import ROOT

PAPER = ("aes-128/ref", "serpent-128/bitsliced", "simon-128-128/ref", "misty1/ref")
SBOX = "static const uint8_t s[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};"
INVERSE = "static const uint8_t r[16] = {5, 14, 15, 8, 12, 1, 2, 13, 11, 4, 6, 3, 0, 7, 9, 10};"


@functools.cache
def analysed(variant, inputs=Inputs.random):
    cipher = unrolled(variant)
    return cipher, analyse(cipher, "encrypt", inputs)


def members(bits):
    return {at for at in range(bits.bit_length()) if bits >> at & 1}


@pytest.mark.parametrize(
    ("statement", "depends_on"),
    [
        ("b[0] ^= k[0];", lambda i: {i}),
        ("b[0] += k[0];", lambda i: set(range(i + 1))),
        ("b[0] -= k[1];", lambda i: set(range(8, 9 + i))),
        ("b[0] = (b[0] << 4) + k[0];", lambda i: {i} if i < 4 else set(range(4, i + 1))),
        ("b[0] ^= k[0] << 3 | k[0] >> 5;", lambda i: {(i - 3) % 8}),
        ("b[0] = (b[0] & k[0] & 15) | (b[1] & 0xf0);", lambda i: {i} if i < 4 else set()),
        ("b[0] ^= (int8_t)k[0] >> 6;", lambda i: {6} if i == 0 else {7}),
        ("b[0] = s[(b[0] ^ k[1]) >> 4];", lambda i: {12, 13, 14, 15} if i < 4 else set()),
        ("b[0] = swap[(b[0] ^ k[0]) & 3];", lambda i: {1 - i} if i < 2 else set()),
        ("if (k[0] & 4) b[0] ^= 0x81;", lambda i: {2} if i in (0, 7) else set()),
    ],
)
def test_the_user_key_reaches_the_bits_that_it_does_by_hand(toy, statement, depends_on):
    variant = toy(statement, before=SBOX + "static const uint8_t swap[] = {0, 2, 1, 3};")
    direction = unrolled(variant).directions["encrypt"]
    rows = on_user_key(direction.schedule, direction.circuit)[direction.circuit.outputs[0].node]
    assert [members(rows.get(i, 0)) for i in range(8)] == [depends_on(i) for i in range(8)]


def test_resistance_from_both_sides_by_hand(toy):
    """One key, an S-box layer, and a second key of which each bit is two bits of the first."""
    layer = "b[0] = {0}[b[0] & 15] | {0}[b[0] >> 4] << 4;"
    variant = toy(
        f"b[0] ^= k[0];\n{layer.format('s')}\nb[0] ^= k[1];",
        f"b[0] ^= k[1]; {layer.format('r')} b[0] ^= k[0];",
        before=SBOX + INVERSE,
        size=1,
        schedule="uint8_t *k = round_keys; k[0] = key[0]; k[1] = key[0] ^ key[0] << 1;",
    )
    summary = summarise(analyse(unrolled(variant), "encrypt", Inputs.random))
    assert [t.round_key_bytes for t in summary.targets.values()] == [[(0, 0)], [(1, 1)]]
    tiles = [(t.line, t.operation, t.from_plaintext, t.from_ciphertext) for t in summary.tiles]
    assert tiles[0] == (1, "load", None, None)
    # The lowest bit of the S-box, and of its inverse, has two inputs that are only XORed in.
    assert tiles[1] == (1, "xor", 1, 2)
    assert [tile for tile in tiles if tile[1] == "lookup"] == [(2, "lookup", 2, 1)] * 2
    assert tiles[-1] == (3, "xor", None, None)


def test_a_dependency_that_cancels_is_not_counted(toy):
    """The estimate has every key bit in b[1] on line 3, where there is only one."""
    spread = (
        "uint8_t all = 0; for (int i = 0; i < 16; i++) all ^= -((b[0] & k[i / 8]) >> i % 8 & 1);"
    )
    steps = f"{spread} b[1] ^= all;\nb[1] ^= k[0];\nb[1] ^= all;\nb[1] ^= k[1];"
    tiles = summarise(analyse(unrolled(toy(steps)), "encrypt", Inputs.random)).tiles
    assert [(t.estimate, t.resistance) for t in tiles if t.line == 3] == [(16, 1)]


def test_a_key_schedule_inside_the_call_is_told_from_the_body(toy):
    ahead = "uint8_t last = s[k[0] & 15] ^ k[0] << 4 ^ k[0] >> 4 << 4;"
    variant = toy(
        f"{ahead} b[0] = (b[0] ^ k[0]) * 5; b[0] ^= last;",
        f"{ahead} b[0] ^= last; b[0] = b[0] * 205 ^ k[0];",
        before=SBOX,
        size=1,
    )
    summary = summarise(analyse(unrolled(variant), "encrypt", Inputs.random))
    assert summary.targets["ciphertext"].computed_bits == 8
    assert "lookup" not in {tile.operation for tile in summary.tiles}


@given(st.lists(st.integers(0, 31), max_size=7))
def test_binding_takes_the_earliest_candidates_that_can_all_be_bound(candidates):
    def bindable(sets, taken=0):
        if not sets:
            return True
        return any(bindable(sets[1:], taken | 1 << bit) for bit in members(sets[0] & ~taken))

    chosen = []
    for at in range(len(candidates)):
        if bindable([candidates[each] for each in (*chosen, at)]):
            chosen.append(at)
    assert bind(candidates) == chosen


@pytest.mark.parametrize(
    ("variant", "first", "last"),
    [
        (PAPER[0], (0, 15), (160, 175)),
        (PAPER[1], (0, 15), (512, 527)),
        (PAPER[2], (0, 15), (528, 543)),
    ],
)
def test_what_is_left_plain_depends_on_every_bit_of_the_first_and_last_round_keys(
    variant, first, last
):
    """Flips the stored round keys themselves, in other trials than the analysis made."""
    cipher, analysis = analysed(variant)
    targets = summarise(analysis).targets
    assert [target.round_key_bytes for target in targets.values()] == [[first], [last]]
    encrypt, decrypt = cipher.directions.values()
    keys, blocks = np.random.default_rng(7).integers(0, 256, (2, 16, 512), np.uint8)
    plain = [node for node in encrypt.circuit.body if node not in analysis.regions]
    handled = {each for node in plain for each in (node, *node.operands) if each.from_block}
    assert len(plain) > len(encrypt.circuit.body) / 2
    for start, _ in (first, last):
        round_keys = np.repeat(encrypt.round_keys(keys)[:, None], 129, axis=1)
        for bit in range(128):
            round_keys[start + bit // 8, 1 + bit] ^= 1 << bit % 8
        given = outputs(decrypt.circuit, blocks, round_keys) if start else blocks
        for node, values in evaluate(encrypt.circuit, given, round_keys):
            if node in handled:
                changed = np.bitwise_or.reduce(values[1:] ^ values[0], axis=1)
                assert set(changed.tolist()) == {node.live}, node.place


@pytest.mark.parametrize("variant", [*PAPER, "speck-64-128/ref"])
def test_no_observed_dependency_is_missing_from_the_estimate(variant):
    _, analysis = analysed(variant)
    assert [len(side.target) for side in analysis.sides] == [128, 128]
    for side in analysis.sides:
        for node, changed in side.observed.items():
            bits = np.unpackbits(changed.view(np.uint8).reshape(-1, 8), axis=1, bitorder="little")
            columns = np.packbits(bits.T, axis=1, bitorder="little")
            for bit in node.bits():
                seen = int.from_bytes(columns[bit], "little")
                assert not seen & ~(side.estimated[node][bit] >> FIRST_TARGET), node.place
    for node, sides in analysis.resistances.items():
        assert node in analysis.regions or [side.bits for side in sides] == [128, 128]


@pytest.mark.parametrize("variant", ["misty1/ref", "speck-64-128/ref"])
@pytest.mark.parametrize("name", ["encrypt", "decrypt"])
def test_no_flip_of_a_user_key_bit_goes_where_it_was_not_expected(variant, name):
    direction = analysed(variant)[0].directions[name]
    keys, blocks = np.random.default_rng(8).integers(0, 256, (2, 16, 32), np.uint8)
    keys = np.repeat(keys[:, None], 129, axis=1)
    for bit in range(128):
        keys[bit // 8, 1 + bit] ^= 1 << bit % 8
    rows = on_user_key(direction.schedule, direction.circuit)
    for node, values in evaluate(direction.circuit, blocks, direction.round_keys(keys)):
        changed = np.bitwise_or.reduce(values[1:] ^ values[0], axis=1) if values.ndim > 1 else []
        for bit, row in rows[node].items() if len(changed) else ():
            assert set(np.flatnonzero(changed >> np.uint64(bit) & 1).tolist()) <= members(row)


def test_aes_resistance_is_that_of_its_bytes_and_columns():
    lookups = [
        tile for tile in summarise(analysed(PAPER[0])[1]).tiles if tile.operation == "lookup"
    ]
    rounds = [{tile.resistance for tile in lookups[at : at + 16]} for at in range(0, 160, 16)]
    assert rounds == [{8}, {32}, *[{128}] * 6, {32}, {1}]


def test_one_varied_byte_makes_the_guesses_of_aes_grow_slowly():
    """Each S-box on the way from the varied byte costs 8 bits: 1, 2, 3, and 1 + 4 + 4 + 1."""
    tiles = summarise(analysed(PAPER[0], Inputs.chosen)[1]).tiles
    lookups = [tile.from_plaintext for tile in tiles if tile.operation == "lookup"]
    assert [set(lookups[at : at + 16]) for at in range(0, 80, 16)] == [{8}, {16}, {24}, {80}, {128}]


def test_a_guess_is_of_xors_of_key_bits_and_not_of_the_bits(toy):
    """All 16 key bits reach the product, but only as two parities."""
    fold = "uint8_t p = b[0] ^ k[0], q = b[1] ^ k[1]; "
    fold += "p ^= p >> 4, p ^= p >> 2, p ^= p >> 1, q ^= q >> 4, q ^= q >> 2, q ^= q >> 1;"
    variant = toy(f"{fold} p &= 1, q &= 1;\nb[0] = p & q;")
    tiles = summarise(analyse(unrolled(variant), "encrypt", Inputs.random)).tiles
    assert [(t.estimate, t.resistance) for t in tiles if t.operation == "and"] == [(16, 2)]


def test_the_command_prints_a_summary_and_json_and_draws_the_map(workspace):
    done = workspace.cli(
        "analyze", "simon-128-128/ref", "--inputs=random", "--plot", "maps/simon.png"
    )
    assert "of 68 rounds" in done.stdout
    assert "gives up" in done.stdout
    assert "simon.c:43" in done.stdout
    assert (workspace.path / "maps/simon.png").read_bytes().startswith(b"\x89PNG")
    summary, *rows = workspace.cli("analyze", "speck-64-128/ref", "--format", "json").records
    assert summary["rounds"] == 27
    for kind in ("round", "line", "instruction"):
        assert sum(row["masked"] for row in rows if row["kind"] == kind) == summary["masked"]


@pytest.mark.parametrize("inputs", Inputs)
@pytest.mark.parametrize("variant", PAPER)
def test_the_manual_quotes_what_the_analysis_finds(variant, inputs):
    summary = summarise(analysed(variant, inputs)[1])
    whole, rounds = Totals.of(summary.tiles), summary.by_round()
    spans = ", ".join(f"{a}-{b}" for a, b in runs(n for n in rounds if rounds[n].masked))
    counts = f"{whole.masked:,} of {whole.instructions:,}"
    row = f"`{variant}` | {inputs} | {counts} | {spans} of {len(rounds)} |"
    assert row in (ROOT / "docs/tailored-masking.md").read_text()
