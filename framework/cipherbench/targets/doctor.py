"""Finds out what works on this machine."""

from __future__ import annotations

import importlib.util
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cipherbench.build.toolchain import compiler_for
from cipherbench.catalog.catalog import Catalog
from cipherbench.errors import CipherbenchError
from cipherbench.model.platform import Platform
from cipherbench.targets.sites.board import FILE_NAME, NamedBoards
from cipherbench.targets.sites.boards import require_connected
from cipherbench.targets.sites.loaders import LOADERS
from cipherbench.targets.sites.local import LOCAL
from cipherbench.targets.sites.usb import Probe, connected_boards, connected_probes
from cipherbench.tools import install_hint

#: Programs that only some commands need: what for, and their packages.
_TOOLS = {
    "clang": ("--cc clang, leak static, analyze and protect", ("clang", "lld")),
    "valgrind": ("constant-time checks on the host", ("valgrind",)),
    "ssh": ("--ssh", ("openssh-client",)),
    **{
        loader.tool[0]: ("some boards", loader.tool[1:])
        for loader in LOADERS.values()
        if loader.tool
    },
}


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ready", "missing", "unusable"]
    detail: str


def examine_platform(platform: Platform) -> Finding:
    try:
        compiler = compiler_for(platform)
        LOCAL.require(platform)
    except CipherbenchError as error:
        return Finding(platform.name, "missing", str(error))
    return Finding(platform.name, "ready", compiler.name)


def examine_boards(catalog: Catalog, root: Path = Path("/")) -> list[Finding]:
    """Those of boards.toml, and the boards and probes that are plugged in."""
    named = NamedBoards(catalog)
    findings = [_examine_named(name, named) for name in named.own]
    findings += (_examine_probe(probe, named) for probe in connected_probes(root))
    for board in connected_boards(map(catalog.platform, catalog.platform_names()), root):
        ways = [f"-p {board.platform} --board {port}" for port in board.ports]
        detail = " or ".join(ways) or "needs a serial adapter"
        detail += f"; USB serial number {board.serial}" if board.serial else ""
        name = f"connected {board.platform}"
        findings.append(
            Finding(name, "unusable" if board.problem else "ready", board.problem or detail)
        )
    return findings


def _examine_named(name: str, named: NamedBoards) -> Finding:
    try:
        board = named.board(name)
        require_connected(board)
    except CipherbenchError as error:
        return Finding(f"board {name}", "unusable", str(error))
    way = f"at {board.port}" if board.port else "through its probe"
    return Finding(f"board {name}", "ready", f"{board.platform.name} {way}, by {board.loader}")


def _examine_probe(probe: Probe, named: NamedBoards) -> Finding:
    """A probe does not tell which chip it is wired to, so this offers each entry that may fit."""
    if probe.problem:
        return Finding(f"probe {probe.name}", "unusable", probe.problem)
    sort = probe.script.removesuffix(".cfg")
    fitting = [name for name in named.ready if (named.board(name).probe or "").startswith(sort)]
    lines = [
        f"--board {' or '.join(fitting)}. For another chip, complete this in {FILE_NAME}:",
        "[my-board]",
        f'probe = "{probe.script}"',
        *([f'probe_serial = "{probe.serial}"'] if probe.serial else []),
        'target = "target/CHIP.cfg"',
        'core = "cortex-m4"',
        'flash = { start = 0x0800_0000, size = "256K" }',
        'ram = { start = 0x2000_0000, size = "64K" }',
    ]
    return Finding(f"probe {probe.name}", "ready", "\n".join(lines))


def examine_extras() -> list[Finding]:
    use = "for leak static, analyze and protect"
    reader = (
        Finding("llvmlite", "ready", use)
        if importlib.util.find_spec("llvmlite")
        else Finding("llvmlite", "missing", f"needed {use}: pip install 'cipherbench[analysis]'")
    )
    return [reader] + [
        Finding(command, "ready", f"for {use}")
        if shutil.which(command)
        else Finding(command, "missing", f"needed for {use}. {install_hint(packages)}")
        for command, (use, packages) in _TOOLS.items()
    ]
