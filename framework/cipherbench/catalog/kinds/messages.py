"""What the kinds that take a whole message in one call have in common.

They are AEADs, hashes, XOFs, stream ciphers and MACs, and their C interfaces are SUPERCOP's. Each
describes one use of itself by the fields of a known answer. For the timed message, the host picks
the inputs and a trusted build supplies the outputs.
"""

from __future__ import annotations

import abc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from cipherbench.errors import suggest
from cipherbench.model.cell import Build
from cipherbench.model.entry import Entry, LeftOut
from cipherbench.model.failure import CellFailure
from cipherbench.model.job import Job
from cipherbench.model.kind import Kind, Mode, Outputs, PowerTrial, Reference, Support
from cipherbench.model.scenario import Scenario
from cipherbench.model.variant import Cipher, Vector

Fields = Mapping[str, bytes]

#: What `check` tries. It is longer than two blocks of any common primitive, and ends inside one.
_TRIAL_BYTES = 347
_TRIAL_AD_BYTES = 75
#: A forgery is tried for each byte of the tag, so its message is short.
SHORT_BYTES = 9
_REFERENCE_CHECKS = 8
_TRACED_BYTES = 16


class MessageMode(Mode):
    has_length = True

    @abc.abstractmethod
    def inputs(self, cipher: Cipher, message_bytes: int, ad_bytes: int) -> Fields:
        """Returns the inputs of a message that has no known answer, named as a vector's fields."""

    @abc.abstractmethod
    def job_of(self, label: str, cipher: Cipher, fields: Fields) -> Job:
        """Returns the job that checks the fields. Outputs that they lack are only read."""

    @abc.abstractmethod
    def output_fields(self, outputs: Outputs) -> Fields:
        """Returns the fields that `inputs` lacks, from the outputs of the job's first call."""

    def traced_inputs(self, cipher: Cipher, phase: str) -> Fields:
        """Returns the fields of the job in which `leak power` traces the phase."""
        return self.inputs(cipher, _TRACED_BYTES, _TRACED_BYTES)

    def forgeries(self, cipher: Cipher, fields: Fields, *, thorough: bool) -> Iterator[Job]:
        """Yields jobs that change the fields, and that must be rejected."""
        return iter(())

    def trial(self, build: Build, name: str) -> Scenario:
        ad_bytes = _TRIAL_AD_BYTES if self.has_associated_data else None
        return Scenario(name, name, message_bytes=_TRIAL_BYTES, ad_bytes=ad_bytes)

    def answer(self, build: Build, reference: Reference, size: int, ad_bytes: int) -> Fields:
        """Returns the inputs of a message of this size, with the outputs of a trusted build."""
        inputs = self.inputs(build.cipher, size, ad_bytes)
        label = f"a message of {size:,} bytes"
        outputs = reference.trusted(lambda trusted: self.job_of(label, trusted.cipher, inputs))
        return {**inputs, **self.output_fields(outputs[0])}

    def known_answer(self, cipher: Cipher, vector: Vector) -> Job:
        return self.job_of(f"known answer {vector.origin}", cipher, vector.fields)

    def known_answers(
        self, build: Build, scenario: Scenario, vectors: Sequence[Vector], reference: Reference
    ) -> list[Job]:
        return [self.known_answer(build.cipher, vector) for vector in vectors]

    def job(self, build: Build, scenario: Scenario, reference: Reference) -> Job:
        fields = self.answer(build, reference, scenario.message_bytes or 0, scenario.ad_bytes or 0)
        return _keeping_inputs(self.job_of(f"scenario {scenario.name}", build.cipher, fields))


class AuthenticatingMode(MessageMode):
    """A mode whose image must also reject forgeries before it is timed."""

    def known_answers(
        self, build: Build, scenario: Scenario, vectors: Sequence[Vector], reference: Reference
    ) -> list[Job]:
        cipher = build.cipher
        short = self.answer(build, reference, SHORT_BYTES, SHORT_BYTES)
        timed = self.answer(build, reference, scenario.message_bytes or 0, scenario.ad_bytes or 0)
        return [
            *super().known_answers(build, scenario, vectors, reference),
            self.job_of(f"a message of {SHORT_BYTES} bytes", cipher, short),
            *self.forgeries(cipher, short, thorough=True),
            *self.forgeries(cipher, timed, thorough=False),
        ]


def _keeping_inputs(job: Job) -> Job:
    """Returns the job with each call also held to leaving its inputs as they were."""
    calls = (replace(call, outputs={**call.inputs, **call.outputs}) for call in job.calls)
    return replace(job, calls=tuple(calls))


def flipped(data: bytes, *positions: int, bit: int | None = None) -> bytes:
    """Returns the data with one bit changed in each of these bytes: `bit`, or `at % 8`."""
    changed = bytearray(data)
    for at in positions:
        changed[at] ^= 1 << (at % 8 if bit is None else bit)
    return bytes(changed)


def changed_tags(data: bytes, tag_bytes: int, *, thorough: bool) -> Iterator[tuple[str, bytes]]:
    """Yields descriptions and copies of `data`, which ends with a tag, with the tag changed.

    The last change is of all bytes alike, which a comparison that folds with XOR would miss.
    """
    start = len(data) - tag_bytes
    for at in range(tag_bytes) if thorough else [tag_bytes - 1]:
        yield f"byte {at} of the tag changed", flipped(data, start + at)
    if thorough:
        yield "every byte of the tag changed", flipped(data, *range(start, len(data)), bit=0)


def is_forged(fields: Fields) -> bool:
    """Returns whether a known answer says, with `VALID = 00`, that it must be rejected."""
    return not any(fields.get("VALID", b"\1"))


class MessageKind(Kind):
    modes: ClassVar[Mapping[str, MessageMode]]
    without_reference = "no trusted variant"

    def support(self, build: Build, scenario: Scenario | None) -> Support:
        parts = (key.removesuffix("_bits") for key in self.cipher_keys.model_fields)
        return Support({f"CB_{part.upper()}_BYTES": build.cipher.bytes_of(part) for part in parts})

    def vectors_of(self, cipher: Cipher, entry: Entry) -> Iterable[Vector]:
        if entry.is_monte_carlo:
            raise LeftOut("a Monte Carlo test, which is read for block ciphers only")
        return [Vector("", self.fields_of(cipher, entry))]

    @abc.abstractmethod
    def fields_of(self, cipher: Cipher, entry: Entry) -> Fields:
        """Returns the entry's fields under the names of NIST's lightweight KAT files."""

    def power_trial(self, build: Build, phase: str | None) -> PowerTrial:
        """A masked folder shares its inputs itself, and then calls a function on the shares."""
        (mode,) = self.modes.values()
        phase = phase or next(p for p in mode.all_phases if p != "setup")
        job = mode.job_of("a trace", build.cipher, mode.traced_inputs(build.cipher, phase))
        if not (calls := [call for call in job.calls if call.phase == phase]):
            near = suggest(phase, [p for p in mode.all_phases if p != "setup"])
            raise CellFailure("unsupported", f"no phase '{phase}' can be traced. {near}")
        (call,) = calls
        secrets = tuple(name for name in call.inputs if job.buffers[name].secret)
        masked_parts = ("masked", f"{call.function}_shared")
        return PowerTrial(replace(job, calls=(call,)), secrets, masked_parts=masked_parts)

    def missing_vector(self, vectors: Sequence[Vector]) -> str | None:
        return "an entry that is valid" if all(is_forged(v.fields) for v in vectors) else None

    def reference_checks(self, build: Build) -> list[Job]:
        (mode,) = self.modes.values()
        vectors = build.cipher.vectors[-_REFERENCE_CHECKS:]
        return [mode.known_answer(build.cipher, vector) for vector in vectors]
