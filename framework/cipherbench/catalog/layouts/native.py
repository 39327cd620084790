"""Our own layout: a folder with a `variant.toml`, whose sources use the kind's own interface."""

from __future__ import annotations

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from cipherbench.catalog.sources import is_source
from cipherbench.errors import CipherbenchError, nearest, refuse_misspelt, suggest
from cipherbench.model.layout import Layout
from cipherbench.model.variant import Cipher, Library, Parameter, Variant
from cipherbench.schema import Strict, combined, validate
from cipherbench.textfile import read_toml

if TYPE_CHECKING:
    from cipherbench.catalog.catalog import Catalog

MANIFEST = "variant.toml"
CLAIMS = ("constant-time",)

Identifier = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Native(Layout):
    name = "cipherbench's own layout"


class ParameterTable(Strict):
    default: int
    minimum: int
    maximum: int
    tune: bool = True


class LibraryTable(Strict):
    name: str = Field(pattern=r"^\w[\w.+-]*(\|\w[\w.+-]*)*$")
    package: str


class VariantFile(Strict):
    """The keys of variant.toml that every kind has. A kind adds its `variant_keys`."""

    description: str = ""
    cipher: str | None = None
    sources: list[str] | None = None
    include_folders: list[str] = Field(default_factory=list)
    archives: list[str] = Field(default_factory=list)
    claims: list[str] = Field(default_factory=list)
    claim_exceptions: dict[str, list[str]] = Field(default_factory=dict)
    unit: str | None = None
    requires: list[str] = Field(default_factory=list)
    defines: dict[Identifier, str | int] = Field(default_factory=dict)
    params: dict[Identifier, ParameterTable] = Field(default_factory=dict)
    library: LibraryTable | None = None


def find(folder: Path) -> Path | None:
    return folder if (folder / MANIFEST).is_file() else None


def is_template(folder: Path) -> bool:
    return False


def load(folder: Path, catalog: Catalog) -> Variant:
    path = folder / MANIFEST
    table = read_toml(path)
    cipher = _cipher(path, table, catalog)
    file = validate(combined(VariantFile, cipher.kind.variant_keys), table, path)
    _check_names(path, file, catalog)
    homes = _homes(folder, cipher.name, catalog)
    named = file.library
    library = Library(tuple(named.name.split("|")), named.package) if named else None
    unit = _unit(path, file, homes)
    implied = {"system-libraries": library, "custom-instruction": unit}
    variant = Variant(
        name=f"{cipher.name}/{folder.name}",
        cipher=cipher,
        layout=Native(),
        folder=folder,
        home=folder,
        manifest=path,
        description=file.description,
        include_folders=(
            folder,
            *_include_folders(path, file),
            *_roots(folder, cipher.name, catalog),
        ),
        archives=tuple(_archive(path, name) for name in file.archives),
        claims=tuple(file.claims),
        claim_exceptions={claim: tuple(on) for claim, on in file.claim_exceptions.items()},
        requires=(*(feature for feature, cause in implied.items() if cause), *file.requires),
        params={name: Parameter(**table.model_dump()) for name, table in file.params.items()},
        defines={name: str(value) for name, value in file.defines.items()},
        library=library,
        unit=unit,
        sources=_sources(path, file, homes),
    )
    return cipher.kind.complete_variant(variant, file)


def _cipher(path: Path, table: dict[str, Any], catalog: Catalog) -> Cipher:
    """Returns the cipher that the manifest names, or else that of the parent folder."""
    parent = path.parent.parent
    name = str(table.get("cipher") or parent.name)
    if name == parent.name and (parent / "cipher.toml").is_file():
        return catalog.cipher_at(parent)
    if name in catalog.cipher_folders:
        return catalog.cipher(name)
    for key in (key for key in table if key != "cipher" and nearest(key, ["cipher"], 0.75)):
        raise CipherbenchError(f"{path}: unknown key '{key}'. Did you mean cipher?")
    raise CipherbenchError(
        f"{path}: there is no cipher '{name}'. Name one with the key 'cipher', or put a "
        f"cipher.toml in the parent folder. {suggest(name, catalog.cipher_folders)}"
    )


def file_named(variant: Variant, name: str, catalog: Catalog) -> Path | None:
    """Returns the file that a name in the variant's `sources` or `unit` stands for."""
    return _find(name, _homes(variant.folder, variant.cipher.name, catalog))


def _roots(folder: Path, cipher: str, catalog: Catalog) -> list[Path]:
    """Returns where shared files are found: each `ciphers` folder, and the variant's own."""
    roots = catalog.roots("ciphers")
    if cipher == folder.parent.name and folder.parents[1] not in roots:
        roots.insert(0, folder.parents[1])
    return roots


def _homes(folder: Path, cipher: str, catalog: Catalog) -> list[Path]:
    return [folder, *(root / cipher / folder.name for root in _roots(folder, cipher, catalog))]


def _check_names(path: Path, file: VariantFile, catalog: Catalog) -> None:
    for claim in [*file.claims, *file.claim_exceptions]:
        if claim not in CLAIMS:
            raise CipherbenchError(f"{path}: unknown claim '{claim}'. {suggest(claim, CLAIMS)}")
    for name, table in file.params.items():
        if not table.minimum <= table.default <= table.maximum:
            raise CipherbenchError(f"{path}: 'params.{name}' needs minimum <= default <= maximum.")
    for requirement in file.requires:
        # One of several alternatives may be for a platform that is not in this workspace.
        options = [name.strip() for name in requirement.split("|")]
        likeness = 0.8 if catalog.features.intersection(options) else 0.6
        for name in options:
            refuse_misspelt(f"{path}: 'requires'", "feature", name, catalog.features, likeness)
    for name in (name for names in file.claim_exceptions.values() for name in names):
        known = {*catalog.features, *catalog.platform_folders}
        refuse_misspelt(f"{path}: 'claim_exceptions'", "feature or platform", name, known)


def _sources(path: Path, file: VariantFile, homes: Sequence[Path]) -> tuple[Path, ...]:
    if file.sources is None:
        found = [p for p in sorted(path.parent.iterdir()) if is_source(p)]
    else:
        found = []
        for name in file.sources:
            named = [_find(each, homes) for each in _expanded(path, name)]
            sources = [each for each in named if each and is_source(each)]
            if not sources:
                near = suggest(name, (p.name for p in path.parent.iterdir() if is_source(p)))
                raise CipherbenchError(
                    f"{path}: 'sources' names '{name}', which is no .c or .S file. {near}"
                )
            found += sources
    if not found and not file.archives:
        raise CipherbenchError(f"{path}: no sources; put a .c or .S file beside it.")
    return tuple(dict.fromkeys(found))


def _expanded(manifest: Path, name: str) -> list[str]:
    """Returns the names that a pattern such as `src/*.c` matches, or the name if it has no `*`."""
    if "*" not in name:
        return [name]
    pattern = name.replace("\\", "/")
    return sorted(glob.glob(pattern, root_dir=manifest.parent, recursive=True))  # noqa: PTH207


def _beside(manifest: Path, name: str) -> Path:
    return Path(os.path.normpath(manifest.parent / name.replace("\\", "/")))


def _include_folders(path: Path, file: VariantFile) -> list[Path]:
    for name in file.include_folders:
        if not os.path.isdir(_beside(path, name)):  # noqa: PTH112 (it raises on no name)
            near = suggest(name, (p.name for p in path.parent.iterdir() if p.is_dir()))
            raise CipherbenchError(
                f"{path}: 'include_folders' names '{name}', which is no folder. {near}".strip()
            )
    return [_beside(path, name) for name in file.include_folders]


def _archive(path: Path, name: str) -> Path:
    archive, start = _beside(path, name), b""
    try:
        if archive.is_file():
            with archive.open("rb") as opened:
                start = opened.read(8)
    except OSError as error:
        raise CipherbenchError(f"{path}: 'archives' names '{name}': {error.strerror}.") from error
    if start == b"!<thin>\n":
        problem = "is a thin archive, which holds no code; make it with `ar rcs`, without T"
    elif start != b"!<arch>\n":
        problem = "is no static library" if archive.is_file() else "does not exist; build it first"
    else:
        return archive
    raise CipherbenchError(f"{path}: 'archives' names '{name}', which {problem}.")


def _unit(path: Path, file: VariantFile, homes: Sequence[Path]) -> Path | None:
    if file.unit is not None:
        if unit := _find(file.unit, homes):
            return unit
        raise CipherbenchError(f"{path}: 'unit' names '{file.unit}', which does not exist.")
    found = sorted(path.parent.glob("*.v"))
    if len(found) > 1:
        raise CipherbenchError(f"{path}: several .v files lie beside it; name one with 'unit'.")
    return found[0] if found else None


def _find(name: str, homes: Sequence[Path]) -> Path | None:
    relative = name.replace("\\", "/")
    places = homes if relative.startswith("../") else homes[:1]
    candidates = (Path(os.path.normpath(home / relative)) for home in places)
    return next((path for path in candidates if path.is_file()), None)
