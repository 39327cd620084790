"""Message authentication codes, with the C interface of <cipherbench/mac.h>."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import ClassVar

from cipherbench.catalog.kinds.keys import Bits
from cipherbench.catalog.kinds.messages import (
    AuthenticatingMode,
    Fields,
    MessageKind,
    MessageMode,
    changed_tags,
    flipped,
    is_forged,
)
from cipherbench.model.entry import Entry
from cipherbench.model.job import Buffer, Call, Job, long_long, pattern
from cipherbench.model.kind import Outputs
from cipherbench.model.variant import Cipher, Vector
from cipherbench.schema import Strict

AUTHENTICATE, VERIFY = "crypto_auth", "crypto_auth_verify"


class CipherKeys(Strict):
    key_bits: Bits
    tag_bits: Bits


class MacMode(AuthenticatingMode):
    """Verification is checked, but it is no phase: it costs a tag and a comparison."""

    all_phases = ("authenticate",)

    def inputs(self, cipher: Cipher, message_bytes: int, ad_bytes: int) -> Fields:
        return {"KEY": pattern("KEY", cipher.bytes_of("key")), "MSG": pattern("MSG", message_bytes)}

    def job_of(self, label: str, cipher: Cipher, fields: Fields) -> Job:
        size, tag = len(fields["MSG"]), fields.get("TAG")
        arguments = ("tag", "message", long_long(size), "key")
        inputs = {"key": fields["KEY"], "message": fields["MSG"]}
        buffers = {name: Buffer(len(data), secret=True) for name, data in inputs.items()}
        buffers["tag"] = Buffer(cipher.bytes_of("tag"))
        if tag is not None and is_forged(fields):
            forgery = Call("verify", VERIFY, arguments, {**inputs, "tag": tag}, rejects=True)
            return Job(label, buffers, (forgery,))
        stale = {} if tag is None else {"tag": bytes(byte ^ 0xFF for byte in tag)}
        calls = [
            Call("authenticate", AUTHENTICATE, arguments, inputs | stale, {"tag": tag}, 0, size)
        ]
        calls += [] if tag is None else [Call("verify", VERIFY, arguments, result=0)]
        return Job(label, buffers, tuple(calls))

    def output_fields(self, outputs: Outputs) -> Fields:
        return {"TAG": outputs["tag"]}

    def forgeries(self, cipher: Cipher, fields: Fields, *, thorough: bool) -> Iterator[Job]:
        tag, message = fields["TAG"], fields["MSG"]
        changes = [("TAG", *each) for each in changed_tags(tag, len(tag), thorough=thorough)]
        for at in sorted({0, len(message) - 1}) if message else ():
            changes.append(("MSG", f"its byte {at} changed", flipped(message, at)))
        for name, change, value in changes:
            forged = {**fields, name: value, "VALID": b"\0"}
            yield self.job_of(f"a message of {len(message):,} bytes with {change}", cipher, forged)


class Mac(MessageKind):
    name = "mac"
    modes: ClassVar[Mapping[str, MessageMode]] = {"mac": MacMode()}
    cipher_keys = CipherKeys
    default_sizes: ClassVar[Mapping[str, int]] = dict.fromkeys(CipherKeys.model_fields, 128)

    def fields_of(self, cipher: Cipher, entry: Entry) -> Fields:
        """CAVP gives `Mlen` in bytes, and ACVP gives its lengths in bits."""
        entry = entry.renamed({"MAC": "TAG", "MESSAGE": "MSG"})
        fields = entry.cut("MSG", "MSGLEN").cut("TAG", "MACLEN").with_validity()
        if "MSG" in fields:
            fields["MSG"] = fields["MSG"][: entry.lengths.get("MLEN")]
        return fields

    def vector_fields(self, cipher: Cipher, vector: Vector) -> Mapping[str, int | range | None]:
        """With `VALID = 00`, the tag is a forgery."""
        valid = {"VALID": 1} if "VALID" in vector.fields else {}
        return {"KEY": cipher.bytes_of("key"), "MSG": None, "TAG": cipher.bytes_of("tag"), **valid}
