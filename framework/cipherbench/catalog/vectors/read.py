"""Turns a file of known answers into the vectors of one cipher."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from cipherbench.catalog.vectors.json_tests import parse_json
from cipherbench.catalog.vectors.nessie import is_nessie, parse_nessie
from cipherbench.catalog.vectors.rsp import parse_rsp
from cipherbench.errors import CipherbenchError, suggest
from cipherbench.model.entry import Entry, LeftOut
from cipherbench.model.variant import Cipher, Vector
from cipherbench.textfile import read_text


@dataclass(frozen=True)
class KnownAnswers:
    vectors: tuple[Vector, ...] = ()
    #: How many entries are not among them, by what they have that cannot be tested.
    left_out: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: KnownAnswers) -> KnownAnswers:
        return KnownAnswers(self.vectors + other.vectors, self.left_out + other.left_out)


def read_vectors(path: Path, cipher: Cipher) -> tuple[Vector, ...]:
    return read_known_answers(path, cipher).vectors


def read_known_answers(path: Path, cipher: Cipher) -> KnownAnswers:
    """Returns the file's vectors. Raises CipherbenchError at a mistake, or if it has none."""
    vectors: list[Vector] = []
    left_out: Counter[str] = Counter()
    for entry in _entries(path):
        try:
            vectors += _vectors(path, entry, cipher)
        except LeftOut as reason:
            left_out[str(reason)] += 1
    if left_out and not vectors:
        raise CipherbenchError(f"{path}: no entry suits {cipher.name}: {describe(left_out)}.")
    if not vectors:
        raise CipherbenchError(
            f"{path}: no known answers. Copy at least one into it, from the specification, a KAT "
            "file or another implementation: nothing is measured unchecked."
        )
    return KnownAnswers(tuple(vectors), left_out)


def describe(left_out: Mapping[str, int]) -> str:
    """Returns a phrase such as `12 with a key of another size; 3 with ...`."""
    return "; ".join(
        f"{count:,} with {reason}" for reason, count in Counter(left_out).most_common()
    )


def _entries(path: Path) -> Iterable[Entry]:
    text = read_text(path)
    if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
        return parse_json(text, path)
    return parse_nessie(text, str(path)) if is_nessie(text) else parse_rsp(text, path)


def _vectors(path: Path, entry: Entry, cipher: Cipher) -> list[Vector]:
    place = f"{path}:{entry.place}"
    try:
        vectors = list(cipher.kind.vectors_of(cipher, entry))
    except CipherbenchError as error:
        raise CipherbenchError(f"{place}: {error}") from None
    for vector in vectors:
        _check_fields(place, vector, cipher, entry.is_of_collection)
    return [replace(vector, origin=f"{path.name}:{entry.place}") for vector in vectors]


def _check_fields(place: str, vector: Vector, cipher: Cipher, is_of_collection: bool) -> None:
    fields, wanted = vector.fields, cipher.kind.vector_fields(cipher, vector)
    for name in sorted(fields.keys() - wanted.keys()):
        if is_of_collection:
            raise LeftOut(f"the field {name}")
        raise CipherbenchError(f"{place}: unknown name {name}. {suggest(name, wanted)}")
    for name, size in wanted.items():
        if name not in fields:
            if is_of_collection:
                raise LeftOut(f"no field {name}")
            raise CipherbenchError(f"{place}: this entry has no {name}; add it.")
        sizes = range(size, size + 1) if isinstance(size, int) else size
        if sizes is not None and len(fields[name]) not in sizes:
            if is_of_collection:
                raise LeftOut(f"another size of {name}")
            needed = sizes[0] if len(sizes) == 1 else f"from {sizes[0]:,} to {sizes[-1]:,}"
            raise CipherbenchError(
                f"{place}: {name} has {len(fields[name])} bytes where {cipher.name} needs {needed}"
            )
