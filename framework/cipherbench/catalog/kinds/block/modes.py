"""The modes of block ciphers (one block, CBC and CTR), and their expected outputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cipherbench.catalog.kinds.block import answers, calls
from cipherbench.model.cell import Build
from cipherbench.model.job import Call, Job, pattern
from cipherbench.model.kind import Mode, Reference
from cipherbench.model.scenario import Scenario
from cipherbench.model.variant import Vector
from cipherbench.resources import bundled


def encrypt_blocks(reference: Reference, key: bytes, blocks: bytes, size: int) -> bytes:
    """Returns the encryption of each block of `size` bytes on its own, by a trusted build."""
    _, *outputs = reference.trusted(lambda build: calls.encryption_job(build, key, blocks))
    return b"".join(each["message"][:size] for each in outputs)


def ctr_encrypt(reference: Reference, key: bytes, counter: bytes, message: bytes) -> bytes:
    size, first = len(counter), int.from_bytes(counter)
    count = -(-len(message) // size)
    counters = b"".join(((first + i) % 256**size).to_bytes(size) for i in range(count))
    return _xor(message, encrypt_blocks(reference, key, counters, size))


def cbc_encrypt(reference: Reference, key: bytes, iv: bytes, message: bytes) -> bytes:
    blocks, size = [iv], len(iv)
    for at in range(0, len(message), size):
        mixed = _xor(message[at : at + size], blocks[-1])
        blocks.append(encrypt_blocks(reference, key, mixed, size))
    return b"".join(blocks[1:])


def _xor(a: bytes, b: bytes) -> bytes:
    return (int.from_bytes(a) ^ int.from_bytes(b[: len(a)])).to_bytes(len(a))


def _input(label: str, size: int, vector: Vector) -> bytes:
    """Returns a fixed pseudorandom input of `size` bytes.

    Some implementations hold one nibble in each byte. If the known answer looks like that, the
    input is limited to nibbles too.
    """
    ciphertext = vector.fields["CIPHERTEXT"]
    mask = 0x0F if len(ciphertext) >= 16 and max(ciphertext) < 16 else 0xFF
    return bytes(byte & mask for byte in pattern(label, size))


def _mode_sources(build: Build, mode: str) -> Sequence[Path]:
    usual = () if mode in build.variant.provides else (bundled("scenarios") / f"modes/{mode}.c",)
    return build.variant.layout.mode_sources(mode, usual)


class OneBlockMode(Mode):
    """One call in each direction, on one block or on as many as the variant takes at once."""

    all_phases = ("encrypt_key", "encrypt", "decrypt_key", "decrypt")

    def message_bytes(self, build: Build, scenario: Scenario) -> int | None:
        if self.has_length:
            return scenario.message_bytes
        return calls.parallel_blocks(build) * build.cipher.bytes_of("block") or None

    def decrypts(self, scenario: Scenario) -> bool:
        return any(phase.startswith("decrypt") for phase in self.phases(scenario))

    def unsupported_reason(self, build: Build, scenario: Scenario) -> str | None:
        provides = build.variant.provides
        if "encrypt" not in provides:
            return "the variant has no function for a single block"
        if self.decrypts(scenario) and "decrypt" not in provides:
            return "the variant does not decrypt"
        return None

    def known_answers(
        self, build: Build, scenario: Scenario, vectors: Sequence[Vector], reference: Reference
    ) -> list[Job]:
        decrypt = self.decrypts(scenario)
        return [calls.known_answer(build, v, decrypt=decrypt) for v in calls.single_blocks(vectors)]

    def timed_calls(
        self, build: Build, scenario: Scenario, vector: Vector, reference: Reference
    ) -> list[Call]:
        plaintext, ciphertext = vector.fields["PLAINTEXT"], vector.fields["CIPHERTEXT"]
        if others := pattern("other blocks", (calls.parallel_blocks(build) - 1) * len(plaintext)):
            ciphertext += encrypt_blocks(reference, vector.fields["KEY"], others, len(plaintext))
        return calls.block_calls(plaintext + others, ciphertext, decrypt=self.decrypts(scenario))

    def job(self, build: Build, scenario: Scenario, reference: Reference) -> Job:
        vector = calls.scenario_vector(build.cipher)
        return calls.keyed_job(
            f"scenario {scenario.name}",
            build,
            vector.fields["KEY"],
            self.timed_calls(build, scenario, vector, reference),
            in_flash=scenario.round_keys_in_flash,
        )


class CbcMode(OneBlockMode):
    has_length = True

    def trial(self, build: Build, name: str) -> Scenario:
        return Scenario(name, name, message_bytes=3 * build.cipher.bytes_of("block"))

    def unsupported_reason(self, build: Build, scenario: Scenario) -> str | None:
        size = build.cipher.bytes_of("block")
        if not scenario.message_bytes:
            return "CBC needs a message of at least one block"
        if scenario.message_bytes % size:
            return f"{scenario.message_bytes} bytes are no whole number of {size}-byte blocks"
        if "cbc" in build.variant.provides:
            return None
        if (lanes := calls.parallel_blocks(build)) > 1:
            return f"the variant works on {lanes} blocks at once, which CBC encryption cannot"
        return super().unsupported_reason(build, scenario)

    def sources(self, build: Build) -> Sequence[Path]:
        return _mode_sources(build, "cbc")

    def known_answers(
        self, build: Build, scenario: Scenario, vectors: Sequence[Vector], reference: Reference
    ) -> list[Job]:
        special = (answers.cbc_job(build, v, decrypt=self.decrypts(scenario)) for v in vectors)
        jobs = list(filter(None, special))
        if "cbc" not in build.variant.provides:
            return [*super().known_answers(build, scenario, vectors, reference), *jobs]
        for vector in calls.single_blocks(vectors):
            key, plaintext = vector.fields["KEY"], vector.fields["PLAINTEXT"]
            one_block = calls.cbc_calls(
                bytes(len(plaintext)),
                plaintext,
                vector.fields["CIPHERTEXT"],
                decrypt=self.decrypts(scenario),
            )
            jobs.append(calls.keyed_job(f"known answer {vector.origin}", build, key, one_block))
        return jobs

    def timed_calls(
        self, build: Build, scenario: Scenario, vector: Vector, reference: Reference
    ) -> list[Call]:
        iv = _input("iv", len(vector.fields["PLAINTEXT"]), vector)
        message = _input("message", scenario.message_bytes or 0, vector)
        ciphertext = cbc_encrypt(reference, vector.fields["KEY"], iv, message)
        return calls.cbc_calls(iv, message, ciphertext, decrypt=self.decrypts(scenario))


class CtrMode(OneBlockMode):
    has_length = True
    takes_round_keys_in_flash = True

    def available_phases(self, scenario: Scenario) -> tuple[str, ...]:
        return ("encrypt",) if scenario.round_keys_in_flash else ("encrypt_key", "encrypt")

    def trial(self, build: Build, name: str) -> Scenario:
        size = (calls.parallel_blocks(build) + 1) * build.cipher.bytes_of("block") + 3
        return Scenario(name, name, message_bytes=size)

    def unsupported_reason(self, build: Build, scenario: Scenario) -> str | None:
        if scenario.round_keys_in_flash and build.variant.library:
            return "a system library keeps its own round keys, so they cannot be in flash"
        return None

    def sources(self, build: Build) -> Sequence[Path]:
        copying = [bundled("scenarios") / "modes/from_flash.c"] * calls.copies_round_keys(build)
        return (*_mode_sources(build, "ctr"), *copying)

    def known_answers(
        self, build: Build, scenario: Scenario, vectors: Sequence[Vector], reference: Reference
    ) -> list[Job]:
        vector = calls.scenario_vector(build.cipher)
        in_flash = scenario.round_keys_in_flash
        if in_flash:
            jobs = [calls.known_answer(build, vector, decrypt=False, in_flash=True)]
        else:
            jobs = list(filter(None, (answers.ctr_job(build, each) for each in vectors)))
        if "ctr" in build.variant.provides:
            # The timed message has no long carry, which is where home-made counters go wrong.
            key, size = vector.fields["KEY"], build.cipher.bytes_of("block")
            counter = (256**size - 2).to_bytes(size)
            message = pattern("carry", 3 * size + 1)
            call = calls.ctr_call(counter, message, ctr_encrypt(reference, key, counter, message))
            jobs.append(
                calls.keyed_job("a counter that wraps", build, key, [call], in_flash=in_flash)
            )
        return jobs

    def timed_calls(
        self, build: Build, scenario: Scenario, vector: Vector, reference: Reference
    ) -> list[Call]:
        counter = _input("iv", len(vector.fields["PLAINTEXT"]) - 1, vector) + b"\0"
        message = pattern("message", scenario.message_bytes or 0)
        ciphertext = ctr_encrypt(reference, vector.fields["KEY"], counter, message)
        return [calls.ctr_call(counter, message, ciphertext)]

    def job(self, build: Build, scenario: Scenario, reference: Reference) -> Job:
        """Returns the timed job, with the round keys as constants if they belong in flash.

        Those round keys come from running the variant's own key schedule on the cell's platform.
        """
        job = super().job(build, scenario, reference)
        if not scenario.round_keys_in_flash:
            return job
        key = calls.scenario_vector(build.cipher).fields["KEY"]
        (outputs,) = reference.own(calls.key_schedule_job(build, key))
        return replace(job, constants={calls.FLASH_ROUND_KEYS: outputs["round_keys"]})
