"""`cipherbench protect`."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from cipherbench import limits
from cipherbench.cli import analyze, options
from cipherbench.cli.options import Format
from cipherbench.model.attacker import Inputs


def command(
    variant: analyze.Variant,
    order: Annotated[
        int,
        typer.Option(
            min=1, max=limits.SHARES - 1, metavar="N", help="Masks; one less than shares."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new variant's folder.")],
    full: Annotated[bool, typer.Option("--full", help="Mask every round.")] = False,
    inputs: analyze.AssumedInputs = Inputs.chosen,
    platform: analyze.Platform = "host",
    compiler: analyze.Clang = "clang",
    params: options.Params = None,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Write a masked variant: of the instructions that `analyze` finds exposed, or of all."""
    from cipherbench.protect.masking.folder import NOT_MASKED, choose_extent, protect, write_folder
    from cipherbench.sweep.protection import unrolled

    cipher = unrolled(variant, platform, compiler, params or ())
    extent = choose_extent(cipher, None if full else inputs)
    files, program = protect(cipher, extent, order)
    write_folder(files, out)
    for name, regions in extent.regions.items():
        masked, total = len(regions.head | regions.tail), len(cipher.directions[name].circuit.body)
        gadgets, random_bytes = dict(program.gadgets[name]), program.random_bytes[name]
        if output == Format.json:
            about = {"variant": cipher.build.variant.name, "out": str(out), "order": order}
            about["inputs"] = extent.inputs
            figures = {"instructions": total, "masked": masked, "random_bytes": random_bytes}
            notes = {"gadgets": gadgets, "obstacle": extent.why_all_masked, "limits": NOT_MASKED}
            print(json.dumps({**about, "direction": name, **figures, **notes}))
        else:
            print(
                f"{name}: {masked:,} of {total:,} instructions masked, "
                f"with {random_bytes:,} random bytes a block"
            )
    if output == Format.terminal:
        if extent.why_all_masked:
            print(f"All is masked, since {extent.why_all_masked}.")
        print(extent.inputs.assumption if extent.inputs else "This assumes nothing of the inputs.")
        folder = shlex.quote(str(out if out.is_absolute() else f"./{out}"))
        print(f"{NOT_MASKED} Compilers can undo masking, so check the machine code:")
        print(f"    cipherbench leak power {folder} -p cortex-m4")
        if order > 1:
            print(f"    cipherbench leak power {folder} -p cortex-m4 --bivariate")
        if order > 2:
            print("Those test orders 1 and 2. There is no test of higher orders.")
