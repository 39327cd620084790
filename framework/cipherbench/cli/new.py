"""`cipherbench new`."""

from __future__ import annotations

import difflib
import json
import sys
from typing import Annotated

import typer

from cipherbench.cli import options
from cipherbench.cli.options import Format

Bits = Annotated[
    int | None, typer.Option(metavar="N", help="A size of a new cipher, if its kind has it.")
]


def command(
    name: Annotated[str, typer.Argument(metavar="CIPHER/VARIANT", show_default=False)],
    origin: Annotated[
        str | None, typer.Option("--from", metavar="VARIANT", help="Start from a copy of this one.")
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Of a new cipher: block, aead, hash, xof, stream or mac."
        ),
    ] = None,
    block_bits: Bits = None,
    key_bits: Bits = None,
    nonce_bits: Bits = None,
    tag_bits: Bits = None,
    digest_bits: Bits = None,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Start a variant, or a new cipher, under ciphers/ in the working directory."""
    from cipherbench.catalog.catalog import Catalog
    from cipherbench.catalog.kinds import DEFAULT_KIND, KINDS
    from cipherbench.catalog.scaffold import scaffold

    catalog = Catalog()
    known = list(catalog.cipher_folders)
    options_given = {
        "block_bits": block_bits,
        "key_bits": key_bits,
        "nonce_bits": nonce_bits,
        "tag_bits": tag_bits,
        "digest_bits": digest_bits,
    }
    sizes = {key: bits for key, bits in options_given.items() if bits is not None}
    written = scaffold(catalog, name, origin, sizes, kind)
    for path in written:
        file = str(path.relative_to(catalog.workspace))
        print(json.dumps({"file": file}) if output == Format.json else file)
    cipher = name.partition("/")[0]
    if cipher not in known:
        near = "".join(f", not {each}" for each in difflib.get_close_matches(cipher, known, 1, 0.8))
        print(f"{cipher} is a new cipher{near}.", file=sys.stderr)
        defaults = KINDS[kind or DEFAULT_KIND].default_sizes or {}
        if not origin and defaults.keys() - sizes.keys():
            chosen = {**defaults, **sizes}.items()
            parts = " and ".join(f"{key.removesuffix('_bits')}s of {n} bits" for key, n in chosen)
            print(f"It has {parts}: correct that in its cipher.toml if need be.", file=sys.stderr)
    if not origin:
        answers = any(path.name == "vectors.rsp" for path in written)
        also = ", and put known answers in vectors.rsp" if answers else ""
        print(f"Fill in the functions of cipher.c{also}.", file=sys.stderr)
    print(f"Next: cipherbench run {name}", file=sys.stderr)
