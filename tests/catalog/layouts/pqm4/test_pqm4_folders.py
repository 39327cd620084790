"""Toy schemes in the layouts of pqm4 and PQClean, and as lone folders, with planted faults."""

import hashlib

import pytest
from catalog.kinds.test_randomised import KEM, KEM_ANSWER, SIGNATURE, entry, run

from cipherbench.catalog.kinds.randomised import FIRST_SEED

SIZES = {
    "crypto_kem": {"PUBLICKEYBYTES": 48, "SECRETKEYBYTES": 48, "CIPHERTEXTBYTES": 33, "BYTES": 33},
    "crypto_sign": {"PUBLICKEYBYTES": 1, "SECRETKEYBYTES": 48, "BYTES": 4},
}
DECAPSULATION = "for (int i = 0; i < 33; i++) ss[i] = ct[i] ^ sk[i];"


def folder(workspace, path, *changes, operation="crypto_kem", prefix="", before=""):
    """Writes a folder of the toy, with its names in the namespace `prefix`."""
    code = (KEM if operation == "crypto_kem" else SIGNATURE).split("\n", 2)[2]
    for old, new in changes:
        assert old in code
        code = code.replace(old, new)
    sizes = (f"#define {prefix}CRYPTO_{key} ({n - 1} + 1)\n" for key, n in SIZES[operation].items())
    workspace.write(f"{path}/api.h", "#include <stddef.h>\n#include <stdint.h>\n" + "".join(sizes))
    code = code.replace("int crypto_", f"int {prefix}crypto_")
    workspace.write(
        f"{path}/toy.c", f'#include "api.h"\n#include "randombytes.h"\n{before}\n{code}'
    )
    return path


@pytest.fixture
def checkout(workspace):
    """pqm4 holds mupq, which holds PQClean, which has the toy's `clean` and its known answer."""
    workspace.write("pqm4/mk/config.mk", "CPPFLAGS += -DFROM_MAKEFILE=33\n")
    scheme = "pqm4/mupq/pqclean/crypto_kem/toy"
    folder(workspace, f"{scheme}/clean", prefix="PQCLEAN_TOY_CLEAN_")
    workspace.write(f"{scheme}/PQCkemKAT_48.rsp", entry(KEM_ANSWER))
    return "pqm4/crypto_kem/toy"


def test_a_folder_is_checked_against_clean_and_follows_its_links(workspace, checkout):
    fast = folder(workspace, f"{checkout}/m4", ("i < 33", "i < FROM_MAKEFILE"))
    linked = workspace.path / checkout / "m4stack"
    linked.mkdir()
    for name in ("api.h", "toy.c"):
        (linked / name).symlink_to(f"../m4/{name}")
    one, other = (run(each, platforms="nucleo-l4r5zi", inputs=2) for each in (fast, str(linked)))
    assert (one["status"], other["status"]) == ("ok", "ok"), (one["reason"], other["reason"])
    assert (one["variant"], other["variant"]) == ("toy/m4", "toy/m4stack")
    assert "toy/clean" in one["provenance"]["checked_against"]
    assert one["cycles"] == other["cycles"] and 0 < one["own_size"]["text_bytes"] < one["rom_bytes"]


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ([(DECAPSULATION, DECAPSULATION + "ss[7] ^= 1;")], "wrong_output", "crypto_kem_dec"),
        (
            [("ct[i] ^ pk", "~ct[i] ^ pk"), ("ct[i] ^ sk", "~ct[i] ^ sk")],
            "wrong_output",
            "known answer",
        ),
        (
            [("randombytes(ct, 33)", "randombytes(ct, 33), ct[33] = 0")],
            "crashed",
            "outside a buffer",
        ),
    ],
)
def test_a_planted_fault_fails_by_name(workspace, checkout, changes, status, words):
    record = run(folder(workspace, f"{checkout}/m4", *changes), inputs=1)
    assert record["status"] == status and words in record["reason"], record["reason"]


@pytest.mark.parametrize(
    ("check", "status"), [("if (sm[0] != ", "ok"), ("if (0 * ", "wrong_output")]
)
def test_a_signature_that_is_not_verified_is_found(workspace, check, status):
    record = run(folder(workspace, "mine", ("if (sm[0] != ", check), operation="crypto_sign"))
    assert record["status"] == status, record["reason"]


@pytest.mark.parametrize(("has_macro", "length"), [(1, "size_t"), (0, "unsigned long long")])
def test_lengths_have_the_type_that_the_header_chooses(workspace, has_macro, length):
    changes = [
        (f"size_t {name}", f"{length} {name}") for name in ("*smlen", "*mlen", "mlen", "smlen")
    ]
    path = folder(workspace, "mine", *changes, operation="crypto_sign")
    declared = "int crypto_sign_open(uint8_t *, {0} *, const uint8_t *, {0}, const uint8_t *);"
    short, long = map(declared.format, ("size_t", "unsigned long long"))
    header = (workspace.path / path / "api.h").read_text()
    workspace.write(f"{path}/api.h", f"{header}#if {has_macro}\n{short}\n#else\n{long}\n#endif\n")
    record = run(path, platforms="cortex-m4")
    assert record["status"] == "ok", record["reason"]


@pytest.mark.parametrize("name", ["aes.c", "sha2.c"])
def test_shared_code_that_needs_assembly_gives_way_to_pqcleans(workspace, checkout, name):
    for common in ("pqm4/mupq/common", "pqm4/mupq/pqclean/common"):
        workspace.write(f"{common}/fips202.c", "")
    workspace.write(
        f"pqm4/mupq/common/{name}", "int asm_(void); int shared(void) { return asm_(); }"
    )
    workspace.write(f"pqm4/mupq/pqclean/common/{name}", "int shared(void) { return 0; }")
    calls = (DECAPSULATION, f"if (shared()) return 1; {DECAPSULATION}")
    path = folder(workspace, "pqm4/mupq/crypto_kem/toy/ref", calls, before="int shared(void);")
    record = run(path, platforms="host")
    assert record["status"] == "ok", record["reason"]


def test_the_digest_of_meta_yml_is_a_known_answer(workspace):
    """This toy draws nothing, so its answer to NIST's first seed is plain to see."""
    changes = [(f"randombytes({name}", f"fill({name}") for name in ("sk", "ct")]
    before = "static void fill(uint8_t *to, int n) { while (n--) to[n] = 7; }"
    path = folder(workspace, "PQClean/crypto_kem/toy/clean", *changes, before=before)
    key = bytes([7] * 48)
    answer = entry({"seed": FIRST_SEED, "pk": key, "sk": key, "ct": key[:33], "ss": bytes(33)})
    for text, status in ((answer, "ok"), (answer + " ", "wrong_output")):
        digest = hashlib.sha256(text.encode()).hexdigest()
        workspace.write("PQClean/crypto_kem/toy/META.yml", f"nistkat-sha256: {digest}\n")
        record = run(path, inputs=1)
        assert record["status"] == status, record["reason"]


def test_the_fpu_is_storage_whose_registers_must_be_restored(workspace, checkout):
    def through(name, register):
        move = f'__asm__ volatile("vmov {register}, %0; vmov %0, {register}" : "+r"(sk));'
        return folder(workspace, f"{checkout}/{name}", (DECAPSULATION, move + DECAPSULATION))

    sound, faulty = through("m4f", "s2"), through("m4fbad", "s17")
    assert run(sound, platforms="nucleo-l4r5zi", inputs=1)["status"] == "ok"
    assert run(sound, platforms="cortex-m3", inputs=1)["status"] == "unsupported"
    assert "not restored" in run(faulty, platforms="nucleo-l4r5zi", inputs=1)["reason"]


def timing(workspace, path, *options):
    command = ("leak", "timing", path, "-p", "nucleo-l4r5zi", "--format=json", *options)
    return [{f["kind"] for f in each["findings"]} for each in workspace.cli(*command).records]


def test_a_secret_is_followed_through_the_fpu(workspace):
    code = """uint32_t x = sk[0], y; static volatile uint8_t table[256];
        __asm__ volatile("vmov s3, %1; vmov.f32 s4, s3; vmov %0, s4" : "=r"(y) : "r"(x));
        (void)table[y];"""
    path = folder(workspace, "mine", (DECAPSULATION, code + DECAPSULATION))
    assert timing(workspace, path) == [{"address"}]


def test_a_division_of_a_secret_is_found_where_the_compiler_emits_one(workspace):
    """As in KyberSlash. At -O2, gcc multiplies by the reciprocal."""
    code = "static volatile unsigned bit; bit = ((sk[0] << 5) + 1664u) / 3329;"
    path = folder(workspace, "mine", (DECAPSULATION, code + DECAPSULATION))
    assert timing(workspace, path, "--flags=-Os", "--flags=-O2") == [{"division"}, set()]


def test_a_result_can_be_declared_public_from_outside(workspace):
    before = "__attribute__((noinline)) int is_small(const uint8_t *key) { return key[0] >> 7; }"
    code = "static volatile int seen; if (is_small(sk)) seen = 1, seen = 2;"
    path = folder(workspace, "mine", (DECAPSULATION, code + DECAPSULATION), before=before)
    assert timing(workspace, path) == [{"branch"}]
    assert timing(workspace, path, "--public", "is_small") == [set()]


def test_a_lone_folder_gets_sha_3_sha_2_and_aes(workspace):
    """The toy's key pair fails unless each output is right."""
    message, checks = bytes(n % 256 for n in range(300)), []
    outputs = {
        **{
            f"{name}(out, in, 300)": hashlib.new(name, message).digest()
            for name in ("sha224", "sha256", "sha384", "sha512", "sha3_256", "sha3_384", "sha3_512")
        },
        "shake128(out, 200, in, 300)": hashlib.shake_128(message).digest(200),
        "shake256(out, 200, in, 300)": hashlib.shake_256(message).digest(200),
        "sha512ctx c; sha512_inc_init(&c); sha512_inc_blocks(&c, in, 1);"
        "sha512_inc_finalize(out, &c, in + 128, 172)": hashlib.sha512(message).digest(),
        "shake128ctx c; shake128_absorb(&c, in, 300); shake128_squeezeblocks(out, 1, &c);"
        "shake128_squeezeblocks(out + 168, 1, &c)": hashlib.shake_128(message).digest(336),
    }
    # FIPS 197, appendix C.
    ciphertexts = {
        128: "69c4e0d86a7b0430d8cdb78070b4c55a",
        192: "dda97ca4864cdfe06eaf70a0ec0d7191",
        256: "8ea2b7ca516745bfeafc49904b496089",
    }
    for bits, text in ciphertexts.items():
        use = f"aes{bits}ctx c; aes{bits}_ecb_keyexp(&c, in); aes{bits}_ecb(out, block, 1, &c)"
        outputs[use] = bytes.fromhex(text)
    for use, output in outputs.items():
        literal = "".join(f"\\x{byte:02x}" for byte in output)
        checks.append(f'{{ {use}; if (memcmp(out, "{literal}", {len(output)})) return 1; }}')
    code = """uint8_t in[300], out[336], block[16];
        for (int i = 0; i < 300; i++) in[i] = i, block[i % 16] = i % 16 * 17;"""
    change = ("randombytes(sk, 48);", "\n".join([code, *checks, "randombytes(sk, 48);"]))
    before = "".join(f"#include <{name}.h>\n" for name in ("string", "fips202", "sha2", "aes"))
    record = run(folder(workspace, "mine", change, before=before), inputs=1)
    assert record["status"] == "ok", record["reason"]
    assert (
        record["phases"]["keypair"]["hashing_cycles"] > 0.9 * record["phases"]["keypair"]["cycles"]
    )
    assert "cipherbench's plain C" in str(record["provenance"]["warnings"])


def test_results_go_to_pqm4s_csv_and_back(workspace, checkout):
    cli, path = workspace.cli, folder(workspace, f"{checkout}/m4")
    (record,) = cli("run", path, "-p", "nucleo-l4r5zi", "--out", "a.jsonl", "--format=json").records
    text = cli("table", "a.jsonl", "--format", "pqm4").stdout
    cycles = record["phases"]["keypair"]["cycles"]
    assert f"toy (10 executions),m4,{cycles},{cycles},{cycles}," in text
    workspace.write("benchmarks.csv", text.partition("\n")[2].replace(str(cycles), str(2 * cycles)))
    compared = cli("compare", "a.jsonl", "--published", "benchmarks.csv")
    assert f"{2 * cycles:,}" in compared.stdout, compared
