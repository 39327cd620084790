"""What key exchanges and signatures have in common: they are timed on a known answer."""

from __future__ import annotations

import abc
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from cipherbench.catalog.kinds.keys import Bits
from cipherbench.errors import CipherbenchError
from cipherbench.model.cell import Build
from cipherbench.model.job import Buffer, Call, Job
from cipherbench.model.kind import Kind, Mode, Reference
from cipherbench.model.scenario import Scenario
from cipherbench.model.variant import Variant, Vector
from cipherbench.schema import Strict


class CipherKeys(Strict):
    key_bits: Bits
    field_prime: str | None = Field(default=None, pattern=r"^0x[0-9a-fA-F]{1,1024}$")
    block_bits: int | None = None  # ignored: a manifest that `new` wrote may still have it


class VariantKeys(Strict):
    #: Only `field` has a meaning. The others, like the next two keys, may be left from `new`.
    provides: list[Literal["field", "encrypt", "decrypt"]] = Field(default_factory=list)
    round_key_bytes: int | str | None = None
    parallel_blocks: Literal[1] = 1


class PublicKeyKind(Kind):
    cipher_keys = CipherKeys
    variant_keys = VariantKeys

    def cipher_sizes(self, keys: CipherKeys, path: Path) -> Mapping[str, int]:
        if keys.field_prime is None:
            return {"key_bits": keys.key_bits}
        prime = int(keys.field_prime, 16)
        if not 2 < prime < 2**keys.key_bits:
            raise CipherbenchError(
                f"{path}: 'field_prime' should be a prime of at most 'key_bits' bits."
            )
        return {"key_bits": keys.key_bits, "field_prime": prime}

    def complete_variant(self, variant: Variant, keys: VariantKeys) -> Variant:
        return replace(variant, provides=frozenset(keys.provides))


def job_from_calls(label: str, calls: Sequence[Call], secrets: Sequence[str]) -> Job:
    """Returns a job whose buffers are as long as what is first written to or expected in each."""
    buffers: dict[str, Buffer] = {}
    for call in calls:
        for name, data in (*call.inputs.items(), *call.outputs.items()):
            buffers.setdefault(name, Buffer(len(data or b""), secret=name in secrets))
    return Job(label, buffers, tuple(calls))


class KnownAnswerMode(Mode):
    """Times the last vector that has both keys, after checking all the others."""

    @abc.abstractmethod
    def vector_job(self, vector: Vector) -> Job: ...

    def can_be_timed(self, vector: Vector) -> bool:
        return {"SECRET_KEY", "PUBLIC_KEY"} <= vector.fields.keys()

    def timed_vector(self, build: Build, scenario: Scenario) -> Vector | None:
        return next((v for v in build.cipher.vectors[::-1] if self.can_be_timed(v)), None)

    def unsupported_reason(self, build: Build, scenario: Scenario) -> str | None:
        if self.timed_vector(build, scenario):
            return None
        return f"{build.cipher.name} has no known answer with both keys"

    def known_answers(
        self, build: Build, scenario: Scenario, vectors: Sequence[Vector], reference: Reference
    ) -> list[Job]:
        timed = self.timed_vector(build, scenario)
        return [self.vector_job(vector) for vector in vectors if vector != timed]

    def job(self, build: Build, scenario: Scenario, reference: Reference) -> Job:
        vector = self.timed_vector(build, scenario)
        assert vector
        return self.vector_job(vector)
