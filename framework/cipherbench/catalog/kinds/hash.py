"""Hash functions and extendable-output functions: <cipherbench/hash.h> and <cipherbench/xof.h>."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from cipherbench import limits
from cipherbench.catalog.kinds.keys import Bits
from cipherbench.catalog.kinds.messages import Fields, MessageKind, MessageMode, flipped
from cipherbench.model.cell import Build
from cipherbench.model.entry import Entry
from cipherbench.model.job import Argument, Buffer, Call, Job, long_long, pattern
from cipherbench.model.kind import Outputs, Reference
from cipherbench.model.scenario import Scenario
from cipherbench.model.variant import Cipher, Vector
from cipherbench.schema import Strict

HASH, XOF = "crypto_hash", "crypto_xof"
XOF_BYTES = 32  # what a scenario asks of an XOF


class CipherKeys(Strict):
    digest_bits: Bits


class HashMode(MessageMode):
    """The message is secret, since a hash is often given a key or a password."""

    all_phases = ("hash",)

    def inputs(self, cipher: Cipher, message_bytes: int, ad_bytes: int) -> Fields:
        return {"MSG": pattern("MSG", message_bytes)}

    def job_of(self, label: str, cipher: Cipher, fields: Fields) -> Job:
        message, digest = fields["MSG"], fields.get("MD")
        size = self.digest_bytes(cipher) if digest is None else len(digest)
        function, arguments = self.function_and_arguments(size, len(message))
        inputs, outputs = {"message": message}, {"digest": digest}
        call = Call("hash", function, arguments, inputs, outputs, 0, len(message))
        buffers = {"message": Buffer(len(message), secret=True), "digest": Buffer(size)}
        return Job(label, buffers, (call,))

    def known_answers(
        self, build: Build, scenario: Scenario, vectors: Sequence[Vector], reference: Reference
    ) -> list[Job]:
        """Code that skips part of a long message is caught even where no variant is trusted."""
        jobs = super().known_answers(build, scenario, vectors, reference)
        size = scenario.message_bytes or 0
        timed = self.answer(build, reference, size, 0)
        for at in sorted({size // 2, size - 1}) if size else ():
            label = f"a message of {size:,} bytes with its byte {at} changed"
            job = self.job_of(label, build.cipher, {"MSG": flipped(timed["MSG"], at)})
            jobs.append(
                replace(job, calls=(replace(job.calls[0], unlike={"digest": timed["MD"]}),))
            )
        return jobs

    def output_fields(self, outputs: Outputs) -> Fields:
        return {"MD": outputs["digest"]}

    def digest_bytes(self, cipher: Cipher) -> int:
        return cipher.bytes_of("digest")

    def function_and_arguments(self, size: int, length: int) -> tuple[str, tuple[Argument, ...]]:
        return HASH, ("digest", "message", long_long(length))


class XofMode(HashMode):
    def digest_bytes(self, cipher: Cipher) -> int:
        return XOF_BYTES

    def function_and_arguments(self, size: int, length: int) -> tuple[str, tuple[Argument, ...]]:
        return XOF, ("digest", long_long(size), "message", long_long(length))


class Hash(MessageKind):
    name = "hash"
    modes: ClassVar[Mapping[str, MessageMode]] = {"hash": HashMode()}
    cipher_keys = CipherKeys
    default_sizes: ClassVar[Mapping[str, int]] = {"digest_bits": 256}

    def fields_of(self, cipher: Cipher, entry: Entry) -> Fields:
        return entry.cut("MSG", "LEN").fields

    def vector_fields(self, cipher: Cipher, vector: Vector) -> Mapping[str, int | range | None]:
        return {"MSG": None, "MD": cipher.bytes_of("digest")}


class Xof(MessageKind):
    name = "xof"
    modes: ClassVar[Mapping[str, MessageMode]] = {"hash": XofMode()}
    cipher_keys = Strict
    default_sizes: ClassVar[Mapping[str, int]] = {}

    def fields_of(self, cipher: Cipher, entry: Entry) -> Fields:
        entry = entry.renamed({"OUTPUT": "MD"}).cut("MD", "OUTPUTLEN", "OUTLEN")
        return entry.cut("MSG", "LEN").fields

    def vector_fields(self, cipher: Cipher, vector: Vector) -> Mapping[str, int | range | None]:
        """The function is asked for as many bytes as `MD` has."""
        return {"MSG": None, "MD": range(1, limits.MESSAGE_BYTES + 1)}
