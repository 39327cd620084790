"""Stream ciphers, with the C interface of <cipherbench/stream.h>."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from cipherbench.catalog.kinds.keys import Bits, BitsOrNone
from cipherbench.catalog.kinds.messages import Fields, MessageKind, MessageMode
from cipherbench.model.entry import Entry
from cipherbench.model.job import Buffer, Call, Job, long_long, pattern
from cipherbench.model.kind import Outputs
from cipherbench.model.variant import Cipher, Vector
from cipherbench.schema import Strict

STREAM_XOR = "crypto_stream_xor"


class CipherKeys(Strict):
    key_bits: Bits
    nonce_bits: BitsOrNone


class StreamMode(MessageMode):
    #: Only a layout whose interface sets the key up with a call of its own has `setup`.
    all_phases = ("setup", "encrypt")

    def inputs(self, cipher: Cipher, message_bytes: int, ad_bytes: int) -> Fields:
        sizes = {"KEY": cipher.bytes_of("key"), "NONCE": cipher.bytes_of("nonce")}
        return {name: pattern(name, n) for name, n in {**sizes, "PT": message_bytes}.items()}

    def job_of(self, label: str, cipher: Cipher, fields: Fields) -> Job:
        size = len(fields["PT"])
        arguments = ("ciphertext", "message", long_long(size), "nonce", "key")
        inputs = {"key": fields["KEY"], "nonce": fields["NONCE"], "message": fields["PT"]}
        outputs = {"ciphertext": fields.get("CT")}
        buffers = {name: Buffer(len(data), name != "nonce") for name, data in inputs.items()}
        call = Call("encrypt", STREAM_XOR, arguments, inputs, outputs, 0, size)
        return Job(label, {**buffers, "ciphertext": Buffer(size, block_bytes=16)}, (call,))

    def output_fields(self, outputs: Outputs) -> Fields:
        return {"CT": outputs["ciphertext"]}


class Stream(MessageKind):
    name = "stream"
    modes: ClassVar[Mapping[str, MessageMode]] = {"stream": StreamMode()}
    cipher_keys = CipherKeys
    default_sizes: ClassVar[Mapping[str, int]] = {"key_bits": 128, "nonce_bits": 96}

    def fields_of(self, cipher: Cipher, entry: Entry) -> Fields:
        return entry.renamed({"IV": "NONCE", "PLAINTEXT": "PT", "CIPHERTEXT": "CT"}).fields

    def vector_fields(self, cipher: Cipher, vector: Vector) -> Mapping[str, int | range | None]:
        sizes = {"KEY": cipher.bytes_of("key"), "NONCE": cipher.bytes_of("nonce")}
        return {**sizes, "PT": None, "CT": len(vector.fields.get("PT", b""))}
