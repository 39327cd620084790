"""Unrolls a variant into circuits, and checks them against the cipher's known answers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from cipherbench.build.ir.data_layout import DataLayout
from cipherbench.build.ir.reader import read_build
from cipherbench.catalog.kinds.block.calls import (
    block_calls,
    keyed_job,
    round_key_bytes,
    single_blocks,
)
from cipherbench.catalog.kinds.block.kind import not_plain_reason
from cipherbench.errors import CipherbenchError
from cipherbench.model.cell import Build
from cipherbench.model.failure import CellFailure
from cipherbench.protect.tailoring.circuit import Circuit, Op, UnrollError
from cipherbench.protect.tailoring.evaluate import Bytes, outputs
from cipherbench.protect.tailoring.memory import Buffer, Input, MemoryByte, Part, Pointer, inputs
from cipherbench.protect.tailoring.unroll import Unroller


@dataclass(frozen=True)
class Direction:
    """The circuits of one direction of a cipher: encryption or decryption."""

    schedule: Circuit  # from the key to the round keys
    circuit: Circuit  # from the block and the round keys to the block

    def round_keys(self, key: Bytes) -> Bytes:
        return outputs(self.schedule, key, key)


@dataclass(frozen=True, eq=False)
class UnrolledCipher:
    build: Build
    directions: Mapping[str, Direction]  # "encrypt" and, if the variant has it, "decrypt"


def unroll_cipher(build: Build, *, original: bool = False) -> UnrolledCipher:
    """Returns the variant's circuits, checked against its known answers. Raises UnrollError.

    With `original`, the variant is one that `protect` wrote, and its copy of the plain C is read.
    """
    variant = build.variant
    if not original and (reason := _unsupported_reason(build)):
        raise UnrollError(f"{variant.name} {reason}; name a plain block cipher in portable C.")
    names = [name for name in ("encrypt", "decrypt") if name in variant.provides]
    example = block_calls(bytes(build.cipher.bytes_of("block")), None, decrypt="decrypt" in names)
    calls = {call.phase: call for call in build.adapted(keyed_job("", build, b"", example)).calls}
    if original:
        calls = {phase: replace(call, function=f"plain_{phase}") for phase, call in calls.items()}
    try:
        module = read_build(build, [call.function for call in calls.values()])
    except CellFailure as failure:
        raise CipherbenchError(f"{variant.name}: {failure.reason}") from failure
    if not DataLayout(module.layout).little_endian:
        raise UnrollError(f"{build.platform.name} is big-endian; name another platform with -p.")
    unroller = Unroller(module)
    round_keys = Buffer("the round keys", [None] * round_key_bytes(build))

    def run(phase: str, **buffers: Buffer) -> None:
        unroller.run(calls[phase].function, *(buffers[str(a)] for a in calls[phase].arguments))

    directions: dict[str, Direction] = {}
    for name in names:
        key = Buffer("the key", inputs(Op.key, build.cipher.bytes_of("key")))
        run(f"{name}_key", round_keys=round_keys, key=key)
        for buffer in unroller.globals.values():
            reason = f"it reads secrets left in {buffer.name}; keep them in the round keys"
            buffer.cells = [reason if _is_secret(cell) else cell for cell in buffer.cells]
        schedule = _circuit(unroller, round_keys)
        stored = [
            Input(Op.key, at) if _is_secret(cell) else cell
            for at, cell in enumerate(round_keys.cells)
        ]
        block = Buffer("the block", inputs(Op.block, build.cipher.bytes_of("block")))
        run(name, message=block, round_keys=Buffer("the round keys", stored, constant=True))
        directions[name] = Direction(schedule, _circuit(unroller, block))
    cipher = UnrolledCipher(build, directions)
    _check_known_answers(cipher)
    return cipher


def _unsupported_reason(build: Build) -> str | None:
    variant = build.variant
    if reason := not_plain_reason(build):
        return reason
    if variant.library:
        return "calls a system library"
    assembly = [source for source in variant.sources if source.suffix != ".c"]
    if assembly and not variant.layout.recipe(build, None).has_spare_files:
        return f"has assembly, in {assembly[0]}"
    return None


def _is_secret(cell: MemoryByte) -> bool:
    return isinstance(cell, Input) or (isinstance(cell, Part) and not isinstance(cell.of, Pointer))


def _circuit(unroller: Unroller, result: Buffer) -> Circuit:
    for cell in result.cells:
        if isinstance(cell, str) or (isinstance(cell, Part) and not _is_secret(cell)):
            raise UnrollError(f"{unroller.words.place}: a pointer is left in {result.name}.")
    return Circuit.of(unroller.memory.outputs(result))


def _check_known_answers(cipher: UnrolledCipher) -> None:
    variant = cipher.build.variant
    vectors = single_blocks(variant.cipher.vectors)
    key, plain, encrypted = (
        np.array([list(vector.fields[name]) for vector in vectors], np.uint8).T
        for name in ("KEY", "PLAINTEXT", "CIPHERTEXT")
    )
    for name, direction in cipher.directions.items():
        given, wanted = (plain, encrypted) if name == "encrypt" else (encrypted, plain)
        wrong = (outputs(direction.circuit, given, direction.round_keys(key)) != wanted).any(axis=0)
        if wrong.any():
            raise UnrollError(
                f"{variant.name}: {name}ion, unrolled, fails the known answer at "
                f"{vectors[int(wrong.argmax())].origin}. `cipherbench check` shows whether the "
                "variant is wrong; if it is right, look for undefined behaviour."
            )
