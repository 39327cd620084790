"""Finds ciphers, variants, scenarios and platforms: in the working directory, then bundled.

A manifest is read only when it is needed, so a broken one affects only the commands that use it.
"""

from __future__ import annotations

import contextlib
import dataclasses
import fnmatch
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from cipherbench.catalog.ciphers import load_cipher
from cipherbench.catalog.layouts import READERS, RECOGNISED, Reader, native
from cipherbench.catalog.platforms import declared_features, is_family, load_platform
from cipherbench.catalog.scenarios import load_scenario
from cipherbench.errors import CipherbenchError, unknown
from cipherbench.model.platform import Platform
from cipherbench.model.scenario import Scenario
from cipherbench.model.variant import Cipher, Variant
from cipherbench.resources import bundled

_SEARCH_DEPTH = 6


class Catalog:
    def __init__(self, workspace: Path | None = None) -> None:
        self.workspace = (workspace or Path.cwd()).resolve()
        self._ciphers: dict[Path, Cipher] = {}
        self._siblings: dict[Path, list[Variant]] = {}

    def roots(self, name: str) -> list[Path]:
        """Returns the workspace's folder of this name if it exists, then the bundled one."""
        folders = (self.workspace / name, bundled(name).resolve())
        return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]

    def _index(self, name: str, pattern: str) -> dict[str, Path]:
        found = {
            manifest.parent.relative_to(root).as_posix(): manifest.parent
            for root in reversed(self.roots(name))
            for manifest in root.glob(pattern)
        }
        return dict(sorted(found.items()))

    @cached_property
    def cipher_folders(self) -> dict[str, Path]:
        return self._index("ciphers", "*/cipher.toml")

    @cached_property
    def variant_folders(self) -> dict[str, Path]:
        return self._index("ciphers", "*/*/variant.toml")

    @cached_property
    def scenario_folders(self) -> dict[str, Path]:
        return self._index("scenarios", "*/scenario.toml")

    @cached_property
    def platform_folders(self) -> dict[str, Path]:
        return self._index("platforms", "*/platform.toml")

    @cached_property
    def features(self) -> frozenset[str]:
        """Every feature that some platform has."""
        manifests = (m for root in self.roots("platforms") for m in root.glob("*/platform.toml"))
        return frozenset(name for manifest in manifests for name in declared_features(manifest))

    def platform_names(self) -> list[str]:
        return [name for name, folder in self.platform_folders.items() if not is_family(folder)]

    def platform(self, name: str) -> Platform:
        folder = self.platform_folders.get(name)
        if folder is None or is_family(folder):
            raise unknown("platform", name, self.platform_names())
        return load_platform(folder, self.platform_folders)

    def scenarios(self) -> list[Scenario]:
        return [load_scenario(folder) for folder in self.scenario_folders.values()]

    def scenario(self, name: str) -> Scenario:
        if name in self.scenario_folders:
            return load_scenario(self.scenario_folders[name])
        for scenario in self.scenarios():
            if name in scenario.aliases:
                return scenario
        raise unknown("scenario", name, self.scenario_folders)

    def cipher(self, name: str) -> Cipher:
        if name not in self.cipher_folders:
            raise unknown("cipher", name, self.cipher_folders)
        return self.cipher_at(self.cipher_folders[name])

    def cipher_at(self, folder: Path) -> Cipher:
        if folder not in self._ciphers:
            self._ciphers[folder] = load_cipher(folder)
        return self._ciphers[folder]

    def variant_at(self, folder: Path) -> Variant:
        """Returns the variant in a folder, in whichever layout it is."""
        if found := _recognise(folder):
            reader, place = found
            return reader.load(place, self)
        raise CipherbenchError(f"{folder} is no folder {RECOGNISED}.")

    def file_named(self, variant: Variant, name: str) -> Path | None:
        """Returns the file that a name in a manifest's `sources` or `unit` stands for."""
        return native.file_named(variant, name, self)

    def reference(self, cipher: Cipher) -> Variant | None:
        """Returns the cipher's `ref` variant, or None if it is missing or does not load."""
        folder = self.variant_folders.get(f"{cipher.name}/ref")
        try:
            variant = self.variant_at(folder) if folder else None
        except CipherbenchError:
            return None
        return variant if variant and variant.cipher == cipher else None

    def reference_of(self, variant: Variant) -> Variant | None:
        """Returns the sibling that the variant's layout trusts, or else its cipher's `ref`."""
        if variant.reference_folder:
            return self.sibling(variant, variant.reference_folder)
        return self.reference(variant.cipher)

    def sibling(self, variant: Variant, folder: Path) -> Variant | None:
        """Returns the folder's variant as a reference, if it has this one's kind and sizes."""
        if folder not in self._siblings:
            self._siblings[folder] = []
            with contextlib.suppress(CipherbenchError):
                self._siblings[folder] = list(_with_companions([self.variant_at(folder)]))
        for each in self._siblings[folder]:
            if (each.cipher.kind, each.cipher.sizes) == (variant.cipher.kind, variant.cipher.sizes):
                return dataclasses.replace(each, layout=each.layout.as_reference())
        return None

    def select(self, patterns: Sequence[str]) -> list[Variant]:
        """Returns the variants that match names, ciphers, globs or paths; all if none are given."""
        folders = [folder for pattern in patterns or ["*"] for folder in self._match(pattern)]
        variants: dict[str, Variant] = {}
        loaded = [self.variant_at(folder) for folder in dict.fromkeys(folders)]
        for variant in _with_companions(_with_distinct_names(loaded)):
            if variant.name in variants:
                raise CipherbenchError(
                    f"{variant.folder} and {variants[variant.name].folder} are both called "
                    f"{variant.name}; rename one, or run them apart."
                )
            variants[variant.name] = variant
        return list(variants.values())

    def _match(self, pattern: str) -> list[Path]:
        named = [
            folder
            for name, folder in self.variant_folders.items()
            if fnmatch.fnmatchcase(name, pattern)
            or fnmatch.fnmatchcase(name.partition("/")[0], pattern.removesuffix("/"))
        ]
        if named:
            return named
        path = self.workspace / Path(pattern).expanduser()
        if pattern and os.path.exists(path):  # noqa: PTH110 (Path.exists raises on long names)
            if found := list(_variant_folders_below(path.resolve(), _SEARCH_DEPTH)):
                return found
            raise CipherbenchError(
                f"{pattern} is no folder {RECOGNISED}, "
                "and holds none. `cipherbench new CIPHER/VARIANT` makes one."
            )
        if pattern in self.cipher_folders:
            raise CipherbenchError(
                f"{pattern} has no variants; try `cipherbench new {pattern}/ref`."
            )
        raise unknown("variant", pattern, [*self.variant_folders, *self.cipher_folders])


def _with_distinct_names(variants: list[Variant]) -> Iterator[Variant]:
    """Yields the variants, renaming third-party folders that share a name after their paths."""
    homes = defaultdict(list)
    for variant in variants:
        if variant.manifest is None:
            homes[variant.name].append(variant.home)
    for variant in variants:
        if variant.manifest is None and len(homes[variant.name]) > 1:
            shared = os.path.commonpath([home.parent for home in homes[variant.name]])
            yield dataclasses.replace(variant, name=str(variant.home.relative_to(shared)))
        else:
            yield variant


def _with_companions(variants: Iterable[Variant]) -> Iterator[Variant]:
    """Yields each variant, and then what else its folder implements, named as `NAME+hash`."""
    for variant in variants:
        yield dataclasses.replace(variant, companions=())
        for each in variant.companions:
            yield dataclasses.replace(each, name=f"{variant.name}+{each.cipher.kind.name}")


def _recognise(folder: Path) -> tuple[Reader, Path] | None:
    return next(((reader, place) for reader in READERS if (place := reader.find(folder))), None)


def _variant_folders_below(folder: Path, depth: int) -> Iterator[Path]:
    if found := _recognise(folder):
        yield found[1]
    elif depth > 0 and folder.is_dir():
        for child in sorted(folder.iterdir()):
            found = _recognise(child)
            readers = found[:1] if found else READERS
            hidden = child.name.startswith(".") or any(r.is_template(child) for r in readers)
            if not hidden and os.access(child, os.R_OK | os.X_OK):
                yield from _variant_folders_below(child, depth - 1)
