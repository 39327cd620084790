"""FELICS's accounting, against figures worked out by hand from its rules; and our headers."""

import pytest

JSON = ("--flags=-Os", "--format", "json")
# The block stays as it is, so that every file can be a known number of bytes.
IDENTITY = {
    "constants.h": "#define BLOCK_SIZE 8\n#define KEY_SIZE 10\n#define ROUND_KEYS_SIZE 20\n",
    "test_vectors.c": "char expectedKey[] = {1}, expectedPlaintext[] = {2};\n"
    "char expectedCiphertext[] = {2};\n",
    "implementation.info": "EncryptionKeyScheduleConstants: in_ram\n"
    "EncryptCode: shared, no_such_file\nEncryptConstants: in_rom\n"
    "DecryptCode: shared\nDecryptConstants: in_rom in_ram\n"
    "UseEncryptionKeySchedule: yes\nUseDecryptionKeySchedule: yes\n",
    "in_ram.c": "char table[30] = {1}, zeros[500];\n",
    "in_rom.c": '#include "cipher.h"\nROM_DATA_BYTE box[100] = {1};\n',
    "shared.S": ".text\n.space 1000\n",
    "unlisted.S": ".text\n.space 4000\n",
}
FUNCTIONS = {
    "encryption_key_schedule": ("RunEncryptionKeySchedule", 5),
    "encrypt": ("Encrypt", 10),
    "decryption_key_schedule": ("RunDecryptionKeySchedule", 0),
    "decrypt": ("Decrypt", 20),
}


def write_identity(workspace, name, **changes):
    """Each function is some `nop`s, of 2 bytes and 1 cycle on AVR and MSP430, and a `ret`."""
    for file, text in (IDENTITY | changes).items():
        workspace.write(f"{name}/{file}", text)
    for file, (function, nops) in FUNCTIONS.items():
        code = f".text\n.global {function}\n{function}:\n" + "nop\n" * nops + "ret\n"
        workspace.write(f"{name}/{file}.S", code)


def column(record, key):
    return [phase[key] for phase in record["felics"]["phases"].values()]


@pytest.mark.parametrize(("platform", "empty"), [("atmega128", 7), ("msp430f1611", 8)])
def test_by_object_and_by_what_is_listed(cli, workspace, platform, empty):
    write_identity(workspace, "id")
    result = cli("run", "id", "-p", platform, "-s0", "-s1", "-s2", *JSON)
    assert result.status == 0, result.stderr
    block, cbc, ctr = sorted(result.records, key=lambda record: record["scenario"])
    assert [phase["cycles"] for phase in block["phases"].values()] == [5, 10, 0, 20]
    assert [phase["rom_bytes"] for phase in block["phases"].values()] == [12, 22, 2, 42]
    assert column(block, "cycles") == [5 + empty, 10 + empty, 0, 20 + empty]
    assert column(block, "code_bytes") == [12 + 30, 22 + 1100, 0, 42 + 1130]
    assert column(block, "data_bytes") == [30, 0, 0, 30]
    assert column(block, "stack_bytes") == [0, 0, 0, 0]
    totals = {key: value for key, value in block["felics"].items() if key != "phases"}
    assert totals == {
        "code_bytes": 12 + 22 + 42 + 1130,
        "common_bytes": 10 + 20 + 8,
        "data_bytes": 38 + 30,
        "ram_bytes": 68,
        "cycles": 35 + 3 * empty,
    }
    assert cbc["felics"]["common_bytes"] == 10 + 20 + 128 + 8
    loop = cbc["phases"]["encrypt"]["rom_bytes"] - 22
    assert 0 <= column(cbc, "code_bytes")[1] - 1122 - loop <= 2  # the linker may shorten its call
    assert ctr["felics"]["data_bytes"] == 16 + 8
    assert ctr["felics"]["code_bytes"] > 1122 + 20
    hidden = 1 if platform == "atmega128" else 0
    assert column(ctr, "stack_bytes") == [ctr["phases"]["encrypt"]["stack_bytes"] - hidden]


def test_msp430_cycles_carry_the_overcount_of_the_published_figures(cli, workspace):
    """By TI's table each of these takes 1 cycle. MSPDebug 0.22 counts 3, 2, 2 and 1."""
    write_identity(workspace, "id")
    steps = "add #1, r11\nadd #2, r11\nadd #8, r11\nadd #0, r11"
    workspace.write("id/encrypt.S", f".global Encrypt\nEncrypt:\n{steps}\nret\n")
    (record,) = cli("run", "id", "-p", "msp430f1611", "-s0", *JSON).records
    assert record["phases"]["encrypt"]["cycles"] == 4
    assert record["felics"]["phases"]["encrypt"]["cycles"] == 3 + 2 + 2 + 1 + 8


def test_an_undefined_avr_instruction_passes_with_a_warning(cli, workspace):
    write_identity(workspace, "id")
    steps = "movw r26, r24\nld r26, X+"
    workspace.write("id/encrypt.S", f".global Encrypt\nEncrypt:\n{steps}\nret\n")
    (record,) = cli("run", "id", "-p", "atmega128", "-s0", *JSON).records
    assert record["phases"]["encrypt"]["cycles"] == 1 + 2
    assert "leaves undefined" in str(record["provenance"]["warnings"])


def test_an_unused_key_schedule_and_its_round_keys_cost_nothing(cli, workspace):
    write_identity(workspace, "id", **{"implementation.info": "UseEncryptionKeySchedule: NO\n"})
    (record,) = cli("run", "id", "-p", "atmega128", "-s0", *JSON).records
    assert record["felics"]["phases"]["encrypt_key"] == dict.fromkeys(
        ("code_bytes", "stack_bytes", "data_bytes", "cycles"), 0
    )
    assert record["felics"]["common_bytes"] == 10 + 8
    assert record["phases"]["encrypt_key"]["cycles"] == 5


@pytest.mark.exhaustive
def test_the_scenario_decides_where_tables_lie(cli, sample):
    result = cli("run", sample, "-p", "atmega128", "-s0", "-s1", *JSON)
    assert {r["scenario"]: column(r, "data_bytes")[0] for r in result.records} == {
        "block": 0,
        "cbc": 26,
    }


def test_exports_as_felics_csv(cli, workspace):
    write_identity(workspace, "Toy_64_80_v07")
    cli("run", "Toy_64_80_v07", "-p", "atmega128", "-s0", "--out", "toy.jsonl", *JSON)
    row = cli("table", "toy.jsonl", "--format", "felics").stdout.splitlines()[-1].replace('"', "")
    assert row == "Toy,64,80,07,C+ASM,=-Os,42,1122,0,1172,1206,0,0,0,0,30,0,0,30,38,68,12,17,0,27"


def test_every_rotation(cli, folder):
    lines = []
    for bits, x in ((8, 0x93), (16, 0xB529), (32, 0x9D3A64C1)):
        lines.append(f"volatile uint{bits}_t x{bits} = {x}u;")
        for n in range(1, bits // 2 + 1):
            for way, left in (("l", n), ("r", bits - n)):
                expected = (x << left | x >> bits - left) % 2**bits
                lines.append(f"if (rot{bits}{way}{n}(x{bits}) != {expected}u) block[0]++;")
    headers = '#include "rot8.h"\n#include "rot16.h"\n#include "rot32.h"\n'
    place = folder("rotating", {"decrypt.c": ('#include "rot32.h"\n', headers)})
    text = (place / "decrypt.c").read_text().rstrip().removesuffix("}")
    (place / "decrypt.c").write_text(text + "\n".join(lines) + "\n}\n")
    platforms = ("-patmega128", "-pmsp430f1611", "-pcortex-m3")
    flags = "--flags=-O2 -Wall -Wextra -Werror"
    result = cli("check", place, *platforms, flags, "--format", "json")
    assert [record["reason"] for record in result.records] == [None] * 3


def test_msp430_assembly_finds_its_arguments_where_mspgcc_put_them(cli, workspace):
    """A cipher that XORs the first word with that of the key, in r15 and r14."""
    write_identity(
        workspace,
        "old",
        **{
            "test_vectors.c": "char expectedKey[] = {1}, expectedPlaintext[] = {2};\n"
            "char expectedCiphertext[] = {3};\n"
        },
    )
    for file, (function, _) in FUNCTIONS.items():
        step = "mov @r15, 0(r14)" if "schedule" in file else "xor @r14, 0(r15)"
        workspace.write(f"old/{file}.S", f".global {function}\n{function}:\n{step}\nret\n")
    result = cli("run", "old", "-p", "msp430f1611", "-s1", "-s2", *JSON)
    assert [record["reason"] for record in result.records] == [None] * 2


@pytest.mark.exhaustive
def test_msp430_assembly_in_the_dialect_of_mspgcc(cli, folder):
    code = 'asm volatile("mov 0(r12), r15\\n mov.b &%c[t], r15" :: [t] "" (counters));\n(void)key,'
    place = folder("old", {"decryption_key_schedule.c": ("(void)key,", code)})
    (record,) = cli("run", place, "-p", "msp430f1611", "-s0", *JSON).records
    assert record["status"] == "ok", record["reason"]
    assert record["phases"]["decrypt_key"]["cycles"] == 2 + 3  # indirect, and not indexed
