"""Links measured code for a platform, with the harness to run it or alone to size it."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cipherbench.build import cache
from cipherbench.build.compiler import link_objects
from cipherbench.build.contents import Contents, read_contents
from cipherbench.build.library import find_library
from cipherbench.build.reach import needed_imports
from cipherbench.build.templates import render
from cipherbench.build.toolchain import toolchain_for
from cipherbench.model.cell import Build
from cipherbench.model.image import Image

#: The sections in which vendors' kits put functions that are to run from RAM.
RAM_CODE_SECTIONS = (
    *(".ramfunc*", ".RamFunc*", ".ram_func*", ".ramcode*", ".ram_code*", ".ramtext*"),
    *(".ram_text*", ".fastrun*", ".time_critical*", ".TI.ramfunc*"),
)
#: Symbols that the linker defines, or that compilers call unasked.
_LINKERS_OWN = re.compile(r"(?!__assert|__isoc|__\w+_chk$|_IO_)[_.$]|mem(cpy|set|move|cmp)$")
_USUAL_DATA = re.compile(r"\.([st]?data|[st]?bss)($|\.)|\.noinit")


@dataclass(frozen=True)
class Linker:
    """Its files come from the build cache."""

    build: Build
    objects: tuple[Path, ...]
    archives: tuple[Path, ...]
    runtime: tuple[Path, ...]  # the platform's library routines

    @functools.cached_property
    def contents(self) -> Contents:
        return read_contents([*self.objects, *self.archives])

    def with_harness(self, harness: Sequence[Path], roots: Sequence[str]) -> Image:
        return self._link(harness, roots, [])

    def map_of(self, harness: Sequence[Path], roots: Sequence[str]) -> str:
        """Returns the linker's map of what `with_harness` gives."""
        with cache.scratch_file(".map") as file:
            self._link(harness, roots, ["-Xlinker", f"-Map={file}"])
            return os.fsdecode(file.read_bytes())

    def alone(self, roots: Iterable[str]) -> Image:
        """Returns a link that holds only what the symbols need. It cannot run."""
        names = sorted(set(roots))
        unneeded = (f"-Wl,--defsym={name}={names[0]}" for name in self._unneeded_imports(names))
        return self._link([], names, ["-nostartfiles", f"-Wl,-e,{names[0]}", *unneeded])

    def _unneeded_imports(self, roots: Sequence[str]) -> list[str]:
        """Returns the library's symbols that only code which the roots do not reach refers to.

        A static glibc is mostly kept once anything has named its printf or malloc, even a function
        that the linker then drops. Defining those symbols leaves the library out.
        """
        contents = self.contents
        named = {name for name in contents.imported if not _LINKERS_OWN.match(name)}
        if "hosted" not in self.build.features or not named or not contents.is_complete:
            return []
        return sorted(named - needed_imports(contents, roots))

    def _link(self, harness: Sequence[Path], roots: Sequence[str], more: list[str]) -> Image:
        build = self.build
        toolchain = toolchain_for(build)
        flags = [*toolchain.flags, *toolchain.link_flags, "-Wl,--gc-sections", *more]
        if self._script:
            flags += ["-T", str(self._script)]
        flags += [*(f"-Wl,-u,{name}" for name in roots), *build.flag_words]
        of_layout = build.variant.layout.recipe(build, None).libraries
        libraries = [*find_library(build.variant).link_flags, *of_layout, *toolchain.libraries]
        # Archives may need each other in any order. Each pass over them follows one more such step.
        archives = self.archives * len(self.archives)
        files = [*harness, *self.objects, *archives, *self.runtime]
        return Image(link_objects(build.compiler, files, flags, libraries))

    @functools.cached_property
    def _script(self) -> Path | None:
        """The linker script, which is told of the variables in sections with unusual names."""
        platform = self.build.platform
        if platform.linker_script is None:
            return None
        unusual = [s for s in self.contents.variable_sections if not _USUAL_DATA.match(s.name)]
        with_values = {f'"{s.name}"' for s in unusual if s.offset is not None}
        zeroed = {f'"{s.name}"' for s in unusual} - with_values
        return render(
            platform.linker_script,
            ".ld",
            settings=platform.settings,
            model=platform.model,
            data_sections=" ".join(sorted(with_values)),
            zeroed_sections=" ".join([".noinit*", *sorted(zeroed)]),
            ram_code_sections=" ".join(RAM_CODE_SECTIONS),
        )
