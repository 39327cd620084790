"""Authenticated encryption with associated data, with the C interface of <cipherbench/aead.h>."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import ClassVar

from cipherbench.catalog.kinds.keys import Bits, BitsOrNone
from cipherbench.catalog.kinds.messages import (
    AuthenticatingMode,
    Fields,
    MessageKind,
    MessageMode,
    changed_tags,
    flipped,
    is_forged,
)
from cipherbench.model.entry import Entry, LeftOut
from cipherbench.model.job import NULL, Buffer, Call, Job, long_long, pattern
from cipherbench.model.kind import Outputs
from cipherbench.model.variant import Cipher, Vector
from cipherbench.schema import Strict

ENCRYPT, DECRYPT = "crypto_aead_encrypt", "crypto_aead_decrypt"
_OTHER_NAMES = {"IV": "NONCE", "AAD": "AD", "MSG": "PT", "PLAINTEXT": "PT", "CIPHERTEXT": "CT"}
_LENGTH_BYTES = 8  # of an unsigned long long


class CipherKeys(Strict):
    key_bits: Bits
    nonce_bits: BitsOrNone
    tag_bits: Bits  # the most by which a ciphertext is longer than its message


class AeadMode(AuthenticatingMode):
    all_phases = ("encrypt", "decrypt")
    has_associated_data = True

    def inputs(self, cipher: Cipher, message_bytes: int, ad_bytes: int) -> Fields:
        sizes = {"KEY": cipher.bytes_of("key"), "NONCE": cipher.bytes_of("nonce")}
        sizes |= {"PT": message_bytes, "AD": ad_bytes}
        return {name: pattern(name, size) for name, size in sizes.items()}

    def job_of(self, label: str, cipher: Cipher, fields: Fields) -> Job:
        message, ciphertext = fields["PT"], fields.get("CT")
        calls = [] if is_forged(fields) else [_encryption(fields)]
        calls += [] if ciphertext is None else [_decryption(fields)]
        buffers = {
            "key": Buffer(len(fields["KEY"]), secret=True),
            "nonce": Buffer(len(fields["NONCE"])),
            "ad": Buffer(len(fields["AD"])),
            "message": Buffer(len(message), secret=True, block_bytes=16),
            "ciphertext": Buffer(len(message) + cipher.bytes_of("tag"), block_bytes=16),
            "length": Buffer(_LENGTH_BYTES, opaque=True),
        }
        return Job(label, buffers, tuple(calls))

    def traced_inputs(self, cipher: Cipher, phase: str) -> Fields:
        """Under a random key no ciphertext is authentic, so decryption is traced on a forgery."""
        fields = super().traced_inputs(cipher, phase)
        forged = pattern("CT", len(fields["PT"]) + cipher.bytes_of("tag"))
        return {**fields, "CT": forged, "VALID": b"\0"} if phase == "decrypt" else fields

    def output_fields(self, outputs: Outputs) -> Fields:
        """Some ciphers pad the message, so a ciphertext may be shorter than its buffer."""
        length = int.from_bytes(outputs["length"], "little")
        return {"CT": outputs["ciphertext"][: length or None]}

    def forgeries(self, cipher: Cipher, fields: Fields, *, thorough: bool) -> Iterator[Job]:
        ciphertext, size = fields["CT"], len(fields["PT"])
        tag_bytes = len(ciphertext) - size
        changes = [("CT", *each) for each in changed_tags(ciphertext, tag_bytes, thorough=thorough)]
        # Some ciphers put the tag first, so in the short message every other byte is changed too.
        for at in range(size) if thorough else range(size)[-1:]:
            changes.append(("CT", f"byte {at} of the ciphertext changed", flipped(ciphertext, at)))
        if data := fields["AD"]:
            for at in sorted({0 if thorough else len(data) - 1, len(data) - 1}):
                changes.append(
                    ("AD", f"byte {at} of the associated data changed", flipped(data, at))
                )
        if thorough and (nonce := fields["NONCE"]):
            # Some ciphers reserve bits at the ends of the nonce.
            changes.append(("NONCE", "the nonce changed", flipped(nonce, len(nonce) // 2)))
        for name, change, value in changes:
            forged = {**fields, name: value, "VALID": b"\0"}
            yield self.job_of(f"a message of {size:,} bytes with {change}", cipher, forged)


def _encryption(fields: Fields) -> Call:
    message, ciphertext, ad = fields["PT"], fields.get("CT"), fields["AD"]
    arguments = (
        *("ciphertext", "length", "message", long_long(len(message))),
        *("ad", long_long(len(ad)), NULL, "nonce", "key"),
    )
    inputs = {**_shared_inputs(fields), "message": message}
    length = None if ciphertext is None else _length(ciphertext)
    outputs = {"ciphertext": ciphertext, "length": length}
    return Call("encrypt", ENCRYPT, arguments, inputs, outputs, 0, len(message))


def _decryption(fields: Fields) -> Call:
    message, ciphertext, ad = fields["PT"], fields["CT"], fields["AD"]
    arguments = (
        *("message", "length", NULL, "ciphertext", long_long(len(ciphertext))),
        *("ad", long_long(len(ad)), "nonce", "key"),
    )
    inputs = {**_shared_inputs(fields), "ciphertext": ciphertext}
    if is_forged(fields):
        return Call("decrypt", DECRYPT, arguments, inputs, rejects=True)
    # The buffer still holds the message from encryption, which decryption must not get for free.
    inputs["message"] = bytes(byte ^ 0xFF for byte in message)
    outputs = {"message": message, "length": _length(message)}
    return Call("decrypt", DECRYPT, arguments, inputs, outputs, 0, len(message))


def _shared_inputs(fields: Fields) -> dict[str, bytes]:
    stale = b"\xff" * _LENGTH_BYTES
    return {"key": fields["KEY"], "nonce": fields["NONCE"], "ad": fields["AD"], "length": stale}


def _length(data: bytes) -> bytes:
    return len(data).to_bytes(_LENGTH_BYTES, "little")


class Aead(MessageKind):
    name = "aead"
    modes: ClassVar[Mapping[str, MessageMode]] = {"aead": AeadMode()}
    cipher_keys = CipherKeys
    default_sizes: ClassVar[Mapping[str, int]] = dict.fromkeys(CipherKeys.model_fields, 128)

    def fields_of(self, cipher: Cipher, entry: Entry) -> Fields:
        """Other formats give the tag apart, and no plaintext with a forgery."""
        entry = entry.renamed(_OTHER_NAMES).cut("CT", "PAYLOADLEN").cut("AD", "ADLEN", "AADLEN")
        fields = entry.with_validity()
        if "TAG" in fields:
            tag, tag_bits = fields.pop("TAG"), cipher.sizes["tag_bits"]
            if entry.lengths.get("TAGLEN", tag_bits) != tag_bits or 8 * len(tag) != tag_bits:
                raise LeftOut("another size of tag")
            fields["CT"] = fields.get("CT", b"") + tag
        if is_forged(fields) and "CT" in fields:
            fields["PT"] = bytes(max(0, len(fields["CT"]) - cipher.bytes_of("tag")))
        return fields

    def vector_fields(self, cipher: Cipher, vector: Vector) -> Mapping[str, int | range | None]:
        """`CT` is the ciphertext and then the tag. With `VALID = 00`, it is a forgery."""
        size = len(vector.fields.get("PT", b""))
        return {
            "KEY": cipher.bytes_of("key"),
            "NONCE": cipher.bytes_of("nonce"),
            "PT": None,
            "AD": None,
            "CT": range(size + 1, size + cipher.bytes_of("tag") + 1),
            **({"VALID": 1} if "VALID" in vector.fields else {}),
        }
