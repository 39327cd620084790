"""boards.toml, the guards before flashing, and finding boards."""

import os
from types import SimpleNamespace

import pytest

import cipherbench
from cipherbench.catalog.catalog import Catalog
from cipherbench.errors import CipherbenchError
from cipherbench.model.failure import CellFailure
from cipherbench.model.image import Segment
from cipherbench.targets.sites.flash_image import flash_image
from cipherbench.targets.sites.usb import connected_boards
from support.virtual.chips import Samd21

ZERO = 'platform = "arduino-zero"\nport = "/dev/null"\n'
TEENSY = 'platform = "teensy32"\nport = "{}"\n'


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (f"[a]\n{ZERO}", {"boards": "aa"}, "Did you mean a?"),
        (f"[a]\n{ZERO}prob = 'x'", {}, "[a]: unknown key 'prob'. Did you mean probe"),
        ("[a]\nport = 'x'", {}, "'platform' is missing"),
        (ZERO, {}, "belongs under a board's name"),
        (f"[a]\n{ZERO}flash_seconds = 0", {}, "'flash_seconds' is 0"),
        ("[a]\nplatform = 'due'\nport = 'x'", {}, "unknown platform 'due'"),
        ("[a]\nplatform = 'host'\nport = 'x'", {}, "use --ssh"),
        ("[a]\nplatform = 'cortex-m3'\nport = 'x'", {}, "needs 'drive'"),
        ("[a]\nplatform = 'arduino-due'\nport = 'x'", {}, "No such file"),
        ("[a]\nplatform = 'arduino-due'\nport = 'boards.toml'", {}, "not a serial port"),
        (f"[a]\n{ZERO}", {"platforms": "teensy32"}, "a is arduino-zero"),
        (f"[a]\n{ZERO}", {"settings": {"wait_states": 0}}, "works up to 24,000,000 Hz"),
        (f"[a]\n{ZERO}", {"ssh": "b"}, "not both"),
        ("", {"boards": "/dev/null"}, "with one -p"),
        (f"[a]\n{ZERO}[b]\n{ZERO}", {"boards": ["a", "b"]}, "share a port"),
        (f"[a]\n{ZERO}[b]\n{ZERO.replace('null', 'b')}", {"boards": ["a", "b"]}, "probe_serial"),
        (f"[a]\n{TEENSY.format(1)}[b]\n{TEENSY.format(2)}", {"boards": ["a", "b"]}, "whichever"),
    ],
)
def test_mistakes_are_refused(workspace, monkeypatch, text, arguments, message):
    workspace.write("boards.toml", text)
    monkeypatch.setattr("cipherbench.api.measuring.Sweep", None)  # so that nothing is flashed
    with pytest.raises(CipherbenchError) as refusal:
        cipherbench.run("speck-64-128/ref", **{"boards": "a", **arguments})
    assert message in str(refusal.value)


def test_the_zeros_bootloader_is_spared(lab):
    manifest = 'extends = "arduino-zero"\n[model]\nbootloader_bytes = 0\n'
    lab.workspace.write("platforms/bare-zero/platform.toml", manifest)
    board = lab.add("zero", Samd21(), platform="bare-zero")
    (record,) = lab.run("--board", "zero").records
    assert "would overwrite the bootloader" in record["reason"]
    assert board.connections == 0


def teensy_image(*segments):
    platform = Catalog().platform("teensy32")
    image = SimpleNamespace(segments=[Segment(*segment) for segment in segments])
    return flash_image(image, platform, platform.chip.loading)


def test_only_a_harmless_kinetis_field_is_flashed():
    accepted = set()
    for security in range(256):
        try:
            teensy_image((0, bytes(8)), (0x400, b"\xff" * 12 + bytes([security, 0xF9, 255, 255])))
            accepted.add(f"{security:08b}")
        except CellFailure as failure:
            assert "could lock the chip" in failure.reason
    # NXP's SVD: SEC, bits 1:0, is unsecured only as 10; MEEN, bits 5:4, forbids erasing as 10.
    assert len(accepted) == 48
    assert all(bits[6:] == "10" and bits[2:4] != "10" for bits in accepted)


@pytest.mark.parametrize(
    ("segments", "message"),
    [
        ([(0, bytes(0x400))], "no flash configuration field"),
        ([(0x800, b"\xde" * 0x800)], "no flash configuration field"),
        ([(0, bytes(8)), (0x800, bytes(8))], "FSEC byte is 0xff"),
        ([(0, b"\xde" * 0x800)], "FPROT"),
        ([(0, bytes(8)), (0x1FFF_8000, bytes(8))], "not all flash"),
    ],
)
def test_other_dangerous_images_are_refused(segments, message):
    with pytest.raises(CellFailure, match=message):
        teensy_image(*segments)


def test_connected_boards_are_found(workspace, monkeypatch):
    for device, ids, tty in (("1-1", "03eb:2157", 0), ("1-2", "2341:003d", 1), ("1-3", "1:2", 2)):
        values = (*ids.split(":"), "1", str(tty + 7), f"S{tty}")
        names = ("idVendor", "idProduct", "busnum", "devnum", "serial")
        for name, value in zip(names, values, strict=True):
            workspace.write(f"sys/bus/usb/devices/{device}/{name}", value + "\n")
        workspace.write(f"sys/bus/usb/devices/{device}/{device}:1.0/tty/ttyACM{tty}/dev", "")
        workspace.write(f"dev/ttyACM{tty}", "")
        workspace.write(f"dev/bus/usb/001/00{tty + 7}", "")
    platforms = [Catalog().platform(name) for name in ("arduino-zero", "arduino-due", "host")]
    monkeypatch.setattr(os, "access", lambda path, *_, **__: "usb" not in path.parts)
    zero, due = connected_boards(platforms, workspace.path)
    assert (zero.platform, zero.serial) == ("arduino-zero", "S0")
    assert "no permission" in zero.problem
    assert "001/007" in zero.problem
    assert (due.ports, due.problem) == ((workspace.path / "dev/ttyACM1",), None)


def test_doctor_examines_named_boards(lab):
    lab.add("here", Samd21())
    lab.add("gone", Samd21(), port="/dev/no such port")
    findings = {row["name"]: row for row in lab.cli("doctor", "--format", "json").records}
    assert findings["board here"]["status"] == "ready"
    assert "No such file" in findings["board gone"]["detail"]
