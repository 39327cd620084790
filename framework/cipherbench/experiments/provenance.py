"""Fills in what a record says of its cell's origin, which is enough to run the cell again."""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from cipherbench import __version__
from cipherbench.build import cache, inputs
from cipherbench.build.compiler import command_for
from cipherbench.build.library import find_library
from cipherbench.build.objects import variant_flags, variant_include_folders
from cipherbench.build.sources import folder_files, with_includes
from cipherbench.model.cell import Build, Cell
from cipherbench.model.failure import CellFailure
from cipherbench.model.platform import Platform
from cipherbench.model.record import NO_SCENARIO, Record
from cipherbench.model.variant import Variant
from cipherbench.resources import bundled
from cipherbench.targets.sites.base import Site


def identify(cell: Cell) -> Record:
    """Returns a record that has only the fields which say what the cell is."""
    build = cell.build
    variant, scenario = build.variant, cell.scenario
    mode = build.kind.modes.get(scenario.mode) if scenario else None
    return Record(
        variant=variant.name,
        cipher=variant.cipher.name,
        scenario=scenario.name if scenario else NO_SCENARIO,
        platform=build.platform.name,
        compiler=build.compiler.name,
        flags=build.flags,
        status="ok",
        params=dict(build.params),
        claims=build.claims,
        settings=dict(build.platform.settings),
        description=variant.description,
        message_bytes=mode.message_bytes(build, scenario) if scenario and mode else None,
        ad_bytes=scenario.ad_bytes if scenario and mode else None,
        **{**build.kind.record_fields(build), **variant.layout.record_fields()},
    )


def blank_record(cell: Cell, site: Site) -> Record:
    """Returns the cell's record with its provenance, and as yet without figures."""
    build = cell.build
    compile_command = None
    library = {}
    with contextlib.suppress(CellFailure):
        compile_command = shlex.join(
            [Path(build.compiler.path).name, *variant_flags(build, cell.scenario)]
        )
        if release := find_library(build.variant).release:
            library["library"] = release
    return identify(cell).with_provenance(
        **origin(cell, site),
        compile_command=compile_command,
        language=_language(build.variant),
        cipherbench=__version__,
        clock_hz=build.platform.settings.get("clock_hz"),
        wait_states=build.platform.settings.get("wait_states"),
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        **library,
        **site.describe(build.platform),
    )


def _language(variant: Variant) -> str:
    """Returns `C`, `ASM` or `C+ASM`, as FELICS names the language of the sources."""
    in_assembly = {source.suffix.lower() == ".s" for source in variant.sources}
    return "+".join("ASM" if each else "C" for each in sorted(in_assembly))


def origin(cell: Cell, site: Site, timeout_s: float | None = None) -> dict[str, object]:
    """Returns what provenance says of the cell's sources, and of how to run it again."""
    variant = cell.build.variant
    scanned = variant_files(cell.build)
    facts = {
        "source_digest": source_digest(cell, scanned),
        "variant_digest": _files_digest(cell, _not_ours(map(str, scanned))),
        "command": _command(cell, site, timeout_s),
        "folder": folder_of(variant),
        "timeout_seconds": timeout_s,
    }
    return {name: fact for name, fact in facts.items() if fact is not None}


def folder_of(variant: Variant) -> str | None:
    """Returns the variant's folder, or None if its name alone finds it and nothing else."""
    here = Path.cwd()
    named = dict.fromkeys(root / variant.name for root in (here / "ciphers", bundled("ciphers")))
    found = {folder.resolve() for folder in named if (folder / "variant.toml").is_file()}
    if variant.manifest and found == {variant.home.resolve()}:
        return None
    return str(
        variant.home.relative_to(here) if variant.home.is_relative_to(here) else variant.home
    )


def failed_record(cell: Cell, site: Site, failure: CellFailure) -> Record:
    return replace(blank_record(cell, site), status=failure.status, reason=failure.reason)


def retries(faults: Sequence[str]) -> dict[str, object]:
    """Returns what provenance says of faults on the line, which is nothing if there were none."""
    return {"retried_after": faults} if faults else {}


def variant_files(build: Build) -> list[Path]:
    variant = build.variant
    own = [*variant.sources, *folder_files(variant.folder), *filter(None, [variant.unit])]
    return [*with_includes(own, variant_include_folders(build)), *variant.archives]


def platform_files(platform: Platform) -> list[Path]:
    files = [*platform.sources, *platform.runtime, *filter(None, [platform.linker_script])]
    files += [folder / "platform.toml" for folder in platform.include_folders]
    return with_includes(files, platform.include_folders)


def source_digest(cell: Cell, scanned: Sequence[Path] | None = None) -> str:
    """Returns a digest of the variant, its known answers, the scenario and the platform.

    It covers the names and contents of files, so it is the same in any folder on any machine.
    Reports compare it across compilers, flags and settings, so it has nothing that those bring in.
    """
    build, scenario = cell.build, cell.scenario
    files = [*(scanned or variant_files(build)), *platform_files(build.platform)]
    if scenario and scenario.manifest:
        mode = build.kind.modes.get(scenario.mode)
        files += [scenario.manifest, *with_includes(mode.sources(build) if mode else (), ())]
    answers = [dict(vector.fields) for vector in build.variant.cipher.vectors]
    return cache.digest(_files_digest(cell, map(str, files)), answers, __version__)


def _files_digest(cell: Cell, paths: Iterable[str]) -> str:
    """Returns a digest of the files' names, and of their contents when the cell read them."""
    digest_of = inputs.current().digest_of
    found = [(p.rpartition(os.sep)[2], cell.manifests.get(p) or digest_of(p)) for p in paths]
    return cache.digest(sorted(found))


def _not_ours(paths: Iterable[str]) -> list[str]:
    """Returns the paths that are not of the interfaces, modes and harness that we supply."""
    ours = f"{bundled('scenarios')}{os.sep}"
    return [path for path in paths if not path.startswith(ours)]


def _compiler_option(build: Build) -> str:
    """Returns what `--cc` needs, where `gcc` and `clang` alone mean the platform's own."""
    command = command_for(build.compiler.path)
    own = build.platform.toolchains.get(command)
    if own and own.command != command:
        return build.compiler.path
    return command if shutil.which(command) and os.sep not in command else build.compiler.path


def _command(cell: Cell, site: Site, timeout_s: float | None) -> str:
    build = cell.build
    words = ["cipherbench", "run" if cell.scenario else "check"]
    words += [str(build.variant.home) if folder_of(build.variant) else build.variant.name]
    words += ["-p", build.platform.name, *site.options(build.platform)]
    if scenario := cell.scenario:
        words += ["-s", scenario.name]
        mode = build.kind.modes.get(scenario.mode)
        words += (
            [f"--inputs={scenario.inputs}"]
            if scenario.inputs and mode and mode.takes_inputs
            else []
        )
        lengths = {"--bytes": scenario.message_bytes, "--ad-bytes": scenario.ad_bytes}
        words += [
            f"{option}={size}"
            for option, size in lengths.items()
            if scenario.is_resized and size is not None
        ]
    words += ["--cc", _compiler_option(build), f"--flags={build.flags}"]
    words += [f"--param={name}={value}" for name, value in build.params.items()]
    for name, value in build.platform.settings.items():
        words.append(f"--set={name}={str(value).lower() if isinstance(value, bool) else value}")
    words += [f"--timeout={timeout_s:g}"] if timeout_s else []
    return shlex.join(words)
