"""What `protect` writes is right, draws what it says, and does not leak; or it is refused."""

import ctypes
import random
from pathlib import Path

import pytest

from cipherbench.errors import CipherbenchError
from cipherbench.protect.masking.folder import choose_extent, protect, write_folder
from cipherbench.sweep.protection import protected_folders, unrolled

PAPER = ("aes-128/ref", "serpent-128/bitsliced", "simon-128-128/ref", "misty1/ref")
HELPERS = """
static const uint8_t sbox[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};
static const int16_t rows[3][5] = {{1, -2, 3, 4, 5}, {6, 7, -8, 9, 10}, {11, 12, 13, 14, -15}};
static const uint16_t affine[4] = {0x1111, 0x1210, 0x5115, 0x5214};
typedef struct { uint64_t low; uint16_t high; } pair;
typedef struct { uint32_t w[6]; } wide;
static pair split(uint32_t x) { return (pair){x & 0xffff, (uint16_t)(x >> 16)}; }
static uint32_t spoil(wide copy) { return copy.w[0] ^= copy.w[5]; }
static uint32_t twice(uint32_t x) { return x + x; }
static uint32_t (*const indirect)(uint32_t) = twice;
static uint32_t branches(uint32_t x, uint32_t y)
{
    uint8_t kept[2] = {1, (uint8_t)y};
    if (x & 1) {
        if (y & 2)
            return x;
        kept[0] = (uint8_t)(x >> 8);
    } else if (x > y && (y & 4))
        kept[1] ^= 0x55;
    return kept[0] << 8 | kept[1];
}"""
EXPRESSIONS = (
    *("x + y", "x - y", "-x", "x + 77", "(x & 1) - 1", "(x & 3) + (y & 1)", "(x & 1) + (y & 1)"),
    *("(x & 0xf0) + (y & 0x30)", "x | y", "x | key", "x & key", "x + key", "x & ~y", "x | 0x0ff0"),
    *("x & rotl32(x, 5)", "(x & 255) * (y & 7)", "x * 10", "x / 8 + y % 4", "rotl32(x, y)"),
    *("(int32_t)x >> 7", "(int8_t)x", "(int16_t)x >> (y & 3)", "__builtin_bswap32(x)"),
    *("x < y", "(int32_t)x <= (int32_t)y", "(uint8_t)x > 9", "(int8_t)x < 0", "(x & 255) >= 64"),
    *("(uint8_t)x == (uint8_t)y", "!(x & 0x110)", "x & 8 ? y : key", "branches(x, y)"),
    *("sbox[x & 15]", "sbox[x & 10]", "sbox[(x & 7) + (y & 7)]", "rows[x & 1][y & 3]"),
    *("(sbox + 8)[(int8_t)x >> 5]", "affine[y >> 30]", "sbox[key & 15] ^ x", "split(x).high"),
    *("spoil(w) ^ w.w[0] << 1", "indirect(y)", "__builtin_popcount(x & 0x1f)", "key", "5"),
    *("(int32_t)x / 16", "(int32_t)x % 4", "(int32_t)x / -8", "(int8_t)x / 3", "(x & 1023) % 7"),
)
WIDE = ("(((uint64_t)x << 32 | y) + ((uint64_t)y << 31)) >> 29", "(int64_t)(int32_t)x >> 20 & y")


def each_of(expressions):
    """Statements that put each expression's value in a word of the block; and the block's size."""
    start = "uint32_t x = load32_le(b), y = load32_le(b + 4), key = load32_le(k + 1);"
    stores = (f"store32_le(b + {4 * at}, (uint32_t)({e}));" for at, e in enumerate(expressions))
    return "\n".join([start, "wide w = {{x, 0, 0, 0, 0, y}};", *stores]), 4 * len(expressions)


def xored(data, size):
    value = 0
    for at in range(0, len(data), size):
        value ^= int.from_bytes(data[at : at + size])
    return value.to_bytes(size)


@pytest.mark.parametrize("expressions", [EXPRESSIONS, (*WIDE, "sbox[y & 15]", "x & y")])
def test_every_operation_is_right_on_shares_and_draws_what_is_counted(toy, load, expressions):
    statements, size = each_of(expressions)
    cipher = unrolled(toy(statements, before=HELPERS, size=size, answers=200))
    draw = random.Random(2)
    for order in (1, 2, 3):
        files, program = protect(cipher, choose_extent(cipher, None), order)
        folder, count = Path(f"order{order}").resolve(), program.random_bytes["encrypt"]
        write_folder(files, folder)
        sizes = [f"-DCB_SHARES={order + 1}", f"-DCB_BLOCK_BYTES={size}", f"-DCB_KEY_BYTES={size}"]
        strict = ["-Wall", "-Wextra", "-Werror", "-Wno-unused"]  # of the toy's helpers
        library = load(sorted(folder.glob("*.c")), folder / "masked.so", *sizes, *strict)

        def encrypt(shares, key, masks, library=library):
            block = ctypes.create_string_buffer(shares)
            library.cb_masked_encrypt(block, key, masks)
            return block.raw[:-1]

        for vector in cipher.build.variant.cipher.vectors:
            key, plain, wanted = vector.fields.values()
            shares, masks = draw.randbytes(order * size), draw.randbytes(count)
            shares += xored(plain + shares, size)
            result = encrypt(shares, key, masks + bytes(8))
            assert xored(result, size) == wanted
        assert encrypt(shares, key, masks + b"\xff" * 8) == result
        last = 8 if "uint64_t word" in program.text else 4
        changed = masks[:-last] + bytes(byte ^ 0xFF for byte in masks[-last:])
        assert encrypt(shares, key, changed) != result


@pytest.mark.parametrize(
    ("statement", "gadgets"),
    [
        ("b[0] &= b[1];", {"masked_and": 1}),
        ("b[0] &= b[0] >> 1;", {"masked_and": 1, "refresh": 1}),
        ("b[0] = (b[0] ^ b[1]) | (b[1] ^ k[0]);", {"masked_and": 1, "refresh": 1}),
        ("b[0] = (b[0] & b[1]) & b[1];", {"masked_and": 2}),
        ("b[0] = (b[0] + b[1]) & b[1];", {"masked_add": 1, "masked_and": 1, "refresh": 1}),
        ("b[0] = (b[0] << 3 | b[0] >> 5) & k[0];", {}),
        ("if (b[1] & 2) b[0] ^= 0x1b;", {}),
        ("uint16_t w[2] = {load16_le(b)}; if (b[1] & 2) w[0] ^= 0x1b1; b[0] = w[0] >> 4;", {}),
        ("b[0] = (uint8_t)affine[b[1] & 3];", {}),
        ("b[0] = sbox[b[1] & 15];", {"masked_lookup": 1}),
    ],
)
def test_gadgets_and_refreshes_go_where_they_are_needed(toy, statement, gadgets):
    cipher = unrolled(toy(statement, before=HELPERS))
    assert protect(cipher, choose_extent(cipher, None), 1)[1].gadgets["encrypt"] == gadgets


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("for (unsigned i = 0; i < (x & 3); i++) block[0]++;", "when a loop ends"),
        ("while (x & 1) x >>= 1;", "when a loop ends"),
        ('__asm__ volatile("nop");', "inline assembly"),
        ("void elsewhere(uint8_t *); elsewhere(block);", "elsewhere is called"),
        ("block[x & 7] = 0;", "secret index of the block"),
        ("block[0] = (uint8_t)k[x & 7];", "no table of constants"),
        ("block[0] = (uint8_t)(x % y);", "divides by a secret"),
        ("__builtin_memset(block, 0, x & 7);", "decides a length"),
        ("block[0] = (uint8_t)(x * 0.5);", "float"),
        ("switch (x) { case 1: block[0] = 1; }", "switch"),
        ("*(x & 1 ? block : block + 1) = 0;", "between pointers"),
        ("block[8] = 0;", "outside the block"),
    ],
)
def test_what_cannot_be_masked_is_refused_with_its_line(workspace, statement, words):
    variant = workspace.speck("odd", encrypt=f"\n{statement}")
    with pytest.raises(CipherbenchError, match=rf"inside\.h:2: in cb_encrypt, .*{words}"):
        unrolled(variant)


def test_bad_input_gets_one_message_and_nothing_is_overwritten(workspace):
    wrong = workspace.speck("wrong", encrypt="block[0] ^= 1;")
    mine = workspace.write("taken/masked.c", "mine")
    for variant, out, words in [
        (wrong, "new", "fails the known answer"),
        ("speck-64-128", "new", "name one"),
        ("fantomas/masked_table", "new", "masked already"),
        ("speck-64-128/ref", "taken", "in the way"),
    ]:
        assert workspace.cli("protect", variant, "--order=1", "--full", "--out", out).refused(words)
    assert mine.read_text() == "mine"
    assert not (workspace.path / "new").exists()


def test_without_decryption_all_is_masked_and_that_is_said(toy, cli):
    done = cli("protect", toy("b[0] ^= k[0] & b[1];"), "--order=1", "--out=masked")
    assert "All is masked" in done.stdout
    assert "no cb_decrypt" in done.stdout
    assert cli("check", "./masked", "-p", "host").status == 0


def test_tailored_output_is_an_ordinary_variant_that_leaks_only_without_its_masks(cli):
    made = cli("protect", "simon-128-128/ref", "--order=1", "--out=my simon", "--format=json")
    assert all(row["masked"] < row["instructions"] / 2 for row in made.records)
    (record,) = cli("run", "./my simon", "-p", "cortex-m4", "-s", "block", "--format=json").records
    assert record["checks"] == {"constant-time": "checked", "masking": "checked"}
    assert record["phases"]["encrypt"]["cycles"] <= 49_200  # the paper's 0.41 ms at 120 MHz
    power = ("leak", "power", "./my simon", "-p", "cortex-m4", "--traces=500", "--format=json")
    (verdict,) = cli(*power).records
    assert (verdict["outcome"], verdict["scope"]["unmasked_part"]) == ("checked", "checked")
    assert cli(*power, "--window=round:2").records[0]["figures"]["instructions"] < 400
    assert cli(*power, "--zero-randomness").records[0]["outcome"] == "broken"


def test_the_gadgets_hold_on_machine_code_and_would_not_without_their_barriers(toy, workspace):
    steps = "b[0] ^= k[0]; b[1] ^= b[0] & (b[0] ^ k[1]); b[0] += b[1]; b[1] ^= sbox[b[0] & 15];"
    workspace.cli("protect", toy(steps, before=HELPERS), "--order=1", "--full", "--out=masked")
    power = ("leak", "power", "./masked", "-p", "cortex-m4", "--traces=2000", "--format=json")
    rows = workspace.cli(*power, "--cc=gcc", "--cc=clang").records
    assert [row["outcome"] for row in rows] == ["checked"] * 2
    gadgets = workspace.path / "masked/gadgets.h"
    gadgets.write_text(gadgets.read_text().replace('__asm__ volatile("" : "+r"(x));', ""))
    assert "broken" in [
        r["outcome"] for r in workspace.cli(*power, "--cc=gcc", "--cc=clang").records
    ]


def test_a_study_masks_its_variants(workspace):
    study = 'variants = ["speck-64-128/ref"]\nplatforms = ["mips32"]\nscenarios = ["block"]\n'
    workspace.write("study.toml", study + "protect = [2]\n")
    records = workspace.cli("run", "--study=study.toml", "-j1", "--format=json").records
    assert sorted((r["variant"], r["params"], r["status"]) for r in records) == [
        (f"speck-64-128/{technique}", {"order": 2}, "ok")
        for technique in ("full", "tailored", "tailored_random")
    ]


@pytest.mark.exhaustive
@pytest.mark.parametrize("variant", [*PAPER, "fantomas/ref", "speck-64-128/ref"])
def test_masked_ciphers_pass_their_vectors(cli, variant):
    for folders in protected_folders([variant], (1, 2, 3) if variant in PAPER else (1,)):
        where = ("-p", "cortex-m4", "-p", "mips32", "--set=ram_bytes=1048576", "--timeout=600")
        done = cli("check", *folders, *where, "-j1", "--format=json")
        assert [record["status"] for record in done.records] == ["ok"] * 6, done


@pytest.mark.exhaustive
@pytest.mark.parametrize(("order", "outcome"), [(1, "broken"), (2, "checked")])
def test_pairs_of_samples_break_order_one_and_not_order_two(toy, cli, order, outcome):
    steps = "b[0] ^= k[0]; b[1] ^= b[0] & (b[0] ^ k[1]); b[0] ^= two[b[1] & 3];"
    variant = toy(steps, before="static const uint8_t two[4] = {0, 1, 3, 7};")
    cli("protect", variant, f"--order={order}", "--full", "--out=masked")
    power = ("leak", "power", "./masked", "-p", "cortex-m4", "--traces=20000", "--bivariate")
    assert [row["outcome"] for row in cli(*power, "--format=json").records] == [outcome]
