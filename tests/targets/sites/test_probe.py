"""Boards that are only described, and that talk through the real OpenOCD or pyOCD."""

import fcntl
import json
import subprocess

import pytest

import cipherbench
from cipherbench.catalog.catalog import Catalog
from cipherbench.errors import CipherbenchError
from cipherbench.experiments.measure import measure
from cipherbench.experiments.run_cell import run_cell
from cipherbench.model.chips import FlashTiming, Loading
from cipherbench.sweep.plan import Plan, Request
from cipherbench.targets.doctor import examine_boards
from cipherbench.targets.sites.board import NamedBoards
from cipherbench.targets.sites.boards import Boards
from cipherbench.targets.sites.loaders import openocd_setup
from cipherbench.targets.sites.local import LOCAL
from cipherbench.targets.sites.probe import lock_file
from support.processes import cluster
from support.virtual import pyocd_probe
from support.virtual.chips import Samd21, Stm32f407

M0PLUS = {
    "core": "cortex-m0plus",
    "target": "target/at91samdXX.cfg",
    "flash": {"start": 0x2000, "size": "248K"},
    "ram": {"start": 0x2000_0000, "size": "32K"},
}
M4 = {
    "core": "cortex-m4",
    "target": "target/stm32f4x.cfg",
    "flash": {"start": 0x0800_0000, "size": "1M"},
    "ram": {"start": 0x2000_0000, "size": "128K"},
}
CHIPS = {"cortex-m0plus": (Samd21, M0PLUS), "cortex-m4": (Stm32f407, M4)}
#: With the block cipher, one variant of each kind.
KINDS = ["ascon-aead128/interleaved", "sha-256/ref", "shake128/ref", "chacha20/ref", "poly1305/ref"]
KINDS += ["ml-kem-512/ref", "x25519/radix32", "ed25519/radix32"]


def described(lab, real="cortex-m4", chip=(), **keys):
    """Its flash is as fast as that of the core's plain model."""
    sort, description = CHIPS[real]
    board = lab.add("mine", sort(wait_states=0, flash=FlashTiming(), **dict(chip)))
    board.describe(**description | keys)
    return board


def figures(result):
    assert result.status == 0, result
    keys = ("variant", "scenario", "cycles", "rom_bytes", "ram_bytes", "phases", "checks")
    return sorted([record.get(key) for key in keys] for record in result.records)


@pytest.mark.parametrize("core", CHIPS)
def test_a_described_board_gives_the_simulators_figures(lab, core):
    described(lab, core)
    result = lab.run("-s", "ctr", "--board", "mine")
    assert figures(result) == figures(lab.run("-s", "ctr", "-p", core))
    for record in result.records:
        facts = record["provenance"]
        assert (record["platform"], record["clock"], facts["cpu"]) == ("mine", "model", core)
        assert [facts[key] for key in ("clock_hz", "wait_states", "caches")] == [None] * 3
        assert "Not known of this board: clock rate, wait states, caches" in facts["accuracy"]
        assert "retried_after" not in facts


@pytest.mark.exhaustive
@pytest.mark.parametrize("core", CHIPS)
@pytest.mark.parametrize("variant", KINDS)
def test_every_kind_runs_on_a_described_board(lab, core, variant):
    described(lab, core)
    cell = ("run", variant, "--format", "json")
    on_board = lab.cli(*cell, "--board", "mine", timeout=900)
    assert figures(on_board) == figures(lab.cli(*cell, "-p", core))


def test_code_in_ram_runs_without_a_rehearsal_after_the_users_commands(lab):
    chip = {"flash_base": 0x1000_0000, "loading": Loading(loader="openocd", in_ram=True)}
    said = {"clock_hz": 16_000_000, "wait_states": 0, "caches": "off"}
    commands = ["set {a b} 0x123", "mww 0x100FFFF0 ${a b}"]
    memory = {"in_ram": True, "flash": {"start": 0x1000_0000, "size": "64K"}}
    board = described(lab, chip=chip, rehearse=False, commands=commands, **memory, **said)
    (record,) = lab.run("--board", "mine").records
    (direct,) = lab.run("-p", "cortex-m4").records
    for key in ("cycles", "rom_bytes", "ram_bytes"):
        assert record[key] == direct[key], record
    assert record["provenance"].items() >= {**said, "set_up": commands}.items()
    assert "Not known" not in record["provenance"]["accuracy"]
    assert board.chip.machine.load(0x100F_FFF0) == 0x123


def test_a_cluster_runs_a_described_board(lab, tmp_path):
    described(lab)
    with cluster(tmp_path, wired=["--resources", "mine=1"]) as (address, _):
        result = lab.run("--board", "mine", "--cluster", address)
    assert figures(result) == figures(lab.run("-p", "cortex-m4"))


def test_pyocd_runs_the_pico_2s_entry(lab, tmp_path):
    environment = pyocd_probe.install(tmp_path)

    def run(serial):
        entry = f'[pico]\nplatform = "rpi-pico2"\nprobe_serial = "{serial}"'
        lab.workspace.write("boards.toml", entry)
        cell = ("run", "speck-64-128/ref", "-s", "block", "--format", "json")
        return lab.workspace.cli(*cell, "--board", "pico", env=environment)

    assert figures(run(pyocd_probe.SERIAL)) == figures(lab.run("-p", "cortex-m33"))
    assert "the probe is missing" in run("virtual:1").records[0]["reason"]


def fails(lab, words, *cells):
    result = lab.run("--board", "mine", "--out", "run.jsonl", *cells)
    stored = (lab.workspace.path / "run.jsonl").read_text().splitlines()
    assert [json.loads(line) for line in stored] == result.records
    record = result.records[-1]
    assert (result.status, record["status"], record["cycles"]) == (1, "runner_failed", None), result
    assert words in record["reason"], record["reason"]
    return result.records


def test_a_missing_probe(lab):
    board = described(lab)
    board.chip.run = board.unplug_probe
    fails(lab, "the probe is missing")


def test_a_busy_probe(lab):
    described(lab, wait_seconds=0.2)
    lab.save()
    with lock_file(NamedBoards(Catalog()).board("mine")).open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        fails(lab, "the probe is busy, in use by")


def test_a_probe_that_is_unplugged_in_the_second_cell(lab):
    board = described(lab)
    run, requests = board.chip.run, []

    def run_until_unplugged():
        if board.connections == 2 and board.chip.state == "halted" and board.chip.wants_input():
            requests.append(board.chip.machine.cycles)
        if len(set(requests)) > 3:
            board.unplug_probe()
        return run()

    board.chip.run = run_until_unplugged
    first, _ = fails(lab, "the probe was unplugged", "-s", "ctr")
    assert first["status"] == "ok"


def test_a_probe_that_hangs(lab):
    described(lab, flash_seconds=0.5).probe_answers = False
    fails(lab, "openocd hung")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"ram": {"start": 0x2000_0000, "size": "192K"}}, "not all of 'ram' is RAM"),
        ({"flash": {"start": 0x0800_0000, "size": "2M"}}, "no main flash at 0x08100000"),
        ({"flash": {"start": 0, "size": "1M"}}, "no main flash at 0x00000000"),
        ({"flash": {"start": 0x1FFF_7800, "size": "16K"}}, "no main flash at 0x1fff7800"),
        ({"in_ram": True}, "not all of 'flash' is RAM"),
        ({"core": "cortex-m3"}, "the chip has a cortex-m4"),
        ({"commands": ["mmmw 1"]}, "'commands' failed: mmmw 1"),
    ],
)
def test_a_wrong_description(lab, keys, words):
    board = described(lab, **keys)
    fails(lab, words)
    assert board.connections == 1
    assert "commands" in keys or board.chip.machine.read(0x0800_0000, 4) == b"\xff" * 4


@pytest.mark.parametrize("core", CHIPS)
def test_a_locked_chip(lab, core):
    chip = described(lab, core).chip
    if core == "cortex-m4":
        chip.protect_from_reading()
    else:
        chip.locked = range(2**32)
    fails(lab, "the chip is locked")


def test_a_counter_that_stands_still(lab):
    described(lab, "cortex-m0plus").chip.machine.add_device(
        0xE000_E018, 4, lambda *_: 7, lambda *_: None
    )
    fails(lab, "counter")


TEXT = """[a]
core = "cortex-m4"
probe = "interface/stlink.cfg"
target = "target/stm32f4x.cfg"
flash = { start = 0x0800_0000, size = "1M" }
ram = { start = 0x2000_0000, size = "128K" }
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cortex-m4", "cortex-m5", "it should be 'cortex-m0'"),
        ("core", "cor", "Did you mean core"),
        ('probe = "interface/stlink.cfg"', "", "needs 'probe'"),
        ('"1M"', '"lots"', 'such as "128K"'),
        ("0x2000_0000", "0x0801_0000", "overlap"),
        ("0x2000_0000", "0x4002_3C00", "among the peripherals"),
        ("[a]", '[a]\nplatform = "cortex-m4"', "a board that has no 'platform'"),
        ("[a]", '[a]\nloader = "pyocd"', "in_ram = true"),
        ("[a]", '[a]\nplatform = "cortex-m4"\n[cortex-m4]', "the name of a platform"),
        ("[a]", '[a]\nplatform = "cortex-m7"\n[b]', "is a core, and no chip"),
        ("[a]", '[a]\nplatform = "rpi-pico"\nport = "x"\n[b]', "takes no port"),
    ],
)
def test_mistakes_are_refused(workspace, monkeypatch, old, new, message):
    workspace.write("boards.toml", TEXT.replace(old, new, 1))
    monkeypatch.setattr("cipherbench.api.measuring.Sweep", None)  # so that nothing is flashed
    with pytest.raises(CipherbenchError, match=message):
        cipherbench.run("speck-64-128/ref", boards="a")


@pytest.mark.parametrize(
    ("old", "new"),
    [('"1M"', "1_048_576"), ("128K", "128 kB"), ("1M", "1024KiB"), ("cortex-m4", "Cortex-M4F")],
)
def test_a_description_may_be_typed_in_other_ways(workspace, old, new):
    def platform(text):
        workspace.write("boards.toml", text)
        return NamedBoards(Catalog()).board("a").platform

    assert platform(TEXT.replace(old, new)) == platform(TEXT)


@pytest.mark.parametrize("name", NamedBoards(Catalog()).ready)
def test_a_ready_entry_builds_and_its_tool_accepts_it(name, workspace):
    """Without `init`, OpenOCD reads its files and touches no device."""
    board = NamedBoards(Catalog()).board(name)
    (cell,) = Plan(Request(["speck-64-128/ref"], scenarios=["ctr"]), Boards((board,)))
    assert run_cell(cell, LOCAL, measure)[0].cycles
    if board.loader == "openocd":
        command = [*openocd_setup(board), "-c", "echo using-[transport select]", "-c", "shutdown"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=30)
        assert (done.returncode, done.stderr.split("using-")[-1].split()[0][-3:]) == (0, "swd"), (
            done
        )


def test_doctor_offers_entries_for_probes_and_no_dead_port(workspace):
    devices = {
        "1-1": ("0483", "374b", "STM32 STLink", "066F"),
        "1-2": ("2e8a", "000c", "Debug Probe (CMSIS-DAP)", "E66"),
        "1-3": ("16c0", "0483", "USB Serial", "1"),
    }
    for device, values in devices.items():
        for name, value in zip(("idVendor", "idProduct", "product", "serial"), values, strict=True):
            workspace.write(f"sys/bus/usb/devices/{device}/{name}", value + "\n")
        workspace.write(f"sys/bus/usb/devices/{device}/{device}:1.0/tty/ttyACM0/dev", "")
    found = {each.name: each.detail for each in examine_boards(Catalog(), workspace.path)}
    assert "nucleo-f767zi or nucleo-u575zi-q" in found["probe STM32 STLink"]
    assert "rpi-pico or rpi-pico2" in found["probe Debug Probe (CMSIS-DAP)"]
    for board in ("teensy32", "stm32f4discovery"):
        assert found[f"connected {board}"].startswith("needs a serial adapter")
    workspace.write("boards.toml", found["probe STM32 STLink"].partition("\n")[2])
    assert NamedBoards(Catalog()).board("my-board").entry.probe_serial == "066F"
