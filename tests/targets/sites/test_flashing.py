"""The real OpenOCD, bossac, pyserial and QEMU, against virtual boards."""

import re
import subprocess

import pytest

from cipherbench.catalog.catalog import Catalog
from cipherbench.targets.sites.board import Board, Entry
from cipherbench.targets.sites.loaders import openocd_setup
from support.processes import cluster
from support.virtual.boards import QemuMps2, VirtualTeensy
from support.virtual.chips import Mk20, Sam3x, Samd21, Stm32f407


def figures(result):
    assert result.status == 0, result
    keys = ("scenario", "platform", "clock", "cycles", "rom_bytes", "ram_bytes", "phases")
    return sorted([record[key] for key in keys] for record in result.records)


@pytest.mark.parametrize(
    ("chip", "loader"),
    [(Samd21, "openocd"), (Sam3x, "openocd"), (Stm32f407, "openocd"), (Sam3x, "bossac")],
)
def test_a_flashed_board_gives_the_simulators_figures(lab, chip, loader):
    """The second cell is flashed over the first."""
    board = lab.add("mine", chip(), probe=loader == "openocd")
    where = ["mine"] if loader == "openocd" else [board.port, "-p", chip.platform]
    if loader == "bossac":
        lab.boards.clear()  # it needs no boards.toml
    result = lab.run("-s", "ctr", "--board", *where)
    assert figures(result) == figures(lab.run("-s", "ctr", "-p", chip.platform))
    assert board.connections == (2 if loader == "openocd" else 0)
    for record in result.records:
        assert record["clock"] == "model"
        assert record["provenance"]["loader"] == loader
        assert "retried_after" not in record["provenance"]
        assert "--board" in record["provenance"]["command"]


def test_a_teensy_needs_its_button_only_once(lab):
    board = lab.add("teensy", Mk20(), kind=VirtualTeensy, flash_seconds=5)
    result = lab.run("-s", "ctr", "--board", "teensy", env=board.environment)
    assert figures(result) == figures(lab.run("-s", "ctr", "-p", "teensy32"))
    assert "press its button" in result.stderr.splitlines()[0]


@pytest.mark.parametrize(("core", "image"), [("m0plus", "an385"), ("m3", "an385"), ("m4", "an386")])
def test_mps2_images_boot_in_qemu(lab, core, image):
    """QEMU has no Cortex-M0+ for this board; its M3 runs that code."""
    lab.add("mps2", f"cortex-{core}", ["-M", f"mps2-{image}"], kind=QemuMps2)
    result = lab.cli("check", "speck-64-128/ref", "--board", "mps2", "--format", "json")
    assert [record["status"] for record in result.records] == ["ok"], result


def test_qemus_counter_is_not_taken_for_cycles(lab):
    lab.add("mps2", "cortex-m3", ["-M", "mps2-an385", "-icount", "shift=1"], kind=QemuMps2)
    (record,) = lab.run("--board", "mps2").records
    assert (record["status"], record["cycles"]) == ("runner_failed", None)
    assert "counter" in record["reason"]


def test_boards_share_a_sweep(lab):
    for name in ("left", "right"):
        lab.add(name, Samd21(), probe_serial=name)
    result = lab.run("-s", "ctr", "--board", "left", "--board", "right")
    assert result.status == 0, result
    assert {record["provenance"]["board"] for record in result.records} == {"left", "right"}


def test_resuming_on_a_board_does_not_take_a_simulated_cell_for_done(lab):
    lab.add("zero", Samd21())
    lab.run("-p", "arduino-zero", "--out", "out.jsonl")
    again = ("--board", "zero", "--out", "out.jsonl", "--resume")
    assert [record["provenance"]["board"] for record in lab.run(*again).records] == ["zero"]
    assert lab.run(*again).records == []


def test_a_clusters_board_cell_goes_to_the_worker_that_has_the_board(lab, tmp_path):
    lab.add("zero", Samd21())
    with cluster(tmp_path, plain=[], wired=["--resources", "zero=1"]) as (address, _):
        result = lab.run("--board", "zero", "--cluster", address)
    assert figures(result) == figures(lab.run("-p", "arduino-zero"))
    assert result.records[0]["provenance"]["board"] == "zero"
    assert [path.parent.name for path in tmp_path.glob("*/cache")] == ["wired"]


def test_compare_shows_a_models_error(lab):
    """A chip that does not say it is simulated, and whose flash is slower than the model's."""
    chip = Samd21(wait_states=3)
    chip.machine.add_device(0xE000_ED00, 4, lambda *_: 0x410C_C601, lambda *_: None)
    lab.add("zero", chip)
    (model,) = lab.run("-p", "arduino-zero", "--out", "model.jsonl").records
    (board,) = lab.run("--board", "zero", "--out", "board.jsonl").records
    assert (board["clock"], board["rom_bytes"]) == ("counter", model["rom_bytes"])
    assert board["cycles"] > model["cycles"]
    shown = lab.cli("compare", "model.jsonl", "board.jsonl")
    error = 100 * (model["cycles"] - board["cycles"]) / board["cycles"]
    assert "Error of the timing model" in shown.stdout
    assert f"{error:.2f}%" in shown.stdout


@pytest.mark.parametrize(
    ("platform", "probe"),
    [("arduino-zero", None), ("stm32f4discovery", None), ("arduino-zero", "interface/jlink.cfg")],
)
def test_openocd_accepts_the_real_probes_setup(platform, probe):
    """Without `init`, it reads its files and touches no device."""
    entry = Entry(platform=platform, port="-", probe=probe, probe_serial="A 1")
    board = Board.of("real", entry, Catalog().platform(platform))
    command = [*openocd_setup(board), "-c", "echo using-[transport select]", "-c", "shutdown"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert done.returncode == 0, done.stderr
    assert re.search("using-(hla_|dapdirect_)?swd", done.stderr), done.stderr
