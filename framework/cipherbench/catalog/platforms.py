"""Reads `platform.toml`, with what it inherits through `extends`."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from cipherbench.catalog.settings import check_tables, script_reads
from cipherbench.errors import CipherbenchError, refuse_misspelt, suggest
from cipherbench.model.chips import RUNNERS, ChipModel
from cipherbench.model.platform import Effect, Platform, Toolchain, Validation
from cipherbench.model.record import Clock, Setting
from cipherbench.schema import Strict, validate
from cipherbench.textfile import read_toml

_APPENDED = ("sources", "runtime")
#: What `uname -m` says on common machines.
_MACHINES = ("x86_64", "aarch64", "aarch64_be", "arm64", "armv6l", "armv7l", "armv8l")
_NOT_VALIDATED = "Timing model; not validated against silicon."


class ToolchainTable(Strict):
    command: str
    packages: list[str] = Field(default_factory=list)
    flags: list[str] = Field(default_factory=list)
    link_flags: list[str] = Field(default_factory=list)
    libraries: list[str] = Field(default_factory=list)
    libraries_of: Literal["gcc"] | None = None


class ValidatedTable(Strict):
    settings: dict[str, Setting] = Field(min_length=1)
    accuracy: str


class EffectTable(Strict):
    settings: dict[str, Setting] = Field(min_length=1)
    features: list[str] = Field(default_factory=list)
    flags: list[str] = Field(default_factory=list)


class PlatformFile(Strict):
    description: str = ""
    runner: str
    clock: Clock
    accuracy: str = "Not validated against hardware."
    validated: list[ValidatedTable] = Field(default_factory=list)
    when: list[EffectTable] = Field(default_factory=list)
    sources: list[str]
    runtime: list[str] = Field(default_factory=list)
    headers: str | None = None  # a folder of standard headers that the toolchain lacks
    linker_script: str | None = None
    callee_saved: list[str] = Field(default_factory=list)
    alignment: Literal[1, 2, 4, 8, 16, 32, 64] = 8
    flags: list[str] = Field(default_factory=list)
    toolchains: dict[Literal["gcc", "clang"], ToolchainTable] = Field(min_length=1)
    features: dict[str, list[str]] = Field(default_factory=dict)
    abi_features: list[str] = Field(default_factory=list)
    probes: dict[str, str] = Field(default_factory=dict)
    settings: dict[str, Setting] = Field(default_factory=dict)
    choices: dict[str, list[Setting]] = Field(default_factory=dict)
    model: dict[str, Any] = Field(default_factory=dict)  # its keys depend on the runner


def is_family(folder: Path) -> bool:
    """Returns whether the folder is only a base for platforms, and cannot run anything itself."""
    return read_toml(folder / "platform.toml").get("family") is True


def declared_features(manifest: Path) -> list[str]:
    """Returns the features that this one file adds. A broken file adds none."""
    try:
        data = _for_this_machine(read_toml(manifest), manifest)
        conditional = [name for each in data.get("when", ()) for name in each.get("features", ())]
        return [*data.get("features", {}).keys(), *conditional]
    except (CipherbenchError, AttributeError, TypeError):
        return []


def load_platform(folder: Path, folders: Mapping[str, Path]) -> Platform:
    """Reads and validates a platform. `folders` maps all platform and family names to folders."""
    path = folder / "platform.toml"
    chain, data = _inherit(path, read_toml(path), folders, [])
    return _platform(folder.name, path, chain, data, read_toml(path).get("choices", {}))


def platform_of_table(
    name: str, path: Path, table: dict[str, Any], folders: Mapping[str, Path]
) -> Platform:
    """Returns a platform that has no folder. `path` is the file that its table was made from."""
    chain, data = _inherit(path, table, folders, [])
    return _platform(name, path, chain[1:], data, table["choices"])


def _platform(
    name: str, path: Path, chain: list[Path], data: dict[str, Any], own_choices: Collection[str]
) -> Platform:
    file = validate(PlatformFile, data, path)
    headers = [f"-idirafter{file.headers}"] if file.headers else []
    platform = Platform(
        name=name,
        description=file.description,
        manifest=path,
        runner=file.runner,
        clock=file.clock,
        general_accuracy=file.accuracy,
        validations=tuple(Validation(each.settings, each.accuracy) for each in file.validated),
        toolchains={
            family: Toolchain(
                table.command,
                tuple(table.packages),
                (*table.flags, *file.flags, *headers),
                tuple(table.link_flags),
                tuple(table.libraries),
                table.libraries_of if table.libraries_of in file.toolchains else None,
            )
            for family, table in file.toolchains.items()
        },
        sources=tuple(map(Path, file.sources)),
        runtime=tuple(map(Path, file.runtime)),
        include_folders=tuple(chain),
        linker_script=Path(file.linker_script) if file.linker_script else None,
        features={name: tuple(flags) for name, flags in file.features.items()},
        abi_features=tuple(file.abi_features),
        probes=file.probes,
        callee_saved=tuple(file.callee_saved),
        alignment=file.alignment,
        settings=file.settings,
        choices={name: tuple(values) for name, values in file.choices.items()},
        chip=_chip(path, file),
        model=file.model,
        effects=tuple(Effect(e.settings, tuple(e.features), tuple(e.flags)) for e in file.when),
    )
    check_tables(platform, own_choices)
    return platform


def _chip(path: Path, file: PlatformFile) -> ChipModel:
    """Validates `[model]` against its runner's schema, ignoring keys for the linker script."""
    if file.runner not in RUNNERS:
        raise CipherbenchError(
            f"{path}: unknown runner '{file.runner}'. {suggest(file.runner, RUNNERS)}"
        )
    model, script = RUNNERS[file.runner], Path(file.linker_script) if file.linker_script else None
    table = {
        key: value
        for key, value in file.model.items()
        if key in model.model_fields or not script_reads(script, "model", key)
    }
    return validate(model, table, path, within="model")


def _inherit(
    path: Path, data: dict[str, Any], folders: Mapping[str, Path], descendants: list[Path]
) -> tuple[list[Path], dict[str, Any]]:
    folder = path.parent
    data.pop("family", None)
    data = _for_this_machine(data, path)
    known = [*PlatformFile.model_fields, "extends", "family", "on"]
    for key in sorted(data.keys() - known):
        raise CipherbenchError(f"{path}: unknown key '{key}'. {suggest(key, known)}")
    for key in (*_APPENDED, "headers", "linker_script"):
        if isinstance(data.get(key), list):
            data[key] = [_file(path, key, name, folders) for name in data[key]]
        elif key in data:
            data[key] = _file(path, key, data[key], folders)
    if "extends" not in data:
        return [folder], data
    name = str(data.pop("extends"))
    if name not in folders:
        raise CipherbenchError(f"{path}: 'extends' names no platform. {suggest(name, folders)}")
    if folders[name] in (folder, *descendants):
        raise CipherbenchError(f"{path}: 'extends' goes round in a circle through '{name}'.")
    parent = folders[name] / "platform.toml"
    chain, base = _inherit(parent, read_toml(parent), folders, [*descendants, folder])
    for key in _APPENDED:
        if isinstance(data.get(key), list):
            data[key] = [*base.get(key, []), *data[key]]
    # An error that was measured on the parent says nothing of a chip that differs from it.
    base.pop("validated", None)
    if base.get("clock") == "model" and not is_family(folders[name]):
        base["accuracy"] = _NOT_VALIDATED
    return [folder, *chain], _merge(base, data)


def _for_this_machine(data: dict[str, Any], path: Path) -> dict[str, Any]:
    """Returns the manifest with `[on.NAME]` merged in, where NAME is this machine's `uname -m`."""
    if "on" not in data:
        return data
    tables, here = data.pop("on"), os.uname().machine
    if not isinstance(tables, dict) or not isinstance(tables.get(here, {}), dict):
        raise CipherbenchError(f"{path}: 'on' holds a table for each processor, as [on.x86_64].")
    for name in tables:
        refuse_misspelt(f"{path}: [on]", "machine", name, {here, *_MACHINES}, likeness=0.8)
    return _merge(data, tables.get(here, {}))


def _file(manifest: Path, key: str, name: object, folders: Mapping[str, Path]) -> str:
    """Returns the absolute path of a file that a manifest names, or raises CipherbenchError.

    `../other/file` refers to the platform `other`, whether that is bundled or in the workspace.
    """
    parts = Path(str(name)).parts
    path = manifest.parent.joinpath(*parts)
    if len(parts) > 2 and parts[0] == ".." and parts[1] in folders and not path.is_file():
        path = folders[parts[1]].joinpath(*parts[2:])
    if not (path.is_dir() if key == "headers" else path.is_file()):
        raise CipherbenchError(f"{manifest}: '{key}' names '{name}', which does not exist.")
    return os.path.normpath(path)


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged
