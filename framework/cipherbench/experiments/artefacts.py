"""The experiment of `cipherbench build`: the files in which a person can read a cell's image."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from cipherbench import limits
from cipherbench.build import cache, inputs
from cipherbench.build.firmware import Firmware
from cipherbench.build.objects import MeasuredCode
from cipherbench.errors import CipherbenchError
from cipherbench.experiments.run_cell import Bench
from cipherbench.tools import require_tool, run_tool

IMAGE, MAP, DISASSEMBLY, WARNINGS = "firmware.elf", "firmware.map", "firmware.lst", "warnings.txt"


def artefacts(bench: Bench) -> dict[str, bytes]:
    """Returns the files by name. The image is the one that `run` times. Raises CellFailure."""
    firmware = bench.program().firmware
    texts = {
        MAP: _link_map(firmware),
        DISASSEMBLY: _disassembly(firmware),
        WARNINGS: "".join(f"{line}\n" for line in _warnings(bench, firmware)),
    }
    return {IMAGE: firmware.image.data, **{name: os.fsencode(text) for name, text in texts.items()}}


def _link_map(firmware: Firmware) -> str:
    """Returns the linker's map, with each object called after its source."""
    text = firmware.linker.map_of(list(firmware.harness.values()), firmware.roots)
    names = {str(path): f"{source.name}.o" for source, path in firmware.objects.items()}
    for source, path in firmware.harness.items():
        names[str(path)] = f"harness/{'cell.c' if cache.holds(str(source)) else source.name}.o"
    return re.sub("|".join(map(re.escape, names)), lambda found: names[found[0]], text)


def _disassembly(firmware: Firmware) -> str:
    if gcc := firmware.build.platform.toolchains.get("gcc"):
        command, packages = f"{gcc.command.removesuffix('gcc')}objdump", gcc.packages
    else:
        command, packages = "llvm-objdump", ("llvm",)
    tool, path = require_tool(command, packages, "disassembling"), str(firmware.image.path)
    done = run_tool([tool, "-d", path], limits.TOOL_SECONDS)
    if done.returncode:
        raise CipherbenchError(f"{command} cannot read the image: {done.stdout[-300:]}")
    return done.stdout.replace(path, IMAGE)


def _warnings(bench: Bench, firmware: Firmware) -> list[str]:
    """Compiles the variant again with -Wall, which the cell's own flags can overrule."""
    flags = f"-Wall {firmware.build.flags} -Wno-error"
    code = MeasuredCode(replace(firmware.build, flags=flags), bench.cell.scenario, ())
    with inputs.collecting() as collected:
        for source in code.sources:
            if firmware.objects.get(source) in firmware.linker.objects:
                code.compile(source)
    return collected.warnings
