"""A cipher, and a variant: one implementation of it. Both are validated, with absolute paths."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cipherbench.model.kind import Kind
    from cipherbench.model.layout import Layout


@dataclass(frozen=True)
class Vector:
    """One known answer: the upper-case names of its fields, and their bytes."""

    origin: str  # the file and line, for messages
    fields: Mapping[str, bytes]
    test: str = ""  # the kind's name for a special sort of test
    rounds: int = 0  # of a Monte Carlo test, which feeds each output back so many times


@dataclass(frozen=True)
class Cipher:
    """Any algorithm that is measured, whether or not it encrypts."""

    name: str
    kind: Kind
    description: str
    sizes: Mapping[str, int]  # the kind's own keys of cipher.toml, such as `key_bits`
    vectors: tuple[Vector, ...] = ()  # every timed image passes these
    more_vectors: tuple[Path, ...] = ()  # files of known answers that only `check` runs

    def bytes_of(self, part: str) -> int:
        """Returns the size of the `key`, the `block` or another part, or 0 if there is none."""
        return self.sizes.get(f"{part}_bits", 0) // 8


@dataclass(frozen=True)
class Parameter:
    default: int
    minimum: int
    maximum: int
    tune: bool = True  # whether `tune` may change it unasked


@dataclass(frozen=True)
class Library:
    """A library of the system that does a variant's work."""

    names: tuple[str, ...]  # as pkg-config knows it; the first that is installed is used
    package: str  # Debian's name


@dataclass(frozen=True)
class Variant:
    name: str
    cipher: Cipher
    layout: Layout
    folder: Path  # where its sources are
    home: Path  # the folder that gives it its name: `folder`, or the one above
    manifest: Path | None = None  # its variant.toml, which only our own layout has
    description: str = ""
    sources: tuple[Path, ...] = ()
    include_folders: tuple[Path, ...] = ()
    archives: tuple[Path, ...] = ()  # static libraries that were built elsewhere
    provides: frozenset[str] = frozenset()  # the parts of its kind's interface that it has
    #: The kind's own keys of variant.toml, each as arithmetic over the parameters.
    sizes: Mapping[str, str] = field(default_factory=dict)
    claims: tuple[str, ...] = ()
    claim_exceptions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    requires: tuple[str, ...] = ()  # features of the platform
    params: Mapping[str, Parameter] = field(default_factory=dict)
    defines: Mapping[str, str] = field(default_factory=dict)
    library: Library | None = None
    unit: Path | None = None  # the Verilog of its custom instructions
    #: What else its folder implements, as a `crypto_aead_hash` has a hash beside its AEAD.
    companions: tuple[Variant, ...] = ()
    #: Its cipher was read from a third-party folder, and may be one of the catalog's.
    may_be_ours: bool = False
    #: If it has no known answers: folders of the same cipher, which are run on the catalog's known
    #: answers to find out which cipher that is.
    witness_folders: tuple[Path, ...] = ()
    #: The sibling folder that gives the right outputs, if the cipher is none of the catalog's.
    reference_folder: Path | None = None
    defect: str | None = None  # why the folder cannot be used; each of its cells fails with this
