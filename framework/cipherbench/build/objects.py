"""Compiles the code that is measured: a variant's sources, and what its kind and modes add."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from cipherbench.build import cache
from cipherbench.build.compiler import compile_source
from cipherbench.build.library import find_library
from cipherbench.build.toolchain import required_features, toolchain_for
from cipherbench.model.cell import Build
from cipherbench.model.failure import CellFailure, Interrupted
from cipherbench.model.image import reached, read_objects
from cipherbench.model.scenario import Scenario
from cipherbench.resources import bundled

EVERY_OBJECT = ("-ffunction-sections", "-fdata-sections", "-g1")


def variant_flags(build: Build, scenario: Scenario | None = None) -> list[str]:
    """Returns the compiler's whole command line for measured code, except the paths."""
    variant, platform = build.variant, build.platform
    features = (name for name in required_features(build) if name not in platform.abi_features)
    defines = {
        **build.kind.support(build, scenario).defines,
        **{f"CB_PARAM_{name.upper()}": value for name, value in build.params.items()},
        **variant.defines,
    }
    return [
        *toolchain_for(build).flags,
        *(flag for name in features for flag in platform.features.get(name, ())),
        *(flag for each in platform.effects_in_force() for flag in each.flags),
        *find_library(variant).compile_flags,
        *EVERY_OBJECT,
        *variant.layout.recipe(build, scenario).flags,
        *(f"-D{name}={value}" for name, value in defines.items()),
        *build.flag_words,
    ]


def interface_folder() -> Path:
    """Returns the folder that holds <cipherbench/...>."""
    return bundled("scenarios") / "include"


def variant_include_folders(build: Build) -> list[Path]:
    return [*build.variant.include_folders, interface_folder()]


class MeasuredCode:
    """The sources of one build in one scenario, and the way to compile each of them."""

    def __init__(
        self, build: Build, scenario: Scenario | None, mode_sources: Sequence[Path]
    ) -> None:
        self._build = build
        self._recipe = build.variant.layout.recipe(build, scenario)
        self._flags = variant_flags(build, scenario)
        self._added = [*mode_sources, *build.kind.support(build, scenario).sources]
        own = (each for each in build.variant.sources if each not in self._recipe.left_out)
        self.sources = [*own, *self._added]

    def compile(self, source: Path, more_flags: Sequence[str] = (), suffix: str = ".o") -> Path:
        build, recipe, flags = self._build, self._recipe, [*self._flags, *more_flags]
        if source in self._added:
            flags += recipe.mode_flags
            return compile_source(build.compiler, source, flags, [interface_folder()], suffix)
        folders = variant_include_folders(build)
        for group in (each for each in recipe.groups if source in each.sources):
            flags = [*group.flags, *flags]
            headers = {name: text.encode() for name, text in group.headers.items()}
            generated = [cache.store_folder(headers)] if headers else []
            folders = list(dict.fromkeys([*group.folders, *generated, *folders]))
        if recipe.rewrite and (text := recipe.rewrite(source)):
            source = cache.store(text, source.suffix)
        return compile_source(build.compiler, source, flags, folders, suffix)

    def objects(self, roots: Iterable[str]) -> tuple[dict[Path, Path], list[Path]]:
        """Returns the object file of each source that has one, and the sources to link."""
        if self._recipe.has_spare_files:
            return _needed_objects(self.sources, self.compile, roots, self._recipe.functions)
        return {source: self.compile(source) for source in self.sources}, self.sources

    def needed_sources(self, roots: Iterable[str]) -> list[Path]:
        return self.objects(roots)[1] if self._recipe.has_spare_files else self.sources


def _needed_objects(
    sources: Sequence[Path],
    compile_one: Callable[[Path], Path],
    roots: Iterable[str],
    own_functions: frozenset[str],
) -> tuple[dict[Path, Path], list[Path]]:
    """Compiles what it can, and picks the files that the roots reach.

    Published folders hold test programs, assembly for other processors, and files that others
    include. So a file that does not compile matters only if something is then missing.
    """
    objects, failures = {}, []
    for source in sources:
        try:
            objects[source] = compile_one(source)
        except CellFailure as error:
            if isinstance(error.cause, Interrupted):
                raise
            failures.append((source, error))
    images = read_objects(objects)
    if len(images) < len(objects):
        chosen, missing = list(objects), set(roots)
        failures = [(source, failure) for source, failure in failures if source.suffix == ".c"]
    else:
        chosen, missing = reached(images, roots)
    for source, failure in failures:
        text = source.read_bytes()
        if any(name.encode() in text for name in missing if not name.startswith(("__", "mem"))):
            raise failure
    if failures and missing & own_functions and len(images) == len(objects):
        raise failures[0][1]
    return objects, chosen
