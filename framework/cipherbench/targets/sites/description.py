"""Makes a platform of a board that a few lines of `boards.toml` describe."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from cipherbench.catalog.catalog import Catalog
from cipherbench.catalog.platforms import platform_of_table
from cipherbench.errors import CipherbenchError
from cipherbench.model.chips import CortexMModel, PageAddress, Small
from cipherbench.model.platform import Platform
from cipherbench.schema import Strict

CoreName = Literal[
    "cortex-m0",
    "cortex-m0plus",
    "cortex-m3",
    "cortex-m4",
    "cortex-m7",
    "cortex-m23",
    "cortex-m33",
    "cortex-m55",
    "cortex-m85",
]
#: For a core with no model, the platform that it is built for and rehearsed on. It runs that code.
_STAND_INS = {
    "cortex-m0": "cortex-m0plus",
    "cortex-m23": "cortex-m0plus",
    "cortex-m55": "cortex-m33",
    "cortex-m85": "cortex-m33",
}
#: The simulator has no more of each memory, so no more is used.
_MOST_BYTES = 4 * 2**20
#: Where the architecture allows memory. Peripherals lie between and above.
_MEMORY = (range(0x4000_0000), range(0x6000_0000, 0xA000_0000))


def _in_bytes(size: object) -> object:
    if not isinstance(size, str):
        return size
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*([km])(i?b)?\s*", size, re.IGNORECASE)):
        raise ValueError('it should be a number of bytes, or a size such as "128K" or "1M"')
    return int(found[1]) * {"k": 2**10, "m": 2**20}[found[2].lower()]


def _plain_core(name: object) -> object:
    if not isinstance(name, str):
        return name
    return "cortex-" + re.sub(r"cortex|[-_ ]|f$", "", name.lower().replace("+", "plus"))


class Memory(Strict):
    start: PageAddress
    size: Annotated[int, BeforeValidator(_in_bytes), Field(gt=0, multiple_of=1024)]

    @property
    def used(self) -> range:
        return range(self.start, self.start + min(self.size, _MOST_BYTES))


class Description(Strict):
    """The keys of a board that has no platform. docs/probes.md describes them."""

    core: Annotated[CoreName, BeforeValidator(_plain_core)]
    target: Annotated[str, Field(min_length=1)]
    flash: Memory
    ram: Memory
    in_ram: bool = False
    fpu: bool = True
    loader: Literal["openocd", "pyocd"] = "openocd"
    commands: list[str] = Field(default_factory=list)
    clock_hz: Annotated[int, Field(gt=0, lt=2**32)] | None = None
    wait_states: Small | None = None
    caches: str | None = None


def described_platform(name: str, board: Description, file: Path, catalog: Catalog) -> Platform:
    """Returns the plain platform of the board's core, with the board's name and memory.

    What is not known of the board is missing from its settings.
    """
    flash, ram = board.flash.used, board.ram.used
    for key, used in (("flash", flash), ("ram", ram)):
        if not any(used[0] in region and used[-1] in region for region in _MEMORY):
            raise CipherbenchError(f"{file}, [{name}]: '{key}' lies among the peripherals.")
    if flash.start < ram.stop and ram.start < flash.stop:
        raise CipherbenchError(f"{file}, [{name}]: 'flash' and 'ram' overlap.")
    plain = catalog.platform(_STAND_INS.get(board.core, board.core))
    core = plain.chip_as(CortexMModel).core
    stated = board.model_dump(include={"clock_hz", "wait_states"}, exclude_none=True)
    fixed = {"flash_bytes": len(flash), "ram_bytes": len(ram), **stated}
    counter = ["counter"] if "counter" in plain.settings else []
    loading = {"loader", "target", "in_ram", "commands", "caches"}
    table = {
        "extends": "probe",
        "accuracy": f"The plain timing model of a {core}, which knows nothing of this chip.",
        "flags": [f"-mcpu={core}"],
        "features": {k: list(v) for k, v in plain.features.items() if board.fpu or k != "fpu"},
        "settings": fixed | {key: plain.settings[key] for key in counter},
        "choices": {key: [value] for key, value in fixed.items()}
        | {key: list(plain.choices[key]) for key in counter},
        "model": {
            "core": core,
            "flash_base": flash.start,
            "ram_base": ram.start,
            "loading": {"core": board.core, **board.model_dump(include=loading)},
        },
    }
    platform = platform_of_table(name, file, table, catalog.platform_folders)
    known = {k: v for k, v in platform.settings.items() if k != "wait_states" or k in stated}
    return replace(platform, settings=known)
