"""Signature schemes such as Ed25519, with the C interface of <cipherbench/signature.h>."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from cipherbench.catalog.kinds.messages import is_forged
from cipherbench.catalog.kinds.nist_signature import NistSignature
from cipherbench.catalog.kinds.public_key import KnownAnswerMode, PublicKeyKind, job_from_calls
from cipherbench.model.cell import Build
from cipherbench.model.entry import Entry, LeftOut
from cipherbench.model.job import Call, Job, pattern
from cipherbench.model.kind import Kind, Mode, Reference
from cipherbench.model.scenario import Scenario
from cipherbench.model.variant import Cipher, Vector


def signature_job(label: str, vector: Vector) -> Job:
    """Returns the job that checks one known answer: key generation, signing and verification.

    A vector without a secret key is only verified. Its field VALID gives the expected verdict.
    """
    fields = vector.fields
    message, signature, public_key = (fields[n] for n in ("MESSAGE", "SIGNATURE", "PUBLIC_KEY"))
    signed = ("signature", "message", len(message))
    calls = []
    if key := fields.get("SECRET_KEY"):
        calls += [
            Call(
                "keypair",
                "cb_signature_keypair",
                ("public_key", "secret_key"),
                {"secret_key": key},
                {"public_key": public_key},
            ),
            Call(
                "sign",
                "cb_sign",
                (*signed, "secret_key", "public_key"),
                {"message": message},
                {"signature": signature, "secret_key": key},
            ),
        ]
    inputs = {"signature": signature, "message": message, "public_key": public_key}
    result = -1 if is_forged(fields) else 0
    calls.append(Call("verify", "cb_verify", (*signed, "public_key"), inputs, result=result))
    return job_from_calls(label, calls, ("secret_key",))


class SignatureMode(KnownAnswerMode):
    all_phases = ("keypair", "sign", "verify")
    has_length = True

    def timed_vector(self, build: Build, scenario: Scenario) -> Vector | None:
        """Returns the last vector of the scenario's length, or else the last of any length."""
        usable = [v for v in build.cipher.vectors[::-1] if self.can_be_timed(v)]
        fitting = (v for v in usable if len(v.fields["MESSAGE"]) == scenario.message_bytes)
        return next(fitting, usable[0] if usable else None)

    def known_answers(
        self, build: Build, scenario: Scenario, vectors: Sequence[Vector], reference: Reference
    ) -> list[Job]:
        if self._needs_reference(build, scenario):
            return [self.vector_job(vector) for vector in vectors]
        return super().known_answers(build, scenario, vectors, reference)

    def job(self, build: Build, scenario: Scenario, reference: Reference) -> Job:
        """A message of a length that no known answer has is signed by a trusted build."""
        vector = self.timed_vector(build, scenario)
        if not (vector and self._needs_reference(build, scenario)):
            return super().job(build, scenario, reference)
        label = f"scenario {scenario.name}"
        fields = {**vector.fields, "MESSAGE": pattern("message", scenario.message_bytes or 0)}
        asking = signature_job(label, Vector(label, fields))
        keypair, sign, _ = asking.calls
        asking = replace(asking, calls=(keypair, replace(sign, outputs={"signature": None})))
        signature = reference.trusted(lambda _: asking)[1]["signature"]
        return signature_job(label, Vector(label, {**fields, "SIGNATURE": signature}))

    def _needs_reference(self, build: Build, scenario: Scenario) -> bool:
        vector = self.timed_vector(build, scenario)
        return bool(vector and scenario.message_bytes not in (None, len(vector.fields["MESSAGE"])))

    def vector_job(self, vector: Vector) -> Job:
        return signature_job(f"known answer {vector.origin}", vector)


class Signature(PublicKeyKind):
    name = "signature"
    modes: ClassVar[Mapping[str, Mode]] = {"signature": SignatureMode()}
    without_reference = "no trusted variant"

    def chosen_by(self, keys: Collection[str]) -> Kind:
        return NistSignature() if NistSignature.cipher_keys.model_fields.keys() & keys else self

    def reference_checks(self, build: Build) -> list[Job]:
        return [SignatureMode().vector_job(vector) for vector in build.cipher.vectors]

    def vectors_of(self, cipher: Cipher, entry: Entry) -> Iterable[Vector]:
        """Wycheproof's signatures are only verified. The interface takes just one size of them."""
        if "SIG" not in entry.fields:
            return super().vectors_of(cipher, entry)
        fields = entry.renamed({"PK": "PUBLIC_KEY", "MSG": "MESSAGE", "SIG": "SIGNATURE"}).fields
        sizes = {len(vector.fields["SIGNATURE"]) for vector in cipher.vectors}
        if sizes and len(fields["SIGNATURE"]) not in sizes:
            raise LeftOut("another size of signature")
        return [Vector("", {**fields, "VALID": bytes([entry.is_valid])})]

    def vector_fields(self, cipher: Cipher, vector: Vector) -> Mapping[str, int | None]:
        either = (
            {"VALID": 1} if "VALID" in vector.fields else {"SECRET_KEY": cipher.bytes_of("key")}
        )
        return {**either, "PUBLIC_KEY": None, "MESSAGE": None, "SIGNATURE": None}
