"""Unrolls variants by name: for the analysis, for attacks, and to mask them in a study."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cipherbench.build import cache
from cipherbench.catalog.kinds.block.kind import Block, is_generated
from cipherbench.errors import CipherbenchError
from cipherbench.model.attacker import Inputs
from cipherbench.model.cell import Build
from cipherbench.model.failure import CellFailure
from cipherbench.protect.masking.folder import choose_extent, protect, write_folder
from cipherbench.protect.tailoring.cipher import UnrolledCipher, unroll_cipher
from cipherbench.protect.tailoring.circuit import UnrollError
from cipherbench.resources import protected_folder
from cipherbench.sweep.plan import Plan, Request
from cipherbench.sweep.values import parse_assignments

if TYPE_CHECKING:
    from cipherbench.experiments.leakage.power.tvla import PowerTest
    from cipherbench.experiments.leakage.verdict import Verdict
    from cipherbench.experiments.run_cell import Bench

#: The masked copies that a study makes, by the inputs that each withstands where it is unmasked.
_TECHNIQUES = {"tailored": Inputs.chosen, "tailored_random": Inputs.random, "full": None}


def _plan(variants: Sequence[str], platform: str, clang: str, params: Sequence[str]) -> Plan:
    """Returns a plan that builds the variants with clang at -O0.

    Unoptimised IR keeps the source's lines and operations, whatever the version of clang.
    """
    values = parse_assignments("--param", params)
    return Plan(Request(variants, [platform], (), ["-O0"], [clang], values), without_scenarios=True)


def unrolled(
    variant: str, platform: str = "host", clang: str = "clang", params: Sequence[str] = ()
) -> UnrolledCipher:
    plan = _plan([variant], platform, clang, params)
    if len(plan.variants) > 1:
        names = ", ".join(each.name for each in plan.variants[:8])
        raise CipherbenchError(f"'{variant}' is {len(plan.variants)} variants; name one: {names}.")
    if len(plan) > 1:
        raise CipherbenchError("give each --param one value.")
    return unroll_cipher(next(iter(plan)).build)


def circuit_for(build: Build, source: str | None = None) -> UnrolledCipher:
    """Returns a circuit of the build's cipher, from which an attack takes its guesses.

    It is that of the variant `source`. By default it is the variant's own, that of the original
    in a folder that `protect` wrote, or else that of the cipher's first variant in plain C.
    """
    variant, name = build.variant, build.cipher.name
    if not isinstance(build.kind, Block):
        raise CellFailure("unsupported", "guesses are made for block ciphers only")
    if source:
        cipher = unrolled(source)
        if cipher.build.cipher.name != name:
            raise CipherbenchError(f"{source} is no variant of {name}; name one that is.")
        return cipher
    params = [f"{key}={value}" for key, value in build.params.items()]
    own = next(iter(_plan([str(variant.folder)], "host", "clang", params))).build
    if is_generated(variant):
        return unroll_cipher(own, original=True)
    try:
        return unroll_cipher(own)
    except UnrollError as error:
        reason = str(error)
    with contextlib.suppress(CipherbenchError):  # the cipher may have no folder of variants
        others = (cell.build for cell in _plan([name], "host", "clang", ()))
        for other in sorted(others, key=lambda each: each.variant.folder.name != "ref"):
            with contextlib.suppress(CipherbenchError):
                return unroll_cipher(other)
    raise CellFailure("unsupported", f"{reason} Name it with --guesses-from.")


def with_unmasked_part(verdict: Verdict, bench: Bench, test: PowerTest) -> Verdict:
    """If `protect` wrote the variant, adds the test of what it left unmasked to a power test."""
    from cipherbench.experiments.leakage.cpa import unmasked

    setup, build = test.setup, bench.cell.build
    if not is_generated(build.variant) or setup.window.name or setup.phase == "encrypt_key":
        return verdict
    try:
        cipher = circuit_for(build)
    except CipherbenchError as error:
        return verdict.with_scope(unmasked_part=f"unchecked: {error}")
    return unmasked.examine(verdict, bench, cipher, setup, test.traces)


def protected_folders(variants: Sequence[str], orders: Sequence[int]) -> list[list[str]]:
    """Writes tailored and fully masked copies of each variant, and returns their folders.

    The result has one list for each order. Each path includes a digest of the folder's files.
    """
    folders: list[list[str]] = [[] for _ in orders]
    for cell in _plan(variants, "host", "clang", ()):
        cipher = unroll_cipher(cell.build)
        for technique, inputs in _TECHNIQUES.items():
            extent = choose_extent(cipher, inputs)
            for order, of_order in zip(orders, folders, strict=True):
                files, _ = protect(cipher, extent, order)
                version = f"order{order}-{cache.digest(files)[:8]}"
                folder = protected_folder() / cell.build.variant.cipher.name / version / technique
                write_folder(files, folder)
                of_order.append(str(folder))
    return folders
