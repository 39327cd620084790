"""The record: the stored result of one cell. docs/records.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from cipherbench.model.failure import Failure

SCHEMA = 1
SIMULATED_CLOCKS = ("model", "rtl", "instructions")
#: What a simulated record that names no `model_revision` was made with.
FIRST_MODEL_REVISION = "1"

Status = Literal["ok"] | Failure
Clock = Literal["model", "counter", "tsc", "rtl", "published", "instructions", "timer"]
Setting = int | bool | str

#: The fields that together say which cell a record is of. Nothing else keeps such a list.
CELL_FIELDS = (
    "variant",
    "params",
    "scenario",
    "platform",
    "settings",
    "compiler",
    "flags",
    "message_bytes",
    "ad_bytes",
)
#: What a record has for its `scenario` when its cell has none, as those of `check`.
NO_SCENARIO = "check"
_LEFT_OUT_IF_EMPTY = ("ad_bytes", "felics", "own_size")


#: The traces of the brief power test whose outcome is the check `masking`.
MASKING_TEST_TRACES = 512


def effective_status(status: str, checks: Mapping[str, str]) -> str:
    """Returns `broken` if a claim failed its check, and otherwise the record's status."""
    return "broken" if "broken" in checks.values() else status


@dataclass(frozen=True)
class Samples:
    """Statistics of repeated timings that vary. The phase's figure is their median."""

    count: int
    minimum: float
    spread: float  # interquartile range, in the unit of the figure


@dataclass(frozen=True)
class OverInputs:
    """Where the time varies with the input, the phase's figure is the mean over this many."""

    count: int
    minimum: int  # in the unit of the figure
    maximum: int


@dataclass(frozen=True)
class Phase:
    cycles: int | None = None
    cycles_per_byte: float | None = None
    instructions: int | None = None
    rom_bytes: int | None = None
    ram_bytes: int | None = None
    stack_bytes: int | None = None
    nanoseconds: float | None = None
    samples: Samples | None = None
    random_bytes: int | None = None
    cycles_with_randomness: int | None = None
    over_inputs: OverInputs | None = None
    hashing_cycles: int | None = None  # of `cycles`, those in the shared SHA-3, SHA-2 and AES


@dataclass(frozen=True)
class FelicsPhase:
    code_bytes: int
    stack_bytes: int
    data_bytes: int
    cycles: int | None


@dataclass(frozen=True)
class FelicsFigures:
    """The cell under FELICS's accounting, which docs/felics.md describes."""

    code_bytes: int
    ram_bytes: int
    data_bytes: int
    common_bytes: int
    cycles: int | None
    phases: dict[str, FelicsPhase]


@dataclass(frozen=True)
class OwnSize:
    """The size of a folder's object files without the shared code, as pqm4 gives it."""

    text_bytes: int
    data_bytes: int
    bss_bytes: int


@dataclass(frozen=True)
class Record:
    variant: str
    cipher: str
    scenario: str
    platform: str
    compiler: str
    flags: str
    status: Status
    reason: str | None = None
    params: dict[str, int] = field(default_factory=dict)
    claims: list[str] = field(default_factory=list)
    settings: dict[str, Setting] = field(default_factory=dict)
    description: str = ""
    block_bits: int | None = None
    key_bits: int | None = None
    parallel_blocks: int = 1
    message_bytes: int | None = None
    ad_bytes: int | None = None  # only of a kind with associated data
    clock: Clock | None = None
    cycles: int | None = None
    rom_bytes: int | None = None
    ram_bytes: int | None = None
    random_bytes: int | None = None
    cycles_with_randomness: int | None = None
    checks: dict[str, str] = field(default_factory=dict)
    phases: dict[str, Phase] = field(default_factory=dict)
    felics: FelicsFigures | None = None  # only of a variant in FELICS's layout
    own_size: OwnSize | None = None  # only of a variant in pqm4's layout
    provenance: dict[str, Any] = field(default_factory=dict)

    @property
    def cell(self) -> dict[str, Any]:
        """The fields that say which cell this is."""
        fields = {name: getattr(self, name) for name in CELL_FIELDS}
        return {k: v for k, v in fields.items() if v is not None or k not in _LEFT_OUT_IF_EMPTY}

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "unsupported")

    def with_provenance(self, **facts: object) -> Record:
        """Returns the record with these facts added to its provenance."""
        return replace(self, provenance={**self.provenance, **facts})

    def with_warnings(self, *warnings: str) -> Record:
        """Returns the record with more warnings, which mark its figures in every table."""
        if not warnings:
            return self
        return self.with_provenance(warnings=[*self.provenance.get("warnings", ()), *warnings])

    def with_notes(self, *notes: str) -> Record:
        """Returns the record with more notes. They cast no doubt on a figure, and mark none."""
        if not notes:
            return self
        return self.with_provenance(notes=[*self.provenance.get("notes", ()), *notes])

    def to_dict(self) -> dict[str, Any]:
        fields = {"schema": SCHEMA, **asdict(self)}
        for phase in fields["phases"].values():
            for name in ("over_inputs", "hashing_cycles"):
                if phase[name] is None:
                    del phase[name]
        return {k: v for k, v in fields.items() if v is not None or k not in _LEFT_OUT_IF_EMPTY}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)
