"""Computes a cell's figures as FELICS does, from object files and the author's declarations."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from cipherbench.catalog.layouts.felics.info import Info
from cipherbench.catalog.layouts.felics.target import Architecture
from cipherbench.model.image import Image, reached, read_objects
from cipherbench.model.layout import CallCost
from cipherbench.model.record import FelicsFigures, FelicsPhase


@dataclass(frozen=True)
class Charged:
    """The source files that one step is charged for."""

    own: set[Path]  # those that define its function, and its mode's
    code: set[Path]  # those listed under its Code key
    constants: set[Path]  # those listed under its Constants key

    @property
    def files(self) -> set[Path]:
        return self.own | self.code | self.constants


@dataclass(frozen=True)
class Objects:
    """A cell's object files by their sources, with what `implementation.info` says of them."""

    images: Mapping[Path, Image]
    folder: Path
    info: Info

    @classmethod
    def read(cls, files: Mapping[Path, Path], folder: Path, info: Info) -> Objects | None:
        """Returns None under -flto, where objects have no size."""
        images = read_objects(files)
        return cls(images, folder, info) if len(images) == len(files) else None

    def code_bytes(self, files: Iterable[Path], without: Collection[str] = ()) -> int:
        """Returns the files' text and data, less the sections of the symbols in `without`."""
        sections = (section for file in files for section in self.images[file].sections)
        kept = (s for s in sections if not any(part in without for part in s.name.split(".")[2:]))
        return sum(s.size for s in kept if s.offset is not None)

    def data_bytes(self, files: Iterable[Path]) -> int:
        sections = (section for file in files for section in self.images[file].sections)
        return sum(s.size for s in sections if s.writable and s.offset is not None)

    def listed(self, names: Iterable[str]) -> set[Path]:
        """Returns the folder's sources that have these names. An unknown name counts nothing."""
        stems = {s.stem: s for s in reversed(list(self.images)) if s.parent == self.folder}
        return {stems[name] for name in names if name in stems}

    def used_by(self, function: str) -> set[Path]:
        return set(reached(self.images, [function])[0])

    def charged(self, step: str, *functions: str) -> Charged:
        """Returns the files of a step that runs these functions, the outermost last."""
        own = {
            next(source for source, image in self.images.items() if function in image.exported)
            for function in functions
        }
        if not self.info.lists_files:  # then list what the step uses, as its author would have
            return Charged(own, set(), self.used_by(functions[-1]) - own)
        code, constants = self.info.code[step], self.info.constants[step]
        return Charged(own, self.listed(code), self.listed(constants))


def step_figures(
    target: Architecture, cost: CallCost, code_bytes: int, data_bytes: int, *, unused: bool = False
) -> FelicsPhase:
    """Returns a step's figures, with the stack and the cycles as FELICS would have seen them."""
    cycles = None if cost.cycles is None else cost.cycles + target.empty_cycles + cost.overcount
    if unused:
        return FelicsPhase(code_bytes, 0, data_bytes, None if cycles is None else 0)
    stack_bytes = max(0, cost.stack_bytes - target.unseen_stack_bytes)
    return FelicsPhase(code_bytes, stack_bytes, data_bytes, cycles)


def totals(
    objects: Objects,
    steps: dict[str, FelicsPhase],
    charged: Collection[Charged],
    common_bytes: int,
    more_code_bytes: int = 0,
) -> FelicsFigures:
    """Returns the figures of all the steps together, in which each file counts once."""
    data = common_bytes + objects.data_bytes({file for each in charged for file in each.constants})
    code = objects.code_bytes({file for each in charged for file in each.files})
    counted = [step.cycles for step in steps.values() if step.cycles is not None]
    return FelicsFigures(
        code_bytes=code + more_code_bytes,
        ram_bytes=data + max(step.stack_bytes for step in steps.values()),
        data_bytes=data,
        common_bytes=common_bytes,
        cycles=sum(counted) if counted else None,
        phases=steps,
    )
