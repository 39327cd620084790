"""Generates the files of a masked variant, and writes them as a self-contained folder."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cipherbench import limits
from cipherbench.build import cache
from cipherbench.catalog.kinds.block.calls import round_key_bytes
from cipherbench.errors import CipherbenchError
from cipherbench.model.attacker import Inputs
from cipherbench.model.cell import Build
from cipherbench.outfile import write_files
from cipherbench.protect.masking.lower import lower
from cipherbench.protect.masking.program import Program, write_program
from cipherbench.protect.tailoring.cipher import UnrolledCipher
from cipherbench.protect.tailoring.resistance import Regions, analyse, whole_circuit

_GADGETS = Path(__file__).with_name("gadgets.h")
_INTERFACE = (
    "encrypt_key",
    "decrypt_key",
    "encrypt",
    "decrypt",
    "ctr",
    "cbc_encrypt",
    "cbc_decrypt",
)
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
_ONCE = re.compile(rb"^[ \t]*#[ \t]*pragma[ \t]+once\b", re.MULTILINE)
NOT_MASKED = "The key schedule and the round keys are not masked."


@dataclass(frozen=True)
class Extent:
    """What is to be masked."""

    regions: Mapping[str, Regions]  # by direction
    inputs: Inputs | None  # those that the unmasked rest withstands; None if all is masked
    why_all_masked: str | None = None  # why it is full, though less was asked for


def choose_extent(cipher: UnrolledCipher, inputs: Inputs | None) -> Extent:
    """Returns what must be masked against such inputs or, given None, everything."""
    variant = cipher.build.variant
    if variant.manifest is None:
        raise CipherbenchError(
            f"{variant.folder} is in {variant.layout.name}; `protect` needs the four "
            "functions of block.h. `cipherbench new` starts a variant that has them."
        )
    if inputs is None:
        return Extent(
            {name: whole_circuit(d.circuit) for name, d in cipher.directions.items()}, None
        )
    analyses = {name: analyse(cipher, name, inputs) for name in cipher.directions}
    if why_all_masked := next(
        (each.why_all_masked for each in analyses.values() if each.why_all_masked), None
    ):
        return replace(choose_extent(cipher, None), why_all_masked=why_all_masked)
    return Extent({name: each.regions for name, each in analyses.items()}, inputs)


def protect(cipher: UnrolledCipher, extent: Extent, order: int) -> tuple[dict[str, bytes], Program]:
    """Returns the masked variant's files by name, and the program that `masked.c` holds."""
    steps = {name: lower(d.circuit, extent.regions[name]) for name, d in cipher.directions.items()}
    program, build = write_program(steps, order + 1), cipher.build
    if (needed := max(program.random_bytes.values())) > limits.RANDOM_BYTES:
        raise CipherbenchError(
            f"at order {order}, a block of {build.variant.name} would take {needed:,} random "
            f"bytes, over the limit of {limits.RANDOM_BYTES:,}; lower the order."
        )
    where = f"where {extent.inputs} inputs expose part of the key" if extent.inputs else "in full"
    description = f"{build.variant.name}, masked at order {order} {where}"
    files = {"masked.c": (_heading(description, program) + program.text).encode()}
    for source in build.variant.sources:
        name = f"plain_{source.name}"
        name = f"plain{len(files)}_{source.name}" if name in files else name
        files[name] = _renamed(source, build.variant.include_folders)
    files["gadgets.h"] = _GADGETS.read_bytes()
    files["variant.toml"] = _manifest(build, description, order + 1, program, extent).encode()
    return files, program


def write_folder(files: Mapping[str, bytes], folder: Path) -> None:
    """Writes the files. Raises CipherbenchError if the folder already holds anything else."""
    for path in sorted(folder.iterdir()) if folder.exists() else ():
        if not path.is_file() or files.get(path.name) != path.read_bytes():
            raise CipherbenchError(f"{path} is in the way; remove it, or name another --out.")
    write_files({folder / name: data for name, data in files.items()})


def _heading(description: str, program: Program) -> str:
    paragraphs = (
        f"{description}. Written by `cipherbench protect`.",
        "Power: in the window `masked`, Boolean masking against the leakage of values, not of "
        f"transitions. {NOT_MASKED} Check each build with `cipherbench leak power`.",
        f"Random bytes for a block: {max(program.random_bytes.values()):,}. */",
    )
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 97)]
    return "/* " + "\n * ".join(lines) + "\n"


def _renamed(source: Path, folders: Sequence[Path]) -> bytes:
    names = "".join(f"#define cb_{name} plain_{name}\n" for name in _INTERFACE)
    about = "/* The original, for its key schedule. The linker drops the rest. */\n"
    return f"{about}{names}\n".encode() + _with_headers(source, folders, ())


def _with_headers(path: Path, folders: Sequence[Path], open_files: tuple[Path, ...]) -> bytes:
    """Returns the file with its own headers inlined. System and cipherbench includes stay."""

    def paste(match: re.Match[bytes]) -> bytes:
        name = match[1].decode(errors="replace")
        places = (folder / name for folder in (path.parent, *folders))
        header = next((place.resolve() for place in places if place.is_file()), None)
        if header is None:
            return match[0]
        within = (*open_files, path.resolve())
        return b"" if header in within else _with_headers(header, folders, within)

    text = _INCLUDE.sub(paste, path.read_bytes().removeprefix(b"\xef\xbb\xbf")) + b"\n"
    if _ONCE.search(text):
        guard = f"ONCE_{cache.file_digest(path)}".encode()
        return b"#ifndef %b\n#define %b\n%b#endif\n" % (guard, guard, _ONCE.sub(b"", text))
    return text


def _manifest(build: Build, description: str, shares: int, program: Program, extent: Extent) -> str:
    variant = build.variant
    keys: dict[str, object] = {
        "description": description,
        "cipher": variant.cipher.name,
        "provides": list(program.random_bytes),
        "round_key_bytes": round_key_bytes(build),
        "shares": shares,
        "random_bytes": max(program.random_bytes.values()),
        "masks_key": False,
        **({"assumed_inputs": extent.inputs} if extent.inputs else {}),
        **{f"params.order.{end}": shares - 1 for end in ("default", "minimum", "maximum")},
        "requires": list(variant.requires),
        "claims": [] if program.has_tables else list(variant.claims),
    }
    parameters = {f"CB_PARAM_{name.upper()}": value for name, value in build.params.items()}
    keys |= {f"defines.{name}": value for name, value in {**parameters, **variant.defines}.items()}
    if keys["claims"]:
        keys |= {f"claim_exceptions.{c}": list(on) for c, on in variant.claim_exceptions.items()}
    written = {key: json.dumps(value, ensure_ascii=False) for key, value in keys.items()}
    return "".join(f"{key} = {value}\n" for key, value in written.items() if value != "[]")
