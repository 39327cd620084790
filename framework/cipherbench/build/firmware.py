"""Builds a cell's image: the measured code, the platform's harness, and room for the buffers."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cipherbench.build import cache
from cipherbench.build.compiler import compile_source
from cipherbench.build.contents import Contents, read_contents
from cipherbench.build.linker import Linker
from cipherbench.build.objects import EVERY_OBJECT, MeasuredCode, interface_folder
from cipherbench.build.templates import render
from cipherbench.build.toolchain import toolchain_for
from cipherbench.model.cell import Build
from cipherbench.model.failure import CellFailure, Undefined
from cipherbench.model.image import Image, read_object
from cipherbench.model.job import Job
from cipherbench.model.platform import Platform
from cipherbench.model.scenario import Scenario
from cipherbench.resources import bundled

HARNESS_FLAGS = ("-Os", "-fno-builtin", "-Wall", "-Wextra")
#: A variable of platforms/bare-metal/system.c, which is linked only if something uses the heap.
HEAP_PEAK = "cb_heap_peak"
#: A function of platforms/linux/hal.c, which is linked only for a cell with no scenario.
FENCE = "hal_fence"
_BUILD_ID_MARKER = bytes.fromhex("cb1dcb1d0ff1ce00")


@dataclass(frozen=True)
class Firmware:
    build: Build
    image: Image
    build_id: bytes
    linker: Linker  # of the measured code
    objects: Mapping[Path, Path]  # of the variant's and the mode's sources, by source
    harness: Mapping[Path, Path]  # the other objects, by source
    roots: Sequence[str]  # the symbols that the image was linked for
    uncounted_ram_bytes: int

    @functools.cached_property
    def own_contents(self) -> Contents:
        """The variant's own part of the measured code, without what its kind and mode add."""
        own = {self.objects.get(source) for source in self.build.variant.sources}
        linked = [path for path in self.linker.objects if path in own]
        return read_contents([*linked, *self.linker.archives])

    def code_of(self, sources: Iterable[Path]) -> range:
        """Returns the addresses of the code of sources that are linked one after another.

        It goes by their global symbols, and takes in the local ones up to other sources' symbols.
        """
        images = [read_object(self.objects[each]) for each in sources if each in self.objects]
        names = {name for image in filter(None, images) for name in _code_symbols(image)}
        text = next((s for s in self.image.sections if s.name == ".text"), None)
        if not names or text is None:
            return range(0)
        end = text.address + text.size
        placed = sorted(
            (symbol.value & ~1, symbol.name in names, symbol.is_global)
            for symbol in self.image.all_symbols
            if text.address <= symbol.value < end and not symbol.name.startswith("$")
        )
        certain = [
            at for at, (_, is_theirs, is_global) in enumerate(placed) if is_theirs and is_global
        ]
        if not certain:
            return range(0)
        first, last = certain[0], certain[-1] + 1
        while first and placed[first - 1][1]:
            first -= 1
        while last < len(placed) and placed[last][1]:
            last += 1
        return range(placed[first][0], placed[last][0] if last < len(placed) else end)


def _code_symbols(image: Image) -> list[str]:
    code = {number for number, section in image.numbered_sections.items() if section.executable}
    return [symbol.name for symbol in image.all_symbols if symbol.section in code]


def build_firmware(
    build: Build,
    jobs: Sequence[Job],
    mode_sources: Sequence[Path],
    arena_bytes: int,
    scenario: Scenario | None = None,
) -> Firmware:
    """Returns an image that holds every symbol which the jobs call or pass."""
    support = build.kind.support(build, scenario)
    called = {name for job in jobs for call in job.calls for name in job.symbols(call)}
    roots = [*sorted(called), *support.symbols]
    objects, sources = MeasuredCode(build, scenario, mode_sources).objects(roots)
    measured = [objects[source] for source in sources]
    if constants := {name: data for job in jobs for name, data in job.constants.items()}:
        measured.append(_support(build, _cell_source(build, constants=constants), ".o"))
    archives = tuple(_archive(path) for path in build.variant.archives)
    runtime = tuple(_support(build, source, ".o") for source in build.platform.runtime)
    linker = Linker(build, tuple(measured), archives, runtime)
    stubs = {call.stub: call.argument_types for job in jobs for call in job.calls if call.stub}
    own = ["hal_empty", *sorted(stubs), *(["cb_stack_position"] if stubs else [])]
    own += [FENCE] if scenario is None and "hosted" in build.features else []
    harness = {
        source: _support(build, source, ".harness.o")
        for source in (
            *build.platform.sources,
            bundled("scenarios") / "driver/driver.c",
            *support.harness_sources,
            *dict.fromkeys(source for job in jobs for source in job.harness_sources),
            *([_stub_source(stubs)] if stubs else []),
            _cell_source(build, arena_bytes=arena_bytes),
        )
    }
    kept = [*roots, *own]
    try:
        linked = linker.with_harness(list(harness.values()), kept)
        if HEAP_PEAK in linked.symbols:
            heap = _cell_source(build, heap_bytes=_heap_bytes(build.platform, linked))
            harness[heap] = _support(build, heap, ".harness.o")
            linked = linker.with_harness(list(harness.values()), kept)
    except CellFailure as failure:
        missing = failure.cause.symbols if isinstance(failure.cause, Undefined) else ()
        ours = [name for name in missing if name in roots or name.startswith("cb_")]
        raise _undefined(build, ours[0]) if ours else failure from None
    for name in roots:
        if name not in linked.symbols:
            raise _undefined(build, name)
    image, build_id = _stamp(linked)
    return Firmware(
        build, image, build_id, linker, objects, harness, kept, support.uncounted_ram_bytes
    )


def _archive(path: Path) -> Path:
    """Returns a copy in the cache, whose name stands for its bytes."""
    try:
        return cache.store(path.read_bytes(), ".a")
    except OSError as error:
        raise CellFailure("build_failed", f"cannot read {path}: {error.strerror}") from error


def _heap_bytes(platform: Platform, without_heap: Image) -> int:
    """Returns half of the RAM that is spare. The stack has the other half."""
    taken = sum(section.size for section in without_heap.sections if section.writable)
    return max(8, (int(platform.settings.get("ram_bytes", 0)) - taken) // 16 * 8)


def _undefined(build: Build, function: str) -> CellFailure:
    variant = build.variant
    remedy = f" in {variant.folder}"
    if variant.manifest and variant.provides:
        remedy = f", or correct 'provides' in {variant.manifest}"
    reason = f"the sources do not define {function}; define it{remedy}"
    return CellFailure("build_failed", reason, Undefined((function,)))


def _support(build: Build, source: Path, suffix: str) -> Path:
    """Compiles code that is the same for every variant and every set of flags."""
    platform = build.platform
    toolchain = toolchain_for(build)
    flags = [*toolchain.flags, *EVERY_OBJECT, *HARNESS_FLAGS, *_setting_defines(platform)]
    folders = [*platform.include_folders, bundled("scenarios") / "driver", interface_folder()]
    return compile_source(build.compiler, source, flags, folders, suffix)


def _setting_defines(platform: Platform) -> list[str]:
    """Returns CB_<NAME> for a number. A word gives CB_<NAME>_<CHOICE>, 1 or 0, for each choice."""
    defines = {}
    for name, value in platform.settings.items():
        if isinstance(value, str):
            for choice in platform.choices.get(name, (value,)):
                defines[f"{name}_{choice}"] = int(choice == value)
        else:
            defines[name] = int(value)
    return [f"-DCB_{re.sub('[^A-Z0-9]', '_', name.upper())}={v}" for name, v in defines.items()]


def _cell_source(
    build: Build,
    *,
    arena_bytes: int = 0,
    heap_bytes: int = 0,
    constants: Mapping[str, bytes] | None = None,
) -> Path:
    return render(
        bundled("scenarios") / "driver/cell.c.j2",
        ".c",
        alignment=build.platform.alignment,
        arena_bytes=arena_bytes,
        heap_bytes=heap_bytes,
        constants=constants,
    )


def _stub_source(stubs: Mapping[str, Sequence[str]]) -> Path:
    template = bundled("scenarios") / "driver/stubs.c.j2"
    return render(template, ".c", stubs=dict(sorted(stubs.items())))


def _stamp(linked: Image) -> tuple[Image, bytes]:
    """Writes a digest of the image into it, so that stale firmware cannot pass for it."""
    build_id = hashlib.sha256(b"".join(s.data for s in linked.segments)).digest()[:8]
    at = linked.file_offset(linked.symbols["cb_build_id"].value)
    if linked.data[at : at + 8] != _BUILD_ID_MARKER:
        raise CellFailure("build_failed", "the driver's cb_build_id is not in the image")
    data = linked.data[:at] + build_id + linked.data[at + 8 :]
    return Image(cache.store(data, ".elf"), data), build_id
