"""The kind `block`: its manifest keys, its known answers, and what it adds to a build."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal

from pydantic import Field

from cipherbench import limits
from cipherbench.catalog.kinds.block import answers, calls, masking
from cipherbench.catalog.kinds.block.modes import CbcMode, CtrMode, OneBlockMode
from cipherbench.catalog.kinds.keys import Bits, checked_size
from cipherbench.errors import CipherbenchError, suggest
from cipherbench.model.cell import Build, Cell
from cipherbench.model.entry import Entry
from cipherbench.model.failure import CellFailure, Overrun
from cipherbench.model.job import Job
from cipherbench.model.kind import Kind, Mode, PowerTrial, Support
from cipherbench.model.scenario import Scenario
from cipherbench.model.variant import Cipher, Variant, Vector
from cipherbench.schema import Strict

Function = Literal["encrypt", "decrypt", "ctr", "cbc", "field"]
_TRACED_PHASES = ("encrypt", "decrypt", "encrypt_key")


class CipherKeys(Strict):
    block_bits: int = Field(gt=0, le=limits.BLOCK_BITS, multiple_of=8)
    key_bits: Bits


class VariantKeys(Strict):
    provides: list[Function] = ["encrypt", "decrypt"]  # noqa: RUF012
    round_key_bytes: int | str | None = None
    reads_round_keys_from_ram: bool = False
    parallel_blocks: int = Field(default=1, ge=1, le=limits.PARALLEL_BLOCKS)
    shares: int | str | None = None
    random_bytes: int | str | None = None
    key_random_bytes: int | str | None = None
    masks_key: bool | None = None
    assumed_inputs: Literal["chosen", "random"] = "random"


class Block(Kind):
    name = "block"
    modes: ClassVar[Mapping[str, Mode]] = {
        "block": OneBlockMode(),
        "cbc": CbcMode(),
        "ctr": CtrMode(),
    }
    cipher_keys = CipherKeys
    variant_keys = VariantKeys
    default_sizes: ClassVar[Mapping[str, int]] = {"block_bits": 128, "key_bits": 128}
    without_reference = "its own block function"

    def complete_variant(self, variant: Variant, keys: VariantKeys) -> Variant:
        path = variant.manifest
        if not {"encrypt", "ctr"} & set(keys.provides):
            raise CipherbenchError(f'{path}: \'provides\' must include "encrypt" or "ctr".')
        if keys.round_key_bytes is None:
            raise CipherbenchError(
                f"{path}: the key 'round_key_bytes' is missing; "
                "set it to the size of what cb_encrypt_key writes."
            )
        allowed = range(1, limits.ROUND_KEY_BYTES + 1)
        sizes = {
            "round_key_bytes": checked_size(variant, keys, "round_key_bytes", allowed),
            "parallel_blocks": str(keys.parallel_blocks),
            **({"reads_round_keys_from_ram": "1"} if keys.reads_round_keys_from_ram else {}),
            **_masking_sizes(variant, keys),
        }
        return replace(variant, provides=frozenset(keys.provides), sizes=sizes)

    def vectors_of(self, cipher: Cipher, entry: Entry) -> Iterable[Vector]:
        return answers.vectors_of(cipher, entry)

    def vector_fields(self, cipher: Cipher, vector: Vector) -> Mapping[str, int | range | None]:
        return answers.vector_fields(cipher, vector)

    def cannot_check(self, build: Build, vector: Vector) -> str | None:
        is_chain = vector.test in (answers.CBC_ENCRYPTING, answers.CBC_DECRYPTING)
        has_cbc = any(scenario.mode == "cbc" for _, scenario in self.trials(build))
        return (
            "a Monte Carlo test of CBC, which the variant lacks"
            if is_chain and not has_cbc
            else None
        )

    def missing_vector(self, vectors: Sequence[Vector]) -> str | None:
        return None if calls.single_blocks(vectors) else "an entry for one block, with no IV"

    def support(self, build: Build, scenario: Scenario | None) -> Support:
        masked = masking.support(build)
        defines = {
            "CB_BLOCK_BYTES": build.cipher.bytes_of("block"),
            "CB_KEY_BYTES": build.cipher.bytes_of("key"),
            "CB_ROUND_KEY_BYTES": calls.round_key_bytes(build),
            "CB_PARALLEL_BLOCKS": calls.parallel_blocks(build),
            **masked.defines,
        }
        # Elsewhere flash reads like RAM, and all scenarios can share the variant's objects.
        in_flash = scenario and scenario.round_keys_in_flash and not calls.copies_round_keys(build)
        if in_flash and "harvard" in build.features:
            defines["CB_ROUND_KEYS_IN_FLASH"] = 1
        return replace(masked, defines=defines)

    def preparation(self, build: Build) -> list[Job]:
        return masking.preparation(build)

    def reference_checks(self, build: Build) -> list[Job]:
        blocks = calls.single_blocks(build.cipher.vectors)
        return [calls.known_answer(build, vector, decrypt=False) for vector in blocks]

    def generating_randomness(self, build: Build) -> Job | None:
        return masking.refill_job(True) if masking.masking_of(build) else None

    def power_trial(self, build: Build, phase: str | None) -> PowerTrial:
        phase = phase or _TRACED_PHASES[0]
        if phase not in _TRACED_PHASES:
            near = suggest(phase, _TRACED_PHASES)
            raise CellFailure("unsupported", f"no phase '{phase}' can be traced. {near}")
        if (direction := phase.removesuffix("_key")) not in build.variant.provides:
            raise CellFailure("unsupported", f"the variant has no function to {direction} a block")
        return masking.power_trial(build, calls.traced_job(build, phase))

    def record_fields(self, build: Build) -> Mapping[str, Any]:
        return {
            **super().record_fields(build),
            "block_bits": build.cipher.sizes["block_bits"] or None,
            "parallel_blocks": calls.parallel_blocks(build),
        }

    def advice(self, cell: Cell, failure: CellFailure) -> str | None:
        if cell.build.variant.manifest is None:
            return None
        in_key_schedule = failure.call is not None and failure.call.phase.endswith("_key")
        if failure.cause == Overrun("round_keys") and in_key_schedule:
            return "Is `round_key_bytes` in variant.toml too small?"
        if failure.status == "wrong_output" and cell.scenario and cell.scenario.round_keys_in_flash:
            return (
                "If `check` passes: this scenario has its round keys in flash, so read them with "
                "cb_round_key8 and its kin, or set `reads_round_keys_from_ram = true` in "
                "variant.toml; and keep no pointers in them"
            )
        return None


def _masking_sizes(variant: Variant, keys: VariantKeys) -> dict[str, str]:
    path = variant.manifest
    if keys.shares is None and keys.random_bytes is None and keys.key_random_bytes is None:
        return {}
    if keys.shares is None or keys.random_bytes is None:
        raise CipherbenchError(f"{path}: a masked variant needs both 'shares' and 'random_bytes'.")
    if keys.parallel_blocks > 1 or {"ctr", "cbc"} & set(keys.provides):
        raise CipherbenchError(
            f"{path}: a variant with 'shares' is a block cipher that takes one block at a time, "
            'and provides only "encrypt" and "decrypt".'
        )
    words = range(0, limits.RANDOM_BYTES + 1, 4)
    allowed = {
        "shares": range(2, limits.SHARES + 1),
        "random_bytes": words,
        "key_random_bytes": words,
    }
    sizes = {key: checked_size(variant, keys, key, values) for key, values in allowed.items()}
    # `protect` never masks the key, and the folders that earlier releases wrote do not say so.
    masks_key = not is_generated(variant) if keys.masks_key is None else keys.masks_key
    flags = {"has_plain_key": not masks_key, "resists_chosen": keys.assumed_inputs == "chosen"}
    return sizes | {name: "1" for name, is_set in flags.items() if is_set}


def is_generated(variant: Variant) -> bool:
    """Returns whether `protect` wrote the variant's folder."""
    names = {source.name for source in variant.sources}
    return "masked.c" in names and any(name.startswith("plain_") for name in names)


def not_plain_reason(build: Build) -> str | None:
    """Returns why the variant is not an unmasked block cipher with a function for one block."""
    if not isinstance(build.kind, Block):
        return "is no block cipher"
    if masking.masking_of(build):
        return "is masked already"
    if "encrypt" not in build.variant.provides or calls.parallel_blocks(build) > 1:
        return "has no cb_encrypt for one block"
    return None
