"""Writes the files of a new variant, and of its cipher if that is new too."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

import jinja2

from cipherbench.catalog.catalog import Catalog
from cipherbench.catalog.kinds import DEFAULT_KIND, KINDS
from cipherbench.errors import CipherbenchError, unknown
from cipherbench.model.kind import Kind
from cipherbench.model.variant import Cipher, Variant, Vector
from cipherbench.outfile import write_files
from cipherbench.schema import validate
from cipherbench.textfile import read_text, read_toml

_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}"
_INCLUDE = re.compile(rb'(?:#\s*|\.)include\s*"([^"\n\0]{1,200})"')
_TEMPLATES = Path(__file__).with_name("templates")


def scaffold(
    catalog: Catalog,
    name: str,
    origin: str | None,
    sizes: Mapping[str, int],
    kind: str | None = None,
) -> list[Path]:
    """Creates the variant `name`, as a copy of `origin` if given, and returns the new files.

    `sizes` and `kind` are those keys of cipher.toml that the user gave.
    """
    if not re.fullmatch(f"{_NAME}/{_NAME}", name):
        raise CipherbenchError(
            f"'{name}' is no CIPHER/VARIANT: two names of letters, digits, - and _, "
            "as in fantomas/mine."
        )
    cipher_name = name.partition("/")[0]
    folder = catalog.workspace / "ciphers" / name
    if name in catalog.variant_folders or folder.exists():
        where = catalog.variant_folders.get(name, folder)
        raise CipherbenchError(f"{name} exists, in {where}; choose another name.")
    cipher = catalog.cipher(cipher_name) if cipher_name in catalog.cipher_folders else None
    copied = _single_variant(catalog, origin) if origin else None
    if kind and kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    if sized := cipher or (copied and copied.cipher):
        _check_sizes(sized, sizes)
        if kind and kind != sized.kind.name:
            raise CipherbenchError(
                f"{sized.name} is of the kind '{sized.kind.name}'; leave out --kind."
            )
    if copied:
        files = _copy(catalog, copied, folder, with_cipher=cipher is None)
    else:
        files = _blank(
            folder, cipher, cipher.kind if cipher else KINDS[kind or DEFAULT_KIND], sizes
        )
    files = {path: data for path, data in files.items() if not path.exists()}
    write_files(files)
    return list(files)


def _check_sizes(cipher: Cipher, sizes: Mapping[str, int]) -> None:
    if any(cipher.sizes.get(key) != bits for key, bits in sizes.items()):
        options = " and ".join(f"--{key.replace('_', '-')}" for key in sizes)
        raise CipherbenchError(
            f"{cipher.name} has other sizes. Leave out {options}, "
            "or start a cipher of another name, without --from."
        )


def _single_variant(catalog: Catalog, pattern: str) -> Variant:
    variants = catalog.select([pattern])
    if len(variants) > 1:
        raise CipherbenchError(f"--from takes one variant, such as {variants[0].name}.")
    if variants[0].manifest is None:
        raise CipherbenchError(
            f"{pattern} is in {variants[0].layout.name}, which needs no scaffold: "
            "copy the folder, edit the copy, and give its path to `cipherbench run`."
        )
    return variants[0]


def _copy(catalog: Catalog, origin: Variant, folder: Path, with_cipher: bool) -> dict[Path, bytes]:
    """Returns the origin's files, and the sources and headers that it takes from elsewhere."""
    keys = read_toml(origin.folder / "variant.toml")
    names = [*keys.get("sources", ()), *filter(None, [keys.get("unit")])]
    patterns = [name for name in names if "*" in name]
    own = (path for path in sorted(origin.folder.rglob("*")) if path.is_file())
    copies = {folder / path.relative_to(origin.folder): path for path in own}
    manifest = re.sub(r"(?m)^\s*cipher\s*=.*\n", "", read_text(origin.folder / "variant.toml"))
    for name in names:
        source = catalog.file_named(origin, name)
        if source and not source.is_relative_to(origin.folder):
            place = Path(source.name)
            if folder / place in copies:
                place = Path(f"{source.parent.name}_{source.name}")
            manifest = re.sub(rf"([\"']){re.escape(name)}\1", json.dumps(str(place)), manifest)
            copies[folder / place] = source
    for name in (*patterns, *keys.get("include_folders", ()), *keys.get("archives", ())):
        if not (path := Path(os.path.normpath(origin.folder / name))).is_relative_to(origin.folder):
            moved = json.dumps(os.path.relpath(path, folder)).replace("\\", "\\\\")
            manifest = re.sub(rf"([\"']){re.escape(name)}\1", moved, manifest)
    files = {copy: source.read_bytes() for copy, source in copies.items()}
    for copy, source in copies.items():
        _add_headers(files, source, copy, origin, folder)
    files[folder / "variant.toml"] = manifest.encode()
    if with_cipher:
        home = catalog.cipher_folders.get(origin.cipher.name, origin.folder.parent)
        for path in (home / "cipher.toml", *home.glob("*.rsp"), *home.glob("LWC_*.txt")):
            files[folder.parent / path.name] = path.read_bytes()
    return files


def _add_headers(
    files: dict[Path, bytes], source: Path, copy: Path, origin: Variant, folder: Path
) -> None:
    """Puts each header that `source` includes where its copy finds it under the same name."""
    for name in map(os.fsdecode, _INCLUDE.findall(files[copy])):
        homes = [(source.parent, copy.parent), *((each, folder) for each in origin.include_folders)]
        for old, new in homes:
            if (old / name).is_file():
                place = Path(os.path.normpath(new / name))
                if place.is_relative_to(folder) and place not in files:
                    files[place] = (old / name).read_bytes()
                    _add_headers(files, old / name, place, origin, folder)
                break


def _blank(
    folder: Path, cipher: Cipher | None, kind: Kind, given: Mapping[str, int]
) -> dict[Path, bytes]:
    """Returns the files that the kind's templates give, for a variant that is yet to be written."""
    name = folder.parent.name
    if kind.default_sizes is None:
        example = f"{name}/ref" if cipher else f"a variant of the kind '{kind.name}'"
        raise CipherbenchError(f"start a variant of {name} with --from {example}.")
    places = {"variant.toml": folder, "cipher.c": folder}
    if cipher is None:
        for key in sorted(given.keys() - kind.default_sizes.keys()):
            option = f"--{key.replace('_', '-')}"
            raise CipherbenchError(
                f"the kind '{kind.name}' takes no {option}; name another --kind."
            )
        cipher = Cipher(name, kind, "", {**kind.default_sizes, **given})
        validate(kind.cipher_keys, dict(cipher.sizes), folder.parent / "cipher.toml")
        places |= {"cipher.toml": folder.parent, "vectors.rsp": folder.parent}
    # A kind's own templates come before those that all kinds share.
    loader = jinja2.FileSystemLoader([_TEMPLATES / kind.name, _TEMPLATES])
    environment = jinja2.Environment(loader=loader, keep_trailing_newline=True)
    values = {
        "cipher": name,
        "kind": kind.name,
        "sizes": cipher.sizes,
        "fields": kind.vector_fields(cipher, Vector("", {})),
        **cipher.sizes,
    }
    return {
        place / file: environment.get_template(f"{file}.j2").render(values).encode()
        for file, place in places.items()
    }
