"""What real libraries do is counted, refused or named. Each test plants such code."""

import re
import shutil
import subprocess

import pytest

from cipherbench.errors import CipherbenchError
from support import ROOT, SPECK
from support.planted import (
    BARE_METAL,
    LINUX,
    attempt,
    everywhere,
    measure,
    notes,
    on,
    warnings,
)

SLACK = 64  # bytes of code to use what is planted, and of padding
PLAIN = "speck-64-128/ref"


def growth(record, platform):
    """Returns by how much ROM, and RAM apart from the stack, exceed those of the plain cipher."""

    def sizes(each):
        return each.rom_bytes, each.ram_bytes - max(p.stack_bytes for p in each.phases.values())

    return [a - b for a, b in zip(sizes(record), sizes(measure(PLAIN, platform)), strict=True)]


def section(name):
    return f'__attribute__((section("{name}")))'


@everywhere
def test_sections_of_any_name_count(workspace, platform):
    variant = workspace.speck(
        "sections",
        before=f"""
            {section(".stack_tables")} const uint8_t table[1000] = {{7}};
            {section("my_state")} volatile uint8_t state[300] = {{9}};
            {section(".noinit")} volatile uint8_t work[500];
            {section(".fast")} __attribute__((noinline)) uint8_t pass(uint8_t x)
            {{ __asm__ volatile("" : "+r"(x)); return x; }}
            __asm__(".pushsection .scratch, \\"aw\\", %nobits\\n.global scratch\\n"
                    "scratch: .space 200\\n.popsection");
            extern volatile uint8_t scratch[];
            #include <cipherbench/flash.h>""",
        encrypt="const uint8_t *volatile at = table; work[0] = scratch[0];"
        "block[0] ^= pass(cb_flash8(at) ^ state[0] ^ 7 ^ 9);",
    )
    record = measure(variant, platform)
    rom, ram = growth(record, platform)
    assert 1300 <= rom < 1300 + 3 * SLACK
    assert 1000 <= ram < 1000 + SLACK
    assert warnings(record) == []
    assert ("`.fast`" in str(notes(record))) == (
        platform.split()[0] in [*BARE_METAL, "cortex-m0plus"]
    )


@on("cortex-m3", "msp430f1611", "vexriscv", also=["cortex-m3 clang", "arduino-due"])
@pytest.mark.parametrize("name", [".ramfunc", ".data.code"])
def test_a_function_in_ram_counts_as_ram_and_rom(workspace, platform, name):
    declaration = f"{section(name)} void cb_encrypt(uint8_t *, const void *);"
    rom, ram = growth(measure(workspace.speck("in_ram", before=declaration), platform), platform)
    assert abs(rom) <= 8
    assert abs(ram - measure(PLAIN, platform).phases["encrypt"].rom_bytes) <= 8


@pytest.mark.parametrize(
    ("before", "encrypt", "cause"),
    [
        (f"{section('.data.code')} void cb_encrypt(uint8_t *, const void *);", "", "code in RAM"),
        (
            f"{section('.tables')} const uint8_t table[2] = {{0x5A}};",
            "const uint8_t *volatile at = table; block[0] ^= *at ^ 0x5A;",
            "`.tables` lies in flash",
        ),
    ],
)
def test_what_avr_cannot_do_is_named(workspace, before, encrypt, cause):
    record = attempt(workspace.speck("avr", before=before, encrypt=encrypt), "atmega128")
    assert record.failed
    assert cause in record.reason


@everywhere
@pytest.mark.parametrize("given", [0, 200])
def test_thread_local_data_works_and_counts(workspace, platform, given):
    with_values = f"__thread volatile uint8_t given[{given}] = {{5}};" if given else ""
    variant = workspace.speck(
        "local",
        before=f"{with_values} _Thread_local _Alignas(16) volatile uint8_t zeroed[400];",
        encrypt="block[0] ^= zeroed[399] ^ zeroed[0]; zeroed[1] = 1;"
        "volatile uintptr_t at = (uintptr_t)zeroed; block[1] ^= at % 16;"
        + ("block[2] ^= given[0] ^ 5;" if given else ""),
    )
    record = measure(variant, platform)
    rom, ram = growth(record, platform)
    assert given <= rom < given + 2 * SLACK
    assert 400 + given <= ram < 400 + given + SLACK
    assert warnings(record) == []


CONSTRUCTOR = """static volatile uint8_t table[40];
__attribute__((constructor)) static void fill(void) { table[3] = 9; }
__attribute__((destructor)) static void wipe(void) { table[3] = 0; }"""


@everywhere
def test_a_constructor_runs_and_is_named(workspace, platform):
    variant = workspace.speck("made", before=CONSTRUCTOR, encrypt="block[0] ^= table[3] ^ 9;")
    record = measure(variant, platform)
    (warning,) = warnings(record)
    assert "constructor `fill`" in warning
    assert 40 <= growth(record, platform)[1] < 40 + SLACK


def test_constructors_run_in_the_order_of_their_priorities(workspace):
    before = """static volatile uint8_t n;
        __attribute__((constructor)) static void last(void) { n += 1; }
        __attribute__((constructor(300))) static void second(void) { n *= 3; }
        __attribute__((constructor(200))) static void first(void) { n = 2; }"""
    measure(workspace.speck("order", before=before, encrypt="block[0] ^= n ^ 7;"), "cortex-m3")


def test_a_released_linker_script_runs_assert_and_malloc_and_names_a_constructor(workspace):
    released = ROOT / "tests/formats/workspace-0.1.0/platforms"
    shutil.copytree(released, workspace.path / "platforms")
    heap = workspace.speck("heap", before=HEADERS, encrypt=f"assert(block); {ALLOCATES}")
    assert growth(measure(heap, "lab-board"), "lab-board")[1] >= 600
    variant = workspace.speck("made", before=CONSTRUCTOR, encrypt="block[0] ^= table[3] ^ 9;")
    record = attempt(variant, "lab-board")
    assert record.status == "wrong_output"
    assert "constructor, which the platform's linker script leaves out" in record.reason


HEADERS = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>"
ALLOCATES = "uint8_t *volatile room = malloc(600); room[599] = 1; free(room);"


@on(*BARE_METAL, "host", also=["cortex-m0plus", "cortex-m3 clang"])
def test_an_assertion_that_holds_costs_little(workspace, platform):
    record = measure(workspace.speck("holds", before=HEADERS, encrypt="assert(x | y);"), platform)
    assert warnings(record) == []
    assert growth(record, platform)[0] < 500  # most of it is the file's name


@on(*BARE_METAL)
def test_an_assertion_that_fails_is_named(workspace, platform):
    record = attempt(workspace.speck("fails", before=HEADERS, encrypt="assert(x == y);"), platform)
    assert record.status == "crashed"
    assert re.search(r"assertion.* in cb_encrypt\b", record.reason)


@on("cortex-m3", "atmega128", "vexriscv", "cortex-a53", also=["cortex-m3 clang", "mips32"])
def test_much_of_the_c_library_is_named(workspace, platform):
    encrypt = 'printf("%x\\n", block[0]); fprintf(stderr, "%x", block[1]);'
    variant = workspace.speck("prints", before=HEADERS, encrypt=encrypt)
    assert re.search(r"C library .* through .*`printf`", str(warnings(measure(variant, platform))))


def test_printing_links_on_the_msp430(workspace):
    encrypt = 'printf("%x\\n", block[0]); printf("end\\n"); fprintf(stderr, "two");'
    measure(workspace.speck("prints", before=HEADERS, encrypt=encrypt), "msp430f1611")


def test_an_assertion_in_static_glibc_is_named_with_its_remedy(workspace):
    variant = workspace.speck("holds", before=HEADERS, encrypt="assert(x | y);")
    (warning,) = warnings(measure(variant, "cortex-a53"))
    assert "`__assert_fail`" in warning and "-DNDEBUG" in warning
    assert warnings(measure(variant, "cortex-a53", flags="-O2 -DNDEBUG")) == []


@on("cortex-m0plus", "atmega128")
def test_the_compilers_own_routines_earn_no_warning(workspace, platform):
    encrypt = "volatile uint64_t n = x, d = 3; n = n / d * d % y; volatile double f = x; f = f / y;"
    assert warnings(measure(workspace.speck("divide", encrypt=encrypt), platform)) == []


@on(*BARE_METAL, also=["cortex-m0plus", "cortex-m3 clang"])
def test_the_heap_counts_as_ram(workspace, platform):
    record = measure(workspace.speck("heap", before=HEADERS, encrypt=ALLOCATES), platform)
    assert 600 <= growth(record, platform)[1] < 600 + 3 * SLACK
    assert record.phases["encrypt"].ram_bytes > 600 > record.phases["encrypt_key"].ram_bytes
    assert warnings(record) == []


@on("atmega128", "msp430f1611")
def test_our_allocator_reuses_and_joins_free_blocks(workspace, platform):
    encrypt = """uint8_t *volatile a = malloc(100), *volatile b = malloc(101);
        uint8_t *volatile c = calloc(3, 3);
        block[0] ^= c[8]; c[8] = 4; free(a); free(b);
        a = malloc(150); b = malloc(40);
        for (int i = 0; i < 150; i++) a[i] = 0xFF;
        for (int i = 0; i < 40; i++) b[i] = 0xFF;
        c = realloc(c, 30); block[1] ^= c[8] ^ 4; block[2] ^= (uint8_t)~(a[149] & b[0]);
        free(a); free(b); free(c);"""
    record = measure(workspace.speck("reuse", before=HEADERS, encrypt=encrypt), platform)
    assert 210 <= growth(record, platform)[1] < 280  # 430 bytes are asked for in all


@on(*BARE_METAL)
def test_a_full_heap_is_named(workspace, platform):
    encrypt = "for (;;) { uint8_t *volatile room = malloc(1000); (void)room; }"
    record = attempt(workspace.speck("greedy", before=HEADERS, encrypt=encrypt), platform)
    assert (record.status, record.reason[:16]) == ("crashed", "the heap is full")


@on(*LINUX)
@pytest.mark.parametrize("flags", ["-O2", "-O2 -flto"])
def test_the_heap_is_named_under_linux(workspace, platform, flags):
    variant = workspace.speck("heap", before=HEADERS, encrypt=ALLOCATES)
    assert re.search(
        r"heap with .*`(m|c)alloc`", str(warnings(measure(variant, platform, flags=flags)))
    )


def test_an_allocation_that_no_phase_reaches_earns_no_warning(workspace):
    before = f'{HEADERS}\nvoid *unused(void) {{ puts("a"); return malloc(9); }}'
    for platform in LINUX:
        assert warnings(measure(workspace.speck("unused", before=before), platform)) == []


@pytest.mark.parametrize(
    ("platform", "size"),
    [("cortex-m3", 2_000_000), ("atmega128", 5000), ("msp430f1611", 12_000), ("vexriscv", 200_000)],
)
def test_a_frame_larger_than_ram_is_refused_though_only_its_top_is_used(workspace, platform, size):
    encrypt = f"uint8_t room[{size}], *top = room + {size - 1}; *top = block[0];"
    encrypt += '__asm__ volatile("" :: "r"(top) : "memory");'
    record = attempt(workspace.speck("huge", encrypt=encrypt), platform)
    assert record.status == "crashed"
    assert "stack overflow" in record.reason


STORES_BELOW = {
    "cortex-m0plus": "mov r3, sp; sub r3, #200; sub r3, #200; str r3, [r3]",
    "cortex-m3": "strd r0, r1, [sp, #-400]",
    "atmega128": "in r26, 61\\n in r27, 62\\n subi r26, 143\\n sbci r27, 1\\n st X, r1",
    "vexriscv": "sw zero, -400(sp)",
    "msp430f1611": "mov r4, -400(r1)",
    "host": "movq $0, -400(%rsp)",
    "cortex-a53": "sub x9, sp, #400; str xzr, [x9]",
}


@on(*STORES_BELOW)
def test_data_below_the_stack_pointer_counts(workspace, platform):
    if platform == "host" and "x86-64" not in subprocess.getoutput("uname -m").replace("_", "-"):
        pytest.skip("the planted instruction is x86-64's")
    used = {"cortex-a53": '"x9"', "cortex-m0plus": '"r3", "cc"', "atmega128": '"r26", "r27"'}
    clobbers = f" ::: {used[platform]}" if platform in used else ""
    encrypt = f'__asm__ volatile("{STORES_BELOW[platform]}"{clobbers});'
    record = measure(workspace.speck("below", encrypt=encrypt), platform)
    assert 400 <= record.phases["encrypt"].stack_bytes < 400 + SLACK


LAZY = """static struct { uint8_t built; volatile uint8_t entries[100]; } table;
static uint8_t look_up(void)
{
    for (uint8_t i = 0; table.built != 1 && i < 100; i++)
        table.entries[i] = i + 1;
    table.built = 1;
    return table.entries[50];
}"""


@everywhere
def test_a_table_built_on_first_use_is_named(workspace, platform):
    variant = workspace.speck("lazy", before=LAZY, encrypt="block[0] ^= look_up() ^ 51;")
    record = measure(variant, platform)
    (warning,) = warnings(record)
    assert "first call of `encrypt`" in warning and "`table`" in warning
    if not platform.startswith("host") and record.phases["encrypt"].instructions:
        extra = int(re.search(r"takes ([\d,]+)", warning)[1].replace(",", ""))
        assert 200 <= extra < 4000  # a hundred turns of a short loop


@on("cortex-m3", "host")
def test_a_first_use_is_named_under_link_time_optimisation(workspace, platform):
    variant = workspace.speck("lazy", before=LAZY, encrypt="block[0] ^= look_up() ^ 51;")
    assert "first call" in str(warnings(measure(variant, platform, flags="-O2 -flto")))


def with_key_schedule(workspace, name, text, encrypt=""):
    """Returns a variant whose cb_encrypt_key is `text`, in which `expand` is the right one."""
    variant = workspace.speck(name, before="#define cb_encrypt_key expand", encrypt=encrypt)
    head = "#include <cipherbench/block.h>\n#include <string.h>\n"
    head += "void expand(void *, const uint8_t *);\n"
    workspace.write(f"ciphers/{variant}/key.c", head + text)
    return variant


@on("cortex-m3", "host", also=["atmega128", "msp430f1611", "vexriscv", "cortex-a53"])
def test_round_keys_kept_for_the_last_key_are_named(workspace, platform):
    text = """static uint8_t last[16];
        static uint32_t expanded[27];
        void cb_encrypt_key(void *round_keys, const uint8_t *key)
        {
            if (!expanded[1] || memcmp(last, key, 16))
                expand(expanded, memcpy(last, key, 16));
            memcpy(round_keys, expanded, 108);
        }"""
    (warning,) = warnings(measure(with_key_schedule(workspace, "cached", text), platform))
    assert "first call of `encrypt_key`" in warning and "`expanded`" in warning


@on("cortex-m3", "host")
def test_a_static_work_area_and_a_counter_earn_no_warning(workspace, platform):
    variant = workspace.speck(
        "scratch",
        before="static volatile uint8_t work[64]; static volatile uint64_t calls;",
        encrypt="for (int i = 0; i < 64; i++) work[i] = block[i % 8]; calls++;",
    )
    assert warnings(measure(variant, platform)) == []


def test_a_table_that_round_keys_in_flash_leave_unbuilt_is_named(workspace):
    text = """volatile uint8_t built;
        void cb_encrypt_key(void *round_keys, const uint8_t *key)
        { built = 1; expand(round_keys, key); }"""
    encrypt = "extern volatile uint8_t built; block[0] ^= built ^ 1;"
    record = attempt(with_key_schedule(workspace, "unbuilt", text, encrypt), "cortex-m3", "ctr")
    assert record.status == "wrong_output"
    assert "static variables `built`" in record.reason


@everywhere
def test_functions_that_share_a_section_with_used_code_are_named(workspace, platform):
    shared = section(".text.all")
    before = "\n".join(
        f"{shared} void {name}({types});"
        for name, types in [
            ("cb_encrypt_key", "void *, const uint8_t *"),
            ("cb_encrypt", "uint8_t *, const void *"),
            ("cb_decrypt", "uint8_t *, const void *"),
        ]
    )
    variant = workspace.speck("shared", before=before)
    record = measure(variant, platform)
    (warning,) = warnings(record)
    assert "no phase reaches: `cb_decrypt`. They share the section `.text.all`" in warning
    said = int(re.search(r"about (\d+) bytes", warning)[1])
    assert abs(said - growth(record, platform)[0]) <= 32


def test_a_shared_section_that_is_all_used_earns_only_a_note(workspace):
    assembly = """.syntax unified; .thumb; .text
        .global entry, helper, other
        .thumb_func
        entry: push {lr}; bl helper; pop {pc}
        .thumb_func
        helper: .rept 40; nop; .endr; bx lr
        .thumb_func
        other: .rept 50; nop; .endr; bx lr
    """
    before = "void entry(void), other(void);"
    variant = workspace.speck("asm", before=before, encrypt="entry();", files={"a.S": assembly})
    assert "about 102 bytes in its ROM that no phase reaches: `other`." in str(
        warnings(measure(variant, "cortex-m3"))
    )
    source = workspace.path / f"ciphers/{variant}/speck.c"
    source.write_text(re.sub(r"(void cb_decrypt\(.*\n\{)", r"\1 other();", source.read_text()))
    record = measure(variant, "cortex-m3", "block")
    assert warnings(record) == []
    assert "the ROM of `encrypt`, `decrypt` holds other phases' code" in str(notes(record))


def test_include_folders_are_searched(workspace):
    variant = workspace.speck(
        "tree",
        before="#include <speck/limits.h>",
        manifest='include_folders = ["api/include"]',
        files={"api/include/speck/limits.h": ""},
    )
    assert measure(variant, "cortex-m3").cycles == measure(PLAIN, "cortex-m3").cycles


def test_a_copy_finds_the_include_folders_outside_its_origin(workspace):
    workspace.write("vendor/include/limits_of_speck.h", "")
    manifest = 'cipher = "speck-64-128"\ninclude_folders = ["../vendor/include"]'
    variant = workspace.speck("tree", before="#include <limits_of_speck.h>", manifest=manifest)
    (workspace.path / "ciphers" / variant).rename(workspace.path / "outside")
    assert workspace.cli("new", "speck-64-128/copy", "--from", "./outside").status == 0
    measure("speck-64-128/copy", "cortex-m3")


COMPILERS = {
    "host": ["gcc", "-fno-pie", "-fcf-protection=none"],
    "cortex-m3": ["arm-none-eabi-gcc", "-mcpu=cortex-m3", "-mthumb"],
}


@on(*COMPILERS)
def test_an_archive_is_linked_as_built_and_a_new_one_is_noticed(workspace, platform):
    folder = workspace.write(
        "ciphers/speck-64-128/built/variant.toml",
        'round_key_bytes = 108\narchives = ["lib/libspeck.a"]',
    ).parent
    source = workspace.write("speck.c", SPECK)
    (folder / "lib").mkdir()

    def build(*flags):
        include = f"-I{ROOT}/scenarios/include"
        sizes = ("-DCB_BLOCK_BYTES=8", "-DCB_KEY_BYTES=16", "-DCB_ROUND_KEY_BYTES=108")
        subprocess.run([*COMPILERS[platform], *flags, *sizes, include, "-c", source], check=True)
        subprocess.run(["ar", "rcs", folder / "lib/libspeck.a", "speck.o"], check=True)
        return measure("speck-64-128/built", platform, flags="-O0")

    apart = build("-O2", "-ffunction-sections")
    assert apart.rom_bytes == measure(PLAIN, platform).rom_bytes
    assert warnings(apart) == [] and "`libspeck.a` as it was built" in str(notes(apart))
    together = build("-O2")
    assert "`cb_decrypt`" in str(warnings(together))
    assert together.provenance["source_digest"] != apart.provenance["source_digest"]


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ('include_folders = ["incude"]', "'incude', which is no folder. Did you mean include"),
        ('archives = ["absent.a"]', "'absent.a', which does not exist"),
        ('archives = ["speck.c"]', "'speck.c', which is no static library"),
        ('archives = ["thin.a"]', "thin archive"),
    ],
)
def test_bad_folders_and_archives_are_refused(workspace, manifest, words):
    files = {"include/a.h": "", "thin.a": "!<thin>\n"}
    with pytest.raises(CipherbenchError, match=words):
        attempt(workspace.speck("bad", manifest=manifest, files=files), "host")


def test_sources_may_be_patterns(workspace):
    """The library lies outside the variant, and a copy of the variant still finds it."""
    workspace.write("lib/src/one.c", "int one(void) { return 1; }")
    workspace.write("lib/src/deep/two.c", "int two(void) { return 2; }")
    workspace.write("lib/src/notes.txt", "No source.")
    name = workspace.speck(
        "tree",
        before="int one(void), two(void);",
        encrypt="block[0] ^= one() + two() - 3;",
        manifest='sources = ["*.c", "../../../lib/src/**/*"]',
    )
    assert workspace.cli("new", "speck-64-128/copy", "--from", name).status == 0
    assert workspace.cli("check", name, "speck-64-128/copy", "-p", "cortex-m4").status == 0


def test_a_pattern_that_matches_nothing_is_named(workspace):
    name = workspace.speck("tree", manifest='sources = ["speck.c", "scr/*.c"]')
    result = workspace.cli("check", name, "-p", "cortex-m4")
    assert result.status == 2
    assert "'scr/*.c'" in result.stderr
